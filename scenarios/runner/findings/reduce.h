// Shrinks the job around a failure: its partitions, jobs, datasets and cluster, and its faults again after
// each.
#pragma once

#include "faults/explore/shrink.h"
#include "scenarios/runner/findings/harness.h"

// With as much effort as suits the cost of a run.
Goal goal_for(const Harness *harness, SubjectKind kind, OracleRule rule, uint64_t seed);

// Given a schedule that is shrunk already, returns a scenario whose faults make `rule` the first to break in
// that kind of world, and from which nothing more can go.
Scenario *reduce_failure(Harness *harness, const Scenario *scenario, SubjectKind kind, Schedule schedule,
                         OracleRule rule, GError **error);
