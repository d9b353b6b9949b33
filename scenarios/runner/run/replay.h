// Runs a recorded scenario again, and says how the two runs compare.
#pragma once

#include "scenarios/runner/run/trial.h"

typedef struct {
    Scenario *scenario;
    Verdict *recorded; // the trace, judged as a run would be
    Verdict *verdict;
    int32_t first_difference; // or NONE
    bool recorded_failure;
} Replay;

// `inputs` is NULL for the trace's own folder. With `recorded_defect`, the trace's replaces the options'.
// `design` is NULL for the recorded one.
bool replay_run(Replay *replay, const char *trace_path, const char *inputs, bool recorded_defect,
                const Design *design, const TrialOptions *given, BackendFinder find_backend, GError **error);
void replay_clear(Replay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)

void replay_describe(GString *out, const Replay *replay);
void replay_to_json(Json *json, const char *key, const Replay *replay);
