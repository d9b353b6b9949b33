// One run of one scenario, from an empty scratch folder to a verdict.
#pragma once

#include "faults/schedulers/seat.h"
#include "scenarios/runner/run/backend.h"
#include "scenarios/runner/verdict/verdict.h"

typedef enum {
    KEEP_FAILURES,
    KEEP_EVERY_RUN,
    KEEP_NOTHING,
} Keep;

// Only `backend` must be set.
struct TrialOptions {
    const Backend *backend;
    const char *master; // for a back end that takes one; NULL: a local cluster
    // One in this process makes this process the driver, which then has no timeout and no memcheck.
    SchedulerChoice scheduler;
    bool memcheck;
    bool assume_full_blocks;
    bool results_json;
    bool progress;      // on standard error
    int64_t timeout_ms; // 0: DEFAULT_TIMEOUT_MS

    const char *program; // the restage command; NULL: this program
    const char *scratch; // NULL: the temporary folder
    Keep keep;
    const char *keep_folder; // NULL: restage-failures
    const char *output_folder;
    const char *const *overrides; // for the record: the scenario has them already

    const char *replay; // a trace whose order to follow
    bool confined;      // the scenario was parsed so
};

enum {
    DEFAULT_TIMEOUT_MS = 10 * 60 * 1000
};

// Never NULL: what goes wrong is in the verdict, which borrows the scenario. Threads may run trials side by
// side.
Verdict *trial_run(const Scenario *scenario, const TrialOptions *given);
