#include "faults/explore/lineage.h"

static IndexList shuffles_above(const Graph *graph, int32_t stage, bool across_shuffles, Arena *arena) {
    const int32_t top = graph->stages[stage].dataset;
    g_autofree bool *reached = g_new0(bool, (size_t)top + 1);
    reached[top] = true;
    IndexList shuffles = {0};
    for (int32_t index = top; index >= 0; index--) {
        for (int32_t i = 0; reached[index] && i < graph->datasets[index].dependency_count; i++) {
            const Dependency *dependency = &graph->datasets[index].dependencies[i];
            if (dependency->kind == DEPENDENCY_SHUFFLE) {
                *ARENA_PUSH(arena, shuffles) = dependency->stage;
            }
            reached[dependency->parent] |= across_shuffles || dependency->kind != DEPENDENCY_SHUFFLE;
        }
    }
    return shuffles;
}

static void widen(PartitionRange *range, PartitionRange more) {
    if (more.first < more.end) {
        *range = range->first < range->end
                     ? (PartitionRange){MIN(range->first, more.first), MAX(range->end, more.end)}
                     : more;
    }
}

static PartitionRange *find_reducers(const Graph *graph, const GraphStage *stage, IndexList parents,
                                     Arena *arena) {
    PartitionRange *all = ARENA_NEW(arena, PartitionRange, (size_t)stage->partitions * (size_t)parents.count);
    g_autofree PartitionRange *reached = g_new0(PartitionRange, (size_t)stage->dataset + 1);
    g_autofree PartitionRange *by_shuffle = g_new0(PartitionRange, graph->stage_count);
    for (int32_t partition = 0; parents.count > 0 && partition < stage->partitions; partition++) {
        reached[stage->dataset] = (PartitionRange){partition, partition + 1};
        for (int32_t index = stage->dataset; index >= 0; reached[index--] = (PartitionRange){0}) {
            const GraphDataset *dataset = &graph->datasets[index];
            for (int32_t i = 0; reached[index].end > 0 && i < dataset->dependency_count; i++) {
                const Dependency *dependency = &dataset->dependencies[i];
                if (dependency->kind == DEPENDENCY_SHUFFLE) {
                    widen(&by_shuffle[dependency->stage], reached[index]);
                } else {
                    widen(&reached[dependency->parent],
                          narrow_parents_of_range(graph, dataset, dependency, reached[index]));
                }
            }
        }
        for (int32_t i = 0; i < parents.count; i++) {
            all[(size_t)partition * (size_t)parents.count + (size_t)i] = by_shuffle[parents.items[i]];
            by_shuffle[parents.items[i]] = (PartitionRange){0};
        }
    }
    return all;
}

const Lineage *lineage_new(const Graph *graph, Arena *arena) {
    Lineage *lineage = ARENA_NEW(arena, Lineage, 1);
    lineage->parents = ARENA_NEW(arena, IndexList, graph->stage_count);
    lineage->reducers = ARENA_NEW(arena, PartitionRange *, graph->stage_count);
    lineage->of_job = ARENA_NEW(arena, IndexList, graph->job_count);
    for (int32_t stage = 0; stage < graph->stage_count; stage++) {
        lineage->parents[stage] = shuffles_above(graph, stage, false, arena);
        lineage->reducers[stage] =
            find_reducers(graph, &graph->stages[stage], lineage->parents[stage], arena);
    }
    for (int32_t job = 0; job < graph->job_count; job++) {
        lineage->of_job[job] = shuffles_above(graph, graph->jobs[job].stage, true, arena);
    }
    return lineage;
}

int64_t graph_task_count(const Graph *graph) {
    int64_t tasks = 0;
    for (int32_t stage = 0; stage < graph->stage_count; stage++) {
        tasks += graph->stages[stage].partitions;
    }
    return tasks;
}
