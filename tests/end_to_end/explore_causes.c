// One finding for each cause, on the task-set scheduler with several of its switches on.
#include "tests/support/findings.h"

#include <criterion/criterion.h>

#define IN_PROCESS BUILD_DIR "/tests/restage_with_task_set"
#define PROGRAM BUILD_DIR "/tests/task_set_scheduler"

static Ran explore_with(const Sandbox *sandbox, const char *switches, const char *option) {
    g_autofree char *scheduler = g_strconcat("task-set ", switches, NULL);
    return RUN(sandbox, IN_PROCESS, "explore", "--json", "--runs=5000", "--assume-full-blocks", "--scheduler",
               scheduler, option);
}

static int status_with(const Sandbox *sandbox, const Tree *finding, const char *switches) {
    g_autofree char *scheduler = g_strconcat("task-set ", switches, NULL);
    return RUN(sandbox, IN_PROCESS, "run", finding_text(finding, "scenario"), "--on=sim",
               "--assume-full-blocks", "--scheduler", scheduler)
        .status;
}

static size_t finding_count(const Tree *report) {
    return tree_member(report, "findings")->u.array.len;
}

static Tree *finding_at(const Tree *report, size_t index) {
    return tree_member(report, "findings")->u.array.values[index];
}

// NULL if there is none.
static Tree *finding_of_rule(const Tree *report, const char *rule) {
    for (size_t i = 0; i < finding_count(report); i++) {
        if (g_str_equal(finding_text(finding_at(report, i), "rule"), rule)) {
            return finding_at(report, i);
        }
    }
    return NULL;
}

Test(explore_causes, two_mistakes_that_break_one_rule_each_get_a_finding_of_their_own) {
    const char *const pairs[][2] = {{"failures-never-cleared", "denied-commit-counts"},
                                    {"abort-says-cancelled", "commit-right-kept"},
                                    {"death-cancels-all", "failure-restarts-sibling"},
                                    {"accept-lost-success", "rollback-keeps-cache"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autoptr(Sandbox) sandbox = sandbox_new();
        g_autofree char *both = g_strconcat(pairs[i][0], " ", pairs[i][1], NULL);
        const Ran ran = explore_with(sandbox, both, NULL);
        g_autoptr(Tree) report = parse_report(&ran);
        bool own[2] = {false, false};
        for (size_t j = 0; j < finding_count(report); j++) {
            const int first = status_with(sandbox, finding_at(report, j), pairs[i][0]);
            const int second = status_with(sandbox, finding_at(report, j), pairs[i][1]);
            own[0] |= first == 1 && second == 0;
            own[1] |= first == 0 && second == 1;
            cr_assert_eq(status_with(sandbox, finding_at(report, j), ""), 0, "%s", ran.out);
        }
        cr_assert(own[0] && own[1], "%s: %s", both, ran.out);
    }
}

Test(explore_causes, a_mistake_that_fails_hundreds_of_runs_gets_few_findings) {
    const char *const mistakes[] = {"overfill-cores", "dead-job-runs-on", "death-cancels-all", "no-rollback",
                                    "blocks-outlive-executor"};
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(Sandbox) sandbox = sandbox_new();
        const Ran ran = explore_with(sandbox, mistakes[i], NULL);
        g_autoptr(Tree) report = parse_report(&ran);
        cr_assert_gt(tree_member(report, "failing_runs")->u.number.i, 100, "%s", mistakes[i]);
        cr_assert_leq(finding_count(report), 3, "%s", ran.out);
    }
}

Test(explore_causes, frequent_harmless_alarms_name_their_traits_and_hide_no_hang) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *designs = "eager-repair never-check wait-for-executors";
    g_autofree char *switches = g_strconcat(designs, " commit-right-kept --undeclared", NULL);
    const Ran ran = explore_with(sandbox, switches, NULL);
    g_autoptr(Tree) report = parse_report(&ran);
    assert_contains(ran.out, "\"allowed_by\":[\"eager-repair\"]");
    assert_contains(ran.out, "\"allowed_by\":[\"wait-for-executors\"]");
    const Tree *hang = finding_of_rule(report, "progress");
    cr_assert(hang && tree_member(hang, "allowed_by")->u.array.len == 0, "%s", ran.out);
    cr_assert_eq(status_with(sandbox, hang, designs), 0);
    cr_assert_eq(status_with(sandbox, hang, "commit-right-kept"), 1);
}

Test(explore_causes, a_skipped_rule_makes_no_finding) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran other = explore_with(sandbox, "speculate-beside accept-lost-success", "--skip=no-duplicate");
    g_autoptr(Tree) report = parse_report(&other);
    cr_assert(finding_of_rule(report, "no-stale") && !finding_of_rule(report, "no-duplicate"), "%s",
              other.out);
    const Ran none = explore_with(sandbox, "speculate-beside", "--skip=no-duplicate");
    assert_status(none, 0);
    assert_contains(none.out, "\"verdict\":\"pass\"");
    const Ran slip = explore_with(sandbox, "", "--skip=no-duplicat");
    assert_status(slip, 2);
    assert_contains(slip.err, "no-duplicate");
}

Test(explore_causes, a_crash_is_one_finding_and_the_search_goes_on) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *crashing = "'" PROGRAM "' crash accept-lost-success";
    const Ran ran = RESTAGE(sandbox, "explore", "--json", "--runs=400", "--scheduler", crashing);
    assert_status(ran, 1);
    g_autoptr(Tree) report = parse_report(&ran);
    cr_assert_eq(tree_member(report, "runs")->u.number.i, 400);
    const Tree *crash = finding_of_rule(report, "crash");
    cr_assert(crash && finding_of_rule(report, "no-stale"), "%s", ran.out);
    cr_assert_null(strstr(ran.out, "crash-2.yaml"), "%s", ran.out);
    cr_assert(YAJL_IS_TRUE(tree_member(crash, "confirmed")), "%s", ran.out);
    cr_assert_leq(tree_member(crash, "faults")->u.number.i, 2, "%s", ran.out);
    assert_contains(finding_text(crash, "message"), "its standard error:");
    const Ran again = RESTAGE(sandbox, "run", finding_text(crash, "scenario"), "--scheduler", crashing);
    assert_status(again, 2);
    const Ran mended =
        RESTAGE(sandbox, "run", finding_text(crash, "scenario"), "--scheduler", "'" PROGRAM "'");
    assert_status(mended, 0);
}

Test(explore_causes, crashes_in_two_places_are_two_findings) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) mutant = g_string_new(text_of_file(SOURCE_DIR "/scenarios/schedulers/example.py"));
    cr_assert_eq(g_string_replace(mutant, "def on_job_cancelled", "def on_something", 1), 1);
    cr_assert_eq(g_string_replace(
                     mutant, "def on_outputs_checked(self, event: Json) -> None:\n",
                     "def on_outputs_checked(self, event: Json) -> None:\n        {}[event['stage']]\n", 1),
                 1);
    sandbox_write(sandbox, "mutant.py", mutant->str);
    const Ran ran = RESTAGE(sandbox, "explore", SOURCE_DIR "/tests/bench/explore/chain.yaml", "--json",
                            "--runs=150", "--scheduler", "python3 mutant.py");
    g_autoptr(Tree) report = parse_report(&ran);
    cr_assert_eq(finding_count(report), 2, "%s", ran.out);
    assert_contains(ran.out, "AttributeError");
    assert_contains(ran.out, "KeyError");
}

Test(explore_causes, a_program_that_is_no_scheduler_is_bad_input_and_no_finding) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *const programs[] = {"false", "echo hello", "/no/such/program"};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        const Ran ran = RESTAGE(sandbox, "explore", "--scheduler", programs[i]);
        assert_status(ran, 2);
        cr_assert_str_empty(ran.out);
    }
}

Test(explore_causes, shrinking_keeps_what_the_scheduler_is_held_to) {
    const char *const settings[] = {"recovery: executor",    "placement: any",
                                    "design: [no-checks]",   "max_task_failures: 3",
                                    "max_stage_attempts: 5", "fetch_retries: 1",
                                    "speculation: true",     "shuffle_service: true",
                                    "pin: {job0: {0: [1]}}", NULL};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autofree char *cluster = g_strjoinv(", ", (char **)settings);
    g_autofree char *job = g_strdup_printf("cluster: {executors: 4, %s}\n"
                                           "datasets:\n"
                                           "  numbers: {range: 64, partitions: 5}\n"
                                           "  pairs: {map: numbers, key: value}\n"
                                           "  counts: {reduceByKey: pairs, with: a + b, partitions: 3}\n"
                                           "jobs: {count: counts}\n",
                                           cluster);
    sandbox_write(sandbox, "job.yaml", job);
    const Ran ran = RESTAGE(sandbox, "explore", "job.yaml", "--json", "--defect", "lost-task-not-requeued");
    g_autoptr(Tree) report = parse_report(&ran);
    const char *file = sandbox_read(sandbox, finding_text(only_finding(&ran, report), "scenario"));
    for (const char *const *setting = settings; *setting; setting++) {
        assert_contains(file, *setting);
    }
    assert_contains(file, "executors: 2");
}
