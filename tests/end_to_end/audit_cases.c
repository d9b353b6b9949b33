// Logs that each have one thing that is easy to get wrong, as they are and edited into others of their kind.
#include "tests/support/audit_report.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <zstd.h>

typedef struct {
    const char *log;
    int status;
    const char *expected;
    const char *edits[4]; // pairs of what to replace, everywhere, and with what
} Case;

static const char *edited(const Sandbox *sandbox, const Case *test) {
    enum {
        ROOM = 8 * 1024 * 1024
    };
    g_autofree char *bytes = NULL;
    gsize length = 0;
    cr_assert(g_file_get_contents(test->log, &bytes, &length, NULL));
    g_autofree char *unpacked = g_malloc0(ROOM);
    const size_t size = ZSTD_decompress(unpacked, ROOM, bytes, length);
    g_autoptr(GString) log =
        ZSTD_isError(size) ? g_string_new(bytes) : g_string_new_len(unpacked, (gssize)size);
    for (size_t i = 0; i < G_N_ELEMENTS(test->edits) && test->edits[i]; i += 2) {
        cr_assert_gt(g_string_replace(log, test->edits[i], test->edits[i + 1], 0), 0, "%s", test->edits[i]);
    }
    return sandbox_write(sandbox, "edited", log->str);
}

static void check_cases(const Case *cases, size_t count) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (const Case *test = cases; test < cases + count; test++) {
        const Ran ran =
            RESTAGE(sandbox, "audit", "--json", test->edits[0] ? edited(sandbox, test) : test->log);
        cr_expect_eq(ran.status, test->status, "%s: %d: %s", test->expected, ran.status, ran.err);
        expect_json(ran.out, test->expected);
    }
}

#define CHECK_CASES(...) \
    static const Case CASES[] = {__VA_ARGS__}; \
    check_cases(CASES, G_N_ELEMENTS(CASES))

#define MISCOUNTED AUDIT_CASES "more-read-than-written.zstd"
#define MANY_READS AUDIT_RUNS "partial-and-repeated-reads.zstd"
#define READ(count) "\"Total Records Read\":" #count

Test(audit_cases, counts_that_prove_a_wrong_result_fail) {
    CHECK_CASES(
        {MISCOUNTED,
         1,
         "verdict=fail | rules.same-result=broken | reason=stage 3 (WholeStageCodegen, WriteFiles) read 4004 "
         "shuffle records of the 4000 written for it, so its result is wrong | "
         "advice.0.setting=spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch | "
         "advice.0.saves_task_seconds=none",
         {0}},
        {MISCOUNTED, 1, "verdict=fail", {READ(676), READ(600)}},
        {MISCOUNTED, 0, "verdict=pass", {READ(676), READ(672)}},
        // A cartesian product reads its input again and again, and a limit may stop early.
        {MISCOUNTED,
         0,
         "verdict=pass",
         {"\"RDD ID\":10,\"Name\":\"MapPartitionsRDD\"", "\"RDD ID\":10,\"Name\":\"CartesianRDD\"",
          "\"Parent IDs\":[9]", "\"Parent IDs\":[9,9]"}},
        {MISCOUNTED, 0, "verdict=pass", {READ(676), READ(600), "WriteFiles", "CollectLimit"}},
        // The user's own code may stop early, so fewer prove nothing; but it is no pass.
        {AUDIT_RUNS "salt-without.zstd", 0, "verdict=inconclusive | unchecked.#=1", {0}},
        {MANY_READS, 0, "failures.#=0 | unchecked.#=1 | incidents.#=1 | incidents.0.kind=cleaned_up", {0}},
        {MANY_READS, 1, "rules.same-result=broken", {READ(2000), READ(1999)}});
}

#define CHECKSUM AUDIT_CASES "checksum-at-runtime.zstd"
#define PROPERTIES "\"Properties\":{"
#define IN_A_QUERY PROPERTIES "\"spark.sql.execution.id\":\"0\","

Test(audit_cases, what_spark_does_after_a_loss_is_explained) {
    CHECK_CASES(
        {AUDIT_CASES "two-executors-die.zstd", 0, "verdict=pass | by_cause.lost=10", {0}},
        {CHECKSUM, 0, "verdict=pass | by_cause.rollback=3 | by_cause.unexplained=0 | warnings.#=1", {0}},
        {CHECKSUM,
         0,
         "by_cause.rollback=3 | warnings.#=0",
         {PROPERTIES,
          IN_A_QUERY "\"spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch\":\"true\","}},
        {CHECKSUM, 1, "by_cause.unexplained=3", {PROPERTIES, IN_A_QUERY}},
        {CHECKSUM, 1, "by_cause.unexplained=3", {"\"4.1.2\"", "\"4.0.1\""}},
        {AUDIT_CASES "worker-lost-two-workers-one-host.zstd",
         0,
         "verdict=pass | incidents.#=1 | incidents.0.reruns=4 | advice.#=2 | "
         "advice.0.setting=spark.shuffle.manager | advice.1.setting=spark.storage.decommission.enabled | "
         "advice.1.saves_task_seconds=none",
         {0}},
        {AUDIT_CASES "barrier-late-success.zstd", 0, "verdict=pass | by_cause.rollback=1", {0}},
        {AUDIT_CASES "migrated-no-loss.zstd",
         0,
         "verdict=pass | incidents.#=0 | routine_removals.0.kind=decommissioned | "
         "routine_removals.0.executor=0",
         {0}},
        {AUDIT_CASES "migrated-then-target-dies.zstd",
         0,
         "incidents.#=1 | incidents.0.executor=1 | incidents.0.reruns=4",
         {0}},
        {AUDIT_CASES "no-parent-ids.jsonl",
         0,
         "verdict=pass | rules.only-needed=not judged | rules.parents-first=not judged",
         {0}},
        {AUDIT_CASES "user-in-a-shuffle-path.jsonl",
         0,
         "by_cause.lost=1 | verdict=pass",
         {"\"Parent IDs\"", "\"x\""}});
}

#define END "{\"Event\":\"SparkListenerApplicationEnd\""
#define LEAVES \
    "{\"Event\":\"SparkListenerExecutorRemoved\",\"Executor ID\":\"1\",\"Removed Reason\":\"gone\"}\n"
#define TRACEBACK AUDIT_CASES "python-traceback.jsonl"
#define IN_A_PATH AUDIT_CASES "user-in-a-shuffle-path.jsonl"

Test(audit_cases, incidents_say_what_happened) {
    CHECK_CASES(
        {AUDIT_CASES "failures-on-two-executors.jsonl",
         0,
         "incidents.0.executor=2 | incidents.0.failed_tasks=2 | incidents.1.executor=1 | "
         "incidents.1.failed_tasks=1 | wasted_task_seconds=0.3 | waste.task_failed.tasks=3",
         {0}},
        {TRACEBACK, 0, "incidents.0.message=KeyError: 7", {0}},
        {TRACEBACK,
         0,
         "incidents.0.message=ValueError: password=***",
         {"KeyError: 7\\n", "KeyError: 7\\n\\nDuring handling:\\n\\nTraceback (most recent call last):\\n  "
                            "File x\\nValueError: password=1\\n\\n\\tat x"}},
        {AUDIT_CASES "speculative-copy.jsonl",
         0,
         "speculative_tasks=1 | incidents.0.losing_copies=1 | wasted_task_seconds=60.2",
         {0}},
        {AUDIT_CASES "jobs-start-out-of-order.jsonl",
         0,
         "job_results.0=failed | job_results.1=succeeded | failed_jobs.0.job=0",
         {0}},
        {IN_A_PATH,
         0,
         "user=none | name=none | incidents.0.message=java.nio.file.NoSuchFileException: "
         "/d/usercache/***/appcache/application_1_0001/blockmgr-0/00/shuffle_0_1_0.index",
         {0}},
        {IN_A_PATH,
         0,
         "incidents.0.message=java.nio.file.NoSuchFileException: /tmp/hadoop-***/***-1/shuffle_0_1_0.index",
         {"/d/usercache/quokka/appcache/application_1_0001/blockmgr-0/00", "/tmp/hadoop-quokka/demo-1"}},
        {AUDIT_CASES "no-parent-ids.jsonl",
         0,
         "incidents.#=0 | routine_removals.0.kind=lost",
         {END, LEAVES END}},
        {AUDIT_CASES "no-parent-ids.jsonl",
         0,
         "incidents.#=0 | application_ended=false",
         {END, LEAVES "{\"Event\":\"x\""}});
}

Test(audit_cases, stages_are_named_by_their_operators_and_the_users_line) {
#define AQE \
    SPARK_LOGS "sql-aqe-delete-one/eventlog_v2_app-20270102070827-0000/" \
               "events_1_app-20270102070827-0000.zstd"
    CHECK_CASES({AQE,
                 0,
                 "incidents.0.stages.0.name=Range, Project, HashAggregate, Exchange; collect at "
                 "Jobs.scala:99 | incidents.0.stages.1.name=HashAggregate; collect at Jobs.scala:99",
                 {0}},
                // With a description of the user's own, the line comes from the query's stack.
                {AQE,
                 0,
                 "stage_names.0.call_site=collect at Jobs.scala:99",
                 {"\"description\":\"collect at Jobs.scala:99\"", "\"description\":\"select secret\""}},
                {MISCOUNTED,
                 1,
                 "incidents.0.stages.0.operators.0=Scan parquet | incidents.0.stages.0.call_site=none",
                 {"Scan parquet ", "Scan parquet secret.table"}},
                {MANY_READS, 0, "stage_names.2.name=Sort, SortMergeJoin, Project, WriteFiles", {0}});
}

// Each promise is held to what the run with that setting really wasted.
Test(audit_cases, advice_matches_real_runs_with_the_setting) {
    static const char *const RUNS[][2] = {{"death", "spark.shuffle.service.enabled"},
                                          {"decommission", "spark.storage.decommission.enabled"},
                                          {"faulty", "spark.excludeOnFailure.enabled"}};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(RUNS); i++) {
        g_autofree char *without = g_strconcat(AUDIT_RUNS, RUNS[i][0], "-without.zstd", NULL);
        g_autofree char *with = g_strconcat(AUDIT_RUNS, RUNS[i][0], "-with.zstd", NULL);
        g_autoptr(Tree) before = tree_parse(RESTAGE(sandbox, "audit", "--json", without).out);
        g_autoptr(Tree) after = tree_parse(RESTAGE(sandbox, "audit", "--json", with).out);
        const Tree *best = tree_member(before, "advice")->u.array.values[0];
        cr_expect_str_eq(tree_member(best, "setting")->u.string, RUNS[i][1]);
        const double saved = tree_member(before, "wasted_task_seconds")->u.number.d -
                             tree_member(after, "wasted_task_seconds")->u.number.d;
        cr_expect_float_eq(tree_member(best, "saves_task_seconds")->u.number.d, saved, saved / 20, "%s",
                           RUNS[i][0]);
        cr_expect_eq(tree_member(after, "advice")->u.array.len, 0, "%s", RUNS[i][0]);
    }
}

Test(audit_cases, a_log_that_cannot_be_judged_never_passes) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) log =
        g_string_new("{\"Event\":\"SparkListenerLogStart\",\"Spark Version\":\"3.5.1\"}\n");
    for (int i = 0; i < 48; i++) {
        g_string_append(log, "{\"Event\":\"SparkListenerJobSt\n");
    }
    const Ran jobless =
        RESTAGE(sandbox, "audit", "--junit", "junit.xml", sandbox_write(sandbox, "log", log->str));
    assert_status(jobless, 3);
    assert_contains(jobless.out, "\ninconclusive: the log holds no job");
    assert_contains(sandbox_read(sandbox, "junit.xml"), "errors=\"1\"");
    const char *killed = SPARK_LOGS "driver-killed-plain/app-20270102071418-0000.inprogress";
    const Ran cut = RESTAGE(sandbox, "audit", "--junit", "junit.xml", killed);
    assert_status(cut, 0);
    assert_contains(cut.out, "\ninconclusive: the log stops in the middle of a job");
    assert_contains(sandbox_read(sandbox, "junit.xml"), "<skipped message=\"inconclusive: the log stops");
}
