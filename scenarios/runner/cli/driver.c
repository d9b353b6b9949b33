// The process that run/supervise.c starts for a scenario, where it cannot fork.
#include "engine/cluster/spawn.h"
#include "scenarios/runner/cli/command.h"
#include "scenarios/runner/cli/options.h"
#include "scenarios/runner/run/supervise.h"

#include <fcntl.h>

typedef struct {
    char *trace, *folder, *inputs, *program, *engine, *defect, *scheduler, *output_dir, *replay;
    gboolean confined, memcheck, assume_full_blocks, results_json, progress;
} DriverFlags;

static void driver_flags_clear(DriverFlags *flags) {
    char *const owned[] = {flags->trace,  flags->folder,    flags->inputs,     flags->program, flags->engine,
                           flags->defect, flags->scheduler, flags->output_dir, flags->replay};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++) {
        g_free(owned[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DriverFlags, driver_flags_clear)

static bool parse_flags(DriverFlags *flags, int argc, char **argv, GError **error) {
    const GOptionEntry entries[] = {
        {"trace", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->trace},
        {"folder", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->folder},
        {"inputs", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->inputs},
        {"program", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->program},
        {"engine", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->engine},
        {"defect", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->defect},
        {"scheduler", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->scheduler},
        {"output-dir", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->output_dir},
        {"replay", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->replay},
        {"confined", .arg_data = &flags->confined},
        {"memcheck", .arg_data = &flags->memcheck},
        {"assume-full-blocks", .arg_data = &flags->assume_full_blocks},
        {"results-json", .arg_data = &flags->results_json},
        {"progress", .arg_data = &flags->progress},
        {0}};
    g_auto(GStrv) operands = NULL;
    return command_line_parse(
               &(CommandLine){"PARENT", "Only restage itself starts this command.", entries, 1, 1}, argc,
               argv, &operands, error) &&
           die_with_parent(operands[0], error) &&
           ((flags->trace && flags->folder && flags->inputs && flags->program && flags->engine) ||
            fail_input(error, "an option is missing"));
}

static bool drive_as_told(const DriverFlags *flags, GError **error) {
    g_autofree char *path = g_build_filename(flags->folder, DRIVER_SCENARIO_FILE, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        return fail_testbed(error, "cannot read %s", path);
    }
    TrialOptions options = {.scheduler = {.defect = flags->defect, .command = flags->scheduler},
                            .memcheck = flags->memcheck,
                            .assume_full_blocks = flags->assume_full_blocks,
                            .results_json = flags->results_json,
                            .program = flags->program,
                            .output_folder = flags->output_dir,
                            .replay = flags->replay};
    g_autoptr(Scenario) scenario = scenario_parse(text, "scenario", flags->inputs, flags->confined, error);
    if (!scenario || !parse_backend(flags->engine, &options.backend, error)) {
        return false;
    }
    const Drive request = {.scenario = scenario,
                           .options = &options,
                           .folder = flags->folder,
                           .trace_path = flags->trace,
                           .progress_fd = flags->progress ? DRIVER_PROGRESS_FD : -1,
                           .may_fork = true};
    return drive_and_report(&request, DRIVER_OUTCOME_FD, error);
}

ExitStatus command_driver(int argc, char **argv) {
    // A scheduler that inherited the pipe would keep it open after this process has gone.
    fcntl(DRIVER_OUTCOME_FD, F_SETFD, FD_CLOEXEC);
    fcntl(DRIVER_PROGRESS_FD, F_SETFD, FD_CLOEXEC);
    g_auto(DriverFlags) flags = {0};
    g_autoptr(GError) error = NULL;
    return parse_flags(&flags, argc, argv, &error) && drive_as_told(&flags, &error) ? EXIT_PASSED
                                                                                    : report_error(error);
}
