// Jobs and clusters for a search that was given none.
#pragma once

#include "engine/scheduler/introduction.h"

// A scenario without faults, as YAML. It is the same for the same number and scheduler, and has nothing that
// the scheduler has not said that it handles.
char *generate_scenario(uint64_t number, const Introduction *scheduler);
