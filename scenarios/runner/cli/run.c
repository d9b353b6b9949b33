#include "engine/base/text.h"
#include "engine/process/interrupt.h"
#include "scenarios/runner/cli/command.h"
#include "scenarios/runner/cli/options.h"
#include "scenarios/runner/report/report.h"
#include "scenarios/runner/run/scratch.h"

enum {
    MOST_JOBS = 256
};

typedef struct {
    TrialFlags trial;
    char *on;
    char *master;
    char *junit;
    char *output_dir;
    char *shard;
    char *seed;
    GStrv filters;
    GStrv overrides;
    GStrv paths;
    gboolean assume_full_blocks;
    char *jobs_text;
    int64_t jobs;
} RunFlags;

static void run_flags_clear(RunFlags *flags) {
    trial_flags_clear(&flags->trial);
    g_free(flags->on);
    g_free(flags->master);
    g_free(flags->junit);
    g_free(flags->output_dir);
    g_free(flags->shard);
    g_free(flags->seed);
    g_free(flags->jobs_text);
    g_strfreev(flags->filters);
    g_strfreev(flags->overrides);
    g_strfreev(flags->paths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunFlags, run_flags_clear)

static bool parse_flags(RunFlags *flags, int argc, char **argv, GError **error) {
    const GOptionEntry entries[] = {
        {"on", 0, 0, G_OPTION_ARG_STRING, &flags->on,
         "Run on real processes (local, the default), a model (sim) or Apache Spark (spark)", "ENGINE"},
        {"master", 0, 0, G_OPTION_ARG_STRING, &flags->master,
         "With --on spark: use this cluster, not a local one", "URL"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->overrides,
         "Override a key, as in cluster.recovery=executor", "KEY=VALUE"},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &flags->seed, "Override the seed", "N"},
        {"filter", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->filters,
         "Run only scenarios whose name or file matches", "GLOB"},
        {"jobs", 'j', 0, G_OPTION_ARG_STRING, &flags->jobs_text, "Run this many scenarios at a time", "N"},
        {"shard", 0, 0, G_OPTION_ARG_STRING, &flags->shard, "Run only the I-th of N equal shares", "I/N"},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, &flags->junit, "Also write a JUnit XML report", "FILE"},
        {"output-dir", 0, 0, G_OPTION_ARG_FILENAME, &flags->output_dir,
         "Keep what saveAsTextFile wrote here; never overwrites", "DIR"},
        {"assume-full-blocks", 0, 0, G_OPTION_ARG_NONE, &flags->assume_full_blocks,
         "With --on sim: take every block to hold records", NULL},
        TRIAL_FLAG_ENTRIES(flags->trial),
        {0}};
    const CommandLine line = {"PATH...", "Runs scenario files, and the scenario files under folders.",
                              entries, 1, G_MAXUINT};
    flags->jobs = 1;
    return command_line_parse(&line, argc, argv, &flags->paths, error) &&
           parse_number("-j", flags->jobs_text, 1, MOST_JOBS, &flags->jobs, error);
}

static bool options_from_flags(const RunFlags *flags, TrialOptions *options, GError **error) {
    if (!trial_flags_apply(&flags->trial, options, error) ||
        !parse_backend(flags->on, &options->backend, error)) {
        return false;
    }

    options->progress &= flags->jobs == 1;
    options->output_folder = flags->output_dir;
    options->assume_full_blocks = flags->assume_full_blocks;
    options->master = flags->master;
    // As in `run --junit *.yaml`, where the report's name was forgotten.
    if (flags->junit && is_named_as_scenario(flags->junit)) {
        return fail_input(error, "--junit %s would overwrite a scenario; it takes the report's name",
                          flags->junit);
    }
    const Backend *backend = options->backend;
    if (flags->master && !backend->takes_master) {
        return fail_input(error, "--master goes with --on spark");
    }
    if (backend->counterpart && (!scheduler_choice_is_built_in(&options->scheduler) || options->memcheck)) {
        return fail_input(error,
                          "--defect, --scheduler and --memcheck are for restage's own engine, not --on %s",
                          backend->name);
    }
    if (!backend->has_data) {
        return !flags->output_dir ||
               fail_input(error, "--output-dir needs data, and --on %s has none", backend->name);
    }
    return !flags->assume_full_blocks || fail_input(error, "--assume-full-blocks goes with --on sim");
}

// Reports every file's mistake, so that one round mends them all.
static ExitStatus load_scenarios(const GPtrArray *files, const char *const *overrides, GPtrArray *scenarios) {
    ExitStatus status = EXIT_PASSED;
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GError) error = NULL;
        GPtrArray *loaded = scenarios_load(files->pdata[i], overrides, &error);
        if (loaded) {
            g_ptr_array_extend_and_steal(scenarios, loaded);
        } else {
            const ExitStatus mistake = report_error(error);
            status = MAX(status, mistake);
        }
    }
    return status;
}

typedef struct {
    const RunFlags *flags;
    JunitReport junit;
    ExitStatus status;
} Reporter;

static bool report_verdict(const Verdict *verdict, void *context) {
    Reporter *reporter = context;
    const TrialFlags *flags = &reporter->flags->trial;
    const ExitStatus status = (ExitStatus)verdict_status(verdict);
    reporter->status = MAX(reporter->status, status);
    junit_add(&reporter->junit, verdict);
    g_autoptr(GString) text = g_string_new(NULL);
    if (flags->json) {
        report_json(text, verdict);
        puts(text->str);
    } else {
        report_text(text, verdict, flags->stages);
        print_text(stdout, "%s", text->str);
    }
    const bool written = fflush(stdout) == 0;
    repeat_error(verdict, flags->json);
    if (g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") == 0) {
        report_github(flags->json ? stderr : stdout, verdict);
    }
    return written;
}

static void print_totals(const int32_t *counts) {
    printf("%d passed, %d failed", counts[VERDICT_PASS], counts[VERDICT_FAIL]);
    if (counts[VERDICT_XFAIL] > 0) {
        printf(", %d failed as known", counts[VERDICT_XFAIL]);
    }
    if (counts[VERDICT_INCONCLUSIVE] > 0) {
        printf(", %d inconclusive", counts[VERDICT_INCONCLUSIVE]);
    }
    if (counts[VERDICT_ERROR] > 0) {
        printf(", %d could not run", counts[VERDICT_ERROR]);
    }
    putchar('\n');
}

// Such as /dev/stdout, which cannot be written afresh.
static bool is_stream(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS) &&
           !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
}

static ExitStatus run_scenarios(const GPtrArray *scenarios, const RunFlags *flags,
                                const TrialOptions *options) {
    Reporter reporter = {.flags = flags};
    g_autoptr(GError) error = NULL;
    // Found out afterwards, it would leave `pass` on the screen of a command that fails.
    if (flags->junit && !is_stream(flags->junit) && !junit_write(&reporter.junit, flags->junit, &error)) {
        return report_error(error);
    }
    interrupts_defer();
    scratch_sweep(options->scratch);
    suite_run(scenarios, options, (int32_t)flags->jobs, report_verdict, &reporter);
    if (!flags->trial.json && scenarios->len != 1) {
        print_totals(reporter.junit.counts);
    }
    if (flags->junit && !junit_write(&reporter.junit, flags->junit, &error)) {
        reporter.status = report_error(error);
    }
    junit_clear(&reporter.junit);
    interrupts_resume();
    return reporter.status;
}

// That a back end is missing is said once. A scenario that it cannot take gets a verdict of its own.
static bool check_backend_is_there(const GPtrArray *scenarios, const TrialOptions *options, GError **error) {
    for (guint i = 0; options->backend->check && i < scenarios->len; i++) {
        if (options->backend->check(scenarios->pdata[i], options, error) ||
            error_code(*error) == ERROR_TESTBED) {
            return !*error;
        }
        g_clear_error(error);
    }
    return true;
}

ExitStatus command_run(int argc, char **argv) {
    g_auto(RunFlags) flags = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) files = NULL;
    TrialOptions options = {0};
    Shard shard;
    if (!parse_flags(&flags, argc, argv, &error) || !options_from_flags(&flags, &options, &error) ||
        !parse_shard(flags.shard, &shard, &error) ||
        !(files = scenario_files_find((const char *const *)flags.paths, &error))) {
        return report_error(error);
    }
    g_auto(GStrv) overrides = all_overrides(flags.overrides, flags.seed, flags.trial.design);
    options.overrides = (const char *const *)overrides;
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    const ExitStatus loaded = load_scenarios(files, options.overrides, scenarios);
    if (loaded != EXIT_PASSED) {
        return loaded;
    }
    if (!suite_choose(scenarios, (const char *const *)flags.filters, shard, &error) ||
        !check_backend_is_there(scenarios, &options, &error)) {
        return report_error(error);
    }
    return run_scenarios(scenarios, &flags, &options);
}
