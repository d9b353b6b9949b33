#include "engine/base/index_list.h"

#include <stdlib.h>

static int compare_indexes(const void *left, const void *right) {
    return *(const int32_t *)left - *(const int32_t *)right;
}

void sort_indexes(int32_t *indexes, int32_t count) {
    if (count > 1) {
        qsort(indexes, (size_t)count, sizeof *indexes, compare_indexes);
    }
}

bool sorted_indexes_have(const int32_t *indexes, int32_t count, int32_t wanted) {
    return count > 0 && bsearch(&wanted, indexes, (size_t)count, sizeof wanted, compare_indexes);
}
