// The forms in which a verdict is reported.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// For people, to go out through print_text. `with_stages` adds a table of each stage's figures.
void report_text(GString *out, const Verdict *verdict, bool with_stages);

// One JSON object, with no newline; or just its members, for a caller that has more to add.
void report_json(GString *out, const Verdict *verdict);
void report_json_members(Json *json, const Verdict *verdict);

// A GitHub Actions annotation, for one that did not pass.
void report_github(FILE *stream, const Verdict *verdict);

// All zeros is an empty report.
typedef struct {
    GString *cases;
    int32_t counts[VERDICT_KIND_COUNT];
    double seconds;
} JunitReport;

typedef struct {
    const char *name, *path;
    VerdictKind kind; // VERDICT_XFAIL stands for any case that is neither a pass nor a reason to fail
    double seconds;
    const char *story; // of one that did not pass; its first line is the message
    const char *const *notes;
    int32_t note_count;
} JunitCase;

void junit_add_case(JunitReport *report, const JunitCase *test);
void junit_add(JunitReport *report, const Verdict *verdict);
bool junit_write(const JunitReport *report, const char *path, GError **error);
void junit_clear(JunitReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JunitReport, junit_clear)
