// A test case for each application. One that is inconclusive is skipped, since `audit` still exits with 0.
#include "scenarios/runner/report/audit/folder.h"

static void add_case(JunitReport *report, JunitCase test, bool has_jobs) {
    g_autofree char *labelled =
        test.kind == VERDICT_INCONCLUSIVE ? g_strconcat("inconclusive: ", test.story, NULL) : NULL;
    test.story = labelled ? labelled : test.story;
    test.kind = labelled && has_jobs ? VERDICT_XFAIL : test.kind;
    junit_add_case(report, &test);
}

void audit_to_junit(JunitReport *report, const AuditView *view) {
    const SparkLog *log = view->audit->log;
    const char *path = view->options.log ? view->options.log : "Spark application";
    g_autoptr(GString) story = g_string_new(verdict_reason(view));
    if (view->verdict == VERDICT_FAIL) {
        audit_to_text(g_string_append(story, "\n\n"), view);
    }
    add_case(report,
             (JunitCase){view->options.names ? log->application.name : path, path, view->verdict, 0,
                         story->str, log->warnings.items, log->warnings.count},
             log->jobs.count > 0);
}

void folder_to_junit(JunitReport *report, const FolderView *folder) {
    for (guint i = 0; i < folder->applications->len; i++) {
        const ApplicationSummary *summary = folder->applications->pdata[i];
        add_case(report,
                 (JunitCase){.name = summary->name ? summary->name : summary->log,
                             .path = summary->log,
                             .kind = summary->verdict,
                             .story = summary->reason},
                 folder->has_jobs);
    }
    for (int32_t i = 0; i < folder->unreadable.count; i++) {
        const FileNote *note = &folder->unreadable.items[i];
        junit_add_case(report, &(JunitCase){.name = note->path,
                                            .path = note->path,
                                            .kind = VERDICT_ERROR,
                                            .story = note->message});
    }
}
