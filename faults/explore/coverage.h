#pragma once

#include "faults/explore/explore.h"

// What one run adds to a Coverage.
typedef struct {
    uint32_t faults; // a bit for each FaultKind
    uint32_t paths;
    bool failed;
} Reached;

Reached reached_by(Schedule schedule, const Probe *probe, const History *history);
void coverage_count(Coverage *coverage, Reached reached);
void coverage_merge(Coverage *coverage, const Coverage *other);

static inline bool scope_is_out_of_time(const Scope *scope) {
    return scope->deadline != 0 && g_get_monotonic_time() >= scope->deadline;
}
