#include "engine/base/text.h"
#include "scenarios/runner/cli/command.h"
#include "scenarios/runner/cli/options.h"
#include "scenarios/runner/report/violations.h"

typedef struct {
    bool skipped[ORACLE_RULE_COUNT];
    bool has_design;
    Design design;
    gboolean as_json;
} Check;

static void print_verdict(const char *path, const Trace *trace, const Judgement *judgement, bool as_json) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (as_json) {
        g_autoptr(Json) json = json_new(out);
        verdict_of_trace_to_json(json, path, trace, judgement);
        json_end_line(json);
        fputs(out->str, stdout);
    } else {
        verdict_describe_trace(out, path, trace, judgement);
        print_text(stdout, "%s", out->str);
    }
}

static ExitStatus check_trace(const char *path, const Check *check) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_read(path, &error);
    if (!trace) {
        return report_error(error);
    }
    if (check->has_design) {
        trace->header.setup.policy.design = check->design;
    }
    const Judgement *whole = oracle_judge(&trace->header, &trace->events, trace->arena);
    if (why_trace_is_unsound(whole)) {
        fail_input(&error, "%s: %s", path, why_trace_is_unsound(whole));
        return report_error(error);
    }
    Judgement *judgement = oracle_skip_rules(whole, check->skipped, trace->arena);
    judgement->omitted = NULL; // a violation accounted for it, skipped or not
    print_verdict(path, trace, judgement, check->as_json);
    return (ExitStatus)status_of_trace(judgement);
}

ExitStatus command_check(int argc, char **argv) {
    Check check = {0};
    g_auto(GStrv) skip = NULL;
    g_auto(GStrv) design = NULL;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &check.as_json, "Print a JSON object for each trace", NULL},
        {"skip", 0, 0, G_OPTION_ARG_STRING_ARRAY, &skip, "Leave a rule out; may be repeated", "RULE"},
        DESIGN_FLAG_ENTRY(design),
        {0}};
    const CommandLine line = {"TRACE...",
                              "Judges binary or JSON Lines traces, from any engine, by the oracle's rules.",
                              options, 1, G_MAXUINT};
    g_auto(GStrv) paths = NULL;
    g_autoptr(GError) error = NULL;
    if (!command_line_parse(&line, argc, argv, &paths, &error) ||
        !parse_skipped(skip, check.skipped, &error) || !parse_design(design, &check.design, &error)) {
        return report_error(error);
    }
    check.has_design = design != NULL;
    ExitStatus worst = EXIT_PASSED;
    for (char **path = paths; *path; path++) {
        const ExitStatus status = check_trace(*path, &check);
        worst = MAX(worst, status);
    }
    return worst;
}
