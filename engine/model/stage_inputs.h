// What the tasks of a stage might read, whichever their partition and whatever is cached.
#pragma once

#include "engine/base/arena.h"
#include "engine/model/graph.h"

typedef struct {
    IndexList shuffles;    // map stages
    IndexList checkpoints; // checkpoint stages
    bool renumbers; // a union or a coalesce stands between its partitions and the reducers that they read
} StageInputs;

StageInputs stage_inputs(const Graph *graph, int32_t stage, Arena *arena);
