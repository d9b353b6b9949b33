// One run of one scenario, from an empty scratch folder to a verdict.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

typedef enum {
    ENGINE_LOCAL,
    ENGINE_SIM,
    ENGINE_SPARK,

    ENGINE_COUNT
} Engine;

extern const char *const ENGINE_NAMES[ENGINE_COUNT];

typedef enum {
    KEEP_FAILURES,
    KEEP_EVERY_RUN,
    KEEP_NOTHING,
} Keep;

// All zeros is a plain run on real processes.
typedef struct {
    Engine engine;
    const char *master; // Spark's; NULL: a local cluster
    const char *defect;
    const char *scheduler; // a command line
    // A scheduler in this process, which then is the driver: it has no timeout and no memcheck.
    Scheduler *(*make_scheduler)(const Setup *setup, Arena *arena, void *context);
    void *scheduler_context;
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
} TrialOptions;

enum {
    DEFAULT_TIMEOUT_MS = 10 * 60 * 1000
};

// Never NULL: what goes wrong is in the verdict, which borrows the scenario. Threads may run trials side by
// side.
Verdict *trial_run(const Scenario *scenario, const TrialOptions *given);
