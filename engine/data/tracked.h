// Doubles that know how much rounding has cost them. A tracked double is a tuple of the double as it is
// really computed, and of what exact arithmetic would add to it.
#pragma once

#include "engine/data/expr.h"

// With each double in it tracked.
const Type *type_tracked(Arena *arena, const Type *type);

// The same expression over tracked variables, with a tracked result. It must not call rand().
const Expr *expr_tracked(Arena *arena, const Expr *expr);

// Takes the doubles of a plain result as exact.
const Expr *expr_start_tracking(Arena *arena, const Expr *expr);

// The plain column of this type.
Column column_untracked(Arena *arena, const Column *tracked, const Type *type);

// Whether two rows of tracked columns, of this plain type, differ by no more than their rounding explains.
bool tracked_rows_agree(const Type *type, const Column *a, int64_t a_row, const Column *b, int64_t b_row,
                        bool arrays_are_bags);
