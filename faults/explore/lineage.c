#include "faults/explore/lineage.h"

static StageList shuffles_above(const Graph *graph, int32_t stage, bool across_shuffles, Arena *arena) {
    const int32_t top = graph->stages[stage].dataset;
    g_autofree bool *reached = g_new0(bool, (size_t)top + 1);
    reached[top] = true;
    StageList shuffles = {0};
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

const Lineage *lineage_new(const Graph *graph, Arena *arena) {
    Lineage *lineage = ARENA_NEW(arena, Lineage, 1);
    lineage->parents = ARENA_NEW(arena, StageList, graph->stage_count);
    lineage->of_job = ARENA_NEW(arena, StageList, graph->job_count);
    for (int32_t stage = 0; stage < graph->stage_count; stage++) {
        lineage->parents[stage] = shuffles_above(graph, stage, false, arena);
    }
    for (int32_t job = 0; job < graph->job_count; job++) {
        lineage->of_job[job] = shuffles_above(graph, graph->jobs[job].stage, true, arena);
    }
    return lineage;
}
