#pragma once

#include "faults/explore/explore.h"

// What one run adds to a Coverage.
typedef struct {
    uint32_t faults; // a bit for each FaultKind
    uint32_t paths;
    bool failed;
} RunCoverage;

RunCoverage run_coverage(Schedule schedule, const Execution *execution, const History *history, bool failed);
void coverage_count(Coverage *coverage, RunCoverage reached);
void coverage_merge(Coverage *coverage, const Coverage *other);
