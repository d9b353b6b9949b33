// column_compare for a loop over many rows, which spares integers, strings and tuples of them the call.
#pragma once

#include "engine/base/compare.h"
#include "engine/data/cells.h"

// Taken once, before the loop: the kind of both columns, or TYPE_NULL if either has nulls.
static inline TypeKind plain_kind(const Column *a, const Column *b) {
    return a->nulls || b->nulls ? TYPE_NULL : a->type->kind;
}

static inline int compare_cells(TypeKind plain, const Column *a, int32_t i, const Column *b, int32_t j) {
    return plain == TYPE_INT      ? COMPARE(a->ints[i], b->ints[j])
           : plain == TYPE_STRING ? compare_texts(a->texts[i], b->texts[j])
                                  : column_compare(a, i, b, j);
}

static inline int compare_keys(TypeKind plain, const Column *a, int32_t i, const Column *b, int32_t j) {
    if (plain != TYPE_TUPLE) {
        return compare_cells(plain, a, i, b, j);
    }
    int order = 0;
    for (int32_t field = 0; order == 0 && field < a->type->child_count; field++) {
        const Column *left = &a->children[field];
        const Column *right = &b->children[field];
        order = compare_cells(plain_kind(left, right), left, i, right, j);
    }
    return order;
}
