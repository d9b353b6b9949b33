// The world of real processes, files and sockets.
#pragma once

#include "engine/cluster/results.h"
#include "engine/cluster/spawn.h"
#include "engine/model/setup.h"

// Starts the executors, without waiting for them. It works in the folder of `results`, and fills them in.
// It is never NULL: a failure to start is in its `error`.
World *local_world_new(const Setup *setup, Results *results, const Spawner *spawner);

// Ends every process, and frees the world and the events that it returned. Fails with the world's error, or
// if a process does not exit cleanly.
bool local_world_close(World *world, GError **error);
