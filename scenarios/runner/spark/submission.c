#include "scenarios/runner/spark/submission.h"

#include "engine/data/located.h"
#include "scenarios/runner/load/faults.h"

#include <string.h>

typedef struct {
    Arena *arena;
    ARENA_LIST(GraphStage) stages;
} StageNames;

// Whether such a stage exists is known only once the application has run.
static int32_t accept_stage(void *context, const Located *name, GError **error) {
    StageNames *names = context;
    if (!g_regex_match_simple("^(stage|map|result|job)?(0|[1-9][0-9]{0,8})\\z", name->text, G_REGEX_RAW, 0)) {
        located_fail(
            error, name,
            "'%s' names no stage of a Spark application. Use Spark's stage id (3), the order in which "
            "stages start (map0, result0), or a job's last stage (job0)",
            name->text);
        return NONE;
    }
    const size_t prefix = g_str_has_prefix(name->text, "stage") ? strlen("stage") : 0; // as `audit` writes it
    *ARENA_PUSH(names->arena, names->stages) = (GraphStage){.name = name->text + prefix};
    return names->stages.count - 1;
}

static bool check_damage(const SparkFaults *faults, GError **error) {
    const Fault *fault = spark_faults_find(faults, FAULT_CORRUPT_OUTPUT);
    fault = fault ? fault : spark_faults_find(faults, FAULT_TRUNCATE_OUTPUT);
    return !fault ||
           fail_input(error,
                      "%s: %s can make Spark write wrong data, with no error, to wherever the application "
                      "writes; add --allow-damage if nothing there matters",
                      fault->place, FAULT_NAMES[fault->kind]);
}

// The plugin has to be in a driver that this process starts.
static bool check_driver(const SubmitLine *line, GError **error) {
    const SubmitSetting *found = submit_line_find(line, "--remote", "spark.remote");
    if (found) {
        return fail_input(error, "%s asks for Spark Connect, whose server restage cannot add faults to",
                          found->origin);
    }
    found = submit_line_find(line, "--deploy-mode", "spark.submit.deployMode");
    if (found && !g_str_equal(found->value, "client")) {
        return fail_input(
            error, "%s sets the deploy mode %s, but the driver must run here: use --deploy-mode client",
            found->origin, found->value);
    }
    found = submit_line_find(line, "--kill", "--status");
    return !found || fail_input(error, "spark-submit %s runs no application", found->name);
}

// The application's code may yet choose another master; the plugin checks that one.
static bool check_master(const SubmitLine *line, const SparkFaults *faults, GError **error) {
    const SubmitSetting *master = submit_line_find(line, "--master", "spark.master");
    if (master && !faults->allow_cluster && !spark_master_is_local(master->value)) {
        return fail_input(
            error,
            "%s sets the master %s, which is not local; add --allow-cluster if the application may "
            "be run there under faults",
            master->origin, master->value);
    }
    return spark_faults_check_master(faults, master ? master->value : NULL, error);
}

bool submission_prepare(const Submission *submission, SparkApplication *application, GError **error) {
    Arena *arena = application->arena;
    SparkFaults *faults = &application->faults;
    StageNames names = {.arena = arena};
    *faults = (SparkFaults){.allow_cluster = submission->allow_cluster};
    if (!faults_load(submission->faults_path, accept_stage, &names, arena, &faults->list, error)) {
        return false;
    }
    faults->stages = names.stages.items;
    // The user's mistakes come first, so that they show on a machine without Spark too.
    g_autoptr(GError) missing = NULL;
    const bool installed = spark_find(arena, &application->spark, &missing);
    if (!spark_faults_check(faults, error) || !(submission->allow_damage || check_damage(faults, error)) ||
        !submit_line_read(&application->line, submission->arguments, application->spark.home, arena, error) ||
        !check_master(&application->line, faults, error) || !check_driver(&application->line, error)) {
        return false;
    }
    if (!installed) {
        g_propagate_error(error, g_steal_pointer(&missing));
    }
    return installed;
}
