// Comparisons, three-valued logic, and the functions that choose between their arguments.
#include "engine/data/expr/node.h"
#include "engine/data/expr/numbers.h"

#include <string.h>

SPECIALISED void test_ints(Operand a, Operand b, bool for_equality, uint8_t opposite, uint8_t *restrict out,
                           int64_t count) {
#pragma GCC unroll 4
    for (int64_t row = 0; row < count; row++) {
        const int64_t left = CELL(&a, ints, row);
        const int64_t right = CELL(&b, ints, row);
        out[row] = (for_equality ? left == right : left < right) != opposite;
    }
}

static void compare_ints(const Operand *left, const Operand *right, unsigned outcomes, uint8_t *restrict out,
                         int64_t count) {
    // Every comparison is a < b, b < a or a = b, or the opposite of one.
    const uint8_t opposite = outcomes != LESS && outcomes != EQUAL && outcomes != GREATER;
    const unsigned tested = opposite ? outcomes ^ (unsigned)(LESS | EQUAL | GREATER) : outcomes;
    const Operand a = tested == GREATER ? *right : *left;
    const Operand b = tested == GREATER ? *left : *right;
    if (a.mask && !b.mask) { // the usual case, with masks that the compiler knows
        test_ints((Operand){a.column, -1}, (Operand){b.column, 0}, tested == EQUAL, opposite, out, count);
    } else {
        test_ints(a, b, tested == EQUAL, opposite, out, count);
    }
}

static void compare_for_equal_texts(const Operand *left, const Operand *right, bool opposite, uint8_t *out,
                                    int64_t count) {
    for (int64_t row = 0; row < count; row++) {
        const Text a = CELL(left, texts, row);
        const Text b = CELL(right, texts, row);
        out[row] = (a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0) != opposite;
    }
}

// What it says of rows with a null is unspecified.
static void compare_rows(const Operand *left, const Operand *right, unsigned outcomes, uint8_t *out,
                         int64_t count) {
    const TypeKind kind = left->column.type->kind;
    if (kind == TYPE_INT) {
        compare_ints(left, right, outcomes, out, count);
    } else if (kind == TYPE_STRING && (outcomes == EQUAL || outcomes == (LESS | GREATER))) {
        compare_for_equal_texts(left, right, outcomes != EQUAL, out, count);
    } else if (kind == TYPE_DOUBLE) {
        for (int64_t row = 0; row < count; row++) {
            out[row] =
                outcome_holds(outcomes, order_of_doubles(CELL(left, reals, row), CELL(right, reals, row)));
        }
    } else {
        for (int64_t row = 0; row < count; row++) {
            out[row] = outcome_holds(
                outcomes, column_compare(&left->column, row & left->mask, &right->column, row & right->mask));
        }
    }
}

static bool compare(Call *call) {
    compare_rows(&call->arguments[0], &call->arguments[1], (unsigned)call->expr->function->variant,
                 call->out->bools, call->count);
    return true;
}

static uint8_t *new_flags(const Call *call) {
    return arena_take(call->arena, (size_t)call->count);
}

static void give_bools(const Call *call, uint8_t *bools, uint8_t *nulls) {
    *call->out = (Column){.type = call->expr->type, .count = call->count};
    call->out->bools = bools;
    call->out->nulls = nulls;
    column_drop_empty_nulls(call->out);
}

static bool equal_or_both_null(Call *call) {
    const Operand *sides = call->arguments;
    uint8_t *out = new_flags(call);
    compare_rows(&sides[0], &sides[1], EQUAL, out, call->count);
    for (int64_t row = 0; row < call->count; row++) {
        const int nulls = operand_is_null(&sides[0], row) + operand_is_null(&sides[1], row);
        out[row] = nulls ? nulls == 2 : out[row];
    }
    give_bools(call, out, NULL);
    return true;
}

static uint8_t *null_rows(const Call *call, const Operand *operand) {
    uint8_t *flags = new_flags(call);
    const Operand in = *operand;
    for (int64_t row = 0, count = call->count; row < count; row++) {
        flags[row] = operand_is_null(&in, row);
    }
    return flags;
}

static bool test_for_null(Call *call) {
    uint8_t *out = null_rows(call, &call->arguments[0]);
    const uint8_t opposite = (uint8_t)call->expr->function->variant;
    for (int64_t row = 0, count = call->count; row < count; row++) {
        out[row] ^= opposite;
    }
    give_bools(call, out, NULL);
    return true;
}

static bool negate(Call *call) {
    const Operand operand = call->arguments[0];
    uint8_t *out = call->out->bools;
    for (int64_t row = 0, count = call->count; row < count; row++) {
        out[row] = !CELL(&operand, bools, row);
    }
    return true;
}

// A flag for each row that holds `wanted`, and so is not null.
static uint8_t *rows_holding(const Call *call, const Operand *operand, bool wanted) {
    const Column in = operand_to_column(call->arena, operand, call->count);
    uint8_t *restrict flags = new_flags(call);
    for (int64_t row = 0; row < in.count; row++) {
        flags[row] = in.bools[row] == (uint8_t)wanted;
    }
    for (int64_t row = 0; in.nulls && row < in.count; row++) {
        flags[row] &= in.nulls[row] ^ 1U;
    }
    return flags;
}

// Evaluates an argument for the rows whose flag is `wanted`. With no such row it is skipped, and is null.
static bool evaluate_where(const Call *call, int32_t argument, const uint8_t *flags, bool wanted,
                           Operand *operand) {
    const Expr *expr = call->expr->arguments[argument];
    Frame frame = *call->frame;
    if (expr->argument_count > 0) {
        const uint8_t *outer = frame.unwanted;
        const int64_t count = call->count;
        uint8_t *restrict unwanted = new_flags(call);
        for (int64_t row = 0; row < count; row++) {
            unwanted[row] = flags[row] ^ (uint8_t)wanted;
        }
        for (int64_t row = 0; outer && row < count; row++) {
            unwanted[row] |= outer[row];
        }
        if (!memchr(unwanted, 0, (size_t)call->count)) {
            *operand = (Operand){.column = column_of_nulls(call->arena, expr->type, 1), .mask = 0};
            return true;
        }
        frame.unwanted = memchr(unwanted, 1, (size_t)call->count) ? unwanted : NULL;
    }
    return evaluate_operand(expr, &frame, operand);
}

// A row looks at no item after the one that it equals, and a null at none.
static bool is_among(Call *call) {
    Operand subject;
    if (!evaluate_operand(call->expr->arguments[0], call->frame, &subject)) {
        return false;
    }
    uint8_t *found = arena_alloc(call->arena, (size_t)call->count);
    uint8_t *unknown = null_rows(call, &subject);
    uint8_t *decided = null_rows(call, &subject);
    uint8_t *equal = new_flags(call);
    for (int32_t i = 1; i < call->expr->argument_count; i++) {
        Operand item;
        if (!evaluate_where(call, i, decided, false, &item)) {
            return false;
        }
        compare_rows(&subject, &item, EQUAL, equal, call->count);
        const uint8_t *null = null_rows(call, &item);
        for (int64_t row = 0, count = call->count; row < count; row++) {
            found[row] |= equal[row] & ((decided[row] | null[row]) ^ 1U);
            unknown[row] = (unknown[row] | null[row]) & (found[row] ^ 1U);
            decided[row] |= found[row];
        }
    }
    give_bools(call, found, unknown);
    return true;
}

// The variant is the value that decides: false for `and`, true for `or`.
static bool connect(Call *call) {
    const bool deciding = call->expr->function->variant;
    Operand left;
    Operand right;
    if (!evaluate_operand(call->expr->arguments[0], call->frame, &left)) {
        return false;
    }
    uint8_t *decided = rows_holding(call, &left, deciding);
    if (!evaluate_where(call, 1, decided, false, &right)) {
        return false;
    }
    const uint8_t *by_right = rows_holding(call, &right, deciding);
    const int64_t count = call->count;
    for (int64_t row = 0; row < count; row++) {
        decided[row] = (decided[row] | by_right[row]) == (uint8_t)deciding;
    }
    uint8_t *nulls = left.column.nulls || right.column.nulls ? new_flags(call) : NULL;
    for (int64_t row = 0; nulls && row < count; row++) {
        const bool either_null = (int)operand_is_null(&left, row) | (int)operand_is_null(&right, row);
        nulls[row] = (uint8_t)(decided[row] != deciding) & (uint8_t)either_null;
    }
    give_bools(call, decided, nulls);
    return true;
}

SPECIALISED void select_numbers(const uint8_t *flags, Operand yes, Operand no, Column *out) {
    int64_t *restrict cells = out->ints; // doubles too, by their bits
    for (int64_t row = 0, count = out->count; row < count; row++) {
        uint64_t chosen = 0;
        uint64_t other = 0;
        memcpy(&chosen, &CELL(&yes, ints, row), sizeof chosen);
        memcpy(&other, &CELL(&no, ints, row), sizeof other);
        chosen = other ^ ((chosen ^ other) & -(uint64_t)flags[row]);
        memcpy(&cells[row], &chosen, sizeof chosen);
    }
}

static Column select_by_gathering(const Call *call, const uint8_t *flags, const Operand *yes,
                                  const Operand *no) {
    const Column both = column_concat(call->arena, (const Column[]){yes->column, no->column}, 2);
    int32_t *rows = ARENA_TAKE(call->arena, int32_t, call->count);
    for (int64_t row = 0; row < call->count; row++) {
        rows[row] = (int32_t)(flags[row] ? row & yes->mask : yes->column.count + (row & no->mask));
    }
    return column_gather(call->arena, &both, rows, call->count);
}

static Column select_cells(const Call *call, const uint8_t *flags, const Operand *yes, const Operand *no) {
    Column out = column_new(call->arena, yes->column.type, call->count);
    const Operand *const sides[] = {no, yes};
    if (out.type->kind == TYPE_STRING) {
        for (int64_t row = 0; row < out.count; row++) {
            out.texts[row] = CELL(sides[flags[row]], texts, row);
        }
    } else if (yes->mask && !no->mask) { // the usual case, with masks that the compiler knows
        select_numbers(flags, (Operand){yes->column, -1}, (Operand){no->column, 0}, &out);
    } else {
        select_numbers(flags, *yes, *no, &out);
    }
    if (yes->column.nulls || no->column.nulls) {
        out.nulls = new_flags(call);
        const Operand chosen = *yes;
        const Operand other = *no;
        for (int64_t row = 0; row < out.count; row++) {
            out.nulls[row] = (flags[row] & operand_is_null(&chosen, row)) |
                             ((flags[row] ^ 1U) & operand_is_null(&other, row));
        }
    }
    return out;
}

static Operand select_rows(const Call *call, const uint8_t *flags, const Operand *yes, const Operand *no) {
    if (!memchr(flags, !flags[0], (size_t)call->count)) {
        return flags[0] ? *yes : *no;
    }
    const TypeKind kind = yes->column.type->kind;
    Operand chosen = {.mask = -1};
    chosen.column = kind == TYPE_INT || kind == TYPE_DOUBLE || kind == TYPE_STRING
                        ? select_cells(call, flags, yes, no)
                        : select_by_gathering(call, flags, yes, no);
    column_drop_empty_nulls(&chosen.column);
    return chosen;
}

static bool give_operand(const Call *call, Operand operand) {
    *call->out = operand_to_column(call->arena, &operand, call->count);
    return true;
}

static bool choose_branch(Call *call) {
    Operand test;
    Operand yes;
    Operand no;
    if (!evaluate_operand(call->expr->arguments[0], call->frame, &test)) {
        return false;
    }
    const uint8_t *flags = rows_holding(call, &test, true);
    return evaluate_where(call, 1, flags, true, &yes) && evaluate_where(call, 2, flags, false, &no) &&
           give_operand(call, select_rows(call, flags, &yes, &no));
}

static bool choose_first_present(Call *call) {
    Operand chosen;
    if (!evaluate_operand(call->expr->arguments[0], call->frame, &chosen)) {
        return false;
    }
    for (int32_t i = 1; i < call->expr->argument_count && chosen.column.nulls; i++) {
        const uint8_t *missing = operand_to_column(call->arena, &chosen, call->count).nulls;
        Operand next;
        if (missing && !evaluate_where(call, i, missing, true, &next)) {
            return false;
        }
        chosen = missing ? select_rows(call, missing, &next, &chosen) : chosen;
    }
    return give_operand(call, chosen);
}

// least and greatest pass over nulls.
static bool choose_extreme(Call *call) {
    Operand best = call->arguments[0];
    uint8_t *better = new_flags(call);
    for (int32_t i = 1; i < call->expr->argument_count; i++) {
        const Operand *next = &call->arguments[i];
        compare_rows(next, &best, (unsigned)call->expr->function->variant, better, call->count);
        for (int64_t row = 0; (best.column.nulls || next->column.nulls) && row < call->count; row++) {
            better[row] = !operand_is_null(next, row) && (better[row] || operand_is_null(&best, row));
        }
        best = select_rows(call, better, next, &best);
    }
    return give_operand(call, best);
}

static bool null_if_equal(Call *call) {
    Operand kept;
    Operand other;
    if (!evaluate_operand(call->expr->arguments[0], call->frame, &kept) ||
        !evaluate_where(call, 1, null_rows(call, &kept), false, &other)) {
        return false;
    }
    uint8_t *equal = new_flags(call);
    compare_rows(&kept, &other, EQUAL, equal, call->count);
    for (int64_t row = 0; row < call->count; row++) {
        equal[row] &= !operand_is_null(&other, row);
    }
    const Operand null = {.column = column_of_nulls(call->arena, call->expr->type, 1), .mask = 0};
    return give_operand(call, select_rows(call, equal, &null, &kept));
}

// The last two overloads are for a string against a number.
#define COMPARISON(name, outcomes) \
    {name, "tt:b", compare, .variant = (outcomes)}, {name, "ii:b", compare, .variant = (outcomes)}, { \
        name, "dd:b", compare, .variant = (outcomes) \
    }

const Function LOGIC_FUNCTIONS[] = {
    COMPARISON("=", EQUAL),
    COMPARISON("!=", LESS | GREATER),
    COMPARISON("<", LESS),
    COMPARISON("<=", LESS | EQUAL),
    COMPARISON(">", GREATER),
    COMPARISON(">=", GREATER | EQUAL),
    {"<=>", "tt:b", equal_or_both_null, .style = STYLE_TOTAL},
    {"<=>", "ii:b", equal_or_both_null, .style = STYLE_TOTAL},
    {"<=>", "dd:b", equal_or_both_null, .style = STYLE_TOTAL},
    {"in", "tt*:b", is_among, .style = STYLE_LAZY},
    {"in", "ii*:b", is_among, .style = STYLE_LAZY},
    {"in", "dd*:b", is_among, .style = STYLE_LAZY},
    {"isnull", "x:b", test_for_null, false, .style = STYLE_TOTAL},
    {"isnotnull", "x:b", test_for_null, true, .style = STYLE_TOTAL},
    {"not", "b:b", .kernel = negate},
    {"and", "bb:b", connect, false, .style = STYLE_LAZY},
    {"or", "bb:b", connect, true, .style = STYLE_LAZY},
    {"if", "btt:t", choose_branch, .style = STYLE_LAZY},
    {"coalesce", "t*:t", choose_first_present, .style = STYLE_LAZY},
    {"least", "tt*:t", choose_extreme, LESS, .style = STYLE_TOTAL},
    {"greatest", "tt*:t", choose_extreme, GREATER, .style = STYLE_TOTAL},
    {"nullif", "tt:t", null_if_equal, .style = STYLE_LAZY},
    {0},
};
