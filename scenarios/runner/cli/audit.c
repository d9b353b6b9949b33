#include "scenarios/runner/cli/auditing.h"
#include "scenarios/runner/cli/command.h"

ExitStatus command_audit(int argc, char **argv) {
    gboolean json = FALSE;
    gboolean redact = FALSE;
    g_autofree char *html = NULL;
    g_autofree char *trace = NULL;
    g_autofree char *scenario = NULL;
    g_autofree char *job = NULL;
    g_autofree char *stage = NULL;
    g_autofree char *incident = NULL;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object", NULL},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &html, "Write the run's story as a web page", "FILE"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &trace, "Write the trace, for show and check", "FILE"},
        {"scenario", 0, 0, G_OPTION_ARG_FILENAME, &scenario, "Write a scenario that repeats an incident",
         "FILE"},
        {"incident", 0, 0, G_OPTION_ARG_STRING, &incident,
         "The incident for --scenario, by default the costliest", "N"},
        {"job", 0, 0, G_OPTION_ARG_STRING, &job, "Look at this job alone", "ID"},
        {"stage", 0, 0, G_OPTION_ARG_STRING, &stage, "Look at this stage alone", "ID"},
        {"redact", 0, 0, G_OPTION_ARG_NONE, &redact, "Hide hosts and messages", NULL},
        {0}};
    const CommandLine line = {.usage = "EVENTLOG",
                              .summary =
                                  "Says why each task of a Spark application ran again, and what that cost.\n"
                                  "EVENTLOG is a log file, a rolling folder or the History Server's zip.",
                              .options = options,
                              .least = 1,
                              .most = 1};
    g_auto(GStrv) operands = NULL;
    g_autoptr(GError) error = NULL;
    if (!command_line_parse(&line, argc, argv, &operands, &error)) {
        return report_error(error);
    }
    const AuditRequest request = {.json = json,
                                  .redact = redact,
                                  .html_path = html,
                                  .trace_path = trace,
                                  .scenario_path = scenario,
                                  .job = job,
                                  .stage = stage,
                                  .incident = incident};
    return audit_present(operands[0], &request);
}
