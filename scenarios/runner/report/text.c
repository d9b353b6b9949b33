#include "scenarios/runner/report/report.h"
#include "scenarios/runner/report/story.h"

#include <string.h>

static void tell_stages(GString *out, const Verdict *verdict) {
    const Graph *graph = &verdict->scenario->setup.graph;
    for (StageMetric metric = 0; metric < METRIC_COUNT; metric++) {
        g_string_append_printf(out, "%s  ", METRIC_NAMES[metric]);
    }
    g_string_append(out, "stage\n");
    for (int32_t s = 0; s < graph->stage_count; s++) {
        for (StageMetric metric = 0; metric < METRIC_COUNT; metric++) {
            g_string_append_printf(out, "%*" PRId64 "  ", (int)strlen(METRIC_NAMES[metric]),
                                   verdict->summary.stages[s].metrics[metric]);
        }
        g_string_append_printf(out, "%s\n", graph->stages[s].name);
    }
}

static void tell_evidence(GString *out, const Verdict *verdict) {
    if (verdict->kind == VERDICT_PASS || verdict->kind == VERDICT_XFAIL) {
        g_string_append_printf(out, "trace: %s\n", verdict->trace_path);
        return;
    }
    g_autofree char *replay = rerun_command(verdict, verdict->trace_path);
    g_string_append_printf(out, "trace and logs: %s\nrun it again: %s\n", verdict->folder, replay);
}

void report_text(GString *out, const Verdict *verdict, bool with_stages) {
    static const char *const LABELS[VERDICT_KIND_COUNT] = {[VERDICT_PASS] = "pass",
                                                           [VERDICT_FAIL] = "FAIL",
                                                           [VERDICT_XFAIL] = "xfail",
                                                           [VERDICT_INCONCLUSIVE] = "INCONCLUSIVE",
                                                           [VERDICT_ERROR] = "ERROR"};
    g_autoptr(GString) body = g_string_new(NULL);
    if (verdict->kind == VERDICT_XFAIL) {
        g_string_append_printf(body, "known failure: %s\n", verdict->scenario->expect.known_failure);
    } else if (verdict->kind != VERDICT_PASS) {
        g_string_append_printf(body, "in %s\n", verdict->scenario->path);
        story_of_failure(body, verdict);
    }
    if (!verdict->error) {
        story_of_run(body, verdict);
    }
    if (with_stages && verdict->trace) {
        tell_stages(body, verdict);
    }
    if (verdict->folder) {
        tell_evidence(body, verdict);
    }
    g_autofree char *name = g_strdelimit(g_strdup(verdict->scenario->name), "\n", ' ');
    g_string_append_printf(out, "%-5s %s (%.2f s%s)\n", LABELS[verdict->kind], name, verdict->seconds,
                           verdict->under_memcheck ? ", under memcheck" : "");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(body->str), "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        // GitHub Actions would obey an indented line that starts with two colons.
        const bool like_command = g_str_has_prefix(lines[i] + strspn(lines[i], " "), "::");
        g_string_append_printf(out, "      %s%s\n", like_command ? "\\" : "", lines[i]);
    }
}
