#include "scenarios/runner/backends/sim.h"

#include "scenarios/runner/run/driver.h"

bool sim_backend_run(Driver *driver, GError **error) {
    if (!driver_start_recording(driver, error)) {
        return false;
    }
    const SimModel *model =
        driver->options->assume_full_blocks
            ? sim_model_full(&driver->scenario->setup, driver->arena)
            : reference_model(
                  driver->scenario, driver_folder(driver, REFERENCE_FOLDER),
                  reference_progress(driver->scenario, driver->request->progress_fd, driver->arena),
                  (GiveUp){0}, driver->arena, error);
    return model && driver_play(driver, sim_world_new(model, driver->arena), error);
}
