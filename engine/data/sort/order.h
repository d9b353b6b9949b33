// Sorting in memory.
#pragma once

#include "engine/data/column.h"

enum {
    ORDER_BYTES_PER_ROW = 16 // what sorted_order needs while it works
};

// The rows in the order of column_compare, or its reverse; equal keys keep their order. Free it with g_free.
int32_t *sorted_order(const Column *keys, bool descending);

// A word for the start of each key. Where two words differ, their keys are in the same order, also between
// two columns of one type. NULL if the keys may start with a null or an array.
const uint64_t *leading_words(Arena *arena, const Column *keys);
