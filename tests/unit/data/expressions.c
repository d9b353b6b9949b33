#include "engine/base/json.h"
#include "engine/data/divisor.h"
#include "engine/data/expr.h"
#include "engine/data/format.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

enum {
    VARIABLES = 8,
    ROWS = 8,
};

static const Expr *try_compile(Arena *arena, const char *text, const ExprVariable *variables, int32_t count,
                               GError **error) {
    return expr_compile(arena, &(Located){text, "s.yaml", 3, 10}, variables, count, error);
}

static const Expr *compile(Arena *arena, const char *text, const ExprVariable *variables, int32_t count) {
    g_autoptr(GError) error = NULL;
    const Expr *expr = try_compile(arena, text, variables, count, &error);
    cr_assert(expr, "%s: %s", text, error ? error->message : "");
    return expr;
}

static GStrv read_lines(const char *name) {
    g_autofree char *path = g_build_filename(SOURCE_DIR, "tests/data/spark-expressions", name, NULL);
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL));
    return g_strsplit(g_strchomp(text), "\n", -1);
}

// Each variable as a column, and each of its cells as a literal.
typedef struct {
    ExprVariable variables[VARIABLES];
    ExprVariable literals[ROWS][VARIABLES];
    Column columns[VARIABLES];
} Table;

static void read_table(Arena *arena, Table *table) {
    g_auto(GStrv) lines = read_lines("rows.tsv");
    g_auto(GStrv) names = g_strsplit(lines[0], "\t", -1);
    for (int v = 0; v < VARIABLES; v++) {
        const Expr *cells[ROWS];
        const Type *type = type_scalar(TYPE_NULL);
        for (int row = 0; row < ROWS; row++) {
            g_auto(GStrv) texts = g_strsplit(lines[row + 1], "\t", -1);
            cells[row] = compile(arena, arena_strdup(arena, texts[v]), NULL, 0);
            type = type_common(arena, type, expr_type(cells[row]));
        }
        table->variables[v] = (ExprVariable){.name = arena_strdup(arena, names[v]), .type = type};
        Column rows[ROWS];
        for (int row = 0; row < ROWS; row++) {
            table->literals[row][v] = table->variables[v];
            table->literals[row][v].substitute = expr_widen(arena, cells[row], type);
            rows[row] = *expr_node(table->literals[row][v].substitute).literal;
        }
        table->columns[v] = column_concat(arena, rows, ROWS);
    }
}

static const char *answer_of(Arena *arena, const Column *result, int64_t row) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) encoded = g_string_new(NULL);
    g_autoptr(Json) json = json_new(encoded);
    column_format(text, result, row);
    if (column_is_null(result, row)) {
        json_null(json, NULL);
    } else {
        json_text(json, NULL, text->str, text->len);
    }
    return arena_strdup(arena, encoded->str);
}

// `expr` is NULL if it did not compile.
static void check_rows(Arena *arena, const Table *table, const Expr *expr, GStrv answers, const int32_t *rows,
                       int count, const char *how) {
    Column columns[VARIABLES];
    for (int v = 0; v < VARIABLES; v++) {
        columns[v] = column_gather(arena, &table->columns[v], rows, count);
    }
    Column result;
    const bool ok =
        expr && expr_evaluate(expr, &(ExprInput){arena, columns, count, NULL, NULL}, &result, NULL);
    for (int i = 0; i < count; i++) {
        const char *got = ok ? answer_of(arena, &result, i) : "ERROR";
        if (strcmp(got, answers[rows[i] + 1]) != 0) {
            cr_expect_fail("%s, row %d %s: %s, and Spark has %s", answers[0], rows[i], how, got,
                           answers[rows[i] + 1]);
        }
    }
}

Test(expressions, give_spark_sql_answers_in_batches_alone_and_as_constants) {
    g_autoptr(Arena) table_arena = arena_new();
    Table table;
    read_table(table_arena, &table);
    g_auto(GStrv) lines = read_lines("answers.tsv");
    cr_assert_gt(g_strv_length(lines), 200);
    for (GStrv line = lines; *line; line++) {
        g_autoptr(Arena) arena = arena_new();
        g_auto(GStrv) answers = g_strsplit(*line, "\t", -1);
        const Expr *expr = compile(arena, answers[0], table.variables, VARIABLES);
        int32_t passing[ROWS];
        int count = 0;
        for (int32_t row = 0; row < ROWS; row++) {
            check_rows(arena, &table, expr, answers, &row, 1, "alone");
            const Expr *constant = try_compile(arena, answers[0], table.literals[row], VARIABLES, NULL);
            check_rows(arena, &table, constant, answers, (int32_t[]){row, row}, 2, "as constants");
            passing[count] = row;
            count += strcmp(answers[row + 1], "ERROR") != 0;
        }
        check_rows(arena, &table, expr, answers, passing, count, "in a batch");
    }
}

// What Spark takes and restage does not is listed, so that nothing else can come to be refused unnoticed.
Test(expressions, constants_give_sparks_answer_or_are_refused_with_their_place) {
    g_auto(GStrv) lines = read_lines("constants.tsv");
    g_auto(GStrv) unsupported = read_lines("unsupported.txt");
    cr_assert_gt(g_strv_length(lines), 400);
    for (GStrv line = lines; *line; line++) {
        g_autoptr(Arena) arena = arena_new();
        g_auto(GStrv) answers = g_strsplit(*line, "\t", 2);
        g_autoptr(GError) error = NULL;
        const Expr *expr = try_compile(arena, answers[0], NULL, 0, &error);
        cr_expect(expr || g_str_has_prefix(error->message, "s.yaml:3:"), "%s", answers[0]);
        Column result;
        const bool ok = expr && expr_evaluate(expr, &(ExprInput){arena, NULL, 1, NULL, NULL}, &result, NULL);
        const char *got = ok ? answer_of(arena, &result, 0) : "ERROR";
        const bool listed = g_strv_contains((const char *const *)unsupported, answers[0]);
        cr_expect(listed ? !expr : strcmp(got, answers[1]) == 0, "%s: %s, and Spark has %s", answers[0], got,
                  answers[1]);
    }
}

static const char *repeated(Arena *arena, const char *before, int times, const char *middle,
                            const char *after) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i <= 2 * times; i++) {
        g_string_append(text, i < times ? before : i == times ? middle : after);
    }
    return arena_strdup(arena, text->str);
}

Test(expressions, mistakes_name_their_place_and_cause) {
    g_autoptr(Arena) arena = arena_new();
    const ExprVariable variables[] = {{.name = "key", .type = type_scalar(TYPE_STRING)},
                                      {.name = "value", .type = type_scalar(TYPE_INT)}};
    const char *const cases[][2] = {
        {"valeu + 1", "s.yaml:3:10: unknown name 'valeu'; did you mean 'value'?"},
        {"'é' || lenght(key)", "s.yaml:3:17: unknown function 'lenght'; did you mean 'length'?"},
        {"key is true", "s.yaml:3:17: wrong type: 'is true' takes a boolean, not string"},
        {"value +", "s.yaml:3:17: expected a value, but the expression ends"},
        {"value\n  value", "s.yaml:4:12: expected an operator, not 'value'"},
        {"value + true",
         "s.yaml:3:16: wrong types: '+' takes (int, int) or (double, double), not (int, boolean)"},
        {"substring(key)", "takes (string, int[, int]), not (string)"},
        {"value + 'a'", "the string 'a' stands where int is wanted"},
        {"if(true, key, value)", "wrong types: 'if'"},
        {"(key, value)._3", "s.yaml:3:23: (string, int) has no field _3"},
        {"value.", "unknown field"},
        {"cast(value as date)", "expected bigint, double, string or boolean, not 'date'"},
        {"cast(array(1) as bigint)", "cannot cast array<int> to int"},
        {"key = 'open", "s.yaml:3:16: this string has no closing quote"},
        {"9223372036854775808", "does not fit in 64 bits"},
        {"12abc", "this is not a number"},
        {"split(key, '(')", "'(' is not a regular expression"},
        {"rlike(key, '(?<=a*)b')",
         "s.yaml:3:10: '(?<=a*)b' is not a regular expression that restage takes: a lookbehind"},
        {arena_printf(arena, "rlike(key, '%s')", repeated(arena, "[", 60, "a", "]")), "limit of 50 levels"},
        {"value /* open", "s.yaml:3:16: this comment is not closed"},
        {"key like 'a\\\\'", "a backslash in a like pattern"},
        {"true && false", "write 'and'"},
        {repeated(arena, "(", 300, "1", ")"), "limit of 256 levels"},
        {repeated(arena, "", 300, "value", " + 1"), "limit of 256 levels"},
        {repeated(arena, "array(", 40, "1", ")"), "levels of nesting"},
        {repeated(arena, "(", 30, "value = 1", " between false and true)"), "100000 operations"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(try_compile(arena, cases[i][0], variables, 2, &error), "%s", cases[i][0]);
        cr_assert_eq(error_code(error), ERROR_INPUT);
        assert_contains(error->message, cases[i][1]);
    }
}

Test(expressions, failures_give_their_cause_and_huge_values_are_refused) {
    g_autoptr(Arena) arena = arena_new();
    const ExprVariable variable = {.name = "value", .type = type_scalar(TYPE_INT)};
    const Column column = {.type = variable.type, .count = 2, .ints = (int64_t[]){0, INT64_MAX}};
    const char *const cases[][2] = {
        {"value + 1", "integer overflow: 9223372036854775807 + 1 in \"value + 1\""},
        {"1 / value", "division by zero"},
        {"cast(concat(value, 'x') as double)", "cannot cast '0x' to double"},
        {"element_at(array(1), greatest(value, 2))", "the index 2 is out of bounds for an array of 1"},
        {"repeat('ab', value)", "over 1024 MiB"},
        {"lpad('', value)", "over 1024 MiB"},
        {"sequence(0, value)", "over 1024 MiB"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        Column result;
        const Expr *expr = compile(arena, cases[i][0], &variable, 1);
        cr_assert_not(expr_evaluate(expr, &(ExprInput){arena, &column, 2, NULL, NULL}, &result, &error), "%s",
                      cases[i][0]);
        assert_contains(error->message, cases[i][1]);
    }
}

// -49 to 50 and a null, dealt out of order behind other items.
Test(expressions, long_arrays_sort_with_nulls_first_and_last_when_descending) {
    static const char *const FORMS[] = {"%d", "%d.5", "(%d, 'a')"};
    g_autoptr(Arena) arena = arena_new();
    for (size_t form = 0; form < G_N_ELEMENTS(FORMS); form++) {
        const char *shuffled = "null, null";
        const char *ascending = "null";
        const char *descending = "null";
        for (int i = 0; i < 100; i++) {
            const char *next = arena_printf(arena, FORMS[form], i - 49);
            shuffled = ARENA_JOIN(arena, shuffled, ", ", arena_printf(arena, FORMS[form], i * 37 % 100 - 49));
            ascending = ARENA_JOIN(arena, ascending, ", ", next);
            descending = ARENA_JOIN(arena, next, ", ", descending);
        }
        const char *test = arena_printf(arena,
                                        "sort_array(slice(array(%s), 2, 101)) = array(%s) and "
                                        "sort_array(slice(array(%s), 2, 101), false) = array(%s)",
                                        shuffled, ascending, shuffled, descending);
        Column holds;
        cr_assert(expr_evaluate(compile(arena, test, NULL, 0), &(ExprInput){arena, NULL, 1, NULL, NULL},
                                &holds, NULL));
        cr_expect(!column_is_null(&holds, 0) && holds.bools[0], "%s", FORMS[form]);
    }
}

Test(expressions, rand_is_uniform_and_ignores_batch_boundaries) {
    enum {
        COUNT = 1000
    };
    g_autoptr(Arena) arena = arena_new();
    const Expr *expr = compile(arena, "(rand(), if(rand() < 0.5, rand(), 2))", NULL, 0);
    cr_assert(expr_is_random(expr));
    Column whole;
    cr_assert(expr_evaluate(expr, &(ExprInput){arena, NULL, COUNT, &(Random){5}, NULL}, &whole, NULL));
    Random stream = {5};
    int low = 0;
    int taken = 0;
    for (int row = 0; row < COUNT; row++) {
        Column single;
        cr_assert(expr_evaluate(expr, &(ExprInput){arena, NULL, 1, &stream, NULL}, &single, NULL));
        cr_assert_eq(column_compare(&whole, row, &single, 0), 0);
        low += whole.children[0].reals[row] < 0.25;
        taken += whole.children[1].reals[row] > 0.5 && whole.children[1].reals[row] < 1;
    }
    cr_assert(low > 200 && low < 300 && taken > 200 && taken < 300, "%d %d", low, taken);
}

Test(expressions, folds_are_found_only_where_they_mean_the_same) {
    g_autoptr(Arena) arena = arena_new();
    const Type *number = type_scalar(TYPE_INT);
    const ExprVariable numbers[] = {{.name = "a", .type = number}, {.name = "b", .type = number}};
    cr_assert_eq(expr_folds(compile(arena, "abs(b) + a", numbers, 2))->kind, FOLD_SUM);
    const char *const others[] = {"a - b",          "a + a",  "a + b + 1", "a + floor(rand())",
                                  "least(a, b, 1)", "a + 0.5"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        cr_assert_null(expr_folds(compile(arena, others[i], numbers, 2)), "%s", others[i]);
    }
    const ExprVariable pair[] = {{.name = "a", .type = type_pair(arena, number, number)}, numbers[1]};
    const Fold *folds = expr_folds(compile(arena, "(least(a._1, b), greatest(1, a._2))", pair, 2));
    cr_assert(folds[0].kind == FOLD_LEAST && folds[1].kind == FOLD_GREATEST);
    cr_assert_null(expr_folds(compile(arena, "(a._2 + b, a._1 + b)", pair, 2)));
}

// Folds 4, -3, 0 and 7 into one accumulator both ways, and returns how many rows went in place.
static int64_t fold_both_ways(Arena *arena, const char *zero, const char *step_text) {
    Column expected = *expr_node(compile(arena, zero, NULL, 0)).literal;
    const Column in_place = column_copy(arena, &expected);
    const Column values = {.type = type_scalar(TYPE_INT), .count = 4, .ints = (int64_t[]){4, -3, 0, 7}};
    const ExprVariable variables[] = {{.name = "a", .type = expected.type},
                                      {.name = "b", .type = values.type}};
    const Expr *step = compile(arena, step_text, variables, 2);
    const int64_t done = expr_fold_rows(step, arena, &in_place, (int32_t[4]){0}, &values);
    for (int64_t row = 0; row < done; row++) {
        const Column sides[] = {expected, column_slice(arena, &values, row, 1)};
        cr_assert(expr_evaluate(step, &(ExprInput){arena, sides, 1, NULL, NULL}, &expected, NULL), "%s",
                  step_text);
    }
    cr_expect_eq(column_compare(&in_place, 0, &expected, 0), 0, "%s", step_text);
    return done;
}

Test(expressions, folding_row_by_row_agrees_with_evaluation_or_stops_short) {
    g_autoptr(Arena) arena = arena_new();
    const struct {
        const char *zero, *step;
        int64_t done;
    } cases[] = {
        {"5", "pmod(a * 31 + b, 1009) - a % 7 + a div -2 + (a - 90) div 4", 4},
        {"5", "if(a < b or not b != 0 and a >= 1, -a, abs(a - 9))", 4},
        {"5", "greatest(a, b, 6) + least(b, coalesce(a, 0)) + if(b > 0, a, length(string(b)))", 4},
        {"0.5", "greatest(a / 2, b) - pow(a, 2) % 3", 4},
        {"(1, 2.0)", "if(b > a._1, (b, a._2 * a._1), a)", 4},
        {"(1, 2)", "(a._2, a._1 + a._2 * b)", 4},
        {"(1, 2)", "if(a._1 < 5, (b + 1, b), a)", 4},
        {"5", "(a + b) % 7", 4},
        {"5", "b - (a + 1) * (a - b)", 4},
        {"100", "a div b", 2},
        {"1.0", "a / b", 2},
        {"4611686018427387904", "a * b", 0},
        {"1", "a + nullif(b, 7)", 0},
        {"1", "length(string(a)) + b", 0},
        {"(1, 2)", "least(a, (b, b))", 0},
        {"1", "(a, a div 0)._1", 0},
        {"1", "if(a in (b, 2), 1, 2)", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_expect_eq(fold_both_ways(arena, cases[i].zero, cases[i].step), cases[i].done, "%s", cases[i].step);
    }
}

static int64_t any_size(Random *random) {
    const int64_t magnitude = (int64_t)(random_next(random) >> (1U + (unsigned)random_below(random, 63)));
    return random_below(random, 2) ? magnitude : -1 - magnitude;
}

Test(expressions, fast_division_and_formatting_agree_with_the_c_library) {
    Random random = {1};
    int wrong = 0;
    for (int i = 0; i < 20000; i++) {
        const int64_t number = i % 100 ? any_size(&random) : INT64_MIN;
        const int64_t drawn = (int64_t)(magnitude_of(any_size(&random)) & INT64_MAX);
        const int64_t by = MAX(drawn, 2);
        wrong += divisor_divide(divisor_of(by), number) != number / by;
        wrong += divisor_modulo(divisor_of(by), number) != (number % by < 0 ? number % by + by : number % by);

        char text[DOUBLE_TEXT_ROOM];
        char expected[DOUBLE_TEXT_ROOM];
        text[format_int(text, number)] = '\0';
        g_snprintf(expected, sizeof expected, "%" G_GINT64_FORMAT, number);
        wrong += strcmp(text, expected) != 0;
        const double real = (double)number / (double)(i % 2 ? by : 1000);
        text[format_double(text, real)] = '\0';
        wrong += g_ascii_strtod(text, NULL) != real;
    }
    cr_assert_eq(wrong, 0);
}
