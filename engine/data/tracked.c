#include "engine/data/tracked.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// Two exact results that are equal are at most their two corrections apart. The margin is for a choice, as in
// least(), that rounding has tipped, and which drops the correction of the other side.
static const double MARGIN = 4;

const Type *type_tracked(Arena *arena, const Type *type) {
    if (type->kind == TYPE_DOUBLE) {
        return type_pair(arena, type, type);
    }
    if (!type_contains(type, TYPE_DOUBLE)) {
        return type;
    }
    const Type **children = ARENA_NEW(arena, const Type *, type->child_count);
    for (int32_t i = 0; i < type->child_count; i++) {
        children[i] = type_tracked(arena, type->children[i]);
    }
    return type->kind == TYPE_ARRAY ? type_array(arena, children[0])
                                    : type_tuple(arena, children, type->child_count);
}

Column column_untracked(Arena *arena, const Column *tracked, const Type *type) {
    if (type->kind == TYPE_DOUBLE) {
        return column_tuple_field(arena, tracked, 0);
    }
    Column plain = *tracked;
    plain.type = type;
    plain.children = ARENA_TAKE(arena, Column, type->child_count);
    for (int32_t i = 0; i < type->child_count; i++) {
        plain.children[i] = column_untracked(arena, &tracked->children[i], type->children[i]);
    }
    return plain;
}

static bool doubles_agree(const Column *a, int64_t a_row, const Column *b, int64_t b_row) {
    const double left = a->children[0].reals[a_row];
    const double right = b->children[0].reals[b_row];
    const double corrections = fabs(a->children[1].reals[a_row]) + fabs(b->children[1].reals[b_row]);
    // Below DBL_MIN the corrections themselves underflow.
    return column_compare(a->children, a_row, b->children, b_row) == 0 ||
           fabs(left - right) <= MAX(MARGIN * corrections, DBL_MIN);
}

static int compare_items(const void *a, const void *b, void *items) {
    return column_compare(items, *(const int64_t *)a, items, *(const int64_t *)b);
}

static int64_t *list_items(const Column *arrays, int64_t row, bool sorted) {
    const Span span = arrays->spans[row];
    int64_t *items = g_new(int64_t, span.length + 1);
    for (int64_t i = 0; i < span.length; i++) {
        items[i] = span.start + i;
    }
    if (sorted) {
        qsort_r(items, (size_t)span.length, sizeof *items, compare_items, arrays->children);
    }
    return items;
}

static bool arrays_agree(const Type *item, const Column *a, int64_t a_row, const Column *b, int64_t b_row,
                         bool bags) {
    g_autofree int64_t *left = list_items(a, a_row, bags);
    g_autofree int64_t *right = list_items(b, b_row, bags);
    bool agree = a->spans[a_row].length == b->spans[b_row].length;
    for (int64_t i = 0; agree && i < a->spans[a_row].length; i++) {
        agree = tracked_rows_agree(item, a->children, left[i], b->children, right[i], bags);
    }
    return agree;
}

bool tracked_rows_agree(const Type *type, const Column *a, int64_t a_row, const Column *b, int64_t b_row,
                        bool arrays_are_bags) {
    if (column_is_null(a, a_row) || column_is_null(b, b_row)) {
        return column_is_null(a, a_row) == column_is_null(b, b_row);
    }
    if (type->kind == TYPE_DOUBLE) {
        return doubles_agree(a, a_row, b, b_row);
    }
    if (type->kind == TYPE_ARRAY) {
        return arrays_agree(type->children[0], a, a_row, b, b_row, false) ||
               (arrays_are_bags && arrays_agree(type->children[0], a, a_row, b, b_row, true));
    }
    bool agree = type->kind == TYPE_TUPLE || column_compare(a, a_row, b, b_row) == 0;
    for (int32_t i = 0; agree && i < type->child_count; i++) {
        agree = tracked_rows_agree(type->children[i], &a->children[i], a_row, &b->children[i], b_row,
                                   arrays_are_bags);
    }
    return agree;
}
