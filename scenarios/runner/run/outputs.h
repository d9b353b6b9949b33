// --output-dir: keeps what a run saved, and never overwrites.
#pragma once

#include "engine/cluster/results.h"
#include "scenarios/runner/load/scenario.h"

bool outputs_publish_one(const JobSpec *save, const char *saved, const char *folder, GError **error);

// Both do nothing if `folder` is NULL.
bool outputs_check_free(const Scenario *scenario, const char *folder, GError **error);
bool outputs_publish(const Scenario *scenario, const Results *results, const char *folder, GError **error);
