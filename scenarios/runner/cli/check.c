#include "engine/base/names.h"
#include "engine/base/text.h"
#include "scenarios/runner/cli/command.h"
#include "scenarios/runner/report/violations.h"

#include <string.h>

static bool parse_skipped(GStrv names, bool *skipped, GError **error) {
    g_autofree char *joined = names ? g_strjoinv(",", names) : g_strdup("");
    g_auto(GStrv) split = g_strsplit(joined, ",", -1);
    for (char **name = split; *name; name++) {
        const int32_t rule = find_name(*name, ORACLE_RULE_NAMES, ORACLE_RULE_COUNT);
        if (rule == NONE) {
            return fail_input(error, "--skip: unknown rule '%s'; did you mean '%s'?", *name,
                              nearest_name(*name, ORACLE_RULE_NAMES, ORACLE_RULE_COUNT));
        }
        skipped[rule] = true;
    }
    return true;
}

static Judgement without_rules(const Judgement *judgement, const bool *skipped, Arena *arena) {
    Judgement kept = *judgement;
    memset(&kept.violations, 0, sizeof kept.violations);
    for (int32_t i = 0; i < judgement->violations.count; i++) {
        if (!skipped[judgement->violations.items[i].rule]) {
            *ARENA_PUSH(arena, kept.violations) = judgement->violations.items[i];
        }
    }
    for (int rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (skipped[rule]) {
            kept.status[rule] = RULE_SKIPPED;
            kept.times_broken[rule] = 0;
        }
    }
    return kept;
}

static void print_json(const char *path, const Trace *trace, const Judgement *judgement) {
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(Json) json = json_new(out);
    verdict_of_trace_to_json(json, path, trace, judgement);
    json_end_line(json);
    fputs(out->str, stdout);
}

static bool judges_anything(const Judgement *judgement) {
    for (int rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (judgement->status[rule] == RULE_HELD || judgement->status[rule] == RULE_BROKEN) {
            return true;
        }
    }
    return false;
}

static ExitStatus check_trace(const char *path, const bool *skipped, bool as_json) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_read(path, &error);
    if (!trace) {
        return report_error(error);
    }
    const Judgement judgement =
        without_rules(oracle_judge(&trace->header, &trace->events, trace->arena), skipped, trace->arena);
    if (!judges_anything(&judgement)) {
        fail_input(&error, "%s: nothing to judge: every rule is skipped or lacks its events", path);
        return report_error(error);
    }
    if (as_json) {
        print_json(path, trace, &judgement);
    } else {
        g_autoptr(GString) out = g_string_new(NULL);
        verdict_describe_trace(out, path, trace, &judgement);
        print_text(stdout, "%s", out->str);
    }
    return judgement.violations.count > 0 ? EXIT_VERDICT_FAILED : EXIT_PASSED;
}

ExitStatus command_check(int argc, char **argv) {
    gboolean as_json = false;
    g_auto(GStrv) skip = NULL;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print a JSON object for each trace", NULL},
        {"skip", 0, 0, G_OPTION_ARG_STRING_ARRAY, &skip, "Leave a rule out; may be repeated", "RULE"},
        {0}};
    const CommandLine line = {"TRACE...",
                              "Judges binary or JSON Lines traces, from any engine, by the oracle's rules.",
                              options, 1, G_MAXUINT};
    g_auto(GStrv) paths = NULL;
    g_autoptr(GError) error = NULL;
    bool skipped[ORACLE_RULE_COUNT] = {0};
    if (!command_line_parse(&line, argc, argv, &paths, &error) || !parse_skipped(skip, skipped, &error)) {
        return report_error(error);
    }
    ExitStatus worst = EXIT_PASSED;
    for (char **path = paths; *path; path++) {
        const ExitStatus status = check_trace(*path, skipped, as_json);
        worst = MAX(worst, status);
    }
    return worst;
}
