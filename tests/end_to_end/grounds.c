// No pass without grounds: faults that did less than they say, holds without end, and what surrounds a run.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

// All records have one key, so reducer 0 gets them all and reducer 1 none.
#define JOB \
    "datasets:\n" \
    "  ids: {range: 100, partitions: 4}\n" \
    "  pairs: {map: ids, key: '0', value: '1'}\n" \
    "  sums: {reduceByKey: pairs, with: a + b, partitions: 2, cache: true}\n" \
    "jobs: [{collect: sums}]\n"

static Ran run_with(const Sandbox *sandbox, const char *engine, const char *rest) {
    g_autofree char *text = g_strconcat(JOB, rest, "\n", NULL);
    sandbox_write(sandbox, "s.yaml", text);
    return RESTAGE(sandbox, "run", "--on", engine, "s.yaml");
}

Test(grounds, a_fault_that_spares_what_it_names_fails_unless_it_is_optional) {
    static const char *const CASES[][2] = {
        {"kill_task: {stage: job0, partitions: [0, 1], point: {record: 1}}", "never fired on job0[1]"},
        {"hold_task: {stage: job0, partitions: [0, 1], point: {record: 1}}", "never fired on job0[1]"},
        {"disk_full: {stage: pairs, partitions: [0, 3]}, at: {task_done: {stage: pairs, partition: 0}}",
         "never fired on pairs[0]"},
        {"skip_combine: {stage: pairs, partitions: [0, 3]}, at: {task_done: {stage: pairs, partition: 0}}",
         "never fired on pairs[0]"},
        {"drop_fetch: {stage: pairs, reducers: [0, 1]}", "never fired for reducer 1"},
        {"hold_fetch: {stage: pairs, partitions: [2, 3], reducers: [0, 1]}", "on pairs[2] for reducer 1"},
        {"duplicate: {message: report, stage: pairs, partitions: [0, 3]}, at: {task_done: pairs, nth: 2}",
         "never fired on pairs[0]"},
        {"delete_output: {stage: pairs, partitions: [0, 3]}, at: {task_done: pairs}",
         "never fired on pairs[3]"},
        {"evict_cache: {dataset: sums, partitions: [0, 1]}, at: {task_done: job0}", "never fired on sums[1]"},
        {"speculate: {stage: pairs, partitions: [0, 3]}, at: {task_start: pairs}", "never fired on pairs[3]"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const char *engine = i % 2 ? "sim" : "local";
        g_autofree char *required = g_strdup_printf("faults: [{%s}]", CASES[i][0]);
        const Ran ran = run_with(sandbox, engine, required);
        assert_status(ran, 1);
        assert_contains(ran.out, CASES[i][1]);
        assert_contains(ran.out, "(s.yaml:6:");
        g_autofree char *optional = g_strdup_printf("faults: [{%s, optional: true}]", CASES[i][0]);
        const Ran excused = run_with(sandbox, engine, optional);
        assert_status(excused, 0);
    }
}

Test(grounds, damage_fires_only_if_it_changes_a_file) {
    static const struct {
        const char *first, *first_file, *second, *second_file;
        int status;
    } CASES[] = {
        {"delete", "both", "delete", "both", 1},    {"delete", "both", "corrupt", "data", 1},
        {"delete", "data", "truncate", "data", 1},  {"truncate", "both", "corrupt", "both", 1},
        {"corrupt", "both", "corrupt", "both", 1},  {"delete", "data", "delete", "index", 0},
        {"corrupt", "both", "truncate", "both", 0}, {"truncate", "both", "delete", "both", 0},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *faults = g_strdup_printf(
            "faults:\n- {%s_output: {stage: pairs, partitions: 1, file: %s}, at: {stage_done: pairs}}\n"
            "- {%s_output: {stage: pairs, partitions: 1, file: %s}, at: {stage_done: pairs}}",
            CASES[i].first, CASES[i].first_file, CASES[i].second, CASES[i].second_file);
        const Ran ran = run_with(sandbox, "local", faults);
        assert_status(ran, CASES[i].status);
        assert_contains(ran.out, CASES[i].status ? "(s.yaml:8:4) never fired" : "2 faults");
    }
}

Test(grounds, a_hold_without_end_is_named_and_the_scheduler_is_not_blamed) {
    static const char *const CASES[][2] = {
        {"faults: [{hold_task: {stage: pairs, partitions: 1, until: never}}]", "holds pairs[1] attempt 0"},
        {"faults: [{hold_fetch: {stage: pairs, until: never}}]", "holds job0[0] attempt 0 fetching pairs[0]"},
        {"faults: [{hold: {message: report, stage: job0, until: never}}]", "holds report of job0[0]"},
        {"faults: [{kill_executor: {executor: 1, until: never}, at: {task_at: {stage: pairs, partition: 1, "
         "point: start}}}]",
         "holds executor_lost of executor 1"},
        {"cluster: {speculation: true}\n"
         "faults: [{hold_task: {stage: pairs, partitions: 1, times: always, until: never}}]",
         "holds pairs[1]"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const Ran ran = run_with(sandbox, i % 2 ? "sim" : "local", CASES[i][0]);
        assert_status(ran, 1);
        assert_contains(ran.out, CASES[i][1]);
        cr_assert_null(strstr(ran.out, "progress broken"), "%s", ran.out);
    }
}

Test(grounds, a_scheduler_that_could_have_passed_the_hold_is_blamed) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "s.yaml",
                  JOB "cluster: {speculation: true}\n"
                      "faults: [{hold_task: {stage: pairs, partitions: 1, until: never}}]\n");
    // It launches one task, and then never speculates nor does anything else.
    sandbox_write(sandbox, "idle.sh",
                  "step=0\nwhile read -r line; do\n  commands=\n"
                  "  [ $step = 1 ] && commands='{\"event\":\"launch\",\"stage\":\"pairs\",\"partition\":1,"
                  "\"attempt\":0,\"executor\":1,\"incarnation\":0}'\n"
                  "  echo \"{\\\"step\\\":$step,\\\"commands\\\":[$commands]}\"; step=$((step + 1))\ndone\n");
    const Ran ran = RESTAGE(sandbox, "run", "--on", "sim", "--scheduler", "sh idle.sh", "s.yaml");
    assert_status(ran, 1);
    assert_contains(ran.out, "progress broken");
}

Test(grounds, outcome_and_results_hold_in_any_order_and_junit_has_the_notes) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "s.yaml", JOB "faults: [{kill_task: {stage: pairs, times: always}}]\n");
    Ran ran = RESTAGE(sandbox, "run", "--set", "cluster.order=seeded", "--junit", "r.xml", "s.yaml");
    assert_status(ran, 1);
    assert_contains(ran.out, "expected the run to succeed");
    assert_contains(sandbox_read(sandbox, "r.xml"), "<system-out>not checked, since --set changed the order");
    ran = RESTAGE(sandbox, "run", "--set", "expect.outcome=any", "s.yaml");
    assert_status(ran, 0);
    sandbox_write(sandbox, "s.yaml", JOB "expect: {results: [[[0, 99]]], outcome: any}\n");
    ran = RESTAGE(sandbox, "run", "--set", "cluster.order=free", "s.yaml");
    assert_status(ran, 1);
    assert_contains(ran.out, "expected [0,99], got [0,100]");
}

Test(grounds, the_trace_of_a_missed_expectation_is_not_shown_as_a_pass) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    Ran ran = run_with(sandbox, "local", "expect: {outcome: aborted}");
    assert_status(ran, 1);
    ran = RESTAGE(sandbox, "show", "restage-failures/s-yaml/run.trace");
    assert_contains(ran.out, "FAIL restage-failures");
    assert_contains(ran.out, "outcome: expected the run to abort");
    cr_assert_null(strstr(ran.out, "pass"), "%s", ran.out);
}

Test(grounds, a_folder_run_takes_extensions_in_any_case) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "suite/a.yaml", JOB);
    sandbox_write(sandbox, "suite/B.YAML", JOB "expect: {outcome: aborted}\n");
    sandbox_write(sandbox, "suite/c.Yml", JOB);
    const Ran ran = RESTAGE(sandbox, "run", "--on", "sim", "suite");
    assert_status(ran, 1);
    assert_contains(ran.out, "2 passed, 1 failed");
}

Test(grounds, a_failure_is_told_even_if_its_trace_cannot_be_kept) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "restage-failures", "a file, so that no folder can be made here, even by root");
    const Ran ran = run_with(sandbox, "local", "expect: {outcome: aborted}");
    assert_status(ran, 1);
    assert_contains(ran.out, "outcome: expected the run to abort");
    assert_contains(ran.out, "cannot keep the run's trace");
}

Test(grounds, nothing_passes_when_its_report_cannot_be_written) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "s.yaml", JOB);
    const Ran ran = RESTAGE(sandbox, "run", "--junit", "s.yaml/report.xml", "s.yaml");
    cr_assert_geq(ran.status, 2);
    cr_assert_str_empty(ran.out);
}

Test(grounds, a_mistyped_temporary_folder_is_not_created) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "s.yaml", JOB);
    const Ran ran = RUN(sandbox, "env", "TMPDIR=tpm", RESTAGE_BINARY, "run", "s.yaml");
    assert_status(ran, 3);
    assert_contains(ran.out, "TMPDIR");
    cr_assert_not(g_file_test(sandbox_path(sandbox, "tpm"), G_FILE_TEST_EXISTS));
}

Test(grounds, a_simulation_knows_how_many_records_a_task_has) {
    // Each map task computes 25 records and writes one; the reducer reads four.
    static const struct {
        const char *rest;
        int status;
    } CASES[] = {
        {"faults: [{kill_task: {stage: pairs, point: {record: 25}}}]", 0},
        {"faults: [{kill_task: {stage: pairs, point: {record: 26}}}]", 1},
        {"faults: [{kill_executor: 0, at: {task_at: {stage: pairs, point: {record: 26}}}}]", 1},
        {"faults: [{force_spill: {stage: pairs, every: 25}}]", 0},
        {"faults: [{force_spill: {stage: pairs, every: 26}}]", 1},
        {"faults: [{force_spill: {stage: job0, every: 4}}]", 0},
        {"faults: [{force_spill: {stage: job0, partitions: [0, 1], every: 4}}]", 1},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(CASES); i++) {
        const Ran ran = run_with(sandbox, i % 2 ? "sim" : "local", CASES[i / 2].rest);
        assert_status(ran, CASES[i / 2].status);
    }
    sandbox_write(sandbox, "take.yaml",
                  "datasets: {ids: {range: 9000, partitions: 1}}\njobs: [{take: ids, n: 1}]\n");
    for (int record = 9000; record <= 9001; record++) {
        g_autofree char *fault =
            g_strdup_printf("faults=[{kill_task: {stage: job0, point: {record: %d}}}]", record);
        const Ran ran = RESTAGE(sandbox, "run", "--on", "sim", "--set", fault, "take.yaml");
        assert_status(ran, record - 9000);
    }
}

// Four tasks spill side by side, and each keeps less than it spills.
Test(grounds, max_scratch_gives_one_verdict_whatever_the_timing) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "s.yaml",
                  "cluster: {executors: 1, cores: 4, memory: 256KiB}\ndatasets:\n  ids: {range: 160000, "
                  "partitions: 4}\n"
                  "  pairs: {map: ids, key: value * 7919 % 10007}\n  sums: {reduceByKey: pairs, with: a + b, "
                  "partitions: 4}\n"
                  "jobs: [{count: sums}]\n");
    static const char *const WAYS[][2] = {
        {"--on", "sim"}, {"--set", "cluster.order=free"}, {"--set", "cluster.order=seeded"}};
    int verdicts[2] = {0};
    for (int limit = 100; limit <= 800; limit *= 2) {
        g_autofree char *set = g_strdup_printf("cluster.max_scratch=%dKiB", limit);
        const int status = RESTAGE(sandbox, "run", "--set", set, "s.yaml").status;
        cr_assert_leq(status, 1);
        verdicts[status]++;
        for (size_t i = 0; i < G_N_ELEMENTS(WAYS); i++) {
            const Ran ran = RESTAGE(sandbox, "run", "--set", set, WAYS[i][0], WAYS[i][1], "s.yaml");
            assert_status(ran, status);
        }
    }
    cr_assert(verdicts[0] > 0 && verdicts[1] > 0);
}
