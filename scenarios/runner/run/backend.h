// Somewhere that a scenario can run. The rows are in backends/backends.c.
#pragma once

#include "scenarios/runner/load/scenario.h"

typedef struct Driver Driver;
typedef struct TrialOptions TrialOptions;

typedef struct Backend {
    const char *name;  // as --on takes it, and as a trace's header gives it
    const char *title; // in prose
    bool has_data;     // its jobs have results and can save files
    bool takes_master;
    const char *event_log; // a file in the scratch folder that belongs with the evidence, or NULL

    // Set for an engine other than restage's: the back end whose run is shown beside its own. Such an engine
    // has its own scheduler, driver process and order, so it takes no scheduler, memcheck or replay.
    const struct Backend *counterpart;

    // Refuses a scenario that it cannot take (ERROR_INPUT), or says that it cannot run here at all
    // (ERROR_TESTBED). NULL if it takes them all.
    bool (*check)(const Scenario *scenario, const TrialOptions *options, GError **error);

    // Runs the scenario with the means in driver.h.
    bool (*run)(Driver *driver, GError **error);
} Backend;

// NULL for a name that no back end has.
typedef const Backend *(*BackendFinder)(const char *name);
