// Waste and advice. Each task takes one second, so each expected figure is a count of tasks.
#include "scenarios/runner/report/audit/view.h"
#include "tests/support/sandbox.h"
#include "tests/support/spark_script.h"

#include <criterion/criterion.h>

typedef struct {
    const char *name;
    const char *script;
    int wasted;
    const char *advice; // best first: the remedy, its sure seconds, and after "?" those that are not sure
} Case;

static void check_cases(const Case *cases, size_t count) {
    static const char *const NAMES[REMEDY_COUNT] = {
        [REMEDY_SHUFFLE_SERVICE] = "service",         [REMEDY_MIGRATION] = "migration",
        [REMEDY_REMOTE_SHUFFLE] = "remote",           [REMEDY_EXCLUSION] = "exclusion",
        [REMEDY_FETCH_EXCLUSION] = "fetch-exclusion", [REMEDY_CHECKSUM_RETRY] = "checksum",
        [REMEDY_NO_SPECULATION] = "no-speculation"};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (const Case *test = cases; test < cases + count; test++) {
        g_autofree char *log = spark_script_to_log(test->script);
        g_autoptr(Audit) audit = audit_read(sandbox_write(sandbox, "log", log), false, NULL);
        cr_assert(audit, "%s", test->name);
        AuditView view;
        cr_assert(audit_view(audit, &WHOLE_APPLICATION, audit->trace->arena, &view, NULL));
        Remedy order[REMEDY_COUNT];
        const int32_t advised = rank_remedies(view.costs.savings, order);
        g_autoptr(GString) advice = g_string_new(NULL);
        for (int32_t i = 0; i < advised; i++) {
            const Saving *saving = &view.costs.savings[order[i]];
            g_string_append_printf(advice, "%s%s %g?%g", i > 0 ? ", " : "", NAMES[order[i]],
                                   seconds(saving->saves_ms), seconds(saving->unsure_ms));
        }
        cr_expect_str_eq(advice->str, test->advice, "%s: %s", test->name, advice->str);
        cr_expect_eq(view.costs.wasted_ms, test->wasted * 1000L, "%s: %g", test->name,
                     seconds(view.costs.wasted_ms));
        cr_expect_neq(view.verdict, VERDICT_FAIL, "%s", test->name);
    }
}

// Executor 11 is alone on its host, and holds two outputs. When it goes, one reader dies and one cannot
// fetch.
#define LOSS(reason) \
    "; stage 0 10 3; stage 1 20 2 <0:11; job 0 0 1; submit 0.0 3; run 0.0 0@11 1@11 2@1; done 0.0; submit " \
    "1.0 2;" \
    "start 1.0 0@11; start 1.0 1@1; removed 11 " reason \
    "; lost 3; fetch 4 0; failed 1.0; submit 0.1 2; run 0.1 0@1 1@1;"

Test(audit_advice, a_shuffle_service_is_promised_only_where_the_host_stayed) {
    static const Case CASES[] = {
        {"its agent reports an exit", "spark 4.1.2" LOSS("Command exited with code 137"), 4,
         "service 3?0, remote 3?0"},
        {"the worker is lost", "spark 4.1.2" LOSS("worker lost"), 4, "remote 3?0, migration 0?3"},
        {"YARN loses the node", "spark 4.1.2" LOSS("Exit status: -100. Container released on a *lost* node"),
         4, "remote 3?0, migration 0?3"},
        {"it falls silent", "spark 4.1.2" LOSS("heartbeat timed out"), 4, "remote 3?0, service 0?3"},
        {"and its host works on",
         "spark 4.1.2" LOSS("heartbeat timed out") "done 0.1; submit 1.1 2; run 1.1 0@12", 4,
         "service 3?0, remote 3?0"},
        {"it is decommissioned", "spark 4.1.2" LOSS("Executor decommission"), 4, "migration 3?0, remote 3?0"},
        {"with migration on", "spark 4.1.2 storage.decommission.enabled=true" LOSS("Executor decommission"),
         4, "remote 3?0"},
        {"with a service on", "spark 4.1.2 shuffle.service.enabled=true" LOSS("worker lost"), 4,
         "remote 3?0, migration 0?3"},
        {"Kubernetes has no service", "spark 4.1.2 master=k8s://x" LOSS("exited with code 137"), 4,
         "remote 3?0"},
        {"shuffle is remote already", "spark 4.1.2 shuffle.sort.io.plugin.class=Remote" LOSS("worker lost"),
         4, ""},
    };
    check_cases(CASES, G_N_ELEMENTS(CASES));
}

#define RESULTS "; stage 0 10 2; job 0 0; submit 0.0 2;"
#define THRICE_ON_1 RESULTS "start 0.0 0@1; error 0; start 0.0 0@1; error 1; start 0.0 0@1; error 2;"

Test(audit_advice, exclusion_saves_only_what_another_executor_could_do) {
    static const Case CASES[] = {
        {"it succeeds elsewhere", "spark 4.1.2" THRICE_ON_1 "run 0.0 0@2 1@2", 3, "exclusion 2?0"},
        {"it is never tried elsewhere", "spark 4.1.2" THRICE_ON_1 "run 0.0 1@2", 3, "exclusion 0?2"},
        {"it succeeds in the same place", "spark 4.1.2" THRICE_ON_1 "run 0.0 0@1 1@2", 3, ""},
        {"it fails everywhere", "spark 4.1.2" THRICE_ON_1 "start 0.0 0@2; error 3", 4, ""},
        {"exclusion is on", "spark 2.4.0 blacklist.enabled=true" THRICE_ON_1 "run 0.0 0@2 1@2", 3, ""},
        {"an executor fails to serve twice",
         "spark 4.1.2; stage 0 10 1; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 1; run 0.0 0@1; done 0.0; "
         "submit 1.0 1;"
         "start 1.0 0@2; fetch 1 0 missing; failed 1.0; submit 0.1 1; run 0.1 0@1; done 0.1; submit 1.1 1; "
         "start 1.1 0@2;"
         "fetch 3 2 missing; failed 1.1; submit 0.2 1; run 0.2 0@2",
         4, "remote 4?0, fetch-exclusion 0?2"},
    };
    check_cases(CASES, G_N_ELEMENTS(CASES));
}

#define RACE "spark 4.1.2 speculation=true" RESULTS "start 0.0 0@1; start 0.0 0@2 speculative;"

Test(audit_advice, of_two_copies_one_is_waste) {
    static const Case CASES[] = {
        {"the copy is killed", RACE "ok 0; killed 1", 1, "no-speculation 1?0"},
        {"the copy finishes second", RACE "ok 0; ok 1", 1, "no-speculation 1?0"},
        {"the copy wins", RACE "ok 1; killed 0", 1, ""},
        {"a cancelled job wastes nothing",
         "spark 4.1.2" RESULTS "start 0.0 0@1; abort 0 Job 0 cancelled; killed 0", 0, ""},
        {"a killed task is run again", "spark 4.1.2" RESULTS "start 0.0 0@1; killed 0; run 0.0 0@1", 1, ""},
        {"a SQL stage is rolled back",
         "spark 4.1.2; stage 0 10 2 indeterminate; stage 1 20 1 exchange <0:11; job 0 0 1; submit 0.0 2; run "
         "0.0 0@1 1@11;"
         "done 0.0; removed 11 worker lost; submit 0.1 2; run 0.1 0@1 1@1",
         2, "remote 2?0, migration 0?2, checksum 0?1"},
    };
    check_cases(CASES, G_N_ELEMENTS(CASES));
}
