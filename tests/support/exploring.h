// Simulated subjects for the tests of the search, and a way to watch every run that one makes.
#pragma once

#include "faults/explore/explore.h"
#include "scenarios/runner/findings/harness.h"

typedef struct Watched Watched;
struct Watched {
    Subject subject; // search this
    const Subject *inner;
    Arena *arena;
    Scenario *scenario;
    Harness *harness;
    // Called after each run, if set. With it, use one thread.
    void (*watch)(Watched *watched, Schedule schedule, const Execution *execution);
    void *context;
};

// `defect` may be NULL. Anything that goes wrong fails the test.
Watched *watched_new(const char *yaml, SubjectKind kind, const char *defect, int32_t threads);
void watched_free(Watched *watched);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watched, watched_free)

// The earliest, or NULL.
const Violation *execution_violation(const Execution *execution);

Exploration search_randomly(Watched *watched, RandomSearch search);
Exploration search_exhaustively(Watched *watched, ExhaustiveSearch search);

// Goes by what the scheduler is told and what it commands, without messages, metrics and times.
char *dialogue_difference(const Setup *setup, const EventList *a,
                          const EventList *b); // NULL if there is none

// Fails the test unless pruning leaves out runs, and loses no dialogue by it.
void assert_pruning_loses_nothing(const char *yaml, int32_t depth);
