// Spots the combining functions that can run in place.
#include "engine/data/expr/node.h"

#include <string.h>

enum {
    WHOLE_VARIABLE = -1
};

bool expr_is_variable(const Expr *expr, int32_t variable) {
    return expr->function == &VARIABLE_FUNCTION && expr->position == variable;
}

static bool is_accumulator(const Expr *expr, int32_t field) {
    if (field != WHOLE_VARIABLE) {
        return expr->function == &FIELD_FUNCTION && expr->position == field &&
               is_accumulator(expr->arguments[0], WHOLE_VARIABLE);
    }
    return expr_is_variable(expr, 0);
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

// The same, with variable 0 standing for one of its fields. NULL if it reads any other part of it.
static const Expr *over_field(Arena *arena, const Expr *expr, int32_t field) {
    if (!expr_uses_variable(expr, 0)) {
        return expr;
    }
    if (is_accumulator(expr, field)) {
        return expr_variable(arena, 0, expr->type);
    }
    const Expr **arguments = ARENA_NEW(arena, const Expr *, expr->argument_count);
    for (int32_t i = 0; i < expr->argument_count; i++) {
        if (!(arguments[i] = over_field(arena, expr->arguments[i], field))) {
            return NULL;
        }
    }
    Expr *copy = arena_copy(arena, expr, sizeof *expr);
    copy->arguments = arguments;
    const bool ready = expr->function != &VARIABLE_FUNCTION &&
                       (!expr->function->prepare || expr->function->prepare(arena, copy, NULL));
    return ready ? copy : NULL;
}

const Expr *const *find_field_steps(Arena *arena, const Expr *expr) {
    if (expr->function != &TUPLE_FUNCTION || expr->random || !expr_uses_variable(expr, 0)) {
        return NULL;
    }
    const Expr **steps = ARENA_NEW(arena, const Expr *, expr->argument_count);
    bool all_numbers = true;
    for (int32_t i = 0; i < expr->argument_count; i++) {
        const Expr *step = over_field(arena, expr->arguments[i], i);
        if (!step) {
            return NULL;
        }
        Expr *root = arena_copy(arena, step, sizeof *step);
        root->folds = find_folds(arena, root);
        steps[i] = root;
        all_numbers &= step->type->kind == TYPE_INT || step->type->kind == TYPE_DOUBLE;
    }
    return all_numbers ? NULL : steps;
}

const Expr *const *expr_field_steps(const Expr *expr) {
    return expr->field_steps;
}

int expr_extreme_direction(const Expr *expr) {
    const bool of_variables = expr->argument_count == 2 && expr->size == 3 && expr->variables == 3;
    const char *name = expr->function->name;
    return of_variables ? (strcmp(name, "greatest") == 0) - (strcmp(name, "least") == 0) : 0;
}
