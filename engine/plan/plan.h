// Typed datasets with their partitioners, cut into stages. Immutable once built.
#pragma once

#include "engine/model/graph.h"
#include "engine/plan/spec.h"

typedef struct Plan Plan;

// The plan lives in `arena` and borrows the spec. Mistakes are ERROR_INPUT, with their place.
const Plan *plan_build(const PlanSpec *spec, Arena *arena, GError **error);

const PlanSpec *plan_spec(const Plan *plan);
const Graph *plan_graph(const Plan *plan);

// Index in the graph, or NONE with an error that gives the place and the nearest name.
int32_t plan_find_stage(const Plan *plan, const Located *name, GError **error);
int32_t plan_find_dataset(const Plan *plan, const Located *name, GError **error);
