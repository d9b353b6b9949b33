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
    if (!g_regex_match_simple("^(context[0-9]{1,9}/)?((stage|map|result|job|cache)?(0|[1-9][0-9]{0,8})|"
                              "(map|result)-[0-9a-f]{6}(-[0-9]{1,9})?)\\z",
                              name->text, G_REGEX_RAW, 0)) {
        located_fail(
            error, name,
            "'%s' names no stage of a Spark application. Use Spark's stage id (3), the order in which "
            "stages start (map0, result0), or a job's last stage (job0); or for a cache, cache0",
            name->text);
        return NONE;
    }
    g_auto(GStrv) parts = g_strsplit(name->text, "stage", 2); // as `audit` writes an id
    *ARENA_PUSH(names->arena, names->stages) =
        (GraphStage){.name = ARENA_JOIN(names->arena, parts[0], parts[1])};
    return names->stages.count - 1;
}

bool submission_load_faults(const char *path, Arena *arena, SparkFaults *faults, GError **error) {
    StageNames names = {.arena = arena};
    const bool loaded =
        faults_load(path, accept_stage, &names, arena, &faults->list, &faults->verify_setup, error);
    faults->stages = names.stages.items;
    return loaded;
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

static bool is_command(const char *word, const char *pattern) {
    return g_regex_match_simple(pattern, strrchr(word, '/') ? strrchr(word, '/') + 1 : word, G_REGEX_RAW, 0);
}

static bool is_python(const char *word) {
    return is_command(word, "^(python[0-9.]*|py\\.?test)\\z");
}

const char *submission_name(Arena *arena, const char *const *arguments) {
    for (const char *const *word = arguments; *word; word++) {
        const bool is_value =
            word > arguments &&
            g_regex_match_simple("^--(jars|py-files|files|conf|driver-)[^=]*$", word[-1], G_REGEX_RAW, 0);
        if (**word != '-' && !is_value && is_command(*word, "\\.(py|jar|sql|R)\\z")) {
            g_autofree char *name = g_path_get_basename(*word);
            return arena_strdup(arena, name);
        }
    }
    g_autofree char *first = g_path_get_basename(arguments[0]);
    return *first == '-' ? "application" : arena_strdup(arena, first);
}

// What spark-submit will be given, when the user's words start with another command.
static const char *const *submit_arguments(SparkApplication *application, const char *const *words,
                                           GError **error) {
    Arena *arena = application->arena;
    ARENA_LIST(const char *) arguments = {0};
    g_auto(GStrv) inherited = NULL;
    if (is_python(words[0])) {
        const char *line = g_getenv("PYSPARK_SUBMIT_ARGS");
        g_autofree char *found = g_find_program_in_path(words[0]);
        if (!found || !g_shell_parse_argv(line && *line ? line : "pyspark-shell", NULL, &inherited, NULL)) {
            fail_input(error, found ? "%s: PYSPARK_SUBMIT_ARGS is no command line" : "%s was not found",
                       words[0]);
            return NULL;
        }
        application->program = words;
        words = (const char *const *)inherited;
    } else if (is_command(words[0], "^spark-(sql|submit)\\z") && g_str_has_suffix(*words++, "sql")) {
        *ARENA_PUSH(arena, arguments) = "--class=org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver";
    }
    do {
        *ARENA_PUSH(arena, arguments) = arena_strdup(arena, *words);
    } while (*words++);
    return arguments.items;
}

bool submission_prepare(const Submission *submission, SparkApplication *application, GError **error) {
    Arena *arena = application->arena;
    SparkFaults *faults = &application->faults;
    *faults = (SparkFaults){.allow_cluster = submission->allow_cluster};
    const char *const *arguments = submit_arguments(application, submission->arguments, error);
    if (!arguments ||
        (submission->faults_path && !submission_load_faults(submission->faults_path, arena, faults, error))) {
        return false;
    }
    // The user's mistakes come first, so that they show on a machine without Spark too.
    g_autoptr(GError) missing = NULL;
    const bool installed = spark_find(arena, &application->spark, &missing);
    if (!spark_faults_check(faults, error) || !(submission->allow_damage || check_damage(faults, error)) ||
        !submit_line_read(&application->line, arguments, application->spark.home, arena, error) ||
        !check_master(&application->line, faults, error) || !check_driver(&application->line, error)) {
        return false;
    }
    if (!installed) {
        g_propagate_error(error, g_steal_pointer(&missing));
    }
    return installed;
}
