// Normally the run without faults is soon over. One that is not is given up, and begun
// again on a thread beside the run proper, which makes a large job with faults 1.5 times as fast. Only then
// is there a thread, since a driver that has had one can no longer fork its executors.
//
// - The run proper fails: the one beside it is given up.
// - No thread can be started: the start fails.
#include "engine/base/files.h"
#include "engine/task/stack.h"
#include "scenarios/runner/run/driver.h"
#include "scenarios/runner/run/task_settings.h"

enum {
    SOON_US = 15 * 1000
};

struct ReferenceRun {
    Driver *driver;
    TaskSettings settings;
    RunProgress *progress;
    _Atomic int64_t deadline;
    bool given_up;
    bool has_thread;
    pthread_t thread;
    GError *error;
};

static bool is_overdue(const void *run) {
    return g_get_monotonic_time() >= ((const ReferenceRun *)run)->deadline;
}

static void prepare(ReferenceRun *run, Driver *driver, int64_t deadline) {
    results_clear(&driver->reference.results);
    run->driver = driver;
    run->settings = task_settings_for(driver->scenario, driver_folder(driver, REFERENCE_FOLDER), true);
    run->settings.give_up = (GiveUp){is_overdue, run};
    run->progress = reference_progress(driver->scenario, driver->request->progress_fd, driver->arena);
    run->deadline = deadline;
}

static void *perform(void *context) {
    ReferenceRun *run = context;
    Reference *reference = &run->driver->reference;
    g_autoptr(Arena) arena = arena_new();
    const bool ran = reference_run(reference, &run->driver->scenario->setup, &run->settings, run->progress,
                                   arena, &run->error);
    reference->events.count = reference->results.tasks.count = 0; // they go with the arena
    run->given_up = !ran && is_overdue(run);
    if (run->given_up) {
        g_clear_error(&run->error);
        remove_tree(run->settings.folder);
    }
    return NULL;
}

static bool pass_error_on(ReferenceRun *run, GError **error) {
    if (!run->error) {
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&run->error));
    return false;
}

bool driver_run_reference(Driver *driver, GError **error) {
    ReferenceRun *run = ARENA_NEW(driver->arena, ReferenceRun, 1);
    prepare(run, driver, INT64_MAX);
    perform(run);
    return pass_error_on(run, error);
}

ReferenceRun *driver_start_reference(Driver *driver, GError **error) {
    ReferenceRun *run = ARENA_NEW(driver->arena, ReferenceRun, 1);
    prepare(run, driver, g_get_monotonic_time() + SOON_US);
    perform(run);
    if (!run->given_up) {
        return pass_error_on(run, error) ? run : NULL;
    }
    prepare(run, driver, INT64_MAX);
    run->progress->hidden = true;
    // Lineage is walked by recursion too, and no path through it is longer than this.
    const int32_t depth = driver->scenario->setup.graph.dataset_count;
    run->has_thread = start_task_thread(&run->thread, depth, perform, run, error);
    return run->has_thread ? run : NULL;
}

bool driver_finish_reference(ReferenceRun *run, bool wanted, GError **error) {
    if (run->has_thread) {
        run->deadline = wanted ? INT64_MAX : 0;
        run->progress->hidden = !wanted;
        pthread_join(run->thread, NULL);
    }
    return pass_error_on(run, wanted ? error : NULL) && wanted;
}
