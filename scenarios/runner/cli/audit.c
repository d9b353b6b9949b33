#include "engine/base/files.h"
#include "scenarios/runner/cli/auditing.h"
#include "scenarios/runner/cli/options.h"

typedef struct {
    gboolean json, redact, names, summary;
    char *html, *junit, *trace, *scenario, *job, *stage, *incident, *max_waste, *top, *threads;
    GStrv paths;
} AuditFlags;

static void audit_flags_clear(AuditFlags *flags) {
    char *texts[] = {flags->html,  flags->junit,    flags->trace,     flags->scenario, flags->job,
                     flags->stage, flags->incident, flags->max_waste, flags->top,      flags->threads};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_free(texts[i]);
    }
    g_strfreev(flags->paths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AuditFlags, audit_flags_clear)

static bool parse_flags(AuditFlags *flags, int argc, char **argv, GError **error) {
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags->json,
         "Print a JSON object for each application, worst first", NULL},
        {"summary", 0, 0, G_OPTION_ARG_NONE, &flags->summary,
         "With --json, print one object for all the logs instead", NULL},
        {"top", 0, 0, G_OPTION_ARG_STRING, &flags->top, "List only this many applications (text: 20)", "N"},
        {"max-waste", 0, 0, G_OPTION_ARG_STRING, &flags->max_waste,
         "Fail an application that wastes more of its task time", "PERCENT"},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &flags->html, "Write the report as a web page", "FILE"},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, &flags->junit,
         "Write JUnit XML, with a case for each application", "FILE"},
        {"names", 0, 0, G_OPTION_ARG_NONE, &flags->names, "Show the names of applications and users", NULL},
        {"redact", 0, 0, G_OPTION_ARG_NONE, &flags->redact, "Hide hosts, messages and folders", NULL},
        {"jobs", 'j', 0, G_OPTION_ARG_STRING, &flags->threads,
         "Read this many logs at a time (default: one for each core)", "N"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &flags->trace, "Write one log's trace, for show and check",
         "FILE"},
        {"scenario", 0, 0, G_OPTION_ARG_FILENAME, &flags->scenario,
         "Write a scenario that repeats an incident", "FILE"},
        {"incident", 0, 0, G_OPTION_ARG_STRING, &flags->incident,
         "The incident for --scenario, by default the costliest", "N"},
        {"job", 0, 0, G_OPTION_ARG_STRING, &flags->job, "Look at this job alone", "ID"},
        {"stage", 0, 0, G_OPTION_ARG_STRING, &flags->stage, "Look at this stage alone", "ID"},
        {0}};
    const CommandLine line = {
        .usage = "PATH...",
        .summary = "Says why Spark's tasks ran again, what that cost, and which settings would save it.\n"
                   "PATH is an event log, an archive, or a folder of them such as a history server's.",
        .options = options,
        .least = 1,
        .most = UINT_MAX};
    int64_t unused = 0;
    return command_line_parse(&line, argc, argv, &flags->paths, error) &&
           parse_number("--top", flags->top, 1, INT32_MAX, &unused, error) &&
           (!flags->summary || flags->json || fail_input(error, "--summary needs --json")) &&
           (!flags->names || !flags->redact ||
            fail_input(error, "--names shows what --redact hides; choose one"));
}

ExitStatus command_audit(int argc, char **argv) {
    g_auto(AuditFlags) flags = {0};
    g_autoptr(GError) error = NULL;
    if (!parse_flags(&flags, argc, argv, &error)) {
        return report_error(error);
    }
    const AuditRequest request = {.json = flags.json,
                                  .redact = flags.redact,
                                  .names = flags.names,
                                  .html_path = flags.html,
                                  .junit_path = flags.junit,
                                  .trace_path = flags.trace,
                                  .scenario_path = flags.scenario,
                                  .job = flags.job,
                                  .stage = flags.stage,
                                  .incident = flags.incident,
                                  .max_waste = flags.max_waste,
                                  .tolerates_doubt = true,
                                  .summary = flags.summary,
                                  .top = flags.top,
                                  .threads = flags.threads};
    const char *const *paths = (const char *const *)flags.paths;
    g_autoptr(GPtrArray) sources = paths[1] ? log_sources_find(paths) : log_sources_at(paths[0]);
    const LogSource *only = sources->len == 1 && !flags.summary ? sources->pdata[0] : NULL;
    const bool looks_into_one = flags.trace || flags.scenario || flags.incident || flags.job || flags.stage;
    // A folder that happens to hold one log is still reported as a folder.
    if (only && (looks_into_one || (!paths[1] && (only->error || is_same_file(only->path, paths[0]))))) {
        return audit_present_source(only, &request);
    }
    if (looks_into_one) {
        fail_input(&error, "--trace, --scenario, --incident, --job and --stage are for a single log");
        return report_error(error);
    }
    return audit_present_many(sources, paths[1] ? "Spark applications" : shown_path(&request, paths[0]),
                              &request);
}
