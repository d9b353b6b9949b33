// Typed SQL-style expressions, evaluated a batch at a time. An Expr is immutable, and shared between threads.
#pragma once

#include "engine/base/error.h"
#include "engine/base/random.h"
#include "engine/data/column.h"

typedef struct Expr Expr;

// Variables go by position: (key, value), (key, value, item), (rows), (rows, item), (a, b), (acc, value),
// (value) for `create`, and none for `zero`.
typedef struct {
    Arena *arena;            // for the result and anything temporary
    const Column *variables; // `count` rows each; one that the expression does not use is never looked at
    int64_t count;           // a hot key makes this 1 for call after call, so a call should cost little
    Random *random;          // for rand()
} ExprInput;

const Type *expr_type(const Expr *expr);
bool expr_uses_variable(const Expr *expr, int32_t variable);

// The result has expr_type and `count` rows, and may point into the variables and the Expr. A failure, such
// as an overflow, is an ERROR_INPUT whose text depends only on the input.
bool expr_evaluate(const Expr *expr, const ExprInput *input, Column *result, GError **error);

typedef enum {
    FOLD_SUM,      // acc + operand
    FOLD_LEAST,    // least(acc, operand)
    FOLD_GREATEST, // greatest(acc, operand)
} FoldKind;

// The operand does not use variable 0 or rand(), and has the type of its part of the accumulator.
typedef struct {
    FoldKind kind;
    const Expr *operand;
} Fold;

// A `with` or `seq` as updates in place of variable 0, an integer or a double, in either order of operands:
// `a + b`, `acc + abs(value)`. For a tuple of such numbers, one for each field, where field i of the result
// folds field i of variable 0: `(acc._1 + value, acc._2 + 1)`. NULL if the expression has any other shape.
const Fold *expr_folds(const Expr *expr);
