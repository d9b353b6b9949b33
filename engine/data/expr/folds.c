// Spots the combining functions that can run in place.
#include "engine/data/expr/node.h"

#include <string.h>

enum {
    WHOLE_VARIABLE = -1
};

static bool is_accumulator(const Expr *expr, int32_t field) {
    if (field != WHOLE_VARIABLE) {
        return expr->function == &FIELD_FUNCTION && expr->position == field &&
               is_accumulator(expr->arguments[0], WHOLE_VARIABLE);
    }
    return expr->function == &VARIABLE_FUNCTION && expr->position == 0;
}

static bool find_fold(const Expr *expr, int32_t field, Fold *fold) {
    static const char *const NAMES[] = {
        [FOLD_SUM] = "+", [FOLD_LEAST] = "least", [FOLD_GREATEST] = "greatest"};
    if (expr->argument_count != 2 || (expr->type->kind != TYPE_INT && expr->type->kind != TYPE_DOUBLE)) {
        return false;
    }
    const int side = !is_accumulator(expr->arguments[0], field);
    fold->operand = expr->arguments[1 - side];
    if (!is_accumulator(expr->arguments[side], field) || expr_uses_variable(fold->operand, 0) ||
        expr->random) {
        return false;
    }
    for (size_t kind = 0; kind < G_N_ELEMENTS(NAMES); kind++) {
        if (strcmp(expr->function->name, NAMES[kind]) == 0) {
            fold->kind = (FoldKind)kind;
            return true;
        }
    }
    return false;
}

const Fold *find_folds(Arena *arena, const Expr *expr) {
    const bool tuple = expr->function == &TUPLE_FUNCTION;
    const int32_t count = tuple ? expr->argument_count : 1;
    Fold *folds = ARENA_NEW(arena, Fold, count);
    for (int32_t i = 0; i < count; i++) {
        if (!find_fold(tuple ? expr->arguments[i] : expr, tuple ? i : WHOLE_VARIABLE, &folds[i])) {
            return NULL;
        }
    }
    return folds;
}

const Fold *expr_folds(const Expr *expr) {
    return expr->folds;
}

int expr_extreme_direction(const Expr *expr) {
    const bool of_variables = expr->argument_count == 2 && expr->size == 3 && expr->variables == 3;
    const char *name = expr->function->name;
    return of_variables ? (strcmp(name, "greatest") == 0) - (strcmp(name, "least") == 0) : 0;
}
