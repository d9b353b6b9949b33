// What each partition reads, and where the cache blocks are.
#include "state.h"

static void walk(State *state, int32_t index, int32_t partition, bool use_cache, Inputs *inputs) {
    const Graph *graph = &state->setup->graph;
    const GraphDataset *dataset = &graph->datasets[index];
    if (state->visits[index][partition] == state->walks ||
        (dataset->checkpoint_stage != NONE && state->stages[dataset->checkpoint_stage].job_succeeded)) {
        return;
    }
    state->visits[index][partition] = state->walks;
    if (use_cache && dataset->cached && state->holders[index][partition].count > 0) {
        *ARENA_PUSH(state->arena, inputs->blocks) = (DatasetPartition){index, partition};
        return;
    }
    inputs->indeterminate |= dataset->declared_indeterminate;
    for (int32_t d = 0; d < dataset->dependency_count; d++) {
        const Dependency *dependency = &dataset->dependencies[d];
        if (dependency->kind == DEPENDENCY_SHUFFLE) {
            *ARENA_PUSH(state->arena, inputs->shuffles) = dependency->stage;
            continue;
        }
        const int64_t parents = graph->datasets[dependency->parent].partitions;
        int64_t first = partition - (dependency->kind == DEPENDENCY_RANGE ? dependency->offset : 0);
        int64_t end = first + 1;
        if (dependency->kind == DEPENDENCY_COALESCE) {
            first = first * parents / dataset->partitions;
            end = end * parents / dataset->partitions;
        }
        for (int64_t p = MAX(first, 0); p < MIN(end, parents); p++) {
            walk(state, dependency->parent, (int32_t)p, use_cache, inputs);
        }
    }
}

static Inputs trace_back(State *state, int32_t dataset, int32_t partition, bool use_cache) {
    Inputs inputs = {0};
    state->walks++;
    walk(state, dataset, partition, use_cache, &inputs);
    return inputs;
}

Inputs ts_lineage_through_caches(State *state, int32_t dataset, int32_t partition) {
    return trace_back(state, dataset, partition, false);
}

const Inputs *ts_inputs_of(State *state, Partition *partition) {
    if (partition->inputs_version != state->lineage_version) {
        const int32_t dataset = state->setup->graph.stages[partition->stage->index].dataset;
        partition->inputs = trace_back(state, dataset, partition->index, true);
        partition->inputs_version = state->lineage_version;
    }
    return &partition->inputs;
}

bool ts_inputs_are_ready(State *state, Partition *partition) {
    const IndexList *shuffles = &ts_inputs_of(state, partition)->shuffles;
    for (int32_t i = 0; i < shuffles->count; i++) {
        const Stage *parent = &state->stages[shuffles->items[i]];
        if (parent->outputs < parent->size || parent->checks > 0) {
            return false;
        }
    }
    return true;
}

// Adds to the marked stages all that they descend from.
void ts_mark_ancestors(const State *state, bool *stages) {
    const Graph *graph = &state->setup->graph;
    bool *reached = ARENA_NEW(state->arena, bool, graph->dataset_count);
    for (int32_t s = 0; s < graph->stage_count; s++) {
        reached[graph->stages[s].dataset] |= stages[s];
    }
    for (int32_t index = graph->dataset_count - 1; index >= 0; index--) {
        for (int32_t d = 0; reached[index] && d < graph->datasets[index].dependency_count; d++) {
            const Dependency *dependency = &graph->datasets[index].dependencies[d];
            reached[dependency->parent] = true;
            if (dependency->kind == DEPENDENCY_SHUFFLE) {
                stages[dependency->stage] = true;
            }
        }
    }
}

void ts_block_forget(State *state, BlockId block) {
    IndexList *holders = &state->holders[block.dataset][block.partition];
    for (int32_t i = holders->count - 1; i >= 0; i--) {
        if (block.executor == NONE || holders->items[i] == block.executor) {
            holders->items[i] = holders->items[--holders->count];
            state->lineage_version++;
        }
    }
}

void ts_block_add(State *state, BlockId block) {
    ts_block_forget(state, block);
    *ARENA_PUSH(state->arena, state->holders[block.dataset][block.partition]) = block.executor;
    state->lineage_version++;
}

int32_t ts_block_holder(const State *state, DatasetPartition block, int32_t preferred) {
    const IndexList *holders = &state->holders[block.dataset][block.partition];
    for (int32_t i = 0; i < holders->count; i++) {
        if (holders->items[i] == preferred) {
            return preferred;
        }
    }
    return holders->items[0];
}
