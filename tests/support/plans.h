// Plans from a few lines of a scenario file.
#pragma once

#include "engine/plan/dataset.h"
#include "scenarios/runner/load/scenario.h"

// Input paths start from `folder`. A mistake in the text fails the test.
Scenario *scenario_from_text(const char *text, const char *folder);

// These fail the test if there is no such name.
int32_t dataset_named(const Scenario *scenario, const char *name);
int32_t stage_named(const Scenario *scenario, const char *name);
