#include "scenarios/runner/run/supervise.h"

#include "engine/base/files.h"
#include "engine/cluster/spawn.h"
#include "scenarios/runner/run/outcome.h"

#include <string.h>

static const char DRIVER[] = "driver";

static void add_option(GStrvBuilder *words, const char *name, const char *value) {
    if (value) {
        g_autofree char *word = g_strdup_printf("--%s=%s", name, value);
        g_strv_builder_add(words, word);
    }
}

static void add_flag(GStrvBuilder *words, const char *flag, bool given) {
    if (given) {
        g_strv_builder_add(words, flag);
    }
}

static GStrv driver_arguments(const Drive *request) {
    const TrialOptions *options = request->options;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, DRIVER);
    add_option(words, "trace", request->trace_path);
    add_option(words, "folder", request->folder);
    add_option(words, "inputs", request->scenario->folder);
    add_option(words, "program", options->program);
    add_option(words, "engine", options->backend->name);
    add_option(words, "defect", options->scheduler.defect);
    add_option(words, "scheduler", options->scheduler.command);
    add_option(words, "output-dir", options->output_folder);
    add_option(words, "replay", options->replay);
    add_flag(words, "--confined", options->confined);
    add_flag(words, "--memcheck", options->memcheck);
    add_flag(words, "--assume-full-blocks", options->assume_full_blocks);
    add_flag(words, "--results-json", options->results_json);
    add_flag(words, "--progress", request->progress_fd >= 0);
    return g_strv_builder_end(words);
}

// The trace's header has it too, but under valgrind, reading that is 4% of a small run.
static bool write_scenario(const Drive *request, GError **error) {
    g_autofree char *path = g_build_filename(request->folder, DRIVER_SCENARIO_FILE, NULL);
    return write_new_file(path, request->scenario->text, strlen(request->scenario->text), error);
}

bool drive_and_report(const Drive *request, int outcome_fd, GError **error) {
    g_autoptr(GString) outcome = g_string_new(NULL);
    drive(request, outcome);
    FILE *pipe = fdopen(outcome_fd, "w");
    const bool written = pipe && fwrite(outcome->str, outcome->len, 1, pipe) == 1;
    return (pipe && fclose(pipe) == 0 && written) || fail_errno(error, "cannot report the outcome");
}

static bool drive_forked(const int *streams, void *context, GError **error) {
    Drive request = *(const Drive *)context;
    TrialOptions options = *request.options;
    options.scheduler.answer_limit_ms = 0; // the driver's own time limit covers it
    request.options = &options;
    request.progress_fd = streams[DRIVER_PROGRESS_FD];
    return drive_and_report(&request, streams[DRIVER_OUTCOME_FD], error);
}

static bool ended_well(const Spawner *spawner, ProcessLimits limits, const ProcessResult *result,
                       GError **error) {
    switch (result->ending) {
    case PROCESS_TIMED_OUT:
        return fail_testbed(error,
                            "timed out after %g s of wall time, which is no verdict (--timeout allows more)",
                            (double)limits.timeout_ms / 1000);
    case PROCESS_INTERRUPTED:
        return fail_testbed(error, "interrupted");
    case PROCESS_FINISHED:
        break;
    }
    if (result->exit.status == 0 && result->exit.signal == 0) {
        return true;
    }
    g_autofree char *how = describe_exit(spawner, DRIVER, result->exit);
    return fail_testbed(error, "the driver ended with %s", how);
}

bool supervise_driver(const Drive *request, Verdict *verdict) {
    const TrialOptions *options = request->options;
    const Spawner spawner = {options->program, request->folder, options->memcheck, request->may_fork};
    const ProcessLimits limits = {.timeout_ms =
                                      options->timeout_ms > 0 ? options->timeout_ms : DEFAULT_TIMEOUT_MS};
    g_autoptr(GString) outcome = g_string_new(NULL);
    Capture capture = {.text = outcome};
    g_auto(GStrv) arguments = driver_arguments(request);
    const Spawn spawn = {
        .name = DRIVER,
        .arguments = (const char *const *)arguments,
        .tree = TREE_GROUP,
        .third = stream_descriptor(request->progress_fd),
        .fourth = stream_capture(&capture),
        .function = drive_forked,
        .context = (void *)request,
        .keeps_descriptors = true,
    };
    GError *error = NULL;
    ProcessResult result = {0};
    if ((!spawner_forks(&spawner) && !write_scenario(request, &error)) ||
        !spawn_run(&spawner, &spawn, limits, &result, &error) ||
        !ended_well(&spawner, limits, &result, &error)) {
        verdict_set_error(verdict, error);
    }
    if (!verdict->error) {
        outcome_apply(outcome, verdict);
    }
    return result.exit.left_orphans;
}
