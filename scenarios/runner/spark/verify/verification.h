// Whether an application survives recomputation: one watched run, and then the real fault for each hazard.
#pragma once

#include "scenarios/runner/spark/verify/hazards.h"
#include "scenarios/runner/spark/verify/runs.h"
#include "scenarios/runner/verdict/verdict.h"

typedef struct {
    Hazard hazard;
    bool confirmed;
    Words evidence;         // what the fault did, or why it has not been seen to do anything
    const char *fault_file; // NULL until it has been written
} HazardFinding;

typedef struct {
    Arena *arena;
    int32_t runs;
    const Observations *watched; // NULL if the application failed by itself
    ARENA_LIST(HazardFinding) findings;
    Words unchecked;
    Words notes;
} Verification;

typedef struct {
    const RunsOptions *runs;
    bool allow_remote_writes;
} VerifyOptions;

// `verification` is all zeros but for its arena.
bool verify_application(Runs *runs, VerifyOptions options, Verification *verification, GError **error);

VerdictKind verification_verdict(const Verification *verification);

// The start of a fault file, before the items of a hazard.
#define FAULT_FILE_OPENING "setup: verify\nfaults:\n"
