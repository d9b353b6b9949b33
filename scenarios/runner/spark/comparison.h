// A verdict on Spark beside the one on restage's own engine, its `counterpart`.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// The trace has the stages that Spark's log shows; the summary has those of the scenario's plan.
Summary spark_summarize(const Trace *trace, const Graph *planned, Arena *arena);

// Moves the failures that only restage's placement or policy could have avoided to `differences`.
void spark_set_differences_aside(Verdict *verdict);

void spark_describe_side_by_side(GString *out, const Verdict *verdict);
