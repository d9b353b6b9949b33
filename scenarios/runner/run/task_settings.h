// What a scenario's tasks are told about their run.
#pragma once

#include "engine/task/task.h"
#include "scenarios/runner/load/scenario.h"

// For the run itself, or for the reference run. `folder` need not exist yet, but its parent must.
TaskSettings task_settings_for(const Scenario *scenario, const char *folder, bool reference);
