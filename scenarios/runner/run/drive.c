#include "scenarios/runner/run/drive.h"

#include "engine/base/files.h"
#include "scenarios/runner/run/driver.h"

#include <pthread.h>

const char *const DRIVE_FOLDERS[DRIVE_FOLDER_COUNT] = {[WORK_FOLDER] = "work", [REFERENCE_FOLDER] = "reference"};

static void *remove_folder(void *path) {
    remove_tree(path);
    return NULL;
}

// Side by side, since deleting is a tenth of a small run. What cannot be removed is found afterwards, and
// breaks clean-exit.
static void remove_folders(const Driver *driver) {
    char *reference = driver_folder(driver, REFERENCE_FOLDER);
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, remove_folder, reference) == 0;
    remove_folder(driver_folder(driver, WORK_FOLDER));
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
        request, request->scenario, request->options, arena, .seat = seat_new(&request->options->scheduler), .results_json = results_json, .misses = misses};
    g_autoptr(GError) error = NULL;
    request->options->backend->run(&driver, &error);

    g_clear_pointer(&driver.recorder, recorder_close);
    g_clear_pointer(&driver.recorded, trace_free);
    seat_free(driver.seat);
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
