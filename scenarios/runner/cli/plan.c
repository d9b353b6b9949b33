#include "scenarios/runner/cli/command.h"
#include "scenarios/runner/load/scenario.h"
#include "scenarios/runner/report/plan/outline.h"

ExitStatus command_plan(int argc, char **argv) {
    gboolean json = false;
    gboolean dot = false;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON, an object a scenario", NULL},
        {"dot", 0, 0, G_OPTION_ARG_NONE, &dot, "Print a Graphviz drawing", NULL},
        {0},
    };
    const CommandLine line = {
        .usage = "FILE",
        .summary = "Shows a scenario's jobs and stages, and why each dependency is narrow or wide.",
        .options = options,
        .least = 1,
        .most = 1};
    g_auto(GStrv) operands = NULL;
    g_autoptr(GError) error = NULL;
    if (!command_line_parse(&line, argc, argv, &operands, &error)) {
        return report_error(error);
    }
    if (json && dot) {
        fail_input(&error, "choose one of --json and --dot");
        return report_error(error);
    }
    g_autoptr(GPtrArray) scenarios = scenarios_load(operands[0], NULL, &error);
    if (!scenarios) {
        return report_error(error);
    }
    for (guint i = 0; i < scenarios->len; i++) {
        const Scenario *scenario = scenarios->pdata[i];
        g_autoptr(Arena) arena = arena_new();
        const Outline outline = outline_new(arena, scenario->plan);
        if (json) {
            outline_print_json(&outline, scenario->name, stdout);
        } else if (dot) {
            outline_print_dot(&outline, scenario->name, stdout);
        } else {
            fputs(i > 0 ? "\n" : "", stdout);
            outline_print_text(&outline, scenario->name, stdout);
        }
    }
    return EXIT_PASSED;
}
