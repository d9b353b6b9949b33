// The oracle and the search, tried on a scheduler that they were not built around. tests/bench/schedulers.py
// has the full counts.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

TestSuite(task_set, .timeout = 900);

static void assert_trial(const char *trial, const char *runs, const char *mixes) {
    static const char SCRIPT[] = SOURCE_DIR "/tests/schedulers/trials.py";
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran ran =
        RUN(sandbox, "/usr/bin/env", "python3", SCRIPT, BUILD_DIR, trial, "--runs", runs, "--mixes", mixes);
    assert_status(ran, 0);
}

Test(task_set, each_declared_design_passes) {
    assert_trial("designs", "2000", "0");
}

Test(task_set, mixed_designs_pass) {
    assert_trial("mixes", "2000", "8");
}

Test(task_set, an_undeclared_design_fails_and_its_trait_is_named) {
    assert_trial("undeclared", "5000", "0");
}

Test(task_set, each_mistake_is_found_and_its_finding_passes_without_it) {
    assert_trial("mistakes", "5000", "0");
}

Test(task_set, no_design_hides_a_mistake_near_it) {
    assert_trial("disguised", "5000", "0");
}
