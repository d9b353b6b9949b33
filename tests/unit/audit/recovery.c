// Orders of events that Spark's scheduler allows, and ones that it does not. Each expected count is worked
// out from Spark's rules, and each task takes one second.
#include "scenarios/runner/report/audit/view.h"
#include "tests/support/sandbox.h"
#include "tests/support/spark_script.h"

#include <criterion/criterion.h>

typedef struct {
    const char *name;
    const char *script;
    const char
        *verdict; // map reruns by cause, the broken rules, and after "|" part of a warning if there is one
} Case;

static void check_cases(const Case *cases, size_t count) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (const Case *test = cases; test < cases + count; test++) {
        g_autofree char *log = spark_script_to_log(test->script);
        g_autoptr(GError) error = NULL;
        g_autoptr(Audit) audit = audit_read(sandbox_write(sandbox, "log", log), false, &error);
        cr_assert(audit, "%s: %s", test->name, error->message);
        for (int32_t i = 0; i < audit->trace->events.count; i++) {
            cr_assert(event_validate(&audit->trace->header.setup, &audit->trace->events.items[i], NULL), "%s",
                      test->name);
        }
        AuditView view;
        cr_assert(audit_view(audit, &WHOLE_APPLICATION, audit->trace->arena, &view, NULL));
        g_autoptr(GString) verdict = g_string_new(NULL);
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
            if (view.map_reruns.by_cause[cause] > 0) {
                g_string_append_printf(verdict, "%d %s ", view.map_reruns.by_cause[cause],
                                       CAUSE_NAMES[cause]);
            }
        }
        for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
            if (audit->judgement->status[rule] == RULE_BROKEN) {
                g_string_append_printf(verdict, "!%s ", ORACLE_RULE_NAMES[rule]);
            }
        }
        g_autoptr(GString) text = g_string_new(NULL);
        audit_to_text(text, &view);
        g_auto(GStrv) expected = g_strsplit(test->verdict, "|", 2);
        const char *warning = expected[0] ? expected[1] : NULL;
        cr_expect_str_eq(g_strchomp(verdict->str), expected[0] ? expected[0] : "", "%s: %s\n%s", test->name,
                         verdict->str, text->str);
        cr_expect_eq(view.verdict == VERDICT_FAIL, strchr(test->verdict, '!') != NULL, "%s", test->name);
        cr_expect_eq(view.map_reruns.task_ms, view.map_reruns.count * 1000L, "%s", test->name);
        cr_expect(warning ? strstr(text->str, warning) != NULL : audit->log->warnings.count == 0, "%s:\n%s",
                  test->name, text->str);
    }
}

// Tasks 0 to 3 write stage 0, on executors 1, 10, 1 and 2. Executors 1 and 2 share a host.
#define MAPS \
    "; stage 0 10 4; stage 1 20 2 <0:11; job 0 0 1; submit 0.0 4; run 0.0 0@1 1@10 2@1 3@2; done 0.0;"
#define MAPPED "spark 4.1.2" MAPS
#define SERVED "spark 4.1.2 shuffle.service.enabled=true"
#define MIGRATING "spark 4.1.2 storage.decommission.enabled=true"
#define FETCH_FAILS "submit 1.0 2; start 1.0 0@10; fetch 4 0 missing; failed 1.0;"
#define FINISH "submit 1.1 2; run 1.1 0@10 1@10; done 1.1; end 0; exit"
#define CHAIN(flags) \
    "; stage 0 10 2; stage 1 20 2 " flags \
    " <0:11; stage 2 30 1 <1:21; job 0 0 1 2; submit 0.0 2; run 0.0 0@1 1@1;" \
    "done 0.0; submit 1.0 2; run 1.0 0@2 1@3; done 1.0;"

Test(audit_recovery, what_spark_may_do_is_explained) {
    static const Case CASES[] = {
        {"a missing file costs its neighbour",
         MAPPED FETCH_FAILS "submit 0.1 2; run 0.1 0@2 2@2; done 0.1;" FINISH, "1 lost 1 collateral"},
        {"Spark 1.6 names the partition",
         "spark 1.6.1" MAPS
         "submit 1.0 2; start 1.0 0@10; fetch 4 2; failed 1.0; submit 0.1 2; run 0.1 0@2 1@2;"
         "done 0.1;" FINISH,
         "1 lost 1 collateral"},
        {"the host's outputs go too",
         SERVED " files.fetchFailure.unRegisterOutputOnHost=true" MAPS FETCH_FAILS
                "submit 0.1 3; run 0.1 0@2 2@2 3@2; done 0.1;" FINISH,
         "1 lost 2 collateral"},
        {"a lost worker takes its service along",
         SERVED MAPS "removed 1; removed 2 worker lost; submit 0.1 3; run 0.1 0@10 2@10 3@10", "3 lost"},
        {"the removal is logged after the repair",
         MAPPED
         "submit 1.0 2; start 1.0 0@10; fetch 4 0; failed 1.0; submit 0.1 2; run 0.1 0@2 2@2; removed 1",
         "2 lost"},
        {"YARN is slow to say why", MAPPED "unregistered 1; submit 0.1 2; run 0.1 0@2 2@2; removed 1",
         "2 lost"},
        {"the child is submitted before the loss is heard of",
         MAPPED "removed 1; submit 1.0 2; start 1.0 0@2", ""},
        {"a rerun that fails is run again",
         MAPPED "removed 2; submit 0.1 1; start 0.1 3@1; error 4; run 0.1 3@1", "2 lost"},
        {"a success from a lost executor is ignored",
         "spark 4.1.2; stage 0 10 1; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 1; start 0.0 0@1; removed 1; "
         "ok 0; done 0.0;"
         "submit 0.1 1; run 0.1 0@2",
         "1 lost"},
        {"a success from a blamed executor is ignored",
         "spark 4.1.2; stage 0 10 1; stage 1 20 2 <0:11; stage 2 30 1 <1:21; job 0 0 1 2; submit 0.0 1; run "
         "0.0 0@1; done 0.0;"
         "submit 1.0 2; start 1.0 0@1; start 1.0 1@2; fetch 2 0 missing; failed 1.0; ok 1; submit 0.1 1; run "
         "0.1 0@2; done 0.1;"
         "submit 1.1 2; run 1.1 0@2 1@2",
         "1 lost 1 collateral"},
        {"a zombie finishes after its twin is queued",
         "spark 4.1.2; stage 0 10 1; stage 1 20 2 <0:11; stage 2 30 1 <1:21; job 0 0 1 2; submit 0.0 1; run "
         "0.0 0@1; done 0.0;"
         "submit 1.0 2; start 1.0 0@3; start 1.0 1@2; fetch 2 0; failed 1.0; submit 0.1 1; run 0.1 0@2; done "
         "0.1;"
         "submit 1.1 2; ok 1; run 1.1 0@2 1@2",
         "1 speculative 1 lost"},
        {"or finishes the whole stage",
         "spark 2.2.0; stage 0 10 1; stage 1 20 2 <0:11; stage 2 30 1 <1:21; job 0 0 1 2; submit 0.0 1; run "
         "0.0 0@1; done 0.0;"
         "submit 1.0 2; start 1.0 0@3; start 1.0 1@2; fetch 2 0; failed 1.0; submit 0.1 1; run 0.1 0@2; done "
         "0.1;"
         "submit 1.1 2; ok 1; run 1.1 1@2; done 1.1; run 1.1 0@2",
         "1 speculative 1 lost"},
        {"a failed attempt on the lost executor requeues its partition",
         "spark 3.1.1; stage 0 10 2; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 2; start 0.0 0@1; error 0; "
         "run 0.0 0@2;"
         "resubmitted 0; removed 1; run 0.0 0@2",
         "1 collateral"},
        {"a success after its job's end is ignored",
         "spark 4.1.2; stage 0 10 1; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 1; start 0.0 0@1; abort 0 Job "
         "0 cancelled; ok 0;"
         "stage 2 10 1; stage 3 20 1 <2:11; job 1 2 3; submit 2.0 1; run 2.0 0@1",
         "1 rollback"},
        {"an indeterminate stage runs whole",
         "spark 4.1.2" CHAIN("indeterminate") "removed 2; submit 1.1 2; run 1.1 0@3 1@3",
         "1 lost 1 rollback"},
        {"a barrier stage runs whole",
         "spark 4.1.2; stage 0 10 2 barrier; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 2; run 0.0 0@1; start "
         "0.0 1@2; error 1;"
         "failed 0.0; submit 0.1 2; run 0.1 0@1 1@2",
         "1 rollback"},
        {"Spark 3.1 does not mark such a stage",
         "spark 3.1.1" CHAIN("") "removed 2; submit 1.1 2; run 1.1 0@3 1@3",
         "1 lost 1 rollback|cannot tell why stage 1 ran again whole"},
        {"a cache spares the parent",
         MAPPED "abort 0 cancelled; stage 2 30 2; stage 3 40 2 cached <2:31; job 1 2 3; submit 3.0 2; run "
                "3.0 0@1 1@1",
         ""},
        {"an exchange has many readers",
         "spark 3.5.0; stage 0 10 2; job 0 0m; submit 0.0 2; run 0.0 0@1 1@2; done 0.0; end 0; removed 1;"
         "stage 1 10 2; stage 2 30 1 exchange <1:29; job 1 1 2; submit 1.0 1; run 1.0 0@2",
         "1 lost"},
        {"of two shuffles of one RDD, the tasks tell which is repaired",
         "spark 4.1.2; stage 0 10 2; stage 1 10 2; stage 2 20 1 <0:11 <1:12; job 0 0 1 2; submit 0.0 2; "
         "submit 1.0 2;"
         "run 0.0 0@1 1@2; run 1.0 0@2 1@1; done 0.0; done 1.0; submit 2.0 1; run 2.0 0@2; done 2.0; end 0; "
         "removed 1;"
         "stage 3 10 2; stage 4 30 1 <3:11; job 1 3 4; submit 3.0 1; run 3.0 0@2; done 3.0; submit 4.0 1; "
         "run 4.0 0@2",
         "1 lost"},
        {"an executor that timed out works on",
         MAPPED "submit 1.0 2; start 1.0 0@2; lost 4; submit 0.1 1; run 0.1 3@2", "1 lost"},
        {"Spark dropped a task's end",
         "spark 4.1.2; stage 0 10 1; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 1; start 0.0 0@1; done 0.0; "
         "submit 1.0 1;"
         "run 1.0 0@1",
         "|events are missing"},
        {"a decommissioning host loses its outputs on a fetch failure, with no service",
         "spark 4.1.2 decommission.enabled=true "
         "files.fetchFailure.unRegisterOutputOnHost=true" MAPS FETCH_FAILS
         "submit 0.1 3; run 0.1 0@10 2@10 3@10; done 0.1;" FINISH,
         "1 lost 2 collateral"},
        {"a decommissioned worker names its host",
         MAPPED "removed 1 Executor decommission; submit 0.1 3; run 0.1 0@10 2@10 3@10",
         "2 lost 1 collateral"},
        {"a lost worker drops its neighbours' outputs",
         MAPPED "removed 1 worker lost; submit 0.1 3; run 0.1 0@2 2@2 3@2", "2 lost 1 collateral"},
        {"migration runs out of time",
         MIGRATING MAPS "removed 1 Executor decommission; submit 0.1 1; run 0.1 2@2", "1 lost"},
        {"the same, with no partition ids",
         "spark 3.2.0 storage.decommission.enabled=true storage.decommission.shuffleBlocks.enabled=true" MAPS
         "removed 1 Executor decommission; submit 0.1 1; run 0.1 0@2",
         "1 lost"},
        {"an output that did not migrate is resubmitted",
         MIGRATING "; stage 0 10 2; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 2; run 0.0 0@1; removed 1 "
                   "Executor decommission;"
                   "resubmitted 0; run 0.0 0@2 1@2",
         "1 lost"},
        {"a remote service has the whole shuffle made again",
         "spark 3.5.0 shuffle.manager=org.apache.spark.shuffle.celeborn.SparkShuffleManager" MAPS
         "submit 1.0 2; start 1.0 0@10; fetch 4 0; failed 1.0; submit 0.1 4; run 0.1 0@2 1@2 2@2 3@2; done "
         "0.1;" FINISH,
         "4 lost"},
        {"the application removes a shuffle",
         MAPPED "abort 0 cancelled; stage 2 10 4; stage 3 30 2 <2:11; job 1 2 3; submit 2.0 4; run 2.0 0@1 "
                "1@1 2@1 3@1",
         "4 lost|inconclusive: the log stops in the middle of a job; stage 2 made a whole shuffle again"},
        {"the loss may be among the missing events", MAPPED "damage; submit 0.1 1; run 0.1 1@1",
         "1 unexplained|inconclusive: the log is missing events"},
        {"a failed barrier stage keeps a late success",
         "spark 4.1.2; stage 0 10 3 barrier; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 3; run 0.0 0@1; start "
         "0.0 1@2;"
         "start 0.0 2@3; error 1; failed 0.0; ok 2; submit 0.1 2; run 0.1 0@1 1@2",
         "1 rollback"},
        {"local mode gives one try",
         "spark 4.1.2 master=local[2]; stage 0 10 1; job 0 0; submit 0.0 1; start 0.0 0@1; error 0; failed "
         "0.0;"
         "abort 0 Task 0 failed 1 times, most recent failure; exit",
         ""},
    };
    check_cases(CASES, G_N_ELEMENTS(CASES));
}

Test(audit_recovery, needless_reruns_and_broken_rules_are_flagged) {
    static const Case CASES[] = {
        {"no loss at all", MAPPED "submit 0.1 1; run 0.1 1@1", "1 unexplained !only-missing"},
        {"an unrelated executor's output", MAPPED FETCH_FAILS "submit 0.1 3; run 0.1 0@2 1@2 2@2",
         "1 lost 1 collateral 1 unexplained !only-missing"},
        {"the host's, with no such setting", MAPPED FETCH_FAILS "submit 0.1 3; run 0.1 0@2 2@2 3@2",
         "1 lost 1 collateral 1 unexplained !only-missing"},
        {"twice for one loss", MAPPED "removed 2; submit 0.1 1; run 0.1 3@1 3@1",
         "1 lost 1 unexplained !only-missing"},
        {"again for a late failure of the same round",
         MAPPED "submit 1.0 2; start 1.0 0@10; start 1.0 1@10; fetch 4 0; failed 1.0; submit 0.1 2; run 0.1 "
                "0@2 2@1; done 0.1;"
                "fetch 5 0; submit 0.2 1; run 0.2 2@2",
         "1 lost 1 collateral 1 unexplained !only-missing"},
        {"an output that the service still has", SERVED MAPS "removed 2; submit 0.1 1; run 0.1 3@1",
         "1 unexplained !only-missing"},
        {"a block manager's removal is no death", MAPPED "unregistered 2; submit 0.1 1; run 0.1 3@1",
         "1 unexplained !only-missing"},
        {"in a later job",
         MAPPED "abort 0 cancelled; stage 2 10 4; stage 3 30 2 <2:11; job 1 2 3; submit 2.0 1; run 2.0 3@1",
         "1 unexplained !only-missing"},
        {"a determinate stage whole", "spark 4.1.2" CHAIN("") "removed 2; submit 1.1 2; run 1.1 0@3 1@3",
         "1 lost 1 unexplained !only-missing"},
        {"an indeterminate stage that lost nothing",
         "spark 4.1.2" CHAIN("indeterminate") "submit 1.1 2; run 1.1 0@3 1@3", "2 unexplained !only-missing"},
        {"one task too many, with no partition ids",
         "spark 3.2.3" MAPS "removed 2; submit 0.1 2; run 0.1 0@1 1@1",
         "1 lost 1 unexplained !only-missing|cannot tell which partitions"},
        {"a copy with speculation off",
         "spark 4.1.2; stage 0 10 2; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 2; run 0.0 0@1; start 0.0 0@2 "
         "speculative; ok 1",
         "1 unexplained !only-missing"},
        {"before the events that are missing", MAPPED "submit 0.1 1; run 0.1 1@1; damage",
         "1 unexplained !only-missing|damaged"},
        {"an output that is seen to have migrated",
         MIGRATING MAPS "removed 1 Executor decommission; submit 1.0 2; run 1.0 0@2 1@2; done 1.0; end 0;"
                        "stage 2 10 4; stage 3 30 2 <2:11; job 1 2 3; submit 2.0 1; run 2.0 0@2",
         "1 unexplained !only-missing"},
        {"another host's, after a decommission",
         MIGRATING MAPS "removed 1 Executor decommission; submit 0.1 1; run 0.1 1@2",
         "1 unexplained !only-missing"},
        {"another host's, after a lost worker", MAPPED "removed 1 worker lost; submit 0.1 1; run 0.1 1@2",
         "1 unexplained !only-missing"},
        {"a barrier stage's late success",
         "spark 4.1.2; stage 0 10 3 barrier; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 3; start 0.0 0@1; "
         "start 0.0 1@2;"
         "error 1; failed 0.0; ok 0; submit 0.1 2; run 0.1 0@1",
         "1 unexplained !only-missing"},
        {"a finished result", MAPPED "submit 1.0 2; run 1.0 0@1 0@1", "!only-missing"},
        {"a lost output that nothing needs", "spark 4.1.2" CHAIN("") "removed 1; submit 0.1 2; run 0.1 0@2",
         "1 unexplained !only-needed"},
        {"a lost output, from a set that is over", MAPPED "removed 2; run 0.0 3@1",
         "1 unexplained !only-needed"},
        {"a reader before the repair", MAPPED FETCH_FAILS "submit 1.1 2; start 1.1 0@2", "!parents-first"},
        {"two attempts at once", MAPPED "submit 1.0 2; start 1.0 0@1; start 1.0 0@2; ok 4; ok 5",
         "!no-duplicate"},
        {"success with a partition to go", MAPPED "submit 1.0 2; run 1.0 0@1; end 0", "!commit-once"},
        {"an abort with tries left",
         MAPPED "submit 1.0 2; start 1.0 0@1; error 4; abort 0 failed 4 times, most recent failure",
         "!progress"},
        {"an abort with stage attempts left",
         MAPPED FETCH_FAILS "abort 0 has failed the maximum allowable number of times", "!progress"},
        {"a retry past the limit",
         "spark 4.1.2 task.maxFailures=1" MAPS "submit 1.0 2; start 1.0 0@1; error 4; start 1.0 0@1",
         "!progress"},
    };
    check_cases(CASES, G_N_ELEMENTS(CASES));
}

#define WATCHED "spark 4.1.2; plugin Started"
#define MOVES_0_TO_10 "plugin ExecutorLeaving 1; plugin OutputMoved 10 0;"
#define LEAVES "plugin ExecutorDied 1; removed 1 Executor decommission;"
#define RESUBMITTED \
    WATCHED "; stage 0 10 2; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 2; run 0.0 0@1; start 0.0 1@2;" \
            "plugin ExecutorLeaving 1; plugin OutputMoved 2 0;" LEAVES "resubmitted 0;"

Test(audit_recovery, the_plugin_tells_where_outputs_moved_and_what_was_cut) {
    static const Case CASES[] = {
        {"what stayed behind", WATCHED MAPS MOVES_0_TO_10 LEAVES "submit 0.1 1; run 0.1 2@2", "1 lost"},
        {"what moved", WATCHED MAPS MOVES_0_TO_10 LEAVES "submit 0.1 2; run 0.1 0@2 2@2",
         "1 lost 1 unexplained !only-missing"},
        {"a neighbour's", WATCHED MAPS MOVES_0_TO_10 LEAVES "submit 0.1 2; run 0.1 2@2 3@2",
         "1 lost 1 unexplained !only-missing"},
        {"what moved, with its new holder",
         WATCHED MAPS MOVES_0_TO_10 LEAVES "removed 10; submit 0.1 3; run 0.1 0@2 1@2 2@2", "3 lost"},
        {"what moved, after a fetch from its old address",
         WATCHED MAPS MOVES_0_TO_10 LEAVES
         "submit 1.0 2; start 1.0 0@2; fetch 4 0; failed 1.0; submit 0.1 2; run 0.1 0@2 2@2",
         "1 lost 1 unexplained !only-missing"},
        {"an earlier reader fails at the new address",
         WATCHED MAPS "submit 1.0 2; start 1.0 0@2;" MOVES_0_TO_10
                      "plugin CutFromPeers 10; fetch 4 0 @10; failed 1.0; submit 0.1 2; run 0.1 0@2 1@2",
         "1 lost 1 collateral"},
        {"a running stage distrusts a move within the host",
         WATCHED "; stage 0 10 3; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 3; run 0.0 0@1 1@2;"
                 "plugin ExecutorLeaving 1; plugin OutputMoved 2 0;" LEAVES "resubmitted 0; run 0.0 0@2 2@2",
         "1 collateral"},
        {"that task runs after all the others", RESUBMITTED "ok 1; run 0.0 0@10", "1 collateral"},
        {"it runs twice", RESUBMITTED "run 0.0 0@10; run 0.0 0@10",
         "1 collateral 1 unexplained !only-missing"},
        {"its output is lost before it runs", RESUBMITTED "removed 2; lost 1; run 0.0 0@10", "1 lost"},
        {"a host is lost while its executor is leaving",
         SERVED "; plugin Started" MAPS "plugin ExecutorLeaving 10; plugin ExecutorDiedWithHost 10;"
                "removed 10 Executor decommission; submit 0.1 1; run 0.1 1@2",
         "1 lost"},
        {"a service outlives an executor that leaves",
         SERVED "; plugin Started" MAPS "plugin ExecutorLeaving 1;" LEAVES "submit 0.1 1; run 0.1 0@2",
         "1 unexplained !only-missing"},
    };
    check_cases(CASES, G_N_ELEMENTS(CASES));
}

// Task 2's executor leaves, and task 3 runs its partition again. The service still has the output, so the
// reader starts meanwhile.
#define RERUN_BESIDE_A_READER \
    SERVED "; plugin Started; stage 0 10 2; stage 1 15 1; stage 2 20 2 <0:11 <1:16; job 0 0 1 2;" \
           "submit 0.0 2; submit 1.0 1; start 1.0 0@10; start 0.0 0@20; start 0.0 1@1; digest 2 5; ok 2;" \
           "plugin ExecutorLeaving 1;" LEAVES "resubmitted 2; start 0.0 1@2; ok 1; ok 0; done 1.0;" \
           "submit 2.0 2;"
#define RERUN_DIFFERS "digest 3 6; ok 3; done 0.0;"
#define ANOTHER_MOVES "plugin ExecutorLeaving 20; plugin OutputMoved 10 1;"
#define LAST_READER "run 2.0 1@10; done 2.0; end 0; exit"

Test(audit_recovery, readers_get_a_resubmitted_tasks_old_output_until_the_shuffle_is_listed_anew) {
    static const Case CASES[] = {
        {"both read the old", RERUN_BESIDE_A_READER "run 2.0 0@10;" RERUN_DIFFERS LAST_READER,
         "1 collateral"},
        {"both read the new", RERUN_BESIDE_A_READER RERUN_DIFFERS "run 2.0 0@10;" ANOTHER_MOVES LAST_READER,
         "1 collateral"},
        {"a move comes between them",
         RERUN_BESIDE_A_READER "run 2.0 0@10;" RERUN_DIFFERS ANOTHER_MOVES LAST_READER,
         "1 collateral !one-version"},
        {"a failed reader had the shuffle listed",
         RERUN_BESIDE_A_READER "start 2.0 0@10; error 4;" RERUN_DIFFERS
                               "run 2.0 0@10;" ANOTHER_MOVES LAST_READER,
         "1 collateral !one-version"},
    };
    check_cases(CASES, G_N_ELEMENTS(CASES));
}

// Stage 1 reads stage 0 through a cache. Executor 1 has stage 0's only output.
#define CACHED_READER \
    WATCHED "; stage 0 10 1; stage 1 20 2 cached <0:11; job 0 0 1; submit 0.0 1; start 0.0 0@1; digest 0 5;" \
            "ok 0; done 0.0; submit 1.0 2; start 1.0 0@10; start 1.0 1@10;"
#define REMADE(digest) \
    "removed 1; fetch 2 0; failed 1.0; submit 0.1 1; start 0.1 0@10; digest 3 " digest "; ok 3; done 0.1;"
#define FIRST_VERSION "submit 0.0 1; start 0.0 0@1; digest 0 5; ok 0; done 0.0;"
#define SECOND_VERSION(task) "submit 0.1 1; start 0.1 0@10; digest " task " 6; ok " task "; done 0.1;"

Test(audit_recovery, a_shuffle_that_changes_under_a_cache_is_no_pass) {
    static const Case CASES[] = {
        {"a block of the old rows is left",
         CACHED_READER "ok 1;" REMADE("6") "submit 1.1 1; run 1.1 1@10; done 1.1; end 0; exit",
         "1 lost|inconclusive: stage 0 was made again with other rows"},
        {"a task cached one input and failed to fetch another",
         WATCHED "; stage 0 10 1; stage 1 15 1; stage 2 20 2 cached <0:11 <1:16; job 0 0 1 2;" FIRST_VERSION
                 "submit 1.0 1; run 1.0 0@1; done 1.0; submit 2.0 2; start 2.0 0@10; removed 1; fetch 2 1;"
                 "failed 2.0;" SECOND_VERSION("3") "submit 1.1 1; run 1.1 0@10; done 1.1;"
                                                   "submit 2.1 2; run 2.1 0@10 1@10; done 2.1; end 0; exit",
         "2 lost|inconclusive: stage 0 was made again with other rows"},
        {"a stage behind the cache keeps the old rows",
         WATCHED "; stage 0 10 1; stage 1 15 1 <0:11; stage 2 20 1 cached <1:16; stage 3 30 1 <2:21 <0:31;"
                 "job 0 0 1 2 3;" FIRST_VERSION "submit 1.0 1; run 1.0 0@10; done 1.0; submit 2.0 1;"
                 "run 2.0 0@10; done 2.0; submit 3.0 1; start 3.0 0@10; removed 1; fetch 3 0; failed "
                 "3.0;" SECOND_VERSION("4") "submit 3.1 1; run 3.1 0@10; done 3.1; end 0; exit",
         "1 lost|inconclusive: stage 0 was made again with other rows"},
        {"a stage reads the shuffle beside a cache of it",
         WATCHED
         "; stage 0 10 1; stage 1 20 1 copied <0:11; stage 2 30 1 copied <0:11; job 0 0 1;" FIRST_VERSION
         "submit 1.0 1; run 1.0 0@10; done 1.0; end 0; removed 1; job 1 0 2;" SECOND_VERSION(
             "2") "submit 2.0 1; run 2.0 0@10; done 2.0; end 1; exit",
         "1 lost|inconclusive: stage 0 was made again with other rows"},
        {"the cache is first filled after the change",
         WATCHED "; stage 0 10 1; stage 1 20 1 <0:11; stage 2 30 1 cached <0:11; job 0 0 1;" FIRST_VERSION
                 "submit 1.0 1; run 1.0 0@10; done 1.0; end 0; removed 1; job 1 0 2;" SECOND_VERSION(
                     "2") "submit 2.0 1; run 2.0 0@10; done 2.0; end 1; exit",
         "1 lost"},
        {"the rows are the same",
         CACHED_READER "ok 1;" REMADE("5") "submit 1.1 1; run 1.1 1@10; done 1.1; end 0; exit", "1 lost"},
        {"no block was made of the old",
         CACHED_READER "fetch 1 0;" REMADE("6") "submit 1.1 2; run 1.1 0@10 1@10; done 1.1; end 0; exit",
         "1 lost"},
    };
    check_cases(CASES, G_N_ELEMENTS(CASES));
}
