// Shrinks a failure whole: its faults and their order, then its jobs, cluster and partitions, over and over.
#pragma once

#include "scenarios/runner/explore/rig.h"

// Returns a scenario whose faults make `rule` the first to break, and from which nothing more can go.
// `kind` is the world that the schedule fails in; a real failure is shrunk in the simulator if it shows
// there.
Scenario *reduce_failure(Rig *rig, const Scenario *scenario, SubjectKind kind, Schedule schedule,
                         OracleRule rule, GError **error);
