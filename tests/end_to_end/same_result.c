// Results are compared exactly, and only other draws or the rounding of a regrouped fold excuse a difference.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static Ran run_text(const Sandbox *sandbox, const char *text) {
    return RESTAGE(sandbox, "run", "--json", sandbox_write(sandbox, "s.yaml", text));
}

static char *results_of(Ran ran) {
    const char *start = strstr(ran.out, "\"results\":");
    cr_assert_not_null(start, "%s%s", ran.out, ran.err);
    return g_strndup(start, (size_t)(strstr(start, "\"trace\":") - start));
}

// It would pass for no merit if the faults had not changed the result.
static void assert_differs_and_passes(const Sandbox *sandbox, const char *text) {
    const Ran ran = run_text(sandbox, text);
    cr_assert_eq(ran.status, 0, "%s\n%s%s", text, ran.out, ran.err);
    assert_contains(ran.out, "\"same-result\":\"held\"");
    g_autofree char *with_faults = results_of(ran);
    g_autofree char *without = results_of(RESTAGE(sandbox, "run", "--json", "--set", "faults=[]", "s.yaml"));
    cr_assert_str_neq(with_faults, without, "the faults change nothing in:\n%s", text);
}

static void assert_broken(const Sandbox *sandbox, const char *text, const char *why) {
    const Ran ran = run_text(sandbox, text);
    cr_assert_eq(ran.status, 1, "%s\n%s%s", text, ran.out, ran.err);
    assert_contains(ran.out, "\"same-result\":\"broken\"");
    assert_contains(ran.out, why);
}

static const char *const REGROUPINGS[] = {
    "{skip_combine: pairs}",
    "{force_spill: {stage: pairs, every: 23}}",
    "{force_spill: {stage: job0, every: 9}}",
};

static char *fold_scenario(const char *value, const char *fold, const char *fault) {
    return g_strdup_printf("datasets:\n"
                           "  ids: {range: 1400, partitions: 7}\n"
                           "  pairs: {map: ids, key: 'value %% 5', value: '%s'}\n"
                           "  folded: {%s, partitions: 1}\n"
                           "jobs: [{collect: folded}]\n"
                           "faults: [%s]\n",
                           value, fold, fault);
}

Test(same_result, rounding_explains_a_fold_that_is_associative_in_exact_arithmetic) {
    static const char *const FOLDS[][2] = {
        {"if(value < 700, 1, -1) * (value % 700) * 0.01", "reduceByKey: pairs, with: a + b"},
        {"if(value < 700, 1, -1) * (value % 700) * 0.01", "foldByKey: pairs, zero: '0', with: a + b"},
        {"0.4 + value / 9000", "foldByKey: pairs, zero: '1', with: a * b"},
        {"value / 7", "reduceByKey: pairs, with: 'sqrt(a * a + pow(b, 2))'"},
        {"value / 700", "reduceByKey: pairs, with: 'ln(exp(a) + exp(b))'"},
        {"value / 900000", "reduceByKey: pairs, with: a + b - a * b"},
        {"1 + value / 7", "reduceByKey: pairs, with: 1 / (1 / a + 1 / b)"},
        {"if(value % 3 = 0, null, sqrt(value))", "reduceByKey: pairs, with: 'coalesce(a + b, a, b)'"},
        {"array(value / 7, 1e9 + value / 3)", "reduceByKey: pairs, with: 'array(a[0] + b[0], a[1] + b[1])'"},
        {"value / 7", "combineByKey: pairs, create: '(value, 1)', seq: '(acc._1 + value, acc._2 + 1)', "
                      "with: '(a._1 + b._1, a._2 + b._2)'"},
        // A count, a mean and a sum of squared deviations, far from zero.
        {"(1, 1e9 + value * 37 % 101 / 7, 0.0)",
         "reduceByKey: pairs, with: '(a._1 + b._1, a._2 + (b._2 - a._2) * b._1 / (a._1 + b._1), "
         "a._3 + b._3 + pow(b._2 - a._2, 2) * a._1 * b._1 / (a._1 + b._1))'"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDS); i++) {
        g_autofree char *all = g_strjoin(", ", REGROUPINGS[0], REGROUPINGS[2], NULL);
        g_autofree char *uncombined = fold_scenario(FOLDS[i][0], FOLDS[i][1], all);
        g_autofree char *spilled = fold_scenario(FOLDS[i][0], FOLDS[i][1], REGROUPINGS[1]);
        assert_differs_and_passes(sandbox, uncombined);
        assert_differs_and_passes(sandbox, spilled);
    }
}

Test(same_result, nothing_explains_a_fold_that_is_not_associative_however_small_the_difference) {
    static const char *const FOLDS[][2] = {
        {"value / 7", "reduceByKey: pairs, with: a - b"},
        {"value", "reduceByKey: pairs, with: a - b"},
        {"1.7e12 + value * value % 97", "reduceByKey: pairs, with: a + (b - a) / 2"},
        {"value * 1e-30", "reduceByKey: pairs, with: (a + b) / 2"},
        {"(value / 7, value)", "reduceByKey: pairs, with: '(a._1 + b._1, a._2 - b._2)'"},
        {"array(value / 7)", "reduceByKey: pairs, with: 'array(a[0] + b[0] * 1.000001)'"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDS) * G_N_ELEMENTS(REGROUPINGS); i++) {
        const char *const *fold = FOLDS[i % G_N_ELEMENTS(FOLDS)];
        g_autofree char *text = fold_scenario(fold[0], fold[1], REGROUPINGS[i / G_N_ELEMENTS(FOLDS)]);
        assert_broken(sandbox, text, "folded depends on how its values are grouped");
    }
}

Test(same_result, nothing_explains_a_zero_that_is_not_neutral) {
    static const char *const FOLDS[][2] = {
        {"0.4", "foldByKey: pairs, zero: '0.5', with: a * b"},
        {"6.1e9", "foldByKey: pairs, zero: '1.0', with: a + b"},
        {"value / 7", "foldByKey: pairs, zero: '1e-9', with: a + b"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDS) * 2; i++) {
        g_autofree char *text = fold_scenario(FOLDS[i / 2][0], FOLDS[i / 2][1], REGROUPINGS[i % 2]);
        assert_broken(sandbox, text, "folded depends on how its values are grouped");
    }
}

// Each sum is 0 in exact arithmetic, so its sign and its rank are rounding alone.
#define CANCELLING \
    "  ids: {range: 4000, partitions: 4}\n" \
    "  pairs: {map: ids, key: 'value % 40', value: 'if(value < 2000, 1, -1) * (value % 2000) * 0.01'}\n" \
    "  sums: {reduceByKey: pairs, with: a + b, partitions: 2}\n" \
    "  swapped: {map: sums, key: value, value: key}\n" \
    "  ranked: {sortByKey: swapped, partitions: 3}\n"

Test(same_result, rounding_explains_whatever_sorts_or_filters_on_it_afterwards) {
    static const char *const JOBS[] = {"{collect: positive}", "{take: ranked, n: 7}", "{collect: texts}",
                                       "{reduce: sums, with: a + b}", "{count: positive}, {collect: kept}"};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(JOBS); i++) {
        g_autofree char *text =
            g_strconcat("datasets:\n" CANCELLING "  positive: {filter: sums, where: value > 0, cache: true}\n"
                        "  kept: {mapValues: positive, value: value * 2, checkpoint: true}\n"
                        "  texts: {map: ranked, key: value, value: string(key)}\n"
                        "faults: [{skip_combine: pairs}]\njobs: [",
                        JOBS[i], "]\n", NULL);
        assert_differs_and_passes(sandbox, text);
    }
}

Test(same_result, what_was_written_down_without_faults_holds_under_rounding) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    // Apart, the halves are 1e16 and -1e16: the ones are lost. In one row, the last one is not.
    sandbox_write(sandbox, "s.yaml",
                  "datasets:\n"
                  "  terms: {parallelize: [1e16, 1.0, -1e16, 1.0], partitions: 2}\n"
                  "  sum: {reduceByKey: terms, with: a + b, partitions: 1}\n"
                  "jobs: [{collect: sum}]\nfaults: [{skip_combine: terms}]\n");
    for (int expected = 0; expected < 3; expected++) {
        g_autofree char *set = g_strdup_printf("expect.results=[[[null, %d]]]", expected);
        const Ran ran = RESTAGE(sandbox, "run", "--set", set, "s.yaml");
        assert_status(ran, expected == 2);
    }
}

#define SAMPLED \
    "datasets:\n" \
    "  ids: {range: 1000, partitions: 4}\n" \
    "  drawn: {map: ids, key: 'floor(rand() * 50)'}\n"

Test(same_result, a_retry_may_draw_other_numbers) {
    static const char *const RESTS[] = {
        "jobs: [{collect: drawn}]\nfaults: [{kill_task: {stage: job0, partitions: 1}}]\n",
        "  sorted: {sortByKey: drawn, partitions: 3}\n  again: {filter: sorted, where: rand() < 0.5}\n"
        "jobs: [{collect: again}]\nfaults: [{kill_task: {stage: drawn, partitions: 1}}]\n",
        "  sums: {reduceByKey: drawn, with: a + b, partitions: 2}\njobs: [{collect: sums}, {collect: sums}]\n"
        "faults: [{delete_output: {stage: drawn, partitions: 2}, at: {job_done: 0}}]\n",
        "  kept: {filter: drawn, where: key < 9, cache: true}\njobs: [{count: kept}, {collect: kept}]\n"
        "faults: [{kill_task: job0}]\n",
        "  kept: {filter: drawn, where: key < 9, checkpoint: true}\njobs: [{count: kept}, {take: kept, n: "
        "60}]\n"
        "faults: [{kill_task: kept.checkpoint}]\n",
        // Two stages draw, and only one looks at the numbers.
        "  plain: {map: drawn, key: value}\n  used: {map: drawn, key: value, value: key}\n"
        "  both: {join: [plain, used], partitions: 2}\njobs: [{collect: both}]\nfaults: [{kill_task: "
        "used}]\n",
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(RESTS); i++) {
        g_autofree char *text = g_strconcat(SAMPLED, RESTS[i], NULL);
        assert_differs_and_passes(sandbox, text);
    }
}

Test(same_result, two_versions_of_one_partition_are_never_excused) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    // The halves of a split are drawn apart, so some records are in both and others in neither.
    assert_broken(sandbox,
                  SAMPLED
                  "  low: {filter: drawn, where: key < 25}\n  high: {filter: drawn, where: key >= 25}\n"
                  "  spread: {repartition: low, partitions: 2}\n  all: {union: [spread, high]}\n"
                  "jobs: [{collect: all}]\nfaults: [{kill_task: low}]\n",
                  "it mixes two versions of drawn[");
    // One reducer has read the first copy when the second is made.
    assert_broken(sandbox,
                  "cluster: {executors: 1}\ndatasets:\n  ids: {range: 1000, partitions: 2}\n"
                  "  drawn: {map: ids, key: 'floor(rand() * 50)', declared: determinate}\n"
                  "  spread: {partitionBy: drawn, partitions: 2}\njobs: [{collect: spread}]\n"
                  "faults: [{delete_output: {stage: drawn, partitions: 0}, at: {task_done: job0}}]\n",
                  "it mixes two versions of drawn[0]");
}

Test(same_result, copies_that_differ_by_rounding_may_be_mixed_unless_records_move) {
#define LOSS(stage, every) \
    "faults:\n- {force_spill: {stage: " stage ", partitions: 0, attempt: 0, every: " every "}}\n" \
    "- {delete_output: {stage: " stage "}, at: {task_done: job0}}\n"
    g_autoptr(Sandbox) sandbox = sandbox_new();
    assert_differs_and_passes(sandbox, "cluster: {executors: 1}\ndatasets:\n" CANCELLING
                                       "jobs: [{collect: sums}]\n" LOSS("pairs", "130"));
    // In pieces, the sum of x is 0 and goes to the first reducer. Whole, it is 1 and goes to the second as
    // well.
    assert_broken(
        sandbox,
        "cluster: {executors: 1}\ndatasets:\n"
        "  terms:\n    partitions: 7\n"
        "    parallelize: [{key: u, value: 0.25}, {key: v, value: 0.5}, {key: w, value: 2.0},\n"
        "                  {key: x, value: 1e16}, {key: x, value: 1.0},\n"
        "                  {key: x, value: -1e16}, {key: x, value: 1.0}]\n"
        "  sums: {reduceByKey: terms, with: a + b, partitions: 1}\n"
        "  swapped: {map: sums, key: value, value: key}\n  ranked: {sortByKey: swapped, partitions: 2}\n"
        "jobs: [{count: ranked}]\n" LOSS("swapped", "5"),
        "expected 4, got 5; it read both attempt 0 and attempt 1 of swapped[0]");
}

Test(same_result, a_result_that_is_counted_twice_is_not_excused_by_its_draws) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "s.yaml",
                  SAMPLED "jobs: [{count: drawn}]\n"
                          "faults: [{kill_task: {stage: job0, partitions: 1}}, {duplicate: {message: report, "
                          "stage: job0, partitions: 0}}]\n");
    const Ran ran = RESTAGE(sandbox, "run", "--json", "--defect", "success-counted-twice", "s.yaml");
    assert_contains(ran.out, "\"same-result\":\"broken\"");
}

Test(same_result, a_sort_orders_what_follows_it_but_for_ties) {
    static const struct {
        const char *map, *expected;
        int status;
    } CASES[] = {
        {"key: value, value: key", "[[c, 3], [b, 2], [d, 2], [a, 1]]", 0},
        {"key: value, value: key", "[[c, 3], [d, 2], [b, 2], [a, 1]]", 0},
        {"key: value, value: key", "[[a, 1], [b, 2], [d, 2], [c, 3]]", 1},
        {"key: '0', value: '(value, -key)'", "[[0, [c, -3]], [0, [d, -2]], [0, [b, -2]], [0, [a, -1]]]", 0},
        {"key: '0', value: '(value, -key)'", "[[0, [d, -2]], [0, [c, -3]], [0, [b, -2]], [0, [a, -1]]]", 1},
        {"key: '0'", "[[0, c], [0, b], [0, d], [0, a]]", 0},
        {"key: '0'", "[[0, a], [0, b], [0, c], [0, d]]", 1},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *text =
            g_strdup_printf("datasets:\n"
                            "  counts: {parallelize: [{key: 3, value: c}, {key: 1, value: a}, {key: 2, "
                            "value: b}, {key: 2, value: d}], partitions: 2}\n"
                            "  sorted: {sortByKey: counts, ascending: false}\n  top: {map: sorted, %s}\n"
                            "jobs: [{take: top, n: 4}]\nexpect: {results: [%s]}\n",
                            CASES[i].map, CASES[i].expected);
        const Ran ran = run_text(sandbox, text);
        assert_status(ran, CASES[i].status);
        assert_contains(ran.out, CASES[i].status ? "the sorted order differs" : "\"pass\"");
    }
}

// Its run without faults is far too long to be waited for, so it goes on beside the run proper.
static const char LARGE_FOLD[] = "datasets:\n"
                                 "  ids: {range: 30000000, partitions: 6}\n"
                                 "  pairs: {map: ids, key: 'value % 5', value: 'value % 1000'}\n"
                                 "  folded: {foldByKey: pairs, zero: '0', with: a + b, partitions: 1}\n"
                                 "jobs: [{collect: folded}]\n"
                                 "faults:\n"
                                 "  - {kill_executor: 0, at: {stage_done: pairs}}\n"
                                 "  - {force_spill: {stage: pairs, every: 1000000}}\n";

Test(same_result, a_large_job_is_held_to_the_whole_of_its_run_without_faults) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran ran = run_text(sandbox, LARGE_FOLD);
    assert_status(ran, 0);
    assert_contains(ran.out, "\"same-result\":\"held\"");
    g_autoptr(GString) not_neutral = g_string_new(LARGE_FOLD);
    g_string_replace(not_neutral, "zero: '0'", "zero: '1'", 1);
    assert_broken(sandbox, not_neutral->str, "without faults");
}

Test(same_result, a_run_that_fails_does_not_wait_for_the_one_without_faults) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "endless.yaml",
                  "datasets:\n"
                  "  ids: {range: 1000000000000000, partitions: 2}\n"
                  "  odd: {filter: ids, where: 'value % 2 = 1'}\n"
                  "jobs: [{count: odd}]\n");
    const Ran ran = sandbox_run_capped(sandbox, "\"$0\" run --scheduler false endless.yaml");
    cr_assert_neq(ran.status, 0);
    assert_contains(ran.err, "status 1");
}
