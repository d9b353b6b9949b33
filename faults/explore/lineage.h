// Which shuffles each stage and job can read: what the search prunes and aims by.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/index_list.h"
#include "engine/model/narrow.h"

typedef struct {
    // By stage, then by partition and parent: the blocks of each map output that it may fetch.
    PartitionRange **reducers;
    IndexList *parents; // by stage: the map stages that its tasks may fetch from
    IndexList *of_job;  // by job: every map stage in its lineage
} Lineage;

const Lineage *lineage_new(const Graph *graph, Arena *arena);

// One entry for each of the stage's parents. They differ from the task's own partition behind a union or
// coalesce.
static inline const PartitionRange *lineage_reducers(const Lineage *lineage, int32_t stage,
                                                     int32_t partition) {
    return lineage->reducers[stage] + (size_t)partition * (size_t)lineage->parents[stage].count;
}

int64_t graph_task_count(const Graph *graph);
