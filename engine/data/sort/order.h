// Sorting in memory.
#pragma once

#include "engine/data/column.h"

enum {
    ORDER_BYTES_PER_ROW = 16 // what sorted_order needs while it works
};

// The rows in the order of column_compare, or its reverse; equal keys keep their order. Free it with g_free.
int32_t *sorted_order(const Column *keys, bool descending);
