#include "scenarios/runner/backends/local.h"

#include "engine/cluster/local_world.h"
#include "scenarios/runner/run/driver.h"

static bool needs_reference(const Driver *driver) {
    return driver->scenario->expect.same_result &&
           (driver->scenario->fault_count > 0 || !scheduler_choice_is_built_in(&driver->options->scheduler));
}

static bool run_on_processes(Driver *driver, GError **error) {
    const Spawner spawner = {driver->options->program, driver->request->folder, driver->options->memcheck,
                             driver->request->may_fork};
    // The reference run fills the time that the executors take to start. Under valgrind it goes first, so
    // that they inherit the code that it has had translated. So it does before a scheduler of callbacks,
    // which may jump out of the run and would leave its thread behind.
    const bool reference_first = spawner.memcheck || driver->options->scheduler.make;
    if (reference_first && needs_reference(driver) && !driver_run_reference(driver, error)) {
        return false;
    }
    World *world = local_world_new(&driver->scenario->setup, &driver->results, &spawner);
    ReferenceRun *reference = !world->error && !reference_first && needs_reference(driver)
                                  ? driver_start_reference(driver, &world->error)
                                  : NULL;
    g_autoptr(GError) failure = NULL;
    if (!world->error && !driver_play(driver, world, &failure) && !world->error) {
        world->error = g_steal_pointer(&failure); // so that its processes are killed, not waited for
    }
    const bool closed = local_world_close(world, error);
    return reference ? driver_finish_reference(reference, closed, error) : closed;
}

bool local_backend_run(Driver *driver, GError **error) {
    return driver_start_recording(driver, error) && driver_open_results(driver, error) &&
           run_on_processes(driver, error) && driver_report_results(driver, error);
}
