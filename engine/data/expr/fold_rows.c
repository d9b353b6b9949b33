// Each row of a hot key needs the result of the row before, so there is no batch to work on. Here the part of
// a combining function that reads the accumulator becomes a short register program, run once a row. The rest
// is evaluated for the whole batch beforehand.
#include "engine/data/divisor.h"
#include "engine/data/expr/node.h"
#include "engine/data/expr/numbers.h"

#include <string.h>

enum {
    MOST_STEPS = 128,
    NO_SOURCE = -1,
};

typedef enum {
    STEP_ADD,
    STEP_MULTIPLY,
    STEP_INTS,
    STEP_DOUBLES,
    STEP_BY_DIVISOR,
    STEP_ABSOLUTE,
    STEP_WIDEN,
    STEP_COMPARE_INTS,
    STEP_COMPARE_DOUBLES,
    STEP_SELECT,
} StepKind;

// Booleans are the integers 0 and 1.
typedef union {
    int64_t integer;
    double real;
} Register;

// Which of a source's cells is read.
typedef enum {
    AT_ONLY_CELL,
    AT_ROW,
    AT_KEY,

    INDEXING_COUNT
} Indexing;

// Steps read inputs and accumulators where they lie, so loading them costs no step.
typedef struct {
    const void *cells;
    Indexing indexing;
} Source;

// It reads the sources numbered a, b and c.
typedef struct {
    StepKind kind;
    int variant;
    int a, b, c;
    const Divisor *divisor;
    Register *out;
    bool follows; // `a` is the result of the step before, which is then still in the processor
} Step;

typedef struct {
    Frame frame;
    const Column *accumulators;
    Step steps[MOST_STEPS];
    int step_count;
    Source sources[MOST_STEPS];
    Register registers[MOST_STEPS]; // for the sources that are constants or results
    int source_count;
} Program;

static bool is_number(const Type *type) {
    return type->kind == TYPE_INT || type->kind == TYPE_DOUBLE;
}

static int emit_source(Program *program, const void *cells, Indexing indexing) {
    if (program->source_count == MOST_STEPS) {
        return NO_SOURCE;
    }
    program->sources[program->source_count] = (Source){cells, indexing};
    return program->source_count++;
}

static int emit_constant(Program *program, Register value) {
    const int source = emit_source(program, program->registers + program->source_count, AT_ONLY_CELL);
    if (source != NO_SOURCE) {
        program->registers[source] = value;
    }
    return source;
}

static int emit(Program *program, Step step) {
    const int source =
        step.a < 0 || step.b < 0 || step.c < 0 ? NO_SOURCE : emit_constant(program, (Register){0});
    if (source != NO_SOURCE) {
        step.out = &program->registers[source];
        step.follows = program->step_count > 0 &&
                       program->steps[program->step_count - 1].out == &program->registers[step.a];
        program->steps[program->step_count++] = step;
    }
    return source;
}

static const int64_t *flags_as_integers(Arena *arena, const Column *flags) {
    int64_t *integers = ARENA_TAKE(arena, int64_t, flags->count);
    for (int64_t row = 0; row < flags->count; row++) {
        integers[row] = flags->bools[row];
    }
    return integers;
}

static int emit_input(Program *program, const Expr *expr) {
    Operand input;
    if (!evaluate_operand(expr, &program->frame, &input)) {
        return NO_SOURCE;
    }
    column_drop_empty_nulls(&input.column);
    if (input.column.nulls) {
        return NO_SOURCE;
    }
    const bool flag = expr->type->kind == TYPE_BOOL;
    return emit_source(program,
                       flag ? flags_as_integers(program->frame.arena, &input.column) : input.column.cells,
                       input.mask ? AT_ROW : AT_ONLY_CELL);
}

static int emit_comparison(Program *program, const Type *type, int outcomes, int a, int b) {
    const StepKind kind = type->kind == TYPE_DOUBLE ? STEP_COMPARE_DOUBLES : STEP_COMPARE_INTS;
    return emit(program, (Step){kind, outcomes, a, .b = b});
}

static int emit_arithmetic(Program *program, const Expr *expr, int a, int b) {
    const int operation = expr->function->variant;
    StepKind kind = expr->prepared ? STEP_BY_DIVISOR : STEP_INTS;
    if (expr->type->kind == TYPE_DOUBLE) {
        kind = STEP_DOUBLES;
    } else if (operation == ADD || operation == MULTIPLY) {
        kind = operation == ADD ? STEP_ADD : STEP_MULTIPLY;
    }
    return emit(program, (Step){kind, operation, a, b, .divisor = expr->prepared});
}

static bool is_named(const Expr *expr, const char *const *names) {
    return g_strv_contains(names, expr->function->name);
}
#define IS_NAMED(expr, ...) is_named((expr), (const char *const[]){__VA_ARGS__, NULL})

static int emit_binary(Program *program, const Expr *expr, int a, int b) {
    const int variant = expr->function->variant;
    if (IS_NAMED(expr, "+", "-", "*", "/", "div", "%", "pmod", "pow")) {
        return emit_arithmetic(program, expr, a, b);
    }
    if (IS_NAMED(expr, "=", "!=", "<", "<=", ">", ">=")) {
        return emit_comparison(program, expr->arguments[0]->type, variant, a, b);
    }
    if (IS_NAMED(expr, "least", "greatest")) {
        const int better = emit_comparison(program, expr->type, variant, b, a);
        return emit(program, (Step){STEP_SELECT, .a = b, .b = a, .c = better});
    }
    if (IS_NAMED(expr, "and", "or")) {
        return emit(program, (Step){STEP_SELECT, .a = variant ? a : b, .b = variant ? b : a, .c = a});
    }
    return NO_SOURCE;
}

static int emit_unary(Program *program, const Expr *expr, int a) {
    const bool from_int = expr->arguments[0]->type->kind == TYPE_INT;
    if (IS_NAMED(expr, "not")) {
        return emit_comparison(program, expr->type, EQUAL, a, emit_constant(program, (Register){0}));
    }
    if (from_int && IS_NAMED(expr, "negative")) {
        return emit(program, (Step){STEP_INTS, SUBTRACT, emit_constant(program, (Register){0}), .b = a});
    }
    if (from_int && IS_NAMED(expr, "abs")) {
        return emit(program, (Step){STEP_ABSOLUTE, .a = a});
    }
    const bool widens = from_int && expr->function == &CAST_FUNCTION && expr->type->kind == TYPE_DOUBLE;
    return widens ? emit(program, (Step){STEP_WIDEN, .a = a}) : NO_SOURCE;
}

// `field` picks one field of a tuple, and is ignored for any other type.
static int emit_expr(Program *program, const Expr *expr, int32_t field) {
    const bool tuple = expr->type->kind == TYPE_TUPLE;
    const Type *type = tuple ? expr->type->children[field] : expr->type;
    const Expr *const *arguments = expr->arguments;
    if (!is_number(type) && type->kind != TYPE_BOOL) {
        return NO_SOURCE;
    }
    if (!expr_uses_variable(expr, 0)) {
        const Expr picked = {&FIELD_FUNCTION, type, &expr, 1, .position = field};
        return emit_input(program, tuple ? &picked : expr);
    }
    if (expr->function == &VARIABLE_FUNCTION) {
        const Column *cells = tuple ? &program->accumulators->children[field] : program->accumulators;
        return emit_source(program, cells->cells, AT_KEY);
    }
    if (expr->function == &TUPLE_FUNCTION || IS_NAMED(expr, "coalesce")) { // nothing here is null
        return emit_expr(program, arguments[expr->function == &TUPLE_FUNCTION ? field : 0], field);
    }
    if (IS_NAMED(expr, "if")) {
        const int test = emit_expr(program, arguments[0], 0);
        const int yes = emit_expr(program, arguments[1], field);
        return emit(program,
                    (Step){STEP_SELECT, .a = yes, .b = emit_expr(program, arguments[2], field), .c = test});
    }
    // Picking a field skips the others, so only where they cannot fail.
    if (expr->function == &FIELD_FUNCTION && arguments[0]->function == &VARIABLE_FUNCTION) {
        return emit_expr(program, arguments[0], expr->position);
    }
    if (arguments[0]->type->kind == TYPE_TUPLE) {
        return NO_SOURCE;
    }
    int result = emit_expr(program, arguments[0], 0);
    for (int32_t i = 1; i < expr->argument_count; i++) {
        result = emit_binary(program, expr, result, emit_expr(program, arguments[i], 0));
    }
    return expr->argument_count == 1 ? emit_unary(program, expr, result) : result;
}

static int64_t divide_by(const Divisor *divisor, Operation operation, int64_t number) {
    if (number < 0 && operation == MODULO) {
        return divisor_modulo(*divisor, number);
    }
    const int64_t quotient = __builtin_expect(number < 0, false)
                                 ? divisor_divide(*divisor, number)
                                 : (int64_t)divisor_divide_magnitude(*divisor, (uint64_t)number);
    return operation == DIVIDE ? quotient : number - quotient * divisor->value;
}

SPECIALISED Register read_source(const Source *source, const int64_t at[INDEXING_COUNT]) {
    Register value;
    memcpy(&value, (const Register *)source->cells + at[source->indexing], sizeof value);
    return value;
}

// `out` comes with the result of the step before. True if it fails, even on a branch that is not taken:
// expr_evaluate then sorts that out.
SPECIALISED bool run_step(const Step *step, const Source *sources, const int64_t at[INDEXING_COUNT],
                          Register *out) {
    const Register a = step->follows ? *out : read_source(&sources[step->a], at);
    const Register b = read_source(&sources[step->b], at);
    switch (step->kind) {
    case STEP_ADD:
        return apply_to_ints(ADD, a.integer, b.integer, &out->integer);
    case STEP_MULTIPLY:
        return apply_to_ints(MULTIPLY, a.integer, b.integer, &out->integer);
    case STEP_INTS:
        return apply_to_ints((Operation)step->variant, a.integer, b.integer, &out->integer);
    case STEP_DOUBLES:
        out->real = apply_to_doubles((Operation)step->variant, a.real, b.real);
        return divides((Operation)step->variant) && b.real == 0;
    case STEP_BY_DIVISOR:
        out->integer = divide_by(step->divisor, (Operation)step->variant, a.integer);
        return false;
    case STEP_ABSOLUTE:
        out->integer = (int64_t)magnitude_of(a.integer);
        return a.integer == INT64_MIN;
    case STEP_WIDEN:
        out->real = (double)a.integer;
        return false;
    case STEP_COMPARE_INTS:
        out->integer =
            outcome_holds((unsigned)step->variant, (a.integer > b.integer) - (a.integer < b.integer));
        return false;
    case STEP_COMPARE_DOUBLES:
        out->integer = outcome_holds((unsigned)step->variant, order_of_doubles(a.real, b.real));
        return false;
    case STEP_SELECT:
        out->integer = b.integer ^ ((a.integer ^ b.integer) & -read_source(&sources[step->c], at).integer);
        return false;
    }
    return true;
}

static bool is_plain_number(const Column *column) {
    return is_number(column->type) && !column->nulls;
}

int64_t expr_fold_rows(const Expr *step, Arena *arena, const Column *accumulators, const int32_t *keys,
                       const Column *values) {
    const bool tuple = accumulators->type->kind == TYPE_TUPLE;
    const int32_t field_count = tuple ? accumulators->type->child_count : 1;
    const Column *fields = tuple ? accumulators->children : accumulators;
    bool suits = !step->random && !accumulators->nulls && step->size <= MOST_STEPS && values->count > 0;
    for (int32_t i = 0; i < field_count; i++) {
        suits &= is_plain_number(&fields[i]);
    }
    if (!suits) {
        return 0;
    }
    size_t room = BATCH_ROOM;
    const Column variables[] = {{0}, *values};
    Program program = {.frame = {arena, variables, values->count, .room = &room},
                       .accumulators = accumulators};
    int *results = ARENA_TAKE(arena, int, field_count);
    for (int32_t i = 0; i < field_count; i++) {
        results[i] = emit_expr(&program, step, i);
        // It may be another field, which is about to change.
        if (results[i] != NO_SOURCE && program.sources[results[i]].indexing != AT_ONLY_CELL) {
            const int no = emit_constant(&program, (Register){0});
            results[i] = emit(&program, (Step){STEP_SELECT, .a = results[i], .b = results[i], .c = no});
        }
        if (results[i] == NO_SOURCE) {
            return 0;
        }
    }
    const Step *end = program.steps + program.step_count;
    const bool ends_in_result =
        field_count == 1 && program.step_count > 0 && end[-1].out == &program.registers[results[0]];
    for (int64_t row = 0, count = values->count; row < count; row++) {
        const int64_t at[INDEXING_COUNT] = {[AT_ROW] = row, [AT_KEY] = keys[row]};
        Register last = {0};
        for (const Step *next = program.steps; next < end; next++) {
            if (run_step(next, program.sources, at, &last)) {
                return row;
            }
            *next->out = last;
        }
        if (ends_in_result) {
            memcpy(&fields->ints[at[AT_KEY]], &last, sizeof last);
            continue;
        }
        for (int32_t i = 0; i < field_count; i++) {
            memcpy(&fields[i].ints[at[AT_KEY]], program.sources[results[i]].cells, sizeof(Register));
        }
    }
    return values->count;
}
