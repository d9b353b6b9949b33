#include "engine/base/text.h"
#include "scenarios/runner/report/report.h"
#include "scenarios/runner/report/story.h"

#include <string.h>

// Workflow commands percent-encode the characters that would end a value.
static void print_encoded(FILE *stream, const char *text, const char *reserved) {
    g_autofree char *shown = visible_text(text);
    for (const char *at = shown; *at; at++) {
        if (strchr(reserved, *at)) {
            fprintf(stream, "%%%02X", *at);
        } else {
            fputc(*at, stream);
        }
    }
}

void report_github(FILE *stream, const Verdict *verdict) {
    if (verdict->kind == VERDICT_PASS || verdict->kind == VERDICT_XFAIL) {
        return;
    }
    g_autoptr(GString) story = g_string_new(NULL);
    story_of_failure(story, verdict);
    fputs("::error file=", stream);
    print_encoded(stream, verdict->scenario->path, "%\n:,");
    fputs(",title=", stream);
    print_encoded(stream, verdict->scenario->name, "%\n:,");
    fputs("::", stream);
    print_encoded(stream, g_strchomp(story->str), "%\n");
    fputc('\n', stream);
}
