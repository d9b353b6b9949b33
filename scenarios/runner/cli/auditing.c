#include "scenarios/runner/cli/auditing.h"

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "scenarios/runner/cli/options.h"
#include "scenarios/runner/report/page/page.h"
#include "scenarios/runner/spark/incident/episode.h"

static bool check_output_path(const char *option, const char *path, const char *log_path, GError **error) {
    if (!path) {
        return true;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        return fail_input(error, "%s: there is no folder %s", option, folder);
    }
    const bool is_part = is_same_file(folder, log_path) && g_file_test(path, G_FILE_TEST_EXISTS);
    return !(is_part || is_same_file(path, log_path)) ||
           fail_input(error, "%s %s would overwrite the event log", option, path);
}

// Duplicates and unexplained reruns are Spark's doing, and no fault would bring them back.
static bool choose_incident(const AuditView *view, int32_t rank, int32_t *chosen, GError **error) {
    if (rank > view->incidents.count) {
        return fail_input(error, "--incident %d: there are only %d", rank, view->incidents.count);
    }
    for (int32_t i = 0; i < view->incidents.count; i++) {
        *chosen = view->incidents.items[i];
        const Incident *incident = &view->audit->incidents.items[*chosen];
        if ((rank == NONE || rank == i + 1) && incident->kind <= INCIDENT_TASK_FAILED &&
            incident->executor != NONE) {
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

static bool present(const char *log_path, const AuditRequest *request, bool *passed, GError **error) {
    int64_t job = NONE;
    int64_t stage = NONE;
    int64_t rank = NONE;
    if (request->incident && !request->scenario_path) {
        return fail_input(error, "--incident needs --scenario");
    }
    if (!parse_number("--job", request->job, 0, INT32_MAX, &job, error) ||
        !parse_number("--stage", request->stage, 0, INT32_MAX, &stage, error) ||
        !parse_number("--incident", request->incident, 1, INT32_MAX, &rank, error) ||
        !check_output_path("--html", request->html_path, log_path, error) ||
        !check_output_path("--trace", request->trace_path, log_path, error) ||
        !check_output_path("--scenario", request->scenario_path, log_path, error)) {
        return false;
    }
    g_autoptr(Audit) audit = audit_read(log_path, request->redact, error);
    g_autoptr(Arena) arena = arena_new();
    AuditView view;
    if (!audit || !audit_view(audit, (int32_t)job, (int32_t)stage, arena, &view, error)) {
        return false;
    }
    print_view(&view, request);
    *passed = view_passes(&view);
    return (!request->html_path || write_page(&view, request->html_path, error)) &&
           (!request->trace_path || trace_write(audit->trace, request->trace_path, error)) &&
           (!request->scenario_path || write_scenario(&view, (int32_t)rank, request->scenario_path, error));
}

ExitStatus audit_present(const char *log_path, const AuditRequest *request) {
    g_autoptr(GError) error = NULL;
    bool passed = false;
    if (!present(log_path, request, &passed, &error)) {
        fflush(stdout);
        return report_error(error);
    }
    return passed ? EXIT_PASSED : EXIT_VERDICT_FAILED;
}
