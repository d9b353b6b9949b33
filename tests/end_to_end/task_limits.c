// Jobs that meet the limits of memory, disk and open files.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <sys/resource.h>

static Ran run(const Sandbox *sandbox, const char *scenario) {
    return RESTAGE(sandbox, "run", "--json", sandbox_write(sandbox, "limits.yaml", scenario));
}

Test(task_limits, a_job_past_a_limit_aborts_with_the_cause) {
    static const struct {
        const char *cluster, *dataset, *error;
    } CASES[] = {
        {"max_result_size: 100KiB", "map: pairs, value: 'value'", "max_result_size"},
        {"max_scratch: 100KiB", "partitionBy: pairs, partitions: 2", "max_scratch"},
        {"max_scratch: 100KiB", "map: pairs, value: 'value', cache: true", "max_scratch"},
        {"memory: 100KiB", "groupByKey: pairs", "the group of key 7 in out does not fit"},
        {"memory: 100KiB", "cogroup: [pairs, pairs]", "salt the key"},
        {"memory: 100KiB", "join: [pairs, pairs]", "the group of key 7 in out does not fit"},
        {"memory: 100KiB", "mapPartitions: pairs, explode: rows", "use more partitions"},
        {"memory: 100KiB",
         "combineByKey: many, create: 'array(value)', seq: 'concat(acc, array(value))', with: 'concat(a, b)'",
         "the group of key 7 in out does not fit"},
        {"memory: 1MiB", "foldByKey: pairs, zero: '9223372036854770000', with: 'a + b'", "overflow"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *scenario = g_strdup_printf("cluster: {%s}\n"
                                                    "datasets:\n"
                                                    "  ids: {range: 100000, partitions: 2}\n"
                                                    "  pairs: {map: ids, key: '7'}\n"
                                                    "  few: {filter: pairs, where: 'value %% 5 = 0'}\n"
                                                    "  many: {repartition: few, partitions: 20}\n"
                                                    "  out: {%s}\n"
                                                    "jobs: [{collect: out}]\n"
                                                    "expect: {outcome: aborted, error: '%s'}\n",
                                                    CASES[i].cluster, CASES[i].dataset, CASES[i].error);
        const Ran ran = run(sandbox, scenario);
        assert_status(ran, 0);
    }
}

// 0 to 99,999 add up to 4,999,950,000, and each meets the 0, 1 and 2 on the right.
Test(task_limits, a_join_takes_a_key_on_its_left_that_is_larger_than_memory) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran ran = run(sandbox, "cluster: {memory: 100KiB}\n"
                                 "datasets:\n"
                                 "  ids: {range: 100000, partitions: 2}\n"
                                 "  hot: {map: ids, key: '7'}\n"
                                 "  three: {filter: hot, where: 'value < 3'}\n"
                                 "  joined: {join: [hot, three]}\n"
                                 "  sums: {mapValues: joined, value: 'value._1 + value._2'}\n"
                                 "jobs: [{reduce: sums, with: 'a + b'}]\n"
                                 "expect: {results: [15000150000]}\n");
    assert_status(ran, 0);
}

Test(task_limits, the_deepest_expressions_fit_on_the_stack_of_a_task) {
    static const char *const OPENINGS[] = {"abs(", "coalesce(null, ", "if(value < 0, 0, ", "greatest(0, "};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(OPENINGS); i++) {
        g_autoptr(GString) nested = g_string_new("value");
        for (int level = 0; level < 250; level++) {
            g_string_append_c(g_string_prepend(nested, OPENINGS[i]), ')');
        }
        g_autofree char *scenario = g_strdup_printf("datasets:\n"
                                                    "  ids: {range: 100, partitions: 2}\n"
                                                    "  same: {map: ids, value: '%s'}\n"
                                                    "jobs: [{reduce: same, with: 'a + b'}]\n"
                                                    "expect: {results: [4950]}\n",
                                                    nested->str);
        const Ran ran = run(sandbox, scenario);
        assert_status(ran, 0);
    }
}

// Nearly as many datasets as a scenario may have, in one stage. The fault makes the driver run the job too.
Test(task_limits, the_longest_chains_fit_on_the_stack_of_a_task) {
    static const char *const STEPS[] = {"mapValues: %s, value: '(value, 1)'", "join: [%s, d0], partitions: 1",
                                        "fullOuterJoin: [d0, %s], partitions: 1"};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(STEPS); i++) {
        g_autoptr(GString) scenario =
            g_string_new("jobs: [{reduce: d4990, with: 'a + b'}]\n"
                         "faults: [{delete_output: {stage: keyed}, at: {stage_done: keyed}}]\n"
                         "expect: {results: [45]}\n"
                         "datasets:\n"
                         "  ids: {range: 10, partitions: 1}\n"
                         "  keyed: {map: ids, key: value}\n"
                         "  d0: {partitionBy: keyed, partitions: 1}\n");
        for (int level = 1; level <= 4990; level++) {
            g_autofree char *input = g_strdup_printf("d%d", level - 1);
            g_autoptr(GString) step = g_string_new(STEPS[i]);
            g_string_replace(step, "%s", input, 1);
            g_string_append_printf(scenario, "  p%d: {%s}\n  d%d: {mapValues: p%d, value: value._1}\n", level,
                                   step->str, level, level);
        }
        const Ran ran = run(sandbox, scenario->str);
        assert_status(ran, 0);
    }
}

// Each string is the start of the next, so a sort by leading bytes tells only one from the rest at each
// level.
Test(task_limits, strings_that_start_with_each_other_sort_within_the_stack_of_a_task) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran ran = run(sandbox, "cluster: {executors: 1, memory: 1GiB}\n"
                                 "datasets:\n"
                                 "  ids: {range: 7000, partitions: 1}\n"
                                 "  keyed: {map: ids, key: \"repeat('a', 7 * (value * 11 % 7000))\"}\n"
                                 "  sorted: {sortByKey: keyed, ascending: false}\n"
                                 "  lengths: {map: sorted, key: 'null', value: 'length(key) div 7'}\n"
                                 "jobs: [{take: lengths, n: 3}]\n"
                                 "expect: {results: [[[null, 6999], [null, 6998], [null, 6997]]]}\n");
    assert_status(ran, 0);
}

// No partition is too large by itself, but together they would take 80 GB.
Test(task_limits, a_huge_collect_aborts_as_soon_as_the_total_is_too_large) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran ran = run(sandbox, "cluster: {max_result_size: 4MiB}\n"
                                 "datasets: {ids: {range: 10000000000, partitions: 100000}}\n"
                                 "jobs: [{collect: ids}]\n"
                                 "expect:\n"
                                 "  outcome: aborted\n"
                                 "  error: max_result_size\n"
                                 "  stages: {job0: {tasks_launched: {max: 8}}}\n");
    assert_status(ran, 0);
}

// Nothing spills at the default budget, and both sides do at a small one.
Test(task_limits, combining_spills_on_both_sides_of_the_shuffle) {
    static const char *const CASES[][2] = {{"256MiB", "{max: 0}"}, {"64KiB", "{min: 4}"}};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *scenario =
            g_strdup_printf("cluster: {memory: %s}\n"
                            "datasets:\n"
                            "  ids: {range: 40000, partitions: 2}\n"
                            "  pairs: {map: ids, key: 'value %% 10000'}\n"
                            "  sums: {reduceByKey: pairs, with: 'a + b', partitions: 2}\n"
                            "jobs: [{reduce: sums, with: 'a + b'}]\n"
                            "expect:\n"
                            "  results: [799980000]\n"
                            "  stages: {pairs: {shuffle_records: 20000, spills: %s}, job0: {spills: %s}}\n",
                            CASES[i][0], CASES[i][1], CASES[i][1]);
        const Ran ran = run(sandbox, scenario);
        assert_status(ran, 0);
    }
}

Test(task_limits, memory_stays_near_the_budget) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autofree char *padding = g_strnfill(1000, 'x');
    g_autofree char *scenario =
        g_strdup_printf("cluster: {memory: 8MiB}\n"
                        "datasets:\n"
                        "  ids: {range: 100000, partitions: 2}\n"
                        "  pairs: {map: ids, key: 'value * 7919 %% 100003', value: \"'%s'\"}\n"
                        "  sorted: {sortByKey: pairs, partitions: 1}\n"
                        "jobs: [{count: sorted}]\n"
                        "expect: {results: [100000], stages: {job0: {spills: {min: 10}}}}\n",
                        padding);
    const Ran ran = run(sandbox, scenario);
    assert_status(ran, 0);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    cr_assert_lt(usage.ru_maxrss, (8 + 64) * 1024, "100 MB were sorted in %ld KiB", usage.ru_maxrss);
}

Test(task_limits, a_wide_shuffle_with_many_spills_needs_few_open_files) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    const Ran ran = run(sandbox, "datasets:\n"
                                 "  ids: {range: 30000, partitions: 150}\n"
                                 "  pairs: {map: ids, key: 'value'}\n"
                                 "  groups: {groupByKey: pairs, partitions: 100}\n"
                                 "jobs: [{count: groups}]\n"
                                 "faults: [{force_spill: {stage: job0, every: 2}}]\n"
                                 "expect: {results: [30000], stages: {job0: {spills: 15000}}}\n");
    assert_status(ran, 0);
}
