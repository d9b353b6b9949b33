#include "engine/base/files.h"
#include "engine/base/text.h"
#include "scenarios/runner/report/report.h"
#include "scenarios/runner/report/story.h"

#include <string.h>

static void append_text(GString *out, const char *before, const char *text, const char *after) {
    g_autofree char *shown = visible_text(text);
    g_autofree char *escaped = g_markup_escape_text(shown, -1);
    g_string_append_printf(out, "%s%s%s", before, escaped, after);
}

static void append_failure(GString *out, const char *element, const Verdict *verdict) {
    g_autoptr(GString) story = g_string_new(NULL);
    story_of_failure(story, verdict);
    g_autofree char *first_line = g_strndup(story->str, strcspn(story->str, "\n"));
    if (verdict->folder) {
        g_string_append_printf(story, "trace and logs: %s\n", verdict->folder);
    }
    g_string_append_printf(out, "<%s", element);
    append_text(out, " message=\"", first_line, "\">");
    append_text(out, "", story->str, "</");
    g_string_append_printf(out, "%s>", element);
}

void junit_add(JunitReport *report, const Verdict *verdict) {
    GString *out = report->cases ? report->cases : (report->cases = g_string_new(NULL));
    report->counts[verdict->kind]++;
    report->seconds += verdict->seconds;
    append_text(out, "    <testcase name=\"", verdict->scenario->name, "\"");
    append_text(out, " classname=\"", verdict->scenario->path, "\"");
    append_text(out, " file=\"", verdict->scenario->path, "\"");
    g_string_append_printf(out, " time=\"%.3f\">", verdict->seconds);
    if (verdict->kind == VERDICT_XFAIL) {
        append_text(out, "<skipped message=\"known failure: ", verdict->scenario->expect.known_failure,
                    "\"/>");
    } else if (verdict->kind != VERDICT_PASS) {
        append_failure(out, verdict->kind == VERDICT_FAIL ? "failure" : "error", verdict);
    }
    for (int32_t i = 0; i < verdict->notes.count; i++) {
        append_text(out, i == 0 ? "<system-out>" : "\n", verdict->notes.items[i],
                    i + 1 == verdict->notes.count ? "</system-out>" : "");
    }
    g_string_append(out, "</testcase>\n");
}

bool junit_write(const JunitReport *report, const char *path, GError **error) {
    const int32_t *counts = report->counts;
    const int32_t errors = counts[VERDICT_ERROR] + counts[VERDICT_INCONCLUSIVE];
    g_autofree char *totals =
        g_strdup_printf("tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\" time=\"%.3f\"",
                        counts[VERDICT_PASS] + counts[VERDICT_FAIL] + counts[VERDICT_XFAIL] + errors,
                        counts[VERDICT_FAIL], errors, counts[VERDICT_XFAIL], report->seconds);
    g_autofree char *xml = g_strdup_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                           "<testsuites %s>\n  <testsuite name=\"restage\" %s>\n%s"
                                           "  </testsuite>\n</testsuites>\n",
                                           totals, totals, report->cases ? report->cases->str : "");
    return write_file(path, xml, strlen(xml), error);
}

void junit_clear(JunitReport *report) {
    if (report->cases) {
        g_string_free(g_steal_pointer(&report->cases), true);
    }
}
