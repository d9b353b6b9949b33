// The facts that reports show and expectations bound, counted from a trace.
#pragma once

#include "scenarios/runner/load/scenario.h"

// Sorted by stage and partition, with repeats.
typedef ARENA_LIST(TaskId) Partitions;

typedef struct {
    int64_t metrics[METRIC_COUNT];
} StageSummary;

typedef struct {
    const Event *done;   // NULL if the job never ended
    const Event *result; // NULL if it has none
} JobSummary;

typedef struct {
    bool simulated;
    bool ended;
    bool hung;
    bool held;    // it hung behind a hold without end
    bool aborted; // any job
    int32_t launches;
    int32_t faults; // firings
    Partitions recomputed;
    Partitions retried;
    StageSummary *stages;
    JobSummary *jobs;
} Summary;

// It points into the trace.
Summary summarize(const Trace *trace, Arena *arena);
