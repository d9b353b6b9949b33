// The run command: its verdicts, its reports, and that each of its checks can fail.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

// Four maps on two executors feed two reducers; 100 values over keys 0 and 1 make 50 each.
#define JOB \
    "datasets:\n" \
    "  ids: {range: 100, partitions: 4}\n" \
    "  pairs: {map: ids, key: 'value % 2', value: '1'}\n" \
    "  counts: {reduceByKey: pairs, with: 'a + b', partitions: 2}\n" \
    "jobs: [{collect: counts}]\n"
#define LOSS "faults: [{delete_output: {stage: pairs, partitions: [3]}, at: {stage_done: pairs}}]\n"

Test(run, the_example_recomputes_one_partition_and_says_so_in_two_lines) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    Ran ran = RESTAGE(sandbox, "run", SOURCE_DIR "/scenarios/example.yaml");
    assert_status(ran, 0);
    g_auto(GStrv) lines = g_strsplit(ran.out, "\n", -1);
    cr_assert_eq(g_strv_length(lines), 3, "%s", ran.out);
    assert_contains(lines[1], "recomputed pairs[3];");
    cr_assert_str_empty(ran.err);

    ran = RESTAGE(sandbox, "run", "--json", SOURCE_DIR "/scenarios/example.yaml");
    assert_contains(ran.out, "\"recomputed\":{\"pairs\":[3]},\"retried\":{}");
    assert_contains(ran.out, "\"same-result\":\"held\"");
    assert_contains(ran.out, "{\"name\":\"pairs\",\"attempts\":2,\"tasks_launched\":9,");
    assert_contains(ran.out, "\"trace\":null");
}

Test(run, every_expectation_can_fail) {
    static const char *const CASES[][2] = {
        {"expect.recomputed={pairs: [2]}", "recomputed: expected pairs[2], got pairs[3]"},
        {"expect.recomputed={}", "pairs[3] ran again: deleted at #"},
        {"expect.recomputed={pairs: [3, 3]}", "expected pairs[3, 3], got pairs[3]"},
        {"expect.retried={pairs: [3]}", "retried: expected pairs[3], got nothing"},
        {"expect.results=[[[0, 50], [1, 51]]]", "results: job 0: "},
        {"expect.outcome=aborted", "outcome: expected the run to abort, but it succeeded"},
        {"expect.outcome=[aborted]", "outcome: expected job 0 to abort, but it succeeded"},
        {"cluster.max_stage_attempts=1",
         "expected the run to succeed, but job 0 aborted: stage job0 failed 1 time"},
        {"expect.stages={pairs: {shuffle_records: {max: 7}}}",
         "shuffle_records of pairs to be at most 7, got 8"},
        {"expect.stages={pairs: {attempts: 1}}", "attempts of pairs to be 1, got 2"},
        {"expect.stages={job0: {spills: {min: 1}}}", "spills of job0 to be at least 1, got 0"},
        {"expect.violations=[only-missing]", "expected only-missing to be broken, but it held"},
        {"expect.known_failure=an old bug", "it passes now"},
        {"faults=[{kill_task: {stage: pairs, attempt: 5}}]", "never fired"},
        {"faults=[{delete_output: {stage: pairs}, at: {stage_start: pairs}}]", "never fired"},
        {"faults=[{skip_combine: job0}]", "does not combine before a shuffle"},
        {"faults=[{force_spill: {stage: pairs, every: 26}}]", "as many records as 'every' says"},
        {"faults=[{hold_task: {stage: pairs, until: never}}]", "holds pairs[0] attempt 0 at start"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "loss.yaml", JOB LOSS);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const Ran ran = RESTAGE(sandbox, "run", "--set", CASES[i][0], "loss.yaml");
        assert_status(ran, 1);
        assert_contains(ran.out, CASES[i][1]);
    }
    const Ran wrong_error = RESTAGE(sandbox, "run", "--set", "cluster.max_stage_attempts=1", "--set",
                                    "expect={outcome: aborted, error: max_task_failures}", "loss.yaml");
    assert_status(wrong_error, 1);
    assert_contains(wrong_error.out, "to abort with \"max_task_failures\"");
}

Test(run, known_failures_optional_faults_and_overridden_orders_pass) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "known.yaml", JOB LOSS "expect: {recomputed: {}, known_failure: not yet}\n");
    Ran ran = RESTAGE(sandbox, "run", "--json", "known.yaml");
    assert_status(ran, 0);
    assert_contains(ran.out, "\"verdict\":\"xfail\"");
    ran = RESTAGE(sandbox, "run", "--set", "faults=[{kill_task: {stage: pairs, attempt: 5}}]", "known.yaml");
    assert_status(ran, 0);
    assert_contains(ran.out, "never fired");

    sandbox_write(sandbox, "optional.yaml",
                  JOB "faults: [{kill_task: {stage: pairs, attempt: 5}, optional: true}]\n");
    ran = RESTAGE(sandbox, "run", "optional.yaml");
    assert_status(ran, 0);

    sandbox_write(sandbox, "wrong.yaml", JOB LOSS "expect: {recomputed: {}}\n");
    ran = RESTAGE(sandbox, "run", "--set", "cluster.order=seeded", "--seed", "7", "wrong.yaml");
    assert_status(ran, 0);
    ran = RESTAGE(sandbox, "run", "--set", "cluster.order=free", "--defect", "resubmit-whole-stage",
                  "wrong.yaml");
    assert_status(ran, 1);
    assert_contains(ran.out, "only-missing");
}

Test(run, a_pass_says_what_it_does_not_cover) {
    static const char *const CASES[][3] = {
        {"local", "expect={}", "\"notes\":[]"},
        {"sim", "expect={recomputed: {pairs: [3]}, stages: {pairs: {attempts: 2}}}", "\"notes\":[]"},
        {"sim", "expect={results: [[]], stages: {pairs: {spills: 9}}}", "has no data: results, spills\"]"},
        {"sim", "expect.violations=[same-result]", "has no data: the violation of same-result"},
        {"sim", "faults=[{skip_combine: pairs}, {force_spill: {stage: job0, every: 9}}]",
         "enough records for force_spill"},
        {"sim", "expect.known_failure=old", "the known failure (old) did not show"},
        {"local", "cluster.order=seeded", "since --set changed the order"},
        {"local", "faults=[{hold_task: {stage: pairs, partitions: 0}}]", "so the hold on pairs[0] attempt 0"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "loss.yaml", JOB LOSS);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const Ran ran =
            RESTAGE(sandbox, "run", "--json", "--on", CASES[i][0], "--set", CASES[i][1], "loss.yaml");
        assert_status(ran, 0);
        assert_contains(ran.out, CASES[i][2]);
    }
    sandbox_write(sandbox, "copy.yaml", JOB "faults: [{speculate: pairs, at: {task_start: pairs}}]\n");
    const Ran alone = RESTAGE(sandbox, "run", "--set", "cluster.executors=1", "copy.yaml");
    assert_contains(alone.out, "and the scheduler started none");
    const Ran copied = RESTAGE(sandbox, "run", "--json", "copy.yaml");
    assert_contains(copied.out, "\"notes\":[]");
}

Test(run, a_mistake_in_any_file_stops_everything_before_it_starts) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "suite/a.yaml", JOB);
    sandbox_write(sandbox, "suite/b.yaml", JOB "expect: {recomputed: {piars: [3]}}\n");
    const Ran ran = RESTAGE(sandbox, "run", "--scratch", "scratch", "suite");
    assert_status(ran, 2);
    assert_contains(ran.err, "suite/b.yaml:6:23: ");
    cr_assert_str_empty(ran.out);
    cr_assert_not(g_file_test(sandbox_path(sandbox, "scratch"), G_FILE_TEST_EXISTS));

    static const char *const USAGE[][3] = {
        {"--shard", "3/2", "--shard takes"},
        {"--timeout", "soon", "--timeout takes"},
        {"--on", "mars", "--on takes"},
        {"-j", "0", "-j takes"},
        {"--filter", "z*", "matches --filter"},
        {"--defect", "nope", "nope"},
        {"--set", "cluster.cors=2", "cores"},
        {"--seed", "x", "seed"},
        {"--junit", "suite/b.yaml", "would overwrite a scenario"},
        {"--bogus", "1", "--bogus"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(USAGE); i++) {
        const Ran refused = RESTAGE(sandbox, "run", USAGE[i][0], USAGE[i][1], "suite/a.yaml");
        assert_status(refused, 2);
        assert_contains(refused.err, USAGE[i][2]);
    }
}

static char *names_run(const Sandbox *sandbox, const char *option, const char *value) {
    const Ran ran = RESTAGE(sandbox, "run", "--json", option, value, "suite");
    assert_status(ran, 0);
    GString *names = g_string_new(NULL);
    for (const char *at = ran.out; (at = strstr(at, "{\"scenario\":\"")); at++) {
        g_string_append_c(names, at[strlen("{\"scenario\":\"")]);
    }
    return g_string_free(names, false);
}

Test(run, suites_are_filtered_sharded_and_reported_in_order) {
    static const char *const CASES[][3] = {
        {"-j", "3", "abcde"},     {"-j2", "--", "abcde"},        {"--shard", "1/2", "ace"},
        {"--shard", "2/2", "bd"}, {"--shard", "0/2", "bd"},      {"--shard", "6/6", ""},
        {"--filter", "c*", "c"},  {"--filter", "*/d.yaml", "d"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (const char *name = "abcde"; *name; name++) {
        g_autofree char *path = g_strdup_printf("suite/%c.yaml", *name);
        sandbox_write(sandbox, path, JOB);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *names = names_run(sandbox, CASES[i][0], CASES[i][1]);
        cr_assert_str_eq(names, CASES[i][2], "%s %s ran %s", CASES[i][0], CASES[i][1], names);
    }
}

Test(run, names_stay_text_in_junit_annotations_terminals_and_paths) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "a,b.yaml", "name: '../<b>&\"50%\"::x'\n" JOB LOSS "expect: {recomputed: {}}\n");
    const Ran ran = RUN(sandbox, "env", "GITHUB_ACTIONS=true", RESTAGE_BINARY, "run", "--junit", "report.xml",
                        "a,b.yaml");
    assert_status(ran, 1);
    assert_contains(ran.out, "\n::error file=a%2Cb.yaml,title=../<b>&\"50%25\"%3A%3Ax::recomputed: expected "
                             "nothing, got pairs[3]%0A");
    assert_contains(ran.out, "trace and logs: restage-failures/b-50-x\n");

    const char *xml = sandbox_read(sandbox, "report.xml");
    assert_contains(xml, "<testsuite name=\"restage\" tests=\"1\" failures=\"1\" errors=\"0\"");
    assert_contains(xml, "name=\"../&lt;b&gt;&amp;&quot;50%&quot;::x\"");
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
    cr_assert(g_markup_parse_context_parse(parser, xml, -1, NULL) &&
              g_markup_parse_context_end_parse(parser, NULL));
}

Test(run, saved_files_are_kept_only_on_request_and_never_overwritten) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "save.yaml", JOB "faults: [{kill_task: {stage: job0, point: after_commit}}]\n");
    static const char SAVE[] = "jobs=[{saveAsTextFile: counts, path: out/counts}]";
    Ran ran = RESTAGE(sandbox, "run", "--set", SAVE, "save.yaml");
    assert_status(ran, 0);
    cr_assert_not(g_file_test(sandbox_path(sandbox, "out"), G_FILE_TEST_EXISTS));

    ran = RESTAGE(sandbox, "run", "--set", SAVE, "--output-dir", "kept", "save.yaml");
    assert_status(ran, 0);
    cr_assert_str_eq(sandbox_read(sandbox, "kept/out/counts/part-00001"), "1\t50\n");
    cr_assert_str_eq(sandbox_read(sandbox, "kept/out/counts/_SUCCESS"), "");

    sandbox_write(sandbox, "kept/out/counts/part-00001", "mine");
    ran = RESTAGE(sandbox, "run", "--set", SAVE, "--output-dir", "kept", "save.yaml");
    assert_status(ran, 2);
    assert_contains(ran.err, "never overwrites");
    cr_assert_str_eq(sandbox_read(sandbox, "kept/out/counts/part-00001"), "mine");
}

Test(run, a_job_that_aborts_in_its_checkpoint_gives_and_saves_nothing) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "late.yaml",
                  "datasets: {ids: {range: 4, partitions: 1, checkpoint: true}}\n"
                  "jobs: [{count: ids}, {saveAsTextFile: ids, path: out}]\n"
                  "faults: [{kill_task: {stage: ids.checkpoint, times: always}}]\n"
                  "expect: {outcome: [aborted, aborted], results: [null, null]}\n");
    const Ran ran = RESTAGE(sandbox, "run", "--output-dir", "kept", "late.yaml");
    assert_status(ran, 0);
    cr_assert_not(g_file_test(sandbox_path(sandbox, "kept/out"), G_FILE_TEST_EXISTS));
}

Test(run, a_scratch_path_too_long_for_a_socket_address_works) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "loss.yaml", JOB LOSS);
    g_autofree char *scratch = g_strnfill(200, 'x');
    const Ran ran = RESTAGE(sandbox, "run", "--scratch", scratch, "loss.yaml");
    assert_status(ran, 0);
}
