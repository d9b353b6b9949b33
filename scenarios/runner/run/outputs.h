// --output-dir: keeps what a run saved, and never overwrites.
#pragma once

#include "engine/cluster/results.h"
#include "scenarios/runner/load/scenario.h"

// Both do nothing if `folder` is NULL.
bool outputs_check_free(const Scenario *scenario, const char *folder, GError **error);
bool outputs_publish(const Scenario *scenario, const Results *results, const char *folder, GError **error);
