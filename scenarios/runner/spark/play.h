// The back end of `run --on spark`, in the terms of the other two.
#pragma once

#include "engine/cluster/results.h"
#include "scenarios/runner/run/drive.h"

// Runs the scenario in the results' folder. It replaces the trace file with Spark's events, keeping the
// header but for its setup, fills in the results, and leaves Spark's logs in the request's folder.
bool spark_play(const Drive *request, Results *results, Arena *arena, GError **error);
