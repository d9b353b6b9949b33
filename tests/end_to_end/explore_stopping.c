// `explore` on a job that would run for years.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <signal.h>

static Sandbox *sandbox_with_endless_job(void) {
    Sandbox *sandbox = sandbox_new();
    sandbox_write(sandbox, "job.yaml",
                  "datasets:\n"
                  "  numbers: {range: 9000000000000000000, partitions: 3}\n"
                  "  pairs: {map: numbers, key: \"value % 100\", value: \"1\"}\n"
                  "  counts: {reduceByKey: pairs, with: \"a + b\", partitions: 2}\n"
                  "jobs: [{count: counts}]\n");
    return sandbox;
}

static void assert_no_scratch_is_left(const Sandbox *sandbox) {
    const Ran listing = RUN(sandbox, "ls", "-A");
    cr_assert_str_eq(listing.out, "job.yaml\n");
}

// The sandbox is also the temporary folder, so a second entry in it means that the job has begun.
Test(explore_stopping, a_signal_ends_it, .timeout = 300) {
    const char *const worlds[] = {"--on=sim", "--on=local"};
    for (size_t i = 0; i < G_N_ELEMENTS(worlds); i++) {
        const char *const name = i == 0 ? "INT" : "TERM";
        g_autoptr(Sandbox) sandbox = sandbox_with_endless_job();
        const Ran ran = RUN(
            sandbox, "sh", "-c",
            "\"$0\" explore job.yaml $1 & while [ $(ls | wc -l) -lt 2 ]; do :; done; kill -$2 $!; wait $!",
            RESTAGE_BINARY, worlds[i], name);
        assert_status(ran, 128 + (i == 0 ? SIGINT : SIGTERM));
        assert_no_scratch_is_left(sandbox);
    }
}

Test(explore_stopping, a_time_limit_ends_it_with_no_pass, .timeout = 300) {
    const char *const cases[][3] = {{"--on=sim", "--time=100ms", "--time ran out"},
                                    {"--on=sim", "--timeout=100ms", "--timeout ran out"},
                                    {"--on=local", "--time=100ms", "--time ran out"},
                                    {"--on=local", "--timeout=100ms", "--timeout"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox = sandbox_with_endless_job();
        const Ran ran = RESTAGE(sandbox, "explore", "job.yaml", "--json", cases[i][0], cases[i][1]);
        assert_status(ran, 3);
        assert_contains(ran.err, cases[i][2]);
        cr_assert_null(strstr(ran.out, "pass"), "%s", ran.out);
        assert_no_scratch_is_left(sandbox);
    }
}

Test(explore_stopping, a_finding_is_kept_though_there_is_no_time_to_confirm_it, .timeout = 300) {
    const char *const limits[] = {"--time=1s", "--timeout=100ms"};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(Sandbox) sandbox = sandbox_with_endless_job();
        const Ran ran = RESTAGE(sandbox, "explore", "job.yaml", "--assume-full-blocks", "--first", "--defect",
                                "lost-task-not-requeued", limits[i]);
        assert_status(ran, 1);
        assert_contains(ran.out, "NOT confirmed");
    }
}

Test(explore_stopping, a_scheduler_that_never_answers_does_not_outlast_the_limits, .timeout = 25) {
    const char *const limits[] = {"--time=100ms", "--timeout=100ms"};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(Sandbox) sandbox = sandbox_new();
        const Ran ran = RESTAGE(sandbox, "explore", "--scheduler", "tail -f /dev/null", limits[i]);
        assert_status(ran, 3);
    }
}
