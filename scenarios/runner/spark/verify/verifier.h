// The state of one verification, for the files that carry it out.
#pragma once

#include "scenarios/runner/spark/verify/comparison.h"
#include "scenarios/runner/spark/verify/verification.h"

typedef enum {
    TRIAL_WAITING,
    TRIAL_WAITING_ALONE,
    TRIAL_RUNNING,
    TRIAL_CLEARED,
    TRIAL_REPORTED,
} TrialState;

typedef struct {
    const Hazard *hazard;
    TrialState state;
    int32_t first_fault; // in the run's list
} HazardTrial;

typedef struct {
    Arena *arena;
    Runs *runs;
    VerifyOptions options;
    Verification *result;
    const Outcome *watched;
    ARENA_LIST(HazardTrial) trials;
} Verifier;

#define UNCHECKED(verifier, ...) \
    words_add((verifier)->arena, &(verifier)->result->unchecked, arena_printf((verifier)->arena, __VA_ARGS__))
#define NOTE(verifier, ...) \
    words_add((verifier)->arena, &(verifier)->result->notes, arena_printf((verifier)->arena, __VA_ARGS__))

// verifier.c

const char *verifier_name_stage(const Verifier *verifier, const ObservedStage *stage);
// `evidence` may be NULL.
HazardFinding *verifier_add_finding(Verifier *verifier, const Hazard *hazard, bool confirmed,
                                    const char *evidence);
void verifier_add_doubts(Verifier *verifier, const Comparison *comparison);
// `items` are those of a fault file's list.
const Outcome *verifier_run(Verifier *verifier, const char *items, Shadows shadows, const char *purpose,
                            GError **error);
// Why Spark failed a job, if it failed more of them than in the first run; otherwise NULL.
const char *verifier_new_abort(const Verifier *verifier, const Outcome *faulted);

// effects.c

bool has_things_to_check(const RunsOptions *options);
// Retries the tasks whose side effects can be judged, if there are any. That run becomes the watched one.
bool try_effects(Verifier *verifier, GError **error);
void list_unchecked(Verifier *verifier);

// trials.c

bool try_hazards(Verifier *verifier, GError **error);
// Reports each hazard that is still waiting as not confirmed.
void leave_untried(Verifier *verifier, const char *why);
