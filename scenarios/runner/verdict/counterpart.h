// A verdict on another engine, such as Spark, beside the one on restage's own: its `counterpart`.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// The trace has the stages that the engine's log shows; the summary has those of the scenario's plan.
Summary summarize_as_planned(const Trace *trace, const Graph *planned, Arena *arena);

// Moves the failures that only restage's placement or policy could have avoided to `differences`.
void set_differences_aside(Verdict *verdict);
