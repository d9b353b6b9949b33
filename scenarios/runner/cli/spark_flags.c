#include "scenarios/runner/cli/spark_flags.h"

#include "engine/process/interrupt.h"
#include "scenarios/runner/cli/options.h"

// Found out now, and not after minutes of Spark.
static bool check_folder_of(const char *option, const char *path, GError **error) {
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    return !path || g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           fail_input(error, "%s: there is no folder %s", option, folder);
}

bool spark_flags_parse(SparkFlags *flags, const CommandLine *line, int argc, char **argv, GError **error) {
    int own = 1;
    while (own < argc && !g_str_equal(argv[own], "--")) {
        own++;
    }
    flags->arguments = (const char *const *)argv + MIN(own + 1, argc);
    if (!command_line_parse(line, own, argv, &flags->operands, error)) {
        return false;
    }
    if (own + 1 >= argc) {
        return fail_input(error, "usage: restage %s [OPTION...] %s", argv[0], line->usage);
    }
    if (flags->outputs && g_strv_contains((const char *const *)flags->outputs, "")) {
        return fail_input(error, "--output needs a path");
    }
    return check_folder_of("--html", flags->html, error) && check_folder_of("--junit", flags->junit, error) &&
           (!flags->timeout || parse_duration("--timeout", flags->timeout, &flags->timeout_ms, error));
}

void spark_flags_clear(SparkFlags *flags) {
    g_free(flags->check);
    g_free(flags->html);
    g_free(flags->junit);
    g_free(flags->scratch);
    g_free(flags->timeout);
    g_strfreev(flags->outputs);
    g_strfreev(flags->operands);
}

ExitStatus spark_flags_run(const SparkFlags *flags, SparkWork work, void *context) {
    g_autoptr(GError) error = NULL;
    interrupts_defer();
    scratch_sweep(flags->scratch);
    Scratch scratch;
    if (!scratch_create(&scratch, flags->scratch, &error)) {
        return report_error(error);
    }
    g_autofree char *beside = g_path_get_dirname(scratch.root);
    const RunsOptions options = {flags->check, (const char *const *)flags->outputs, scratch.files, beside,
                                 flags->timeout_ms};
    const ExitStatus status = work(context, &options);
    const bool removed = scratch_remove(&scratch, &error);
    interrupts_resume();
    return removed ? status : report_error(error);
}
