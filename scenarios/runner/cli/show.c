#include "engine/base/files.h"
#include "engine/base/text.h"
#include "scenarios/runner/cli/command.h"
#include "scenarios/runner/report/page/page.h"
#include "scenarios/runner/report/transcript.h"

static bool show_trace(const char *path, bool as_json, const char *page, GError **error) {
    if (page && is_same_file(page, path)) {
        return fail_input(error, "--html %s would overwrite the trace", page);
    }
    g_autoptr(Trace) trace = trace_read(path, error);
    if (!trace) {
        return false;
    }
    if (as_json) {
        transcript_print_json(stdout, trace);
    }
    if (trace->cut_short && (as_json || page)) {
        print_text(stderr, "restage: %s is cut off; showing its %d whole events\n", path,
                   trace->events.count);
    }
    if (as_json && !page) {
        return true;
    }
    const Judgement *judgement = oracle_judge(&trace->header, &trace->events, trace->arena);
    if (page) {
        return page_write_trace(page, trace, judgement, error);
    }
    transcript_print(stdout, path, trace, judgement);
    return true;
}

ExitStatus command_show(int argc, char **argv) {
    gboolean as_json = false;
    g_autofree char *page = NULL;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the trace as JSON Lines, which check reads", NULL},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &page, "Write one self-contained page", "FILE"},
        {0}};
    const CommandLine line = {"TRACE", "Tells the story of a run: every event, and why each task ran again.",
                              options, 1, 1};
    g_auto(GStrv) paths = NULL;
    g_autoptr(GError) error = NULL;
    if (!command_line_parse(&line, argc, argv, &paths, &error) ||
        !show_trace(paths[0], as_json, page, &error)) {
        return report_error(error);
    }
    return EXIT_PASSED;
}
