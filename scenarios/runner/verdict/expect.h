// Holds a finished run against the scenario's `expect` and against its own faults.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// Adds a failure for each miss. `results` is checked by the driver, which alone has them.
void expectations_check(Verdict *verdict);

// Whether a simulation lacks this figure.
bool metric_needs_data(StageMetric metric);

const char *rule_place(const Scenario *scenario, const Rule *rule);

// Whether it is the firing of one of so many rules.
bool is_firing(const Event *event, int32_t rule_count);
// A flag for each rule.
const bool *rules_fired(const EventList *events, int32_t rule_count, Arena *arena);
// Takes the fault's name and its place.
#define NEVER_FIRED "%s (%s) never fired: its moment did not come, or it found nothing to act on"
