// Typed SQL-style expressions, evaluated a batch at a time. An Expr is immutable, and shared between threads.
#pragma once

#include "engine/base/error.h"
#include "engine/base/random.h"
#include "engine/data/column.h"
#include "engine/data/located.h"

typedef struct Expr Expr;

typedef struct {
    const char *name;
    const Type *type;
    const Expr *substitute; // or NULL; it stands in for the name, which then has no position of its own
} ExprVariable;

// Variables go by position. Mistakes are ERROR_INPUT, with their place.
const Expr *expr_compile(Arena *arena, const Located *source, const ExprVariable *variables, int32_t count,
                         GError **error);
const Expr *expr_variable(Arena *arena, int32_t position, const Type *type);
const Expr *expr_null(Arena *arena);
// To a type that type_common gave.
const Expr *expr_widen(Arena *arena, const Expr *expr, const Type *type);

// Refuses a type with too many parts, since each `(value, value)` in a chain of datasets doubles them.
bool type_check_size(const Type *type, const Located *place, GError **error);
const Type *type_of_value(Arena *arena,
                          const Value *value); // a list is an array; NULL if its items are mixed

// Variables that repeat from row to row, as a record does for each of its items. What depends on them alone
// is worked out once for each record.
typedef struct {
    const Column *variables; // the first `variable_count`, with a row for each record
    int32_t variable_count;
    const int32_t *records; // for each row, its record
    int64_t record_count;
    // With one record only, whose rows may go on for many batches: the Column of each Expr so far, or NULL.
    GHashTable *known;
    Arena *known_arena;
} ExprRepeats;

typedef struct {
    Arena *arena;               // for the result and anything temporary
    const Column *variables;    // `count` rows each; one that the expression does not use is never looked at
    int64_t count;              // a hot key makes this 1 for call after call, so a call should cost little
    Random *random;             // for rand(): one for each expression, so that batch sizes do not matter
    const ExprRepeats *repeats; // or NULL
} ExprInput;

const Type *expr_type(const Expr *expr);
bool expr_uses_variable(const Expr *expr, int32_t variable);
bool expr_is_variable(const Expr *expr, int32_t variable);
bool expr_is_random(const Expr *expr);
// Whether the result may hold an array that is still in the order that it had in that variable.
bool expr_passes_arrays(const Expr *expr, int32_t variable);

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

// For a `with` or `seq` that builds a tuple, not all of numbers, in which field i reads only field i of
// variable 0: an expression for each field, whose variable 0 is that field. Otherwise NULL.
const Expr *const *expr_field_steps(const Expr *expr);

// -1 for `least` of the two variables and 1 for `greatest`, of any type; otherwise 0.
int expr_extreme_direction(const Expr *expr);

// Applies any `with` or `seq` over numbers, or tuples of them, in place: row i of `values` updates row
// keys[i] of `accumulators`. Returns how many rows it did. It stops short at whatever it cannot do, such as a
// null or a failure, and leaves the rest to expr_evaluate.
int64_t expr_fold_rows(const Expr *step, Arena *arena, const Column *accumulators, const int32_t *keys,
                       const Column *values);

// The typed tree, for running it elsewhere. Every conversion is an explicit "cast" to the node's type, and
// constant parts are already worked out. Besides operators and functions there are "literal", "variable",
// "field", "tuple", "negative", "isnull", "in" and "subscript"; `case` is nested "if"s.
typedef struct {
    const char *name;
    const Expr *const *arguments;
    int32_t argument_count;
    int32_t position;      // of a variable or a field, from 0
    const Column *literal; // one row, or NULL
} ExprNode;
ExprNode expr_node(const Expr *expr);
