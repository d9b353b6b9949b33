// The numbers that stand for stages, partitions, datasets and the like, and lists of them.
#pragma once

#include "engine/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

// In place of an index.
enum {
    NONE = -1
};

typedef ARENA_LIST(int32_t) IndexList;

// Ascending. No index may be negative.
void sort_indexes(int32_t *indexes, int32_t count);
bool sorted_indexes_have(const int32_t *indexes, int32_t count, int32_t wanted);
