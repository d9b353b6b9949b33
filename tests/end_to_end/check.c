#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static const char EXAMPLE[] = SOURCE_DIR "/docs/example-trace.jsonl";

static const char *write_edited_example(const Sandbox *sandbox, const char *from, const char *to) {
    const char *original = text_of_file(EXAMPLE);
    g_autoptr(GString) text = g_string_new(original);
    cr_assert_eq(g_string_replace(text, from, to, 0), 1);
    return sandbox_write(sandbox, "edited.jsonl", text->str);
}

Test(check, the_shipped_example_passes_as_the_manual_shows) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *manual = text_of_file(SOURCE_DIR "/docs/traces.md");
    const char *example = text_of_file(EXAMPLE);
    sandbox_write(sandbox, "docs/example-trace.jsonl", example);
    Ran ran = RESTAGE(sandbox, "check", "docs/example-trace.jsonl");
    assert_status(ran, 0);
    assert_contains(manual, ran.out);
    assert_contains(manual, example);
    ran = RESTAGE(sandbox, "show", "docs/example-trace.jsonl");
    assert_status(ran, 0);
    assert_contains(
        ran.out, "pairs[1] ran again: deleted at #7, fetch by counts[0] failed at #9, needed by counts[0]");
}

Test(check, a_broken_rule_fails_unless_it_is_skipped) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *path =
        write_edited_example(sandbox, "\"partition\": 1}, \"reason\"", "\"partition\": 0}, \"reason\"");
    Ran ran = RESTAGE(sandbox, "check", path);
    assert_status(ran, 1);
    assert_contains(ran.out, "only-missing broken at #11: expected pairs[1] to stay done");
    assert_contains(ran.out, "pairs[1] ran again with no loss to explain it");
    ran = RESTAGE(sandbox, "check", "--json", "--skip", "only-missing", path);
    assert_status(ran, 1);
    assert_contains(ran.out, "\"verdict\":\"fail\"");
    assert_contains(ran.out, "\"violations\":[{\"rule\":\"one-round\"");
    assert_contains(ran.out,
                    "\"only-missing\":\"skipped\",\"only-needed\":\"held\",\"one-round\":\"broken\"");
    assert_contains(ran.out, "\"same-result\":\"not judged\"");
    ran = RESTAGE(sandbox, "check", "--skip", "only-missing", "--skip", "one-round", path);
    assert_status(ran, 0);
    ran = RESTAGE(sandbox, "check", "--skip", "only-mising", path);
    assert_status(ran, 2);
    assert_contains(ran.err, "did you mean 'only-missing'");
}

Test(check, a_cut_off_trace_cannot_show_progress_and_a_bad_one_is_refused) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    Ran ran = RESTAGE(sandbox, "check", write_edited_example(sandbox, "run_ended\"}\n", "run_"));
    assert_status(ran, 0);
    assert_contains(ran.out, "18 events, then the file is cut off");
    assert_contains(ran.out, "progress not judged, for lack of a run_ended event");
    ran = RESTAGE(sandbox, "check", write_edited_example(sandbox, "run_ended", "\\u001b[2J"), EXAMPLE);
    assert_status(ran, 2);
    assert_contains(ran.err, "edited.jsonl:20: unknown event '\\x1b[2J'");
    assert_contains(ran.out, "pass ");
    ran = RESTAGE(sandbox, "check", sandbox->path);
    assert_status(ran, 2);
    assert_contains(ran.err, "Is a directory");
    ran = RESTAGE(sandbox, "show", "edited.jsonl", "--html", "./edited.jsonl");
    assert_status(ran, 2);
    assert_contains(ran.err, "would overwrite the trace");
}

Test(check, a_trace_that_no_rule_can_judge_does_not_pass) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran ran = RESTAGE(sandbox, "check",
                            sandbox_write(sandbox, "header.jsonl",
                                          "{\"restage_trace\": 1, \"cluster\": {\"executors\": 1}, "
                                          "\"stages\": [{\"name\": \"a\", \"partitions\": 1}]}\n"));
    assert_status(ran, 3);
    assert_contains(ran.out, "inconclusive ");
    assert_contains(ran.out, "nothing to judge");
}

Test(check, a_trace_that_stops_in_mid_job_is_inconclusive_and_an_impossible_one_is_refused) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    Ran ran = RESTAGE(
        sandbox, "check", "--json",
        write_edited_example(
            sandbox, "{\"event\": \"job_succeeded\", \"stage\": \"counts\"}\n{\"event\": \"run_ended\"}\n",
            ""));
    assert_status(ran, 3);
    assert_contains(ran.out, "\"verdict\":\"inconclusive\"");
    assert_contains(ran.out, "it stops in the middle of the job counts");
    ran = RESTAGE(sandbox, "check",
                  write_edited_example(sandbox, "\"attempt\": 1, \"executor\": 1}\n{\"event\": \"register",
                                       "\"attempt\": 1, \"executor\": 0}\n{\"event\": \"register"));
    assert_status(ran, 2);
    assert_contains(ran.err, "launched elsewhere");
    ran = RESTAGE(
        sandbox, "check",
        write_edited_example(sandbox, "{\"event\": \"run_ended",
                             "{\"event\": \"reference\", \"digest\": \"ab\"}\n{\"event\": \"run_ended"));
    assert_status(ran, 2);
    assert_contains(ran.err, "no result to compare");
}

Test(check, a_violation_names_its_trait_and_every_command_takes_the_design) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *scenario = SOURCE_DIR "/scenarios/known-bugs/relaunch-running-tasks.yaml";
    const char *trace = "kept/relaunch-running-tasks-yaml/run.trace";
    Ran ran = RESTAGE(sandbox, "run", scenario, "--defect", "relaunch-running-tasks", "--set",
                      "cluster.cores=2", "--trace-dir", "kept");
    assert_status(ran, 1);
    assert_contains(ran.out, "if that is by design, declare relaunch-running");
    ran = RESTAGE(sandbox, "check", "--json", trace);
    assert_contains(ran.out, "\"kind\":\"second-attempt\"");
    assert_contains(ran.out, "\"allowed_by\":[\"relaunch-running\"]");
    ran = RESTAGE(sandbox, "check", "--design", "spark", trace);
    assert_status(ran, 0);
    assert_contains(ran.out, "relaunch-running: used 1 time, for 1 of ");
    ran = RESTAGE(sandbox, "replay", "--json", "--design", "spark", trace);
    assert_contains(ran.out, "\"violations\":[]");
    ran = RESTAGE(sandbox, "run", scenario, "--json", "--defect", "relaunch-running-tasks", "--set",
                  "cluster.cores=2", "--design", "spark");
    assert_contains(ran.out, "\"violations\":[]");
    assert_contains(ran.out, "{\"trait\":\"relaunch-running\",\"uses\":1,\"tasks\":1,");
    ran = RESTAGE(sandbox, "run", scenario, "--design", "spork");
    assert_status(ran, 2);
    assert_contains(ran.err, "did you mean 'spark'");
    assert_contains(RESTAGE(sandbox, "designs").out, "relaunch-running");
}

Test(check, reads_back_what_show_prints_of_a_real_run) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    Ran ran = RESTAGE(sandbox, "run", SOURCE_DIR "/scenarios/example.yaml", "--trace-dir", "kept");
    assert_status(ran, 0);
    const Ran shown =
        RESTAGE(sandbox, "show", "--json", "kept/a-deleted-map-output-is-recomputed-alone/run.trace");
    assert_status(shown, 0);
    const char *copy = sandbox_write(sandbox, "copy.jsonl", shown.out);
    ran = RESTAGE(sandbox, "check", copy);
    assert_status(ran, 0);
    assert_contains(ran.out, "rules: 14 held\n");
    cr_assert_str_eq(RESTAGE(sandbox, "show", "--json", copy).out, shown.out);
}
