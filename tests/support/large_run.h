#pragma once

#include "engine/trace/trace.h"

// A correct run of one shuffle on eight executors. The first dies after the maps, and its outputs are redone.
Trace *large_run(int32_t maps, int32_t reducers);
