#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/process/interrupt.h"
#include "faults/spark/audit/audit.h"
#include "faults/spark/launch/firings.h"
#include "scenarios/runner/cli/auditing.h"
#include "scenarios/runner/cli/options.h"
#include "scenarios/runner/run/scratch.h"
#include "scenarios/runner/spark/submission.h"
#include "scenarios/runner/verdict/expect.h"

#include <unistd.h>

typedef struct {
    char *faults, *html, *scenario, *event_log, *scratch, *timeout;
    gboolean allow_damage, allow_cluster, json, redact;
    GStrv operands;
    const char *const *arguments;
    int64_t timeout_ms;
} SubmitFlags;

static void submit_flags_clear(SubmitFlags *flags) {
    g_free(flags->faults);
    g_free(flags->html);
    g_free(flags->scenario);
    g_free(flags->event_log);
    g_free(flags->scratch);
    g_free(flags->timeout);
    g_strfreev(flags->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SubmitFlags, submit_flags_clear)

static bool parse_flags(SubmitFlags *flags, int argc, char **argv, GError **error) {
    const GOptionEntry entries[] = {
        {"faults", 0, 0, G_OPTION_ARG_FILENAME, &flags->faults, "The faults to inject (required)", "FILE"},
        {"allow-damage", 0, 0, G_OPTION_ARG_NONE, &flags->allow_damage,
         "Allow corrupt_output and truncate_output, which can make Spark write wrong data", NULL},
        {"allow-cluster", 0, 0, G_OPTION_ARG_NONE, &flags->allow_cluster, "Allow a master that is not local",
         NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags->json,
         "Print the audit as JSON; the application's output goes to standard error", NULL},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &flags->html, "Also write the audit as a page", "FILE"},
        {"scenario", 0, 0, G_OPTION_ARG_FILENAME, &flags->scenario,
         "Write the costliest incident as a scenario", "FILE"},
        {"redact", 0, 0, G_OPTION_ARG_NONE, &flags->redact, "Hide hosts and messages in the audit", NULL},
        {"event-log", 0, 0, G_OPTION_ARG_FILENAME, &flags->event_log,
         "Keep the event log with the ground truth; never overwrites", "FILE"},
        {"scratch", 0, 0, G_OPTION_ARG_FILENAME, &flags->scratch,
         "Make the scratch folder here (default: $TMPDIR)", "DIR"},
        {"timeout", 0, 0, G_OPTION_ARG_STRING, &flags->timeout,
         "Stop the application after this much wall time", "TIME"},
        {0}};
    const CommandLine line = {"--faults FILE -- SPARK-SUBMIT-ARGUMENT...",
                              "Runs your own Spark application under faults, and audits it.", entries, 0, 0};
    int own = 1;
    while (own < argc && !g_str_equal(argv[own], "--")) {
        own++;
    }
    flags->arguments = (const char *const *)argv + MIN(own + 1, argc);
    if (!command_line_parse(&line, own, argv, &flags->operands, error)) {
        return false;
    }
    if (!flags->faults || own + 1 >= argc) {
        return fail_input(error, "usage: restage submit [OPTION...] %s", line.usage);
    }
    if (flags->event_log && g_file_test(flags->event_log, G_FILE_TEST_EXISTS)) {
        return fail_input(error, "%s exists already, and --event-log never overwrites", flags->event_log);
    }
    return !flags->timeout || parse_duration("--timeout", flags->timeout, &flags->timeout_ms, error);
}

static ExitStatus report_unfired(const SparkApplication *application, const char *log) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Audit) audit = audit_read(log, true, &error);
    if (!audit) {
        return report_error(error);
    }
    const FaultList *faults = &application->faults.list;
    const bool *fired = faults_fired(&audit->trace->events, faults->count, application->arena);
    const Injector *injector = spark_firings_read(&audit->trace->events, *faults, application->arena);
    const Graph names = {.stages = application->faults.stages};
    ExitStatus status = EXIT_PASSED;
    for (int32_t i = 0; i < faults->count; i++) {
        g_autofree char *spared = fired[i] ? fault_describe_spared(injector, faults->items, i, &names) : NULL;
        if (spared) {
            print_text(stderr, "restage: %s (%s) %s\n", FAULT_NAMES[faults->items[i].kind],
                       faults->items[i].place, spared);
            status = EXIT_VERDICT_FAILED;
        }
        if (!fired[i] && !faults->items[i].optional) {
            print_text(stderr, "restage: " NEVER_FIRED "\n", FAULT_NAMES[faults->items[i].kind],
                       faults->items[i].place);
            status = EXIT_VERDICT_FAILED;
        }
    }
    const char *stages = spark_application_note(application, "stages");
    if (status != EXIT_PASSED && stages) {
        print_text(stderr, "restage: the stages that ran: %s\n", *stages ? stages : "none");
    }
    return status;
}

static ExitStatus judge(const SparkApplication *application, const SubmitFlags *flags, const char *log,
                        int ended) {
    const AuditRequest request = {.json = flags->json,
                                  .redact = flags->redact,
                                  .html_path = flags->html,
                                  .scenario_path = flags->scenario};
    const ExitStatus audited = audit_present(log, &request);
    fflush(stdout);
    const ExitStatus fired = report_unfired(application, log);
    if (ended != 0) {
        print_text(stderr, "restage: the application failed, with exit status %d\n", ended);
    }
    return MAX(MAX(audited, fired), ended != 0 ? EXIT_VERDICT_FAILED : EXIT_PASSED);
}

static ExitStatus run_and_judge(const SparkApplication *application, const SubmitFlags *flags) {
    g_autoptr(GError) error = NULL;
    const ProcessRequest request = {
        .streams = {STDIN_FILENO, flags->json ? STDERR_FILENO : STDOUT_FILENO, STDERR_FILENO},
        .timeout_ms = flags->timeout_ms};
    int ended = 0;
    if (!spark_application_run(application, request, &ended, &error)) {
        return report_error(error);
    }
    const char *log = spark_application_path(application, SPARK_EVENT_LOG);
    if (!g_file_test(log, G_FILE_TEST_EXISTS)) {
        fail_input(&error,
                   "spark-submit ended with status %d and never started a SparkContext with restage's plugin",
                   ended);
        return report_error(error);
    }
    const ExitStatus status = judge(application, flags, log, ended);
    return !flags->event_log || copy_to_new_file(log, flags->event_log, &error) ? status
                                                                                : report_error(error);
}

ExitStatus command_submit(int argc, char **argv) {
    g_auto(SubmitFlags) flags = {0};
    g_autoptr(GError) error = NULL;
    if (!parse_flags(&flags, argc, argv, &error)) {
        return report_error(error);
    }
    g_autoptr(Arena) arena = arena_new();
    SparkApplication application = {.arena = arena};
    const Submission submission = {flags.faults, flags.arguments, flags.allow_damage, flags.allow_cluster};
    if (!submission_prepare(&submission, &application, &error)) {
        return report_error(error);
    }
    interrupts_defer();
    scratch_sweep(flags.scratch);
    Scratch scratch;
    if (!scratch_create(&scratch, flags.scratch, &error)) {
        return report_error(error);
    }
    application.folder = scratch.files;
    const ExitStatus status = run_and_judge(&application, &flags);
    const bool removed = scratch_remove(&scratch, &error);
    interrupts_resume();
    return removed ? status : report_error(error);
}
