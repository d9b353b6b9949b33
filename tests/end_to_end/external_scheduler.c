#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static const char EXAMPLE[] = "python3 '" SOURCE_DIR "/scenarios/schedulers/example.py'";
static const char KNOWN_BUGS[] = SOURCE_DIR "/scenarios/known-bugs";
static const char ROLLBACK[] = SOURCE_DIR "/scenarios/recovery/rollback-reaches-the-cache.yaml";
static const char CUT_OFF[] = SOURCE_DIR "/scenarios/recovery/cut-off-readers-share-one-draw.yaml";

static const char ONE_TASK[] = "datasets: {numbers: {range: 4, partitions: 1}}\njobs: [{count: numbers}]\n";

Test(external_scheduler, the_example_avoids_the_known_bugs) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    // It leaves out notices, exclusion and barriers.
    Ran ran = RUN(sandbox, "/bin/sh", "-c",
                  "grep -LZE 'decommission|exclude_after|barrier' \"$1\"/[!_]*.yaml | xargs -0 \"$0\" run "
                  "--on sim -j 2 --scheduler \"$2\"",
                  RESTAGE_BINARY, KNOWN_BUGS, EXAMPLE);
    assert_status(ran, 0);
    assert_contains(ran.out, "pass  checksum-ignored.yaml");
    ran = RESTAGE(sandbox, "run", ROLLBACK, CUT_OFF, "--scheduler", EXAMPLE);
    assert_status(ran, 0);
}

Test(external_scheduler, the_first_releases_example_still_passes) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    Ran ran =
        RUN(sandbox, "/bin/sh", "-c",
            "git -C \"$0\" archive -o \"$PWD/first.tar\" 70ccee8 scenarios && tar xf first.tar", SOURCE_DIR);
    if (ran.status != 0) {
        cr_skip_test("this copy of the source has no history");
    }
    const char *first = "python3 scenarios/schedulers/example.py";
    ran = RESTAGE(sandbox, "run", "scenarios/known-bugs", "--on", "sim", "-j", "2", "--scheduler", first);
    assert_status(ran, 0);
    ran = RESTAGE(sandbox, "explore", ROLLBACK, "--runs", "200", "--scheduler", first);
    assert_status(ran, 0);
}

Test(external_scheduler, a_wrong_decision_is_a_verdict_and_nonsense_is_bad_input) {
    static const struct {
        const char *commands; // its answer to every event
        int status;
        const char *message;
    } cases[] = {
        {"", 1, "progress"},
        {"{\"event\": \"job_succeeded\", \"stage\": \"job0\"}", 1, "commit-once"},
        {"{\"event\": \"register\", \"stage\": \"job0\", \"partition\": 0}", 2, "never launched"},
        {"{\"event\": \"launch\", \"stage\": \"job0\", \"partition\": 0, \"attempt\": 3, \"executor\": 0}", 2,
         "next attempt is 0"},
        {"launch", 2, "thinking aloud"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *scenario = sandbox_write(sandbox, "one.yaml", ONE_TASK);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script =
            g_strdup_printf("echo thinking aloud >&2; step=0; commands=\n"
                            "while read -r line; do\n"
                            "  echo \"{\\\"step\\\": $step, \\\"commands\\\": [$commands]}\"\n"
                            "  step=$((step + 1)) commands='%s'\n"
                            "done\n",
                            cases[i].commands);
        sandbox_write(sandbox, "my scheduler.sh", script);
        const Ran ran = RESTAGE(sandbox, "run", scenario, "--scheduler", "sh 'my scheduler.sh'");
        assert_status(ran, cases[i].status);
        g_autofree char *said = g_strconcat(ran.out, ran.err, NULL);
        assert_contains(said, cases[i].message);
    }
}

// The scheduler kills the driver that started it and then ignores its input. `cat` returns once it is dead.
Test(external_scheduler, it_dies_with_its_driver, .timeout = 120) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "one.yaml", ONE_TASK);
    sandbox_write(sandbox, "stubborn.sh",
                  "exec 9>alive; echo started >&9; kill -KILL $PPID; exec sleep 150\n");
    const char *script = "mkfifo alive; \"$0\" run one.yaml --scheduler 'sh stubborn.sh' & cat alive; wait";
    const Ran ran = RUN(sandbox, "/bin/sh", "-c", script, RESTAGE_BINARY);
    assert_contains(ran.out, "started");
}
