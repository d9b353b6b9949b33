// How a run came out.
#pragma once

#include "faults/oracle/cost.h"
#include "scenarios/runner/load/scenario.h"
#include "scenarios/runner/verdict/summary.h"

typedef enum {
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_XFAIL,
    VERDICT_INCONCLUSIVE, // it ran, and could not be judged
    VERDICT_ERROR,

    VERDICT_KIND_COUNT
} VerdictKind;

extern const char *const VERDICT_NAMES[VERDICT_KIND_COUNT];

// A failed check other than the oracle's rules: a key of `expect`, "faults" or "memcheck".
typedef struct {
    const char *check;
    const char *message;
} Failure;

typedef struct Verdict {
    Arena *arena;
    const Scenario *scenario;
    VerdictKind kind;
    GError *error;     // for VERDICT_ERROR
    const char *doubt; // for VERDICT_INCONCLUSIVE
    double seconds;

    Trace *trace; // NULL if the run never began; and then so is the judgement
    const Judgement *judgement;
    Summary summary;
    ARENA_LIST(Failure) failures;
    ARENA_LIST(const char *) notes; // what it does not cover
    char *results;                  // a JSON array with an entry for each job, or NULL
    bool under_memcheck;
    bool assumed_full_blocks; // so the simulation has not counted records

    // On another engine only: its name in prose, the same scenario on restage's engine, and the expectations
    // that hold for that alone.
    const char *engine_title;
    struct Verdict *counterpart;
    ARENA_LIST(Failure) differences;

    const char *folder; // where the evidence was kept, or NULL
    const char *trace_path;
} Verdict;

Verdict *verdict_new(const Scenario *scenario);
void verdict_free(Verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verdict, verdict_free)

void verdict_add_failure(Verdict *verdict, const char *check, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Takes the error, unless there is one already.
void verdict_set_error(Verdict *verdict, GError *error);

// Fills in the judgement and the summary.
void verdict_read_trace(Verdict *verdict);

// That, if there is a trace; then checks the expectations and settles the kind.
void verdict_judge(Verdict *verdict);

// The exit status that it calls for.
int verdict_status(const Verdict *verdict);

Cost verdict_collateral(const Verdict *verdict);
