// Logs that real Spark wrote under known faults, as they are and edited.
#include "tests/support/audit_report.h"
#include "tests/support/sandbox.h"
#include "tests/support/spark_script.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <zlib.h>

#define MEMBER(tree, ...) yajl_tree_get((tree), (const char *[]){__VA_ARGS__, NULL}, yajl_t_any)
#define INTEGER(tree, ...) YAJL_GET_INTEGER(MEMBER((tree), __VA_ARGS__))

static const char *log_in(const char *folder) {
    g_autofree char *pattern = g_strdup_printf(SPARK_LOGS "%s/*app-*", folder);
    glob_t found;
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0, "%s", pattern);
    const char *path = g_intern_string(found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static Tree *truth_in(const char *folder) {
    g_autofree char *path = g_strdup_printf(SPARK_LOGS "%s/truth.json", folder);
    return tree_parse(text_of_file(path));
}

static void expect_truth(const char *folder, Ran ran) {
    assert_status(ran, g_str_has_prefix(folder, "truncate"));
    g_autoptr(Tree) truth = truth_in(folder);
    g_autoptr(Tree) audit = tree_parse(ran.out);
    static const char *const COUNTS[] = {"task_attempts", "fetch_failures", "map_reruns"};
    for (size_t i = 0; i < G_N_ELEMENTS(COUNTS); i++) {
        cr_expect_eq(INTEGER(audit, COUNTS[i]), INTEGER(truth, COUNTS[i]), "%s: %s", folder, COUNTS[i]);
    }
    const Tree *results = MEMBER(truth, "job_results");
    cr_assert_eq(MEMBER(audit, "job_results")->u.array.len, results->u.array.len, "%s", folder);
    for (size_t i = 0; i < results->u.array.len; i++) {
        cr_expect_str_eq(MEMBER(audit, "job_results")->u.array.values[i]->u.string,
                         results->u.array.values[i]->u.string);
    }
    const Tree *reruns = MEMBER(truth, "map_reruns_detail");
    for (size_t i = 0; i < reruns->u.array.len; i++) {
        Tree *rerun = reruns->u.array.values[i];
        g_autofree char *entry = g_strdup_printf(
            "{\"task_id\":%lld,\"stage_attempt\":%lld,\"partition\":%lld,", INTEGER(rerun, "task_id"),
            INTEGER(rerun, "stage_attempt"),
            INTEGER(rerun, MEMBER(rerun, "actual_partition") ? "actual_partition" : "partition"));
        assert_contains(ran.out, entry);
    }
    // Of the outputs that were really lost, those of an aborted job or behind a cache are never made again.
    const long long repaired =
        INTEGER(truth, "physically_lost") - g_str_equal(folder, "fetch-failure-until-abort");
    cr_expect_eq(INTEGER(audit, "by_cause", "lost"), MIN(repaired, INTEGER(truth, "map_reruns")), "%s",
                 folder);
    cr_expect_eq(INTEGER(audit, "by_cause", "lost") + INTEGER(audit, "by_cause", "collateral") +
                     INTEGER(audit, "by_cause", "rollback"),
                 INTEGER(truth, "map_reruns"), "%s", folder);
    cr_expect_eq(strstr(ran.err, "read 291 shuffle records of the 388") != NULL,
                 g_str_has_prefix(folder, "truncate"));
    cr_expect_eq(*ran.err != '\0', g_str_has_prefix(folder, "truncate") || g_str_has_prefix(folder, "driver"),
                 "%s", ran.err);
}

Test(audit, every_log_gives_its_truth) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GDir) folders = g_dir_open(SPARK_LOGS, 0, NULL);
    int count = 0;
    for (const char *folder; (folder = g_dir_read_name(folders));) {
        if (!g_str_equal(folder, "README.md")) {
            expect_truth(folder, RESTAGE(sandbox, "audit", "--json", log_in(folder)));
            count++;
        }
    }
    cr_assert_geq(count, 23);
}

// Spark 4.1.2 ran self-joins, SQL joins, caches, an indeterminate stage and a barrier stage while files were
// deleted and executors killed at random; settings, plans and stack traces were then cut from its log.
// Without its partition ids, the same answer takes knowing just which outputs Spark lacked at every stage
// attempt.
Test(audit, partitions_are_inferred_exactly_through_random_faults) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *log = SOURCE_DIR "/tests/data/spark-random-faults.gz";
    const Ran named = RESTAGE(sandbox, "audit", "--json", log);
    assert_status(named, 0);
    cr_assert_str_empty(named.err);
    const Ran inferred =
        RUN(sandbox, "sh", "-c", "gzip -dc \"$1\" | sed 's/Partition ID/x/' | \"$0\" audit --json /dev/stdin",
            RESTAGE_BINARY, log);
    cr_assert_str_eq(strchr(inferred.out, ','), strchr(named.out, ',')); // all but the path
}

static long long recomputed_with(const Sandbox *sandbox, const char *setting) {
    const Ran ran = RESTAGE(sandbox, "run", "--json", "--set", setting, "imported.yaml");
    assert_status(ran, 0);
    g_autoptr(Tree) report = tree_parse(ran.out);
    const Tree *stages = MEMBER(report, "recomputed");
    size_t count = 0;
    for (size_t i = 0; i < stages->u.object.len; i++) {
        count += stages->u.object.values[i]->u.array.len;
    }
    return (long long)count;
}

Test(audit, an_imported_scenario_recomputes_what_spark_did_and_prices_other_policies) {
    // Precise recovery repairs what was really lost, and a shuffle service saves what a killed executor held.
    static const struct {
        const char *folder;
        int precise;
        bool killed;
    } CASES[] = {{"cache-kill-blockupdates-on", 3, true},
                 {"cache-survives-kill", 0, true},
                 {"chain3-kill-executor", 6, true},
                 {"kill-executor-map-stage", 2, true},
                 {"spark32-kill-executor-map-stage", 2, true},
                 {"concurrent-jobs-shared-shuffle", 1, false},
                 {"corrupt-map-output", 1, false},
                 {"delete-between-jobs-rolled", 1, false},
                 {"delete-one-between-jobs", 1, false},
                 {"delete-one-midjob", 1, false},
                 {"diamond-delete-one", 1, false},
                 {"fetch-failure-until-abort", 3, false},
                 {"spark32-delete-one-late-reduce", 1, false},
                 {"sql-aqe-delete-one", 1, false}};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const char *folder = CASES[i].folder;
        const Ran ran = RESTAGE(sandbox, "audit", log_in(folder), "--scenario", "imported.yaml");
        assert_status(ran, 0);
        g_autoptr(Tree) truth = truth_in(folder);
        const long long by_spark = INTEGER(truth, "map_reruns");
        cr_expect_eq(recomputed_with(sandbox, "cluster.recovery=executor"), by_spark, "%s", folder);
        cr_expect_eq(recomputed_with(sandbox, "cluster.recovery=precise"), CASES[i].precise, "%s", folder);
        cr_expect_eq(recomputed_with(sandbox, "cluster.shuffle_service=true"), CASES[i].killed ? 0 : by_spark,
                     "%s", folder);
    }
}

Test(audit, a_scenario_keeps_the_outputs_that_each_loss_found) {
    static const struct {
        const char *script;
        int recomputed;
    } CASES[] = {
        // The reading stage has finished partitions 1 and 3 on the blamed executor, out of order.
        {"spark 4.1.2; stage 0 10 2; stage 1 20 6 <0:11; stage 2 30 1 <1:21; job 0 0 1 2; submit 0.0 2; run "
         "0.0 0@1 1@2; done 0.0;"
         "submit 1.0 6; run 1.0 3@1 1@1 5@2; start 1.0 0@2; fetch 5 0 missing; failed 1.0; submit 0.1 1; run "
         "0.1 0@2; done 0.1;"
         "submit 1.1 5; run 1.1 0@1 1@1 2@1 3@2 4@2; done 1.1; submit 2.0 1; run 2.0 0@1; done 2.0; end 0",
         3},
        // Spark forgets the blamed executor's cached blocks too, and so repairs the shuffle behind them.
        {"spark 4.1.2; stage 0 10 2; stage 1 20 2 cached <0:11; stage 2 30 1 <1:21; job 0 0 1 2; submit 0.0 "
         "2; run 0.0 0@1 1@2;"
         "done 0.0; submit 1.0 2; run 1.0 0@1 1@2; done 1.0; submit 2.0 1; start 2.0 0@2; fetch 4 2 missing; "
         "failed 2.0;"
         "submit 0.1 1; run 0.1 0@2; done 0.1; submit 1.1 1; run 1.1 0@2; done 1.1; submit 2.1 1; run 2.1 "
         "0@2; done 2.1; end 0",
         2},
        // Twenty executors, of which two die in turn; the second holds a repair of the first.
        {"spark 4.1.2; stage 0 10 20; stage 1 20 1 <0:11; job 0 0 1; submit 0.0 20; run 0.0 0@1 1@2 2@11 "
         "3@12 4@21 5@22 6@31 7@32 "
         "8@41 9@42 10@51 11@52 12@61 13@62 14@71 15@72 16@81 17@82 18@91 19@92; done 0.0; submit 1.0 1; "
         "start 1.0 0@1; removed 11;"
         "fetch 20 2; failed 1.0; submit 0.1 1; run 0.1 2@52; done 0.1; submit 1.1 1; start 1.1 0@1; removed "
         "52; fetch 22 11;"
         "failed 1.1; submit 0.2 2; run 0.2 2@1 11@1; done 0.2; submit 1.2 1; run 1.2 0@1; done 1.2; end 0",
         3},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *log = spark_script_to_log(CASES[i].script);
        const Ran ran =
            RESTAGE(sandbox, "audit", sandbox_write(sandbox, "log", log), "--scenario", "imported.yaml");
        assert_status(ran, 0);
        cr_expect_eq(recomputed_with(sandbox, "cluster.recovery=executor"), CASES[i].recomputed, "%s",
                     sandbox_read(sandbox, "imported.yaml"));
    }
}

// Puts a copy of one task's start and first end, under a new id, after the first end of another.
static char *with_rerun(const char *folder, int task, int after) {
    g_autoptr(GString) log = g_string_new(text_of_file(log_in(folder)));
    g_auto(GStrv) lines = g_strsplit(log->str, "\n", 0);
    g_autofree char *copied = g_strdup_printf("\"Task ID\":%d,", task);
    g_autofree char *anchor = g_strdup_printf("\"Task ID\":%d,", after);
    g_autoptr(GString) copy = g_string_new(NULL);
    GString *edited = g_string_new(NULL);
    int copies = 0;
    int anchors = 0;
    for (char **line = lines; *line; line++) {
        g_string_append_printf(edited, "%s\n", *line);
        if (strstr(*line, copied) && ++copies <= 2) {
            g_string_append_printf(copy, "%s\n", *line);
        }
        if (strstr(*line, anchor) && ++anchors == 2) {
            g_string_replace(copy, copied, "\"Task ID\":999,", 0);
            g_string_append(edited, copy->str);
        }
    }
    return g_string_free(edited, FALSE);
}

Test(audit, real_logs_edited_to_hold_a_needless_rerun_fail) {
    static const struct {
        const char *folder;
        int task, after, unexplained;
    } EDITS[] = {
        {"control-skipped-stage", 0, 0, 1},            // no loss at all
        {"kill-executor-map-stage", 1, 8, 1},          // an output on the executor that lived
        {"kill-executor-map-stage", 7, 8, 1},          // a second rerun after one loss
        {"spark32-delete-one-late-reduce", 16, 21, 1}, // the same, with no partition ids
        {"kill-executor-map-stage", 13, 14, 0},        // a finished result partition
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(EDITS); i++) {
        g_autofree char *log = with_rerun(EDITS[i].folder, EDITS[i].task, EDITS[i].after);
        const Ran ran = RESTAGE(sandbox, "audit", "--json", sandbox_write(sandbox, "log", log));
        assert_status(ran, 1);
        g_autoptr(Tree) audit = tree_parse(ran.out);
        cr_expect_eq(INTEGER(audit, "by_cause", "unexplained"), EDITS[i].unexplained, "%s", ran.out);
        assert_contains(ran.out, "\"only-missing\":\"broken\"");
        assert_contains(ran.out, "\"kind\":\"unexplained\"");
    }
}

static char *every_output(const Sandbox *sandbox, const char *option) {
    const Ran text =
        RESTAGE(sandbox, "audit", "--html", "page.html", "--scenario", "imported.yaml", option, "log");
    const Ran json = RESTAGE(sandbox, "audit", "--json", option, "log");
    assert_status(text, 0);
    assert_status(json, 0);
    cr_expect_null(strstr(sandbox_read(sandbox, "imported.yaml"), "PRIVATE"));
    return g_strconcat(text.out, text.err, json.out, json.err, sandbox_read(sandbox, "page.html"),
                       sandbox_read(sandbox, "imported.yaml"), NULL);
}

Test(audit, no_output_holds_a_secret_and_redact_hides_hosts_and_messages) {
    static const char *const PLANTED[][2] = {
        {"\"Spark Properties\":{",
         "\"Spark "
         "Properties\":{\"spark.hadoop.fs.s3a.secret.key\":\"SECRET\",\"spark.speculation\":\"SECRET\","},
        {"\"System Properties\":{",
         "\"System Properties\":{\"sun.java.command\":\"submit --password SECRET\","},
        {"\"Properties\":{", "\"Properties\":{\"spark.job.description\":\"select SECRET\","},
        {"example-job", "SECRET"},
        {"\"User\":\"", "\"User\":\"SECRET"},
        {"ProbeRDD", "s3://SECRET/table"},
        {"collect at Jobs.scala:12", "Spark Connect - sql { select SECRET }"},
        {"RDD at Fx.scala", "RDD at /home/SECRET/Fx.scala"},
        {"Command exited with code 137",
         "PRIVATE \\u001b[2J</script> at jdbc://me:SECRET@db?password=SECRET\\njava SECRET"},
        {"\"Host\":\"", "\"Host\":\"PRIVATE."},
        {"{\"Event\":\"SparkListenerJobEnd\"",
         "{\"Event\":\"org.apache.spark.sql.Start\",\"description\":\"select SECRET\"}\n"
         "{\"Event\":\"SECRET\n{\"Event\":\"SparkListenerJobEnd\""},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) log = g_string_new(text_of_file(log_in("kill-executor-map-stage")));
    for (size_t i = 0; i < G_N_ELEMENTS(PLANTED); i++) {
        cr_assert_gt(g_string_replace(log, PLANTED[i][0], PLANTED[i][1], 0), 0, "%s", PLANTED[i][0]);
    }
    sandbox_write(sandbox, "log", log->str);
    g_autofree char *plain = every_output(sandbox, "--");
    cr_expect_null(strstr(plain, "SECRET"), "%.200s", strstr(plain, "SECRET"));
    cr_expect_null(strchr(plain, '\x1b'));
    cr_expect_null(strstr(sandbox_read(sandbox, "page.html"), "2J</script>"));
    assert_contains(plain, " on PRIVATE.");
    assert_contains(plain, "jdbc://***@db?password=***");
    assert_contains(plain, "RDD at Fx.scala:59");
    g_autofree char *redacted = every_output(sandbox, "--redact");
    cr_expect_null(strstr(redacted, "SECRET"));
    cr_expect_null(strstr(redacted, "PRIVATE"));
    assert_contains(redacted, " on host-");
}

Test(audit, the_trace_keeps_sparks_executor_numbers_and_check_agrees) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    // Executor 1 comes first in this log.
    const Ran audited = RESTAGE(sandbox, "audit", log_in("chain3-kill-executor"), "--trace", "trace");
    assert_status(audited, 0);
    assert_contains(RESTAGE(sandbox, "show", "trace").out, "stage0[0] ran again: executor 1 died");
    const Ran checked = RESTAGE(sandbox, "check", "trace");
    assert_status(checked, 0);
}

Test(audit, job_and_stage_narrow_the_report) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *log = log_in("delete-one-between-jobs");
    assert_contains(RESTAGE(sandbox, "audit", log, "--job", "0").out,
                    "0 fetch failures, 0 map reruns\n\ncannot");
    assert_contains(RESTAGE(sandbox, "audit", log, "--job", "1").out,
                    "3 fetch failures, 4 map reruns (1 lost, 3 collateral)");
    // Stages 0 and 2 write one shuffle: 8 tasks, and 4 again.
    assert_contains(RESTAGE(sandbox, "audit", log, "--stage", "0").out,
                    "12 task attempts, 0 fetch failures, 4 map reruns");
}

Test(audit, mistakes_are_refused_and_the_log_is_left_alone) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) log = g_string_new(text_of_file(log_in("control-skipped-stage")));
    sandbox_write(sandbox, "log", log->str);
    static const char *const MISTAKES[][3] = {{"--job", "9", "no job 9"},
                                              {"--stage", "9", "no stage 9"},
                                              {"--job", "first", "--job takes a number from 0"},
                                              {"--incident", "1", "needs --scenario"},
                                              {"--html", "./log", "would overwrite"},
                                              {"--scenario", "log", "would overwrite"},
                                              {"--html", "nowhere/page.html", "no folder"},
                                              {"--scenario", "imported.yaml", "no lost output"}};
    for (size_t i = 0; i < G_N_ELEMENTS(MISTAKES); i++) {
        const Ran ran = RESTAGE(sandbox, "audit", "log", MISTAKES[i][0], MISTAKES[i][1]);
        assert_status(ran, 2);
        assert_contains(ran.err, MISTAKES[i][2]);
    }
    cr_assert_str_eq(sandbox_read(sandbox, "log"), log->str);

    g_autofree char *mebibyte = g_strnfill(1024 * 1024, 'x');
    gzFile bomb = gzopen(sandbox_path(sandbox, "bomb.gz"), "w1");
    gzputs(bomb, mebibyte);
    gzclose(bomb);
    const Ran ran =
        RUN(sandbox, "sh", "-c", "while cat bomb.gz; do :; done | \"$0\" audit /dev/stdin", RESTAGE_BINARY);
    assert_status(ran, 2);
    assert_contains(ran.err, "longer than the limit of 128 MiB");
}
