#include "scenarios/runner/run/drive.h"

#include "engine/base/files.h"
#include "scenarios/runner/run/driver.h"

#include <pthread.h>

const char *const DRIVE_FOLDERS[DRIVE_FOLDER_COUNT] = {
    [WORK_FOLDER] = "work", [REFERENCE_FOLDER] = "reference"};

static void *remove_folder(void *path) {
    remove_tree(path);
    return NULL;
}

// Side by side, since deleting is a tenth of a small run; but under valgrind a thread costs more. What cannot
// be removed is found afterwards, and breaks clean-exit.
static void remove_folders(const Driver *driver) {
    char *reference = driver_folder(driver, REFERENCE_FOLDER);
    pthread_t thread;
    const bool started =
        !driver->options->memcheck && pthread_create(&thread, NULL, remove_folder, reference) == 0;
    remove_folder(driver_folder(driver, WORK_FOLDER));
    if (started) {
        pthread_join(thread, NULL);
    } else {
        remove_folder(reference);
    }
}

void drive(const Drive *request, GString *outcome) {
    g_autoptr(Arena) arena = arena_new();
    Driver driver = {request,
                     request->scenario,
                     request->options,
                     arena,
                     .seat = seat_new(&request->options->scheduler),
                     .outcome = outcome};
    g_autoptr(GError) error = NULL;
    request->options->backend->run(&driver, &error);

    g_clear_pointer(&driver.recorder, recorder_close);
    g_clear_pointer(&driver.recorded, trace_free);
    seat_free(driver.seat);
    results_clear(&driver.results);
    results_clear(&driver.reference.results);
    remove_folders(&driver);
    outcome_add(outcome, NOTE_ENDED, error ? (int32_t)error_code(error) : 0, error ? error->message : "");
}
