// Ties a trace to the contents of the files that its run read.
#pragma once

#include "scenarios/runner/load/scenario.h"

// Sets the header's inputs from the files as they are now.
bool inputs_record(const Scenario *scenario, TraceHeader *header, Arena *arena, GError **error);

// Fails unless the scenario reads just the files that the header recorded, with the same contents.
bool inputs_verify(const Scenario *scenario, const TraceHeader *header, GError **error);
