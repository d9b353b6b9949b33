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

static void append_story(GString *out, const JunitCase *test) {
    g_autofree char *first_line = g_strndup(test->story, strcspn(test->story, "\n"));
    if (test->kind == VERDICT_XFAIL) {
        append_text(out, "<skipped message=\"", test->story, "\"/>");
        return;
    }
    const char *element = test->kind == VERDICT_FAIL ? "failure" : "error";
    g_string_append_printf(out, "<%s", element);
    append_text(out, " message=\"", first_line, "\">");
    append_text(out, "", test->story, "</");
    g_string_append_printf(out, "%s>", element);
}

void junit_add_case(JunitReport *report, const JunitCase *test) {
    GString *out = report->cases ? report->cases : (report->cases = g_string_new(NULL));
    report->counts[test->kind]++;
    report->seconds += test->seconds;
    append_text(out, "    <testcase name=\"", test->name, "\"");
    append_text(out, " classname=\"", test->path, "\"");
    append_text(out, " file=\"", test->path, "\"");
    g_string_append_printf(out, " time=\"%.3f\">", test->seconds);
    if (test->kind != VERDICT_PASS) {
        append_story(out, test);
    }
    for (int32_t i = 0; i < test->note_count; i++) {
        append_text(out, i == 0 ? "<system-out>" : "\n", test->notes[i],
                    i + 1 == test->note_count ? "</system-out>" : "");
    }
    g_string_append(out, "</testcase>\n");
}

void junit_add(JunitReport *report, const Verdict *verdict) {
    g_autoptr(GString) story = g_string_new(NULL);
    if (verdict->kind == VERDICT_XFAIL) {
        g_string_printf(story, "known failure: %s", verdict->scenario->expect.known_failure);
    } else if (verdict->kind != VERDICT_PASS) {
        story_of_failure(story, verdict);
        if (verdict->folder) {
            g_string_append_printf(story, "trace and logs: %s\n", verdict->folder);
        }
    }
    junit_add_case(report,
                   &(JunitCase){verdict->scenario->name, verdict->scenario->path, verdict->kind,
                                verdict->seconds, story->str, verdict->notes.items, verdict->notes.count});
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
