#include "engine/data/expr.h"
#include "engine/data/format.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/targets.h"

// The first eight are those of tests/data/spark-expressions, whose expressions are the seeds.
static const char *const NAMES[SAMPLE_COLUMNS] = {"i",  "j",  "n", "d",  "s",  "t", "b",
                                                  "xs", "ts", "p", "ps", "zs", "z"};

typedef struct {
    Arena *arena;
    const Expr *expr;
    Column variables[SAMPLE_COLUMNS];
} Subject;

static bool evaluate(const Subject *subject, int64_t start, int64_t count, Column *result) {
    Column *slices = ARENA_NEW(subject->arena, Column, SAMPLE_COLUMNS);
    for (int32_t i = 0; i < SAMPLE_COLUMNS; i++) {
        slices[i] = column_slice(subject->arena, &subject->variables[i], start, count);
    }
    g_autoptr(GError) failure = NULL;
    const ExprInput input = {subject->arena, slices, count, &(Random){0}, NULL};
    const bool evaluated = expr_evaluate(subject->expr, &input, result, &failure);
    g_assert(evaluated ? result->count == count && type_equal(result->type, expr_type(subject->expr))
                       : failure != NULL);
    return evaluated;
}

static void check_same(const Column *batch, int64_t row, const Column *alone) {
    g_autoptr(GString) expected = g_string_new(NULL);
    g_autoptr(GString) actual = g_string_new(NULL);
    column_format(expected, alone, 0);
    column_format(actual, batch, row);
    g_assert_cmpstr(actual->str, ==, expected->str);
    g_assert(column_compare(batch, row, alone, 0) == 0);
}

// The fast path for accumulators must give what plain evaluation gives.
static void check_fold(const Subject *subject, int64_t row, const Column *alone) {
    for (int32_t i = 2; i < SAMPLE_COLUMNS; i++) {
        if (expr_uses_variable(subject->expr, i)) {
            return;
        }
    }
    if (!type_equal(expr_type(subject->expr), subject->variables[0].type)) {
        return;
    }
    const Column sums = column_copy(subject->arena, &subject->variables[0]);
    const Column value = column_slice(subject->arena, &subject->variables[1], row, 1);
    if (expr_fold_rows(subject->expr, subject->arena, &sums, &(int32_t){(int32_t)row}, &value) == 1) {
        g_assert(alone);
        check_same(&sums, row, alone);
    }
}

// Where batches are cut must not show in a result, or a rerun could differ from the first run.
static void check_rows(const Subject *subject) {
    const int64_t rows = subject->variables[0].count;
    Column batch;
    const bool evaluated = evaluate(subject, 0, rows, &batch);
    for (int64_t row = 0; row < rows && !expr_is_random(subject->expr); row++) {
        Column alone;
        const bool evaluated_alone = evaluate(subject, row, 1, &alone);
        if (evaluated) {
            g_assert(evaluated_alone);
            check_same(&batch, row, &alone);
        }
        check_fold(subject, row, evaluated_alone ? &alone : NULL);
    }
}

bool fuzz_expression(FuzzInput input, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Subject subject = {.arena = arena};
    ExprVariable variables[SAMPLE_COLUMNS];
    for (int32_t i = 0; i < SAMPLE_COLUMNS; i++) {
        subject.variables[i] = sample_column(arena, i);
        variables[i] = (ExprVariable){.name = NAMES[i], .type = subject.variables[i].type};
    }
    g_autofree char *text = g_strndup(input.bytes, input.size);
    subject.expr =
        expr_compile(arena, &(Located){text, "expression", 1, 1}, variables, SAMPLE_COLUMNS, error);
    if (subject.expr) {
        check_rows(&subject);
    }
    return subject.expr != NULL;
}
