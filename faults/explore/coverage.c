#include "faults/explore/coverage.h"

RunCoverage run_coverage(Schedule schedule, const Execution *execution, const History *history, bool failed) {
    RunCoverage reached = {.paths = history->paths, .failed = failed};
    for (int32_t i = 0; i < schedule.count; i++) {
        reached.faults |= (uint32_t)execution->fired[i] << (unsigned)schedule.faults[i].kind;
    }
    return reached;
}

static void count_bits(int64_t *counts, uint32_t bits) {
    for (; bits != 0; bits &= bits - 1) {
        counts[__builtin_ctz(bits)]++;
    }
}

void coverage_count(Coverage *coverage, RunCoverage reached) {
    coverage->runs++;
    coverage->failures += reached.failed;
    count_bits(coverage->faults, reached.faults);
    count_bits(coverage->paths, reached.paths);
}

void coverage_merge(Coverage *coverage, const Coverage *other) {
    coverage->runs += other->runs;
    coverage->failures += other->failures;
    for (int32_t kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        coverage->faults[kind] += other->faults[kind];
    }
    for (int32_t path = 0; path < PATH_COUNT; path++) {
        coverage->paths[path] += other->paths[path];
    }
}
