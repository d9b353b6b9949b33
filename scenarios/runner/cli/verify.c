#include "engine/base/text.h"
#include "scenarios/runner/cli/spark_flags.h"
#include "scenarios/runner/report/page/page.h"
#include "scenarios/runner/spark/submission.h"
#include "scenarios/runner/spark/verify/report.h"

typedef struct {
    SparkFlags flags;
    char *out;
    gboolean allow_remote_writes;
    SparkApplication application;
} Verify;

static void verify_clear(Verify *verify) {
    spark_flags_clear(&verify->flags);
    g_free(verify->out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verify, verify_clear)

static bool parse_flags(Verify *verify, int argc, char **argv, GError **error) {
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &verify->out,
         "Write fault files here (default: restage-findings)", "DIR"},
        {"allow-remote-writes", 0, 0, G_OPTION_ARG_NONE, &verify->allow_remote_writes,
         "Inject faults even if Spark writes beyond the local disk, where nothing is put back", NULL},
        SPARK_FLAG_ENTRIES(verify->flags),
        {0}};
    const CommandLine line = {
        "-- SPARK-SUBMIT-ARGUMENT...",
        "Tells whether your Spark application still gives the right data when Spark has to compute "
        "part of it again.\nThe arguments may also start with spark-sql, pytest or python.",
        entries, 0, 0};
    return spark_flags_parse(&verify->flags, &line, argc, argv, error);
}

// The files come first, so that no verdict is printed by a command that goes on to fail.
static bool present(const Verify *verify, Verification *verification, const VerifySubject *subject,
                    GError **error) {
    const SparkFlags *flags = &verify->flags;
    if (!verification_write_faults(verification, subject, verify->out ? verify->out : "restage-findings",
                                   error)) {
        return false;
    }
    g_autoptr(GString) json = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(JunitReport) junit = {0};
    verification_to_json(json, verification, subject);
    verification_to_text(text, verification, subject);
    verification_to_junit(&junit, verification, subject);
    if ((flags->junit && !junit_write(&junit, flags->junit, error)) ||
        (flags->html &&
         !page_write(flags->html, &(Page){.kind = PAGE_VERIFY, .name = subject->name, .report = json->str},
                     error))) {
        return false;
    }
    if (flags->json) {
        fputs(json->str, stdout);
    } else {
        print_text(stdout, "%s", text->str);
    }
    return true;
}

static ExitStatus run_and_report(void *context, const RunsOptions *options) {
    const Verify *verify = context;
    Arena *arena = verify->application.arena;
    const int64_t start = g_get_monotonic_time();
    VerifySubject subject = {submission_name(arena, verify->flags.arguments), verify->flags.arguments,
                             options, verify->flags.allow_cluster, 0};
    print_text(stderr, "restage: %s, with any side effects that it has, will run more than once\n",
               subject.name);
    g_autoptr(GError) error = NULL;
    g_autoptr(GError) unrestored = NULL;
    Verification verification = {.arena = arena};
    Runs *runs = runs_new(&verify->application, options);
    const bool verified = verify_application(runs, (VerifyOptions){options, verify->allow_remote_writes},
                                             &verification, &error);
    if (!runs_finish(runs, &unrestored)) {
        return report_error(unrestored);
    }
    subject.seconds = (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND;
    if (!verified || !present(verify, &verification, &subject, &error)) {
        return report_error(error);
    }
    const VerdictKind verdict = verification_verdict(&verification);
    return verdict == VERDICT_PASS   ? EXIT_PASSED
           : verdict == VERDICT_FAIL ? EXIT_VERDICT_FAILED
                                     : EXIT_TESTBED_FAILED;
}

ExitStatus command_verify(int argc, char **argv) {
    g_autoptr(Arena) arena = arena_new();
    g_auto(Verify) verify = {.application.arena = arena};
    g_autoptr(GError) error = NULL;
    if (!parse_flags(&verify, argc, argv, &error) ||
        !submission_prepare(
            &(Submission){.arguments = verify.flags.arguments, .allow_cluster = verify.flags.allow_cluster},
            &verify.application, &error)) {
        return report_error(error);
    }
    verify.application.faults.verify_setup = true;
    return spark_flags_run(&verify.flags, run_and_report, &verify);
}
