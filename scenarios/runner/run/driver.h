// The state of a run in progress, and the steps from which a back end makes one.
#pragma once

#include "scenarios/runner/run/outcome.h"
#include "scenarios/runner/run/recorder.h"
#include "scenarios/runner/run/reference.h"

// drive() makes it, and frees all that it holds.
struct Driver {
    const Drive *request;
    const Scenario *scenario;
    const TrialOptions *options;
    Arena *arena;
    Seat *seat;
    Recorder *recorder;
    Trace *recorded; // the trace that is being replayed
    Results results;
    Reference reference;
    GString *outcome;
};

char *driver_folder(const Driver *driver, DriveFolder which);

// From here on, events are appended to the trace file.
bool driver_start_recording(Driver *driver, GError **error);

// Makes the work folder and the empty results, for a back end that has data.
bool driver_open_results(Driver *driver, GError **error);

// Runs the job without faults, to compare its results with.
bool driver_run_reference(Driver *driver, GError **error);

// The same, but a long one goes on beside the caller. A start that succeeds must be finished, which waits for
// it. One that is no longer `wanted` is given up, and finishing it returns false and leaves `error` alone.
typedef struct ReferenceRun ReferenceRun;
ReferenceRun *driver_start_reference(Driver *driver, GError **error);
bool driver_finish_reference(ReferenceRun *run, bool wanted, GError **error);

// Seats the scheduler and plays the scenario's faults on the world, recording each step.
bool driver_play(Driver *driver, World *world, GError **error);

// Reports each fault that fired, and yet spared something that it names. driver_play does so itself.
void driver_report_spared(Driver *driver, const Injector *injector, const bool *fired);

// Records the results, holds them against the reference and the expectations, and keeps what was saved.
bool driver_report_results(Driver *driver, GError **error);
