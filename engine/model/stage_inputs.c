#include "engine/model/stage_inputs.h"

StageInputs stage_inputs(const Graph *graph, int32_t stage, Arena *arena) {
    StageInputs inputs = {0};
    const int32_t top = graph->stages[stage].dataset;
    bool *reached = ARENA_NEW(arena, bool, top + 1);
    reached[top] = true;
    for (int32_t d = top; d >= 0; d--) {
        const GraphDataset *dataset = &graph->datasets[d];
        if (reached[d] && dataset->checkpoint_stage != NONE) {
            *ARENA_PUSH(arena, inputs.checkpoints) = dataset->checkpoint_stage;
        }
        for (int32_t i = 0; reached[d] && i < dataset->dependency_count; i++) {
            const Dependency *dependency = &dataset->dependencies[i];
            if (dependency->kind == DEPENDENCY_SHUFFLE) {
                *ARENA_PUSH(arena, inputs.shuffles) = dependency->stage;
            } else {
                reached[dependency->parent] = true;
                inputs.renumbers |= dependency->kind != DEPENDENCY_ONE_TO_ONE;
            }
        }
    }
    return inputs;
}
