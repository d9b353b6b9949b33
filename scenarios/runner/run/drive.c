#include "scenarios/runner/run/drive.h"

#include "engine/base/files.h"
#include "engine/cluster/local_world.h"
#include "faults/schedulers/defects/defect.h"
#include "faults/schedulers/program/external.h"
#include "faults/sim/sim.h"
#include "scenarios/runner/run/outputs.h"
#include "scenarios/runner/run/recorder.h"
#include "scenarios/runner/run/reference.h"
#include "scenarios/runner/run/task_settings.h"
#include "scenarios/runner/spark/play.h"

#include <pthread.h>

enum {
    WORK_FOLDER,
    REFERENCE_FOLDER
};
const char *const DRIVE_FOLDERS[2] = {[WORK_FOLDER] = "work", [REFERENCE_FOLDER] = "reference"};

typedef struct {
    const Drive *request;
    const Scenario *scenario;
    const TrialOptions *options;
    Arena *arena;
    Recorder *recorder;
    Trace *recorded;
    ExternalScheduler *external;
    Results results;
    Reference reference;
    GString *results_json;
    GPtrArray *misses;
} Driver;

static char *subfolder(const Driver *driver, int which) {
    return arena_printf(driver->arena, "%s/%s", driver->request->folder, DRIVE_FOLDERS[which]);
}

static TaskSettings settings_for(const Driver *driver, int folder) {
    return task_settings_for(driver->scenario, subfolder(driver, folder), folder == REFERENCE_FOLDER);
}

static bool run_reference(Driver *driver, GError **error) {
    const TaskSettings settings = settings_for(driver, REFERENCE_FOLDER);
    return reference_run(&driver->reference, &driver->scenario->setup, &settings, driver->recorder,
                         driver->arena, error);
}

static Scheduler *seat_scheduler(Driver *driver, GError **error) {
    const TrialOptions *options = driver->options;
    const Setup *setup = &driver->scenario->setup;
    if (options->make_scheduler) {
        return options->make_scheduler(setup, driver->arena, options->scheduler_context);
    }
    if (options->scheduler) {
        driver->external = external_scheduler_start(options->scheduler, EXTERNAL_ANSWER_LIMIT_MS, error);
        return driver->external ? external_scheduler_begin(driver->external, setup, driver->arena) : NULL;
    }
    if (options->defect) {
        const Defect *defect = defect_find(options->defect, error);
        return defect ? defect_scheduler_new(defect, setup, driver->arena) : NULL;
    }
    return scheduler_new(setup, driver->arena);
}

static bool play(Driver *driver, World *world, GError **error) {
    const Scenario *scenario = driver->scenario;
    const Sequence sequence = {.setup = &scenario->setup,
                               .faults = scenario->faults,
                               .fault_count = scenario->fault_count,
                               .order = scenario->order,
                               .seed = scenario->seed,
                               .world = world,
                               .scheduler = seat_scheduler(driver, error),
                               .recorded = driver->recorded ? &driver->recorded->events : NULL,
                               .on_step = recorder_on_step,
                               .context = driver->recorder};
    SequenceOutcome outcome;
    if (!sequence.scheduler || !sequence_run(&sequence, driver->arena, &outcome, error)) {
        return false;
    }
    if (driver->results.by_job) {
        results_keep_succeeded(&driver->results, &outcome.events);
    }
    return recorder_check(driver->recorder, error);
}

static bool simulate(Driver *driver, GError **error) {
    const Setup *setup = &driver->scenario->setup;
    const SimModel *model = driver->options->assume_full_blocks
                                ? sim_model_full(setup, driver->arena)
                                : reference_model(driver->scenario, subfolder(driver, REFERENCE_FOLDER),
                                                  driver->recorder, driver->arena, error);
    return model && play(driver, sim_world_new(model, driver->arena), error);
}

static bool needs_reference(const Driver *driver) {
    const TrialOptions *options = driver->options;
    return driver->scenario->expect.same_result && (driver->scenario->fault_count > 0 || options->defect ||
                                                    options->scheduler || options->make_scheduler);
}

static bool run_on_processes(Driver *driver, GError **error) {
    const TaskSettings settings = settings_for(driver, WORK_FOLDER);
    if (!results_init(&driver->results, &settings, error)) {
        return false;
    }
    const Spawner spawner = {driver->options->program, driver->request->folder, driver->options->memcheck};
    World *world = local_world_new(&driver->scenario->setup, &driver->results, &spawner);
    // The reference run fills the time that the executors take to start.
    g_autoptr(GError) failure = NULL;
    if (!world->error && (!needs_reference(driver) || run_reference(driver, &failure))) {
        play(driver, world, &failure);
    }
    if (failure && !world->error) {
        world->error = g_steal_pointer(&failure); // so that its processes are killed, not waited for
    }
    return local_world_close(world, error);
}

static void check_expected_result(Driver *driver, int32_t job, const JobResult *result) {
    const Value *expected = driver->scenario->expect.results;
    g_autofree char *difference = result ? job_result_difference_from_value(result, &expected[job]) : NULL;
    // Whether Spark may abort a job is a question of its outcome alone.
    if (!result && expected[job].kind != VALUE_NULL && driver->options->engine != ENGINE_SPARK) {
        difference = g_strdup("it did not succeed, so it has no result");
    }
    if (difference) {
        g_ptr_array_add(driver->misses, g_strdup_printf("job %d: %s", job, difference));
    }
}

static void write_results_json(Driver *driver) {
    g_autoptr(Json) json = json_new(driver->results_json);
    json_open_array(json, NULL);
    for (int32_t j = 0; j < driver->scenario->setup.graph.job_count; j++) {
        if (driver->results.by_job[j]) {
            job_result_to_json(driver->results.by_job[j], json);
        } else {
            json_null(json, NULL);
        }
    }
    json_close_array(json);
}

static bool report_results(Driver *driver, GError **error) {
    for (int32_t j = 0; j < driver->scenario->setup.graph.job_count; j++) {
        const JobResult *result = driver->results.by_job[j];
        if (result) {
            reference_record(&driver->reference, j, result, driver->recorder);
        }
        if (driver->scenario->expect.results) {
            check_expected_result(driver, j, result);
        }
    }
    if (driver->options->results_json) {
        write_results_json(driver);
    }
    return recorder_check(driver->recorder, error) &&
           outputs_publish(driver->scenario, &driver->results, driver->options->output_folder, error);
}

// Another engine's results are held against the reference even without faults.
static bool run_on_spark(Driver *driver, GError **error) {
    const TaskSettings settings = settings_for(driver, WORK_FOLDER);
    if (!results_init(&driver->results, &settings, error) ||
        (driver->scenario->expect.same_result && !run_reference(driver, error)) ||
        !spark_play(driver->request, &driver->results, driver->arena, error)) {
        return false;
    }
    driver->recorder = recorder_open(driver->request, error);
    return driver->recorder && report_results(driver, error);
}

static bool run_driver(Driver *driver, GError **error) {
    if (driver->options->engine == ENGINE_SPARK) {
        return run_on_spark(driver, error);
    }
    driver->recorder = recorder_open(driver->request, error);
    if (!driver->recorder ||
        (driver->options->replay && !(driver->recorded = trace_read(driver->options->replay, error)))) {
        return false;
    }
    if (driver->options->engine == ENGINE_SIM) {
        return simulate(driver, error);
    }
    return run_on_processes(driver, error) && report_results(driver, error);
}

static void *remove_folder(void *path) {
    remove_tree(path);
    return NULL;
}

// Side by side, since deleting is a tenth of a small run. What cannot be removed is found afterwards, and
// breaks clean-exit.
static void remove_folders(const Driver *driver) {
    char *reference = subfolder(driver, REFERENCE_FOLDER);
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, remove_folder, reference) == 0;
    remove_folder(subfolder(driver, WORK_FOLDER));
    if (started) {
        pthread_join(thread, NULL);
    } else {
        remove_folder(reference);
    }
}

GVariant *drive(const Drive *request) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) results_json = g_string_new(NULL);
    g_autoptr(GPtrArray) misses = g_ptr_array_new_with_free_func(g_free);
    Driver driver = {
        request, request->scenario, request->options, arena, .results_json = results_json, .misses = misses};
    g_autoptr(GError) error = NULL;
    run_driver(&driver, &error);

    g_clear_pointer(&driver.recorder, recorder_close);
    g_clear_pointer(&driver.recorded, trace_free);
    g_clear_pointer(&driver.external, external_scheduler_free);
    results_clear(&driver.results);
    results_clear(&driver.reference.results);
    remove_folders(&driver);
    g_ptr_array_add(misses, NULL);
    return g_variant_ref_sink(g_variant_new("(i^ay^ay^aay)", error ? (int)error_code(error) : 0,
                                            error ? error->message : "", results_json->str, misses->pdata));
}

void drive_outcome_read(GVariant *outcome, Verdict *verdict) {
    int code = 0;
    const char *message = NULL;
    const char *results = NULL;
    g_autofree const char **misses = NULL;
    g_variant_get(outcome, "(i^&ay^&ay^a&ay)", &code, &message, &results, &misses);
    if (code != 0) {
        verdict_set_error(verdict, g_error_new_literal(RESTAGE_ERROR, code, message));
    }
    verdict->results = *results ? g_strdup(results) : NULL;
    for (size_t i = 0; misses[i] && !verdict->scenario->order_overridden; i++) {
        verdict_add_failure(verdict, "results", "%s", misses[i]);
    }
}
