#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

static const char SCENARIO[] =
    "name: loss\n"
    "cluster: {executors: 3, cores: 2}\n"
    "datasets:\n"
    "  lines: {textFile: ../data/words.txt, partitions: 6}\n"
    "  pairs: {map: lines, key: value, value: '1'}\n"
    "  counts: {reduceByKey: pairs, with: 'a + b', partitions: 4}\n"
    "jobs: [{collect: counts}]\n"
    "faults:\n"
    "  - {delete_output: {stage: pairs, partitions: [3]}, at: {stage_done: pairs}}\n"
    "  - {kill_task: {stage: job0, partitions: [1]}}\n";
static const char WORDS[] = "a\nb\nc\nd\na\nb\nc\nd\na\nb\nc\nd\n";
static const char TRACE[] = "elsewhere/run.trace";

// Runs the scenario, then moves its folder and deletes all else, as if to another machine.
static Sandbox *record_run(int status, const char *option, const char *value) {
    Sandbox *sandbox = sandbox_new();
    sandbox_write(sandbox, "suite/loss.yaml", SCENARIO);
    sandbox_write(sandbox, "data/words.txt", WORDS);
    const Ran ran = RESTAGE(sandbox, "run", "--trace-dir", "traces", option, value, "suite/loss.yaml");
    assert_status(ran, status);
    cr_assert_eq(rename(sandbox_path(sandbox, "traces/loss"), sandbox_path(sandbox, "elsewhere")), 0);
    cr_assert_eq(rename(sandbox_path(sandbox, "data"), sandbox_path(sandbox, "moved-data")), 0);
    unlink(sandbox_path(sandbox, "suite/loss.yaml"));
    return sandbox;
}

Test(replay, a_failure_happens_again_until_it_is_fixed) {
    g_autoptr(Sandbox) sandbox = record_run(1, "--defect", "resubmit-whole-stage");
    assert_contains(sandbox_read(sandbox, "elsewhere/REPLAY.txt"), "restage replay run.trace");
    assert_contains(sandbox_read(sandbox, "elsewhere/REPLAY.txt"), "restage " RESTAGE_VERSION);
    assert_contains(sandbox_read(sandbox, "elsewhere/scenario.yaml"), "delete_output");
    cr_assert_str_empty(sandbox_read(sandbox, "elsewhere/executor-2-0.stderr"));

    Ran ran = RESTAGE(sandbox, "replay", TRACE);
    assert_status(ran, 1);
    assert_contains(ran.out, "only-missing");
    assert_contains(ran.out, "The replay gave the same ");
    cr_assert_not(g_file_test(sandbox_path(sandbox, "restage-failures"), G_FILE_TEST_EXISTS));

    ran = RESTAGE(sandbox, "replay", "--defect", "none", TRACE);
    assert_status(ran, 0);
    assert_contains(ran.out, "The first event that differs is #");
    assert_contains(ran.out, "no longer happens");
}

Test(replay, a_free_run_and_a_simulated_one_repeat) {
    static const char *const WAYS[][2] = {{"--set", "cluster.order=free"}, {"--on", "sim"}};
    for (size_t way = 0; way < G_N_ELEMENTS(WAYS); way++) {
        g_autoptr(Sandbox) sandbox = record_run(0, WAYS[way][0], WAYS[way][1]);
        for (int i = 0; i < 5; i++) {
            const Ran ran = RESTAGE(sandbox, "replay", "--json", TRACE);
            assert_status(ran, 0);
            assert_contains(ran.out, "\"replay\":{\"same\":true,");
        }
    }
}

Test(replay, a_trace_cut_short_goes_as_far_as_it_can) {
    g_autoptr(Sandbox) sandbox = record_run(0, "--set", "cluster.order=free");
    g_autoptr(GMappedFile) whole = g_mapped_file_new(sandbox_path(sandbox, TRACE), false, NULL);
    cr_assert_eq(truncate(sandbox_path(sandbox, TRACE), (off_t)g_mapped_file_get_length(whole) - 301), 0);
    const Ran ran = RESTAGE(sandbox, "replay", TRACE);
    assert_status(ran, 0);
    assert_contains(ran.out, "The recording is cut short. The replay gave the same ");
}

Test(replay, inputs_come_from_the_traces_folder_or_the_option_and_are_checked) {
    g_autoptr(Sandbox) sandbox = record_run(0, "--seed", "1");
    sandbox_write(sandbox, "data/words.txt", WORDS); // where the scenario points, outside the trace's folder
    cr_assert_eq(rename(sandbox_path(sandbox, TRACE), sandbox_path(sandbox, "suite/run.trace")), 0);
    Ran ran = RESTAGE(sandbox, "replay", "suite/run.trace");
    assert_status(ran, 2);
    assert_contains(ran.err, "--inputs");

    static const char *const HOLDERS[] = {"elsewhere", ".", "data"};
    for (size_t i = 0; i < G_N_ELEMENTS(HOLDERS); i++) {
        ran = RESTAGE(sandbox, "replay", "--inputs", HOLDERS[i], "suite/run.trace");
        assert_status(ran, 0);
    }

    ran = RUN(sandbox, "find", "elsewhere", "-name", "words.txt", "-exec", "sed", "-i", "s/a/e/", "{}", "+");
    assert_status(ran, 0);
    ran = RESTAGE(sandbox, "replay", "--inputs", "elsewhere", "suite/run.trace");
    assert_status(ran, 2);
    assert_contains(ran.err, "has changed");
}

Test(replay, a_recorded_command_is_never_run) {
    g_autoptr(Sandbox) sandbox = record_run(2, "--scheduler", "touch was-run");
    cr_assert_eq(unlink(sandbox_path(sandbox, "was-run")), 0);
    const Ran ran = RESTAGE(sandbox, "replay", TRACE);
    assert_status(ran, 0);
    assert_contains(ran.out, "was not run");
    cr_assert_not(g_file_test(sandbox_path(sandbox, "was-run"), G_FILE_TEST_EXISTS));
}
