// Which shuffles each stage and job can read: what the search prunes and aims by.
#pragma once

#include "engine/base/arena.h"
#include "engine/trace/graph.h"

typedef ARENA_LIST(int32_t) StageList;

typedef struct {
    StageList *parents; // by stage: the map stages that its tasks may fetch from
    StageList *of_job;  // by job: every map stage in its lineage
} Lineage;

const Lineage *lineage_new(const Graph *graph, Arena *arena);
