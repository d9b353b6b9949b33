// Shapes on which work once grew faster than the job. At these sizes that is far past the cap on CPU time.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static void passes_capped(const char *scenario, const char *back_end) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "s.yaml", scenario);
    g_autofree char *script = g_strconcat("\"$0\" run s.yaml --on ", back_end, NULL);
    const Ran ran = sandbox_run_capped(sandbox, script);
    cr_expect_eq(ran.status, 0, "%.600s\n%s%s", scenario, ran.out, ran.err);
}

// An entry for each of the 400 million blocks would take 19 GB, and a check of each many minutes.
Test(scale, empty_blocks_cost_neither_disk_nor_checking) {
    passes_capped("cluster: {max_scratch: 1MiB}\n"
                  "datasets:\n"
                  "  numbers: {range: 2000, partitions: 400}\n"
                  "  pairs: {map: numbers, key: value % 4 * 7, value: '1'}\n"
                  "  counts: {reduceByKey: pairs, with: a + b, partitions: 1000000}\n"
                  "jobs: [{take: counts, n: 2}]\n"
                  "faults: [{delete_output: {stage: pairs, partitions: [0]}, at: {stage_done: pairs}}]\n"
                  "expect: {results: [[[0, 500], [7, 500]]]}\n",
                  "local");
}

Test(scale, a_wide_union_is_walked_one_input_at_a_time) {
    enum {
        INPUTS = 1500
    };
    g_autoptr(GString) text = g_string_new("jobs: [{count: all}]\ndatasets:\n  all: {union: [x0");
    for (int i = 1; i < INPUTS; i++) {
        g_string_append_printf(text, ", x%d", i);
    }
    g_string_append(text, "]}\n");
    for (int i = 0; i < INPUTS; i++) {
        g_string_append_printf(
            text, "  r%d: {range: 4, partitions: 1}\n  x%d: {repartition: r%d, partitions: 2}\n", i, i, i);
    }
    passes_capped(text->str, "sim");
}

Test(scale, a_wide_union_is_judged_quickly_after_a_loss) {
    enum {
        INPUTS = 2500
    };
    g_autoptr(GString) text = g_string_new("jobs: [{count: out}]\n"
                                           "faults: [{kill_executor: 0, at: {stage_done: all}}]\n"
                                           "expect: {results: [5000]}\n"
                                           "datasets:\n"
                                           "  two: {range: 2, partitions: 1}\n"
                                           "  out: {repartition: all, partitions: 2}\n"
                                           "  all: {union: [x0");
    for (int i = 1; i < INPUTS; i++) {
        g_string_append_printf(text, ", x%d", i);
    }
    g_string_append(text, "]}\n");
    for (int i = 0; i < INPUTS; i++) {
        g_string_append_printf(text, "  x%d: {repartition: two, partitions: 2}\n", i);
    }
    passes_capped(text->str, "sim");
}

Test(scale, a_list_is_merged_from_many_spills_in_linear_time) {
    passes_capped("datasets:\n"
                  "  numbers: {range: 3000000, partitions: 1}\n"
                  "  pairs: {map: numbers, key: 'if(value % 1000000 = 0, value, 1)', value: array(value)}\n"
                  "  lists: {reduceByKey: pairs, with: 'concat(a, b)', partitions: 1}\n"
                  "  ends: {mapValues: lists, value: '(size(value), value[0], element_at(value, -1))'}\n"
                  "jobs: [{take: ends, n: 3}]\n"
                  "faults: [{force_spill: {stage: pairs, every: 100}}]\n"
                  "expect: {results: [[[0, [1, 0, 0]], [1, [2999997, 1, 2999999]],\n"
                  "                    [1000000, [1, 1000000, 1000000]]]]}\n",
                  "local");
}

Test(scale, a_field_that_a_fold_keeps_is_not_copied) {
    passes_capped(
        "datasets:\n"
        "  numbers: {range: 1000000, partitions: 1}\n"
        "  pairs: {map: numbers, key: '1', value: \"(repeat('x', if(value = 0, 4000000, 0)), 1)\"}\n"
        "  firsts: {reduceByKey: pairs, with: '(a._1, a._2 + b._2)', partitions: 1}\n"
        "  sizes: {mapValues: firsts, value: '(length(value._1), value._2)'}\n"
        "jobs: [{collect: sizes}]\n"
        "expect: {results: [[[1, [4000000, 1000000]]]]}\n",
        "local");
}

// With the characters that each leaves in key 1, which has one null in ten values of four characters.
static const struct {
    const char *seq;
    int tenths_of_length;
} APPENDS[] = {
    {"if(value is null, acc, concat(acc, value))", 36},
    {"coalesce(concat(value, ',', acc), acc)", 45},
    {"concat(coalesce(acc, ''), coalesce(value, '?'))", 37},
    {"if(acc is null, value, if(value is not null, concat(acc, value), concat('<', acc, '>')))", 38},
    {"concat(acc, if(value = 'null', null, coalesce(value, '')))", 36},
    {"if(acc = '', 'abcd', concat(acc, coalesce(value, 'nil')))", 39},
    {"concat(acc, if(acc is null or 0 = length(acc), 'abcd', coalesce(value, 'nil')))", 39},
    {"case when length(acc) > 0 then concat(coalesce(value, 'nil'), acc) else 'abcd' end", 39},
};

Test(scale, appending_around_nulls_takes_linear_time) {
    for (size_t i = 0; i < G_N_ELEMENTS(APPENDS); i++) {
        g_autofree char *scenario = g_strdup_printf(
            "datasets:\n"
            "  numbers: {range: 2000000, partitions: 1}\n"
            "  pairs: {map: numbers, key: value %% 2,\n"
            "          value: \"if(value = 4, 'null', if(value %% 20 = 5, null, 'abcd'))\"}\n"
            "  texts: {aggregateByKey: pairs, zero: \"''\", seq: \"%s\", with: 'concat(a, b)'}\n"
            "  odd: {filter: texts, where: key = 1}\n"
            "  lengths: {mapValues: odd, value: length(value)}\n"
            "jobs: [{collect: lengths}]\n"
            "expect: {results: [[[1, %d]]]}\n",
            APPENDS[i].seq, APPENDS[i].tenths_of_length * 100000);
        passes_capped(scenario, "local");
    }
}

// Each key's list ends with its values in order, after the same in pairs and reversed.
Test(scale, lists_grow_at_both_ends_under_any_budget) {
    const char *const budgets[] = {"256MiB", "2MiB"};
    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
        g_autofree char *scenario = g_strdup_printf(
            "cluster: {memory: %s}\n"
            "datasets:\n"
            "  numbers: {range: 9000, partitions: 1}\n"
            "  pairs: {map: numbers, key: value %% 3}\n"
            "  lists: {aggregateByKey: pairs, zero: array(), with: 'concat(a, b)',\n"
            "          seq: 'if(size(acc) = 0, array(value, value - 3, value),\n"
            "                   concat(array(value, value - 3), acc, array(value)))'}\n"
            "  right: {filter: lists, where: 'size(value) = 9000 and\n"
            "          slice(value, 1, 4) = array(key + 8997, key + 8994, key + 8994, key + 8991) and\n"
            "          slice(value, 6001, 3000) = sequence(key, key + 8997, 3)'}\n"
            "jobs: [{count: right}]\n"
            "expect: {results: [3]}\n",
            budgets[i]);
        passes_capped(scenario, "local");
    }
}

// A substring around the step changes no value, and has each row evaluated in turn.
Test(scale, appending_gives_what_evaluating_each_row_gives) {
    const char *const others[] = {
        "concat(acc, value)",
        "concat(coalesce(acc, 'back'), value)",
        "if(acc is not null, concat(value, acc), 'back')",
        "if(acc = '', value, concat(acc, ',', value))",
        ("if(acc != '' and acc is not null, concat(acc, ',', coalesce(value, '')), "
         "if(length(value) < 3, '', value))"),
        "concat(acc, if('' < acc, ',', ''), if(length(value) < 5, '', value))",
        "if(acc <=> '' or length(value) = 3, 'again', concat(acc, value))",
        "if(not length(acc) <= 0, concat(acc, coalesce(value, '')), substring(value, 4))",
        "if(length(acc) >= 0, concat(acc, '+'), 'never')",
        "concat('(', coalesce(concat(acc, value), acc), length(value) % 2, ')')"};
    for (size_t i = 0; i < G_N_ELEMENTS(APPENDS) + G_N_ELEMENTS(others); i++) {
        const char *seq = i < G_N_ELEMENTS(APPENDS) ? APPENDS[i].seq : others[i - G_N_ELEMENTS(APPENDS)];
        g_autofree char *scenario = g_strdup_printf(
            "datasets:\n"
            "  numbers: {range: 20000, partitions: 1}\n"
            "  pairs: {map: numbers, key: value %% 50,\n"
            "          value: \"if(value %% 1777 = 900, null, if(value = 9001, 'null', string(value)))\"}\n"
            "  quick: {aggregateByKey: pairs, zero: \"''\", seq: \"%s\", with: 'concat(a, b)'}\n"
            "  plain: {aggregateByKey: pairs, zero: \"''\", seq: \"substring(%s, 1)\", with: 'concat(a, "
            "b)'}\n"
            "  both: {join: [quick, plain]}\n"
            "  same: {filter: both, where: value._1 <=> value._2}\n"
            "jobs: [{count: same}]\n"
            "expect: {results: [50]}\n",
            seq, seq);
        passes_capped(scenario, "local");
    }
}
