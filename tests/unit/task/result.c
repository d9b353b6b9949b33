#include "engine/task/result.h"
#include "tests/support/plans.h"

#include <criterion/criterion.h>

static const char DATASETS[] = "datasets:\n"
                               "  ints: {parallelize: [{key: 1, value: 1}], partitions: 1}\n"
                               "  sorted: {sortByKey: ints}\n"
                               "  kept: {filter: sorted, where: 'true'}\n"
                               "  rekeyed: {map: sorted, key: '-key'}\n"
                               "  reals: {mapValues: ints, value: '(value / 3, key)'}\n"
                               "  groups: {groupByKey: ints}\n"
                               "  tuples: {mapValues: groups, value: '(value, (1, 2))'}\n"
                               "  lists: {mapValues: groups, value: 'sort_array(value)'}\n";

typedef struct {
    const char *job, *actual, *expected;
    const char *difference; // part of it, or NULL
    bool same_digest;
} Case;

static const Case CASES[] = {
    {"collect: ints", "[[1, 2], [3, 4]]", "[[3, 4], [1, 2]]", NULL, true},
    {"collect: ints", "[[1, 2], [3, 4]]", "[[1, 4], [3, 2]]", "expected [1,4], got [1,2]", false},
    {"collect: ints", "[[1, 2], [1, 2]]", "[[1, 2]]", "2 records in place of 1: [1,2] is extra", false},
    {"collect: ints", "[]", "[[null, 0]]", "[null,0] is missing", false},
    {"collect: ints", "[[1, null]]", "[[1, 0]]", "got [1,null]", false},
    {"collect: ints", "[[1, 9007199254740993]]", "[[1, 9007199254740992]]", "got", false},
    {"collect: kept", "[[1, 2], [3, 4]]", "[[3, 4], [1, 2]]", "the sorted order differs at record 1", false},
    {"collect: kept", "[[1, 2], [1, 3]]", "[[1, 3], [1, 2]]", NULL, true},
    {"collect: rekeyed", "[[1, 2], [3, 4]]", "[[3, 4], [1, 2]]", "the sorted order differs", true},
    {"collect: rekeyed", "[[1, 2], [1, 4]]", "[[1, 4], [1, 2]]", NULL, true},
    {"collect: reals", "[[1, [0.3, 2]], [1, [0.30000000000000004, 1]]]",
     "[[1, [0.30000000000000004, 2]], [1, [0.3, 1]]]", NULL, false},
    {"collect: reals", "[[1, [2.0, 1]]]", "[[1, [2, 1]]]", NULL, false},
    {"collect: reals", "[[1, [0.3, 1]]]", "[[1, [0.300001, 1]]]", "got [1,[0.3,1]]", false},
    {"collect: reals", "[[1, [1.15e-22, 1]]]", "[[1, [3.02e-17, 1]]]", "got", false},
    {"collect: reals", "[[1, [1700000000013.0, 1]]]", "[[1, [1700000000013.5, 1]]]", "got", false},
    {"collect: reals", "[[1, [1.0, 1]]]", "[[1, [1.0000000001, 1]]]", "got", false},
    {"collect: tuples", "[[1, [[1, 2], [1, 2]]]]", "[[1, [[2, 1], [1, 2]]]]", NULL, true},
    {"collect: tuples", "[[1, [[1, 2], [1, 2]]]]", "[[1, [[1, 2], [2, 1]]]]", "got", false},
    {"collect: groups", "[[1, [1, 1, 2]]]", "[[1, [1, 2, 2]]]", "got", false},
    {"collect: lists", "[[1, [1, 2]]]", "[[1, [2, 1]]]", "got", false},
    {"count: ints", "3", "4", "expected 4, got 3", false},
    {"saveAsTextFile: ints, path: out", "[[a, b], []]", "[[b], [a]]", NULL, true},
    {"saveAsTextFile: ints, path: out", "[[a], []]", "[[a]]", "expected 1 lines in 1 files", false},
    {"saveAsTextFile: ints, path: out", "[[a, a]]", "[[a]]", "is extra", false},
    {"saveAsTextFile: sorted, path: out", "[[\"1\\ta\", \"2\\ta\"]]", "[[\"2\\ta\", \"1\\ta\"]]", "order",
     false},
    {"saveAsTextFile: reals, path: out", "[['{0.3, 1}']]", "[['{0.30000000000000004, 1}']]", NULL, false},
    {"saveAsTextFile: reals, path: out", "[['{0.3, 1}']]", "[['{0.31, 1}']]", "got", false},
};

Test(result, only_orders_that_the_job_leaves_open_and_rounding_are_forgiven) {
    for (const Case *test = CASES; test < CASES + G_N_ELEMENTS(CASES); test++) {
        g_autofree char *text = g_strdup_printf("%sjobs: [{%s}]\n", DATASETS, test->job);
        g_autoptr(Scenario) scenario = scenario_from_text(text, "/");
        // A reduce may give any value, so the loader reads these as they are.
        g_autofree char *values_text = g_strdup_printf(
            "%sjobs: [{reduce: ints, with: a}, {reduce: ints, with: a}]\nexpect: {results: [%s, %s]}\n",
            DATASETS, test->actual, test->expected);
        g_autoptr(Scenario) values = scenario_from_text(values_text, "/");
        g_autoptr(JobResult) actual =
            job_result_from_value(scenario->plan, 0, &values->expect.results[0], NULL);
        g_autoptr(JobResult) expected =
            job_result_from_value(scenario->plan, 0, &values->expect.results[1], NULL);
        cr_assert(actual && expected);
        g_autofree char *difference = job_result_difference(actual, expected);
        cr_expect(test->difference ? difference && strstr(difference, test->difference) : !difference,
                  "%s against %s: %s", test->actual, test->expected, difference);
        cr_expect_eq(job_result_digest(actual) == job_result_digest(expected), test->same_digest, "%s",
                     test->actual);
    }
}
