// Which attempts a job's result came from, read off what each of them was launched with.
#pragma once

#include "engine/cluster/results.h"
#include "engine/task/review.h"

typedef enum {
    ROLE_NONE,
    ROLE_SUPPORTS, // none of its records reach the result, but it must run: a sort's sample, for one
    ROLE_COUNTS,
} Role;

// Below, a task is an index into the results' `tasks`.

// A task computed a partition that calls rand().
typedef struct {
    int32_t task;
    DatasetPartition drawn;
} Draw;

typedef struct {
    int32_t task;
    FoldSite site;
    bool reads_uncombined; // some map task before it skipped combining
} DerivedFold;

// Two attempts at one map partition, both of which were read.
typedef struct {
    int32_t first, second;
} MixedCopies;

typedef struct {
    Role *roles; // by task
    ARENA_LIST(Draw) draws;
    ARENA_LIST(DerivedFold) folds;
    ARENA_LIST(MixedCopies) mixed;
} Derivation;

// For a stage that the run finished. It lives in `arena`.
Derivation derivation_of(const Results *run, int32_t stage, Arena *arena);
