// Holds a finished run against the scenario's `expect` and against its own faults.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// Adds a failure for each miss. `results` is checked by the driver, which alone has them.
void expectations_check(Verdict *verdict);

// Whether a simulation lacks this figure.
bool metric_needs_data(StageMetric metric);

// Whether the trace tells if force_spill had enough records to act on.
bool spills_are_known(const Verdict *verdict);

const char *fault_place(const Scenario *scenario, const Fault *fault);

// Whether it is the firing of one of so many faults.
bool is_firing(const Event *event, int32_t fault_count);
// A flag for each fault.
const bool *faults_fired(const EventList *events, int32_t fault_count, Arena *arena);
// Words to follow a fault's name and place, if it had to act on a partition or reducer and did not; else
// NULL.
char *fault_describe_spared(const Injector *injector, const Fault *faults, int32_t index, const Graph *graph);
// Takes the fault's name and its place.
#define NEVER_FIRED "%s (%s) never fired: its moment did not come, or it found nothing to act on"
