#include "scenarios/runner/cli/auditing.h"

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "scenarios/runner/cli/options.h"
#include "scenarios/runner/report/page/page.h"
#include "scenarios/runner/spark/incident/episode.h"

static bool check_output_path(const char *option, const char *path, const LogSource *source, GError **error) {
    if (!path) {
        return true;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        return fail_input(error, "%s: there is no folder %s", option, folder);
    }
    bool is_log = is_same_file(path, source->path);
    for (guint i = 0; i < source->parts->len; i++) {
        is_log |= is_same_file(path, log_source_part(source, (int32_t)i)->path);
    }
    // A report from an earlier audit of the same folder may be replaced.
    return !is_log || log_source_kind(source) == SOURCE_IS_STRAY ||
           fail_input(error, "%s %s would overwrite the event log", option, path);
}

bool check_output_paths(const AuditRequest *request, const LogSource *source, GError **error) {
    return check_output_path("--html", request->html_path, source, error) &&
           check_output_path("--junit", request->junit_path, source, error) &&
           check_output_path("--trace", request->trace_path, source, error) &&
           check_output_path("--scenario", request->scenario_path, source, error);
}

static bool parse_percentage(const char *text, double *percentage, GError **error) {
    char *end = NULL;
    *percentage = g_ascii_strtod(text, &end);
    return (end != text && (!*end || g_str_equal(end, "%")) && *percentage >= 0 && *percentage <= 100) ||
           fail_input(error, "--max-waste takes a percentage from 0 to 100, not \"%s\"", text);
}

bool parse_view_options(const AuditRequest *request, ViewOptions *options, GError **error) {
    int64_t job = NONE;
    int64_t stage = NONE;
    *options = WHOLE_APPLICATION;
    if (!parse_number("--job", request->job, 0, INT32_MAX, &job, error) ||
        !parse_number("--stage", request->stage, 0, INT32_MAX, &stage, error) ||
        (request->max_waste && !parse_percentage(request->max_waste, &options->max_waste, error))) {
        return false;
    }
    options->job = (int32_t)job;
    options->stage = (int32_t)stage;
    options->names = request->names;
    options->failures = request->failures;
    options->unchecked = request->unchecked;
    return true;
}

// Folders are often named after users and their work.
const char *shown_path(const AuditRequest *request, const char *path) {
    const char *name = path;
    for (const char *at = path; request->redact && *at; at++) {
        name = at[0] == '/' && at[1] && at[1] != '/' ? at + 1 : name;
    }
    return name;
}

ExitStatus audit_exit_status(const AuditRequest *request, VerdictKind verdict, bool has_jobs) {
    if (verdict == VERDICT_INCONCLUSIVE) {
        return request->tolerates_doubt && has_jobs ? EXIT_PASSED : EXIT_TESTBED_FAILED;
    }
    if (verdict == VERDICT_ERROR) {
        return EXIT_BAD_INPUT;
    }
    return verdict == VERDICT_FAIL ? EXIT_VERDICT_FAILED : EXIT_PASSED;
}

// Duplicates and unexplained reruns are Spark's doing, and no fault would bring them back.
static bool choose_incident(const AuditView *view, int32_t rank, int32_t *chosen, GError **error) {
    if (rank > view->incidents.count) {
        return fail_input(error, "--incident %d: there are only %d", rank, view->incidents.count);
    }
    for (int32_t i = 0; i < view->incidents.count; i++) {
        *chosen = view->incidents.items[i];
        const Incident *incident = &view->audit->incidents.items[*chosen];
        if ((rank == NONE || rank == i + 1) && incident_is_fault(incident) && incident->executor != NONE) {
            return true;
        }
    }
    return fail_input(error, "--scenario: %s no lost output, lost executor or failed task to repeat",
                      rank == NONE ? "the log shows" : "that incident has");
}

static bool write_scenario(const AuditView *view, int32_t rank, const char *path, GError **error) {
    int32_t incident = NONE;
    g_autoptr(GString) text = g_string_new(NULL);
    return choose_incident(view, rank, &incident, error) && audit_to_scenario(text, view, incident, error) &&
           write_file(path, text->str, text->len, error);
}

static bool write_page(const AuditView *view, const char *path, GError **error) {
    g_autoptr(GString) report = g_string_new(NULL);
    audit_to_json(report, view);
    const Trace *trace = view->audit->trace;
    return page_write(
        path, &(Page){PAGE_APPLICATION, trace->header.name, report->str, trace, &view->judgement}, error);
}

static bool write_junit(const AuditView *view, const char *path, GError **error) {
    g_auto(JunitReport) report = {0};
    audit_to_junit(&report, view);
    return junit_write(&report, path, error);
}

static void print_view(const AuditView *view, const AuditRequest *request) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (!request->json) {
        audit_to_text(out, view);
        print_text(stdout, "%s", out->str);
        return;
    }
    audit_to_json(out, view);
    fputs(out->str, stdout);
    for (int32_t i = 0; i < view->audit->log->warnings.count; i++) {
        print_text(stderr, "restage: warning: %s\n", view->audit->log->warnings.items[i]);
    }
}

// The files come first, so that no verdict is printed by a command that goes on to fail.
static bool present(const LogSource *source, const AuditRequest *request, ExitStatus *status,
                    GError **error) {
    ViewOptions options;
    int64_t rank = NONE;
    if (request->incident && !request->scenario_path) {
        return fail_input(error, "--incident needs --scenario");
    }
    if (!parse_view_options(request, &options, error) ||
        !parse_number("--incident", request->incident, 1, INT32_MAX, &rank, error) ||
        !check_output_paths(request, source, error)) {
        return false;
    }
    options.log = shown_path(request, source->path);
    g_autoptr(Audit) audit = audit_source(source, (LogOptions){.redact = request->redact}, error);
    g_autoptr(Arena) arena = arena_new();
    AuditView view;
    if (!audit || !audit_view(audit, &options, arena, &view, error) ||
        (request->html_path && !write_page(&view, request->html_path, error)) ||
        (request->junit_path && !write_junit(&view, request->junit_path, error)) ||
        (request->trace_path && !trace_write(audit->trace, request->trace_path, error))) {
        return false;
    }
    const bool wrote =
        !request->scenario_path || write_scenario(&view, (int32_t)rank, request->scenario_path, error);
    if (wrote || view.verdict != VERDICT_PASS) {
        print_view(&view, request);
    }
    *status = audit_exit_status(request, view.verdict, audit->log->jobs.count > 0);
    return wrote;
}

ExitStatus audit_present_source(const LogSource *source, const AuditRequest *request) {
    g_autoptr(GError) error = NULL;
    ExitStatus status = EXIT_PASSED;
    if (!present(source, request, &status, &error)) {
        fflush(stdout);
        return report_error(error);
    }
    return status;
}

ExitStatus audit_present(const char *log_path, const AuditRequest *request) {
    g_autoptr(GPtrArray) sources = log_sources_at(log_path);
    return sources->len == 1 ? audit_present_source(sources->pdata[0], request)
                             : audit_present_many(sources, log_path, request);
}
