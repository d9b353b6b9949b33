// Rewrites an expression to work on tracked doubles. Functions that only move values about take the tuples as
// they are, arithmetic carries the corrections along, and all other functions are given plain doubles.
#include "engine/data/expr/node.h"
#include "engine/data/expr/numbers.h"
#include "engine/data/tracked.h"

#include <math.h>
#include <string.h>

typedef struct {
    double real, correction;
} Tracked;

static Column with_corrections(Arena *arena, const Type *type, Column reals, double *corrections) {
    Column fields[] = {reals, {.type = reals.type, .count = reals.count}};
    fields[0].nulls = NULL;
    fields[1].reals = corrections;
    Column tracked = column_of_fields(arena, type, fields);
    tracked.nulls = reals.nulls;
    return tracked;
}

// Brings a column to a tracked type. Parts of it may be tracked already, and others narrower than the type.
static Column track(Arena *arena, const Column *column, const Type *type) {
    if (type_equal(column->type, type)) {
        return *column;
    }
    if (column->type->kind == TYPE_NULL) {
        return column_of_nulls(arena, type, column->count);
    }
    if (!type_kind_is_nested(column->type->kind)) {
        return with_corrections(arena, type, column_widen(arena, column, type->children[0]),
                                ARENA_NEW(arena, double, column->count));
    }
    Column tracked = *column;
    tracked.type = type;
    tracked.children = ARENA_TAKE(arena, Column, type->child_count);
    for (int32_t i = 0; i < type->child_count; i++) {
        tracked.children[i] = track(arena, &column->children[i], type->children[i]);
    }
    return tracked;
}

static Column argument_column(const Call *call, int32_t argument) {
    return operand_to_column(call->arena, &call->arguments[argument], call->count);
}

static bool start_tracking(Call *call) {
    const Column column = argument_column(call, 0);
    *call->out = track(call->arena, &column, call->expr->type);
    return true;
}

static bool stop_tracking(Call *call) {
    const Column column = argument_column(call, 0);
    *call->out = column_untracked(call->arena, &column, call->expr->type);
    return true;
}

// What a + b lost in becoming `sum`, exactly (Knuth's two-sum).
static double lost_in_sum(double a, double b, double sum) {
    const double from_b = sum - a;
    return (a - (sum - from_b)) + (b - from_b);
}

static double power_correction(Tracked x, Tracked y, double result) {
    const double from_base = x.correction == 0 ? 0 : y.real * x.correction / x.real;
    const double from_exponent = y.correction == 0 ? 0 : log(fabs(x.real)) * y.correction;
    return (double)(powl(x.real, y.real) - result) + result * (from_base + from_exponent);
}

// What this operation lost, and to the first order what its operands' corrections come to.
static double correction_of(Operation operation, Tracked x, Tracked y, double result) {
    switch (operation) {
    case ADD:
        return lost_in_sum(x.real, y.real, result) + x.correction + y.correction;
    case SUBTRACT:
        return lost_in_sum(x.real, -y.real, result) + x.correction - y.correction;
    case MULTIPLY:
        return fma(x.real, y.real, -result) + x.real * y.correction + y.real * x.correction;
    case DIVIDE:
        return (fma(-result, y.real, x.real) + x.correction - result * y.correction) / y.real;
    case REMAINDER:
    case MODULO:
        return x.correction - round((x.real - result) / y.real) * y.correction;
    case POWER:
        return power_correction(x, y, result);
    case NEGATE:
        return -x.correction;
    case KEEP_SIGN:
        return x.correction;
    case ABSOLUTE:
        return x.real < 0 ? -x.correction : x.correction;
    case SQUARE_ROOT:
        return result > 0 ? (fma(-result, result, x.real) + x.correction) / (2 * result)
                          : sqrt(fabs(x.correction));
    case EXPONENTIAL:
        return (double)(expl(x.real) - result) + result * x.correction;
    case LOGARITHM:
        return (double)(logl(x.real) - result) + x.correction / x.real;
    case LOGARITHM_TO_BASE:
        return (double)(logl(y.real) / logl(x.real) - result) +
               (y.correction / y.real - result * x.correction / x.real) / log(x.real);
    case FLOOR:
    case CEILING:
    case NEAREST:
        break; // they give integers, or numbers that count as exact
    }
    g_assert_not_reached();
}

static Tracked tracked_cell(const Column *column, int64_t row) {
    return (Tracked){column->children[0].reals[row], column->children[1].reals[row]};
}

// `prepared` is the plain operation, over a variable for each operand.
static bool compute_tracked(Call *call) {
    const Expr *plain = call->expr->prepared;
    const Column x = argument_column(call, 0);
    const Column y = argument_column(call, plain->argument_count - 1);
    const Column reals[] = {column_tuple_field(call->arena, &x, 0), column_tuple_field(call->arena, &y, 0)};
    Frame frame = *call->frame;
    frame.variables = reals;
    Operand result;
    if (!evaluate_operand(plain, &frame, &result)) {
        return false;
    }
    double *corrections = ARENA_TAKE(call->arena, double, call->count);
    for (int64_t row = 0; row < call->count; row++) {
        const double correction =
            operand_is_null(&result, row)
                ? 0
                : correction_of((Operation)plain->function->variant, tracked_cell(&x, row),
                                tracked_cell(&y, row), result.column.reals[row]);
        corrections[row] = isfinite(correction) ? correction : 0;
    }
    *call->out = with_corrections(call->arena, call->expr->type, result.column, corrections);
    return true;
}

static const Function START_TRACKING = {
    .name = "start tracking", .kernel = start_tracking, .style = STYLE_TOTAL};
static const Function STOP_TRACKING = {
    .name = "stop tracking", .kernel = stop_tracking, .style = STYLE_TOTAL};
static const Function TRACKED_ARITHMETIC = {.name = "tracked arithmetic", .kernel = compute_tracked};
static const Function TRACKED_DIVISION = {
    .name = "tracked division", .kernel = compute_tracked, .last_first = true};

static const Expr *convert(Arena *arena, const Function *function, const Expr *operand, const Type *type) {
    if (type_equal(operand->type, type)) {
        return operand;
    }
    const Expr node = {.function = function,
                       .type = type,
                       .arguments = arena_copy(arena, (const void *)&operand, sizeof(Expr *)),
                       .argument_count = 1,
                       .variables = operand->variables,
                       .size = operand->size + 1};
    return arena_copy(arena, &node, sizeof node);
}

const Expr *expr_start_tracking(Arena *arena, const Expr *expr) {
    return convert(arena, &START_TRACKING, expr, type_tracked(arena, expr->type));
}

static Expr *with_arguments(Arena *arena, const Expr *expr, const Expr *const *arguments) {
    Expr *copy = arena_copy(arena, expr, sizeof *expr);
    copy->arguments = arguments;
    copy->folds = NULL;
    copy->field_steps = NULL;
    return copy;
}

static bool is_arithmetic(const Function *function) {
    return g_strcmp0(function->signature, "dd:d") == 0 || g_strcmp0(function->signature, "d:d") == 0;
}

// Its result is made of parts of its arguments. A nullif's is too, but it would compare the corrections.
static bool only_moves_values(const Function *function) {
    return function == &TUPLE_FUNCTION || function == &FIELD_FUNCTION ||
           (function->signature && strpbrk(strchr(function->signature, ':'), "tT") &&
            !g_str_equal(function->name, "nullif"));
}

static const Expr *rewrite(Arena *arena, const Expr *expr) {
    const Type *type = type_tracked(arena, expr->type);
    if (expr->variables == 0) {
        return expr_start_tracking(arena, expr);
    }
    if (expr->function == &VARIABLE_FUNCTION) {
        return expr_variable(arena, expr->position, type);
    }
    const Expr **arguments = ARENA_NEW(arena, const Expr *, expr->argument_count);
    for (int32_t i = 0; i < expr->argument_count; i++) {
        arguments[i] = rewrite(arena, expr->arguments[i]);
    }
    if (expr->function == &CAST_FUNCTION && type_kind_is_nested(expr->type->kind)) {
        return convert(arena, &START_TRACKING, arguments[0], type);
    }
    Expr *node = with_arguments(arena, expr, arguments);
    if (is_arithmetic(expr->function)) {
        const Expr *const operands[] = {expr_variable(arena, 0, expr->type),
                                        expr_variable(arena, 1, expr->type)};
        node->prepared =
            with_arguments(arena, expr, arena_copy(arena, (const void *)operands, sizeof operands));
        node->function = expr->function->last_first ? &TRACKED_DIVISION : &TRACKED_ARITHMETIC;
    } else if (!only_moves_values(expr->function)) {
        for (int32_t i = 0; i < expr->argument_count; i++) {
            arguments[i] = convert(arena, &STOP_TRACKING, arguments[i], expr->arguments[i]->type);
        }
        return expr_start_tracking(arena, node);
    }
    node->type = type;
    return node;
}

const Expr *expr_tracked(Arena *arena, const Expr *expr) {
    g_assert(!expr->random);
    const Expr *tracked = rewrite(arena, expr);
    Expr *root = arena_copy(arena, tracked, sizeof *tracked);
    root->field_steps = find_field_steps(arena, root);
    return root;
}
