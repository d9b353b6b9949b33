#include "scenarios/runner/run/driver.h"

#include "engine/base/files.h"
#include "scenarios/runner/run/task_settings.h"
#include "scenarios/runner/verdict/expect.h"

char *driver_folder(const Driver *driver, DriveFolder which) {
    return arena_printf(driver->arena, "%s/%s", driver->request->folder, DRIVE_FOLDERS[which]);
}

bool driver_start_recording(Driver *driver, GError **error) {
    const char *replay = driver->options->replay;
    driver->recorder = recorder_open(driver->request, driver->arena, error);
    return driver->recorder && (!replay || (driver->recorded = trace_read(replay, error)));
}

bool driver_open_results(Driver *driver, GError **error) {
    const TaskSettings settings =
        task_settings_for(driver->scenario, driver_folder(driver, WORK_FOLDER), false);
    return results_init(&driver->results, &settings, error);
}

void driver_report_spared(Driver *driver, const Injector *injector, const bool *fired) {
    const Scenario *scenario = driver->scenario;
    for (int32_t i = 0; i < scenario->fault_count; i++) {
        g_autofree char *spared =
            fired[i] ? fault_describe_spared(injector, scenario->faults, i, &scenario->setup.graph) : NULL;
        if (spared) {
            outcome_add(driver->outcome, NOTE_SPARED, i, spared);
        }
    }
}

static void account_for_faults(Driver *driver, const SequenceOutcome *outcome) {
    driver_report_spared(driver, outcome->injector, outcome->fired);
    if (outcome->endless_hold != NONE) {
        const Event *hold = &outcome->events.items[outcome->endless_hold];
        g_autofree char *text = g_strdup_printf("holds %s from #%d until never, so the run cannot end",
                                                hold->text, outcome->endless_hold);
        outcome_add(driver->outcome, NOTE_ENDLESS_HOLD, (int32_t)hold->number, text);
    }
}

// It is kept with a failure's evidence, as a scheduler program's standard error would be.
static void keep_story(const Driver *driver, const EventList *events) {
    g_autoptr(GString) story = g_string_new(NULL);
    if (seat_tell_story(driver->seat, &driver->scenario->setup, events, story, NULL) && story->len > 0) {
        g_autofree char *path = g_build_filename(driver->request->folder, "scheduler.stderr", NULL);
        write_new_file(path, story->str, story->len, NULL);
    }
}

bool driver_play(Driver *driver, World *world, GError **error) {
    const Scenario *scenario = driver->scenario;
    const Sequence sequence = {.setup = &scenario->setup,
                               .faults = scenario->faults,
                               .fault_count = scenario->fault_count,
                               .order = scenario->order,
                               .seed = scenario->seed,
                               .world = world,
                               .scheduler =
                                   seat_scheduler(driver->seat, &scenario->setup, driver->arena, error),
                               .recorded = driver->recorded ? &driver->recorded->events : NULL,
                               .on_step = recorder_on_step,
                               .context = driver->recorder};
    SequenceOutcome outcome;
    if (!sequence.scheduler ||
        !recorder_introduce(driver->recorder, &sequence.scheduler->introduction, error)) {
        return false;
    }
    const bool ran = sequence_run(&sequence, driver->arena, &outcome, error);
    if (ran || seat_crash(driver->seat)) {
        keep_story(driver, &outcome.events);
    }
    if (!ran) {
        return false;
    }
    account_for_faults(driver, &outcome);
    if (driver->results.by_job) {
        results_keep_succeeded(&driver->results, &outcome.events);
    }
    return recorder_check(driver->recorder, error);
}
