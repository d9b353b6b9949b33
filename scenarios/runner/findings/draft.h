// A scenario being rewritten: its job and cluster, without the user's faults, order and expectations.
#pragma once

#include "faults/explore/subject.h"
#include "scenarios/runner/load/document.h"
#include "scenarios/runner/load/scenario.h"

Node *draft_of(const Scenario *scenario, Arena *arena, GError **error);

// `graph` is the one that the schedule's numbers refer to; the draft gets names.
void draft_set_faults(Node *draft, Schedule schedule, const Graph *graph, Arena *arena);

// The map under a top-level key, made if it is missing.
Node *draft_section(Node *draft, const char *key, Arena *arena);

// As if it stood beside `origin`.
Scenario *draft_load(const Node *draft, const Scenario *origin, GError **error);

// The scenario's job under a schedule, through the same YAML that a finding is written in.
Scenario *scenario_with_schedule(const Scenario *scenario, Schedule schedule, GError **error);

Schedule scenario_schedule(const Scenario *scenario, Arena *arena);
