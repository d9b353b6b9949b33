// Lists of the numbers that stand for stages, partitions, datasets and the like. None is negative.
#pragma once

#include "engine/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef ARENA_LIST(int32_t) IndexList;

// Ascending.
void sort_indexes(int32_t *indexes, int32_t count);
bool sorted_indexes_have(const int32_t *indexes, int32_t count, int32_t wanted);
