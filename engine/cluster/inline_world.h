// A world with no processes, for runs without faults: each task runs in this thread when it is waited for.
#pragma once

#include "engine/cluster/results.h"
#include "engine/model/setup.h"

// It works in the folder of `results`, whose settings must be `all_local`, and fills them in.
World *inline_world_new(const Setup *setup, Results *results);
void inline_world_free(World *world);
