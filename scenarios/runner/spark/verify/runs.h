// Runs of one application that can be compared. Each starts from the same local files, and in the end those
// are as the first run, which has no faults, left them.
#pragma once

#include "faults/spark/launch/application.h"
#include "scenarios/runner/spark/verify/observations.h"
#include "scenarios/runner/spark/verify/printed.h"

#define RUN_OUTPUT "stdout"
#define RUN_ERRORS "stderr"

typedef struct {
    const char *check;          // a shell command, or NULL
    const char *const *outputs; // more paths to compare; may be NULL
    const char *folder;         // private, for each run's own
    const char *keep_in;        // where copies of the user's files go: somewhere that nothing sweeps
    int64_t timeout_ms;         // for each run
} RunsOptions;

typedef struct {
    const char *folder;
    int status, check_status;
    bool was_checked;
    bool check_complained; // the check failed, and wrote only to standard error
    Observations seen;
    Printed printed, checked;
    Tables files; // of the first run, only once there has been a second
} Outcome;

typedef struct Runs Runs;

// The application's folder is not used, and nor are its faults but for `allow_cluster` and `verify_setup`.
Runs *runs_new(const SparkApplication *application, const RunsOptions *options);

// `purpose` completes "run 2: ", on standard error. With `shown`, the application's standard error is ours.
const Outcome *runs_next(Runs *runs, SparkFaults faults, const char *purpose, bool shown, GError **error);

// The first run, and a second without faults that gets its rows in another order; that is started when first
// asked for.
const Outcome *runs_first(const Runs *runs);
const Outcome *runs_second_right(Runs *runs, GError **error);

int32_t runs_count(const Runs *runs);

// Puts the files in their last state, and frees it. If the first run never ended, that is as they were before
// it.
bool runs_finish(Runs *runs, GError **error);

// The last lines that say why a run failed.
const char *outcome_last_words(Arena *arena, const Outcome *outcome);
