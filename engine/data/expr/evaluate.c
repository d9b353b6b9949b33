#include "engine/data/expr/node.h"

#include <string.h>

enum {
    FEW_ARGUMENTS = 4,
    MOST_SOURCE_SHOWN = 200,
};

bool call_fail(const Call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message =
        g_strdup_printf("%s in \"%.*s\"", cause, MOST_SOURCE_SHOWN, call->expr->source);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    return fail_input(call->frame->error, "%s", valid);
}

bool call_reserve(const Call *call, uint64_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > *call->frame->room) {
        return call_fail(call, "one batch of records makes over %d MiB of strings and arrays",
                         BATCH_ROOM >> 20);
    }
    *call->frame->room -= bytes;
    return true;
}

static void fill_null_cell(Column *column, int64_t row) {
    if (column->type->kind == TYPE_STRING) {
        column->texts[row] = (Text){"", 0};
    } else {
        const size_t size = column_cell_size(column->type->kind);
        memset((char *)column->cells + size * (size_t)row, 0, size);
    }
}

void call_set_null(Call *call, int64_t row) {
    Column *out = call->out;
    if (!call->owns_nulls) {
        const size_t count = (size_t)call->count;
        out->nulls =
            out->nulls ? arena_copy(call->arena, out->nulls, count) : arena_alloc(call->arena, count);
        call->owns_nulls = true;
    }
    out->nulls[row] = 1;
    fill_null_cell(out, row);
}

void column_drop_empty_nulls(Column *column) {
    if (column->nulls && column->type->kind != TYPE_NULL &&
        !memchr(column->nulls, 1, (size_t)column->count)) {
        column->nulls = NULL;
    }
}

Column operand_to_column(Arena *arena, const Operand *operand, int64_t count) {
    const Column *column = &operand->column;
    if (column->count == count) {
        return *column;
    }
    if (column->type->kind != TYPE_INT || column->nulls) {
        return column_repeat(arena, column, 0, count);
    }
    const int64_t number = column->ints[0];
    int64_t *ints = ARENA_TAKE(arena, int64_t, count);
    for (int64_t row = 0; row < count; row++) {
        ints[row] = number;
    }
    return (Column){.type = column->type, .count = count, .ints = ints};
}

static uint8_t *add_nulls(const Frame *frame, const Operand *operand) {
    const uint8_t *own = operand->column.nulls;
    if (!frame->unwanted && operand->mask) {
        return operand->column.nulls;
    }
    uint8_t *either = arena_take(frame->arena, (size_t)frame->count);
    for (int64_t row = 0; row < frame->count; row++) {
        either[row] = own[row & operand->mask] | (frame->unwanted ? frame->unwanted[row] : 0);
    }
    return either;
}

static void start_strict_result(Call *call, uint8_t *nulls) {
    const Type *type = call->expr->type;
    Column *out = call->out;
    if (type->kind == TYPE_NULL || type_kind_is_nested(type->kind)) {
        *out = column_new(call->arena, type, call->count);
    } else {
        const size_t size = column_cell_size(type->kind) * (size_t)call->count;
        *out = (Column){.type = type, .count = call->count, .cells = arena_take(call->arena, size)};
    }
    if (!nulls || type->kind == TYPE_NULL) {
        return;
    }
    out->nulls = nulls;
    if (type->kind == TYPE_STRING) {
        for (int64_t row = 0; row < call->count; row++) {
            fill_null_cell(out, row);
        }
    } else if (type->kind != TYPE_TUPLE) {
        memset(out->cells, 0, column_cell_size(type->kind) * (size_t)call->count);
    }
}

// As in Spark, a strict function does not look at later arguments in rows where an earlier one is null.
static bool evaluate_eagerly(Call *call) {
    const Expr *expr = call->expr;
    const bool strict = expr->function->style == STYLE_STRICT;
    Operand few[FEW_ARGUMENTS];
    Operand *arguments =
        expr->argument_count <= FEW_ARGUMENTS ? few : ARENA_TAKE(call->arena, Operand, expr->argument_count);
    Frame frame = *call->frame;
    for (int32_t turn = 0; turn < expr->argument_count; turn++) {
        const int32_t i = expr->function->last_first ? expr->argument_count - 1 - turn : turn;
        if (!evaluate_operand(expr->arguments[i], &frame, &arguments[i])) {
            return false;
        }
        if (strict && arguments[i].column.nulls && arguments[i].column.nulls != frame.unwanted) {
            frame.unwanted = add_nulls(&frame, &arguments[i]);
        }
    }
    if (strict) {
        start_strict_result(call, frame.unwanted);
    }
    Call with_arguments = *call;
    with_arguments.arguments = arguments;
    return expr->function->kernel(&with_arguments);
}

// A record is wanted if any of its rows is. NULL if they all are.
static uint8_t *unwanted_records(const Frame *frame) {
    const ExprRepeats *repeats = frame->repeats;
    const size_t count = (size_t)repeats->record_count;
    uint8_t *unwanted = memset(arena_take(frame->arena, count), 1, count);
    for (int64_t row = 0; row < frame->count; row++) {
        unwanted[repeats->records[row]] &= frame->unwanted && frame->unwanted[row];
    }
    return memchr(unwanted, 1, count) ? unwanted : NULL;
}

static bool evaluate_once_a_record(const Expr *expr, const Frame *frame, Column *result) {
    const ExprRepeats *repeats = frame->repeats;
    Frame records = *frame;
    records.variables = repeats->variables;
    records.count = repeats->record_count;
    records.unwanted = unwanted_records(frame);
    records.repeats = NULL;
    GHashTable *known = records.unwanted ? NULL : repeats->known;
    const Column *column = known ? g_hash_table_lookup(known, expr) : NULL;
    if (!column) {
        records.arena = known ? repeats->known_arena : frame->arena;
        Operand *operand = ARENA_TAKE(records.arena, Operand, 1);
        if (!evaluate_operand(expr, &records, operand)) {
            return false;
        }
        column = &operand->column;
        if (known) {
            g_hash_table_insert(known, (void *)expr, &operand->column);
        }
    }
    *result = column_gather(frame->arena, column, repeats->records, frame->count);
    return true;
}

bool evaluate_operand(const Expr *expr, const Frame *frame, Operand *operand) {
    if (expr->literal) {
        *operand = (Operand){.column = *expr->literal, .mask = 0};
        return true;
    }
    operand->mask = -1;
    if (expr->function == &VARIABLE_FUNCTION) {
        operand->column = frame->variables[expr->position];
        return true;
    }
    if (frame->repeats && expr->variables >> (unsigned)frame->repeats->variable_count == 0 && !expr->random) {
        return evaluate_once_a_record(expr, frame, &operand->column);
    }
    Call call = {
        .expr = expr, .frame = frame, .arena = frame->arena, .count = frame->count, .out = &operand->column};
    return expr->function->style == STYLE_LAZY ? expr->function->kernel(&call) : evaluate_eagerly(&call);
}

bool expr_evaluate(const Expr *expr, const ExprInput *input, Column *result, GError **error) {
    if (input->count == 0) {
        *result = column_of_nulls(input->arena, expr->type, 0);
        return true;
    }
    size_t room = BATCH_ROOM;
    Frame frame = {.arena = input->arena,
                   .variables = input->variables,
                   .count = input->count,
                   .room = &room,
                   .error = error,
                   .repeats = input->repeats};
    if (expr->random) { // the stream moves by a step a row, however many calls there are
        frame.random_state = input->random->state;
        input->random->state += (uint64_t)input->count * RANDOM_STEP;
    }
    Operand operand;
    if (!evaluate_operand(expr, &frame, &operand)) {
        return false;
    }
    *result = operand_to_column(input->arena, &operand, input->count);
    return true;
}

static bool read_field(Call *call) {
    const Column tuple = operand_to_column(call->arena, &call->arguments[0], call->count);
    *call->out = column_tuple_field(call->arena, &tuple, call->expr->position);
    return true;
}

static bool make_tuple(Call *call) {
    Column *fields = ARENA_TAKE(call->arena, Column, call->expr->argument_count);
    for (int32_t i = 0; i < call->expr->argument_count; i++) {
        fields[i] = operand_to_column(call->arena, &call->arguments[i], call->count);
    }
    *call->out = (Column){.type = call->expr->type, .count = call->count, .children = fields};
    return true;
}

const Function LITERAL_FUNCTION = {.name = "literal"};
const Function VARIABLE_FUNCTION = {.name = "variable"};
const Function FIELD_FUNCTION = {.name = "field", .kernel = read_field, .style = STYLE_TOTAL};
const Function TUPLE_FUNCTION = {.name = "tuple", .kernel = make_tuple, .style = STYLE_TOTAL};
