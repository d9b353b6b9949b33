// An indeterminate output has a new copy, so all that came from the old one is discarded.
#include "engine/scheduler/state.h"

static bool reads_marked_stage(const State *state, const Reads *reads) {
    for (int32_t i = 0; i < reads->shuffles.count; i++) {
        if (state->stages[reads->shuffles.items[i]].marked) {
            return true;
        }
    }
    return false;
}

static void discard_derived_partitions(State *state, int32_t index) {
    Stage *stage = &state->stages[index];
    for (int32_t p = 0; p < state->setup->graph.stages[index].partitions; p++) {
        Partition *partition = &stage->partitions[p];
        if (partition->in_job &&
            reads_marked_stage(state, lineage_walk_partition(state, partition, THROUGH_CACHE))) {
            stage->marked = true;
            attempts_cancel_partition(state, partition);
            if (partition->registered) {
                tracker_unregister(state, partition, REASON_ROLLBACK);
            }
        }
    }
}

static void discard_derived_blocks(State *state, int32_t dataset) {
    Holder **holders = state->datasets[dataset].holders;
    for (int32_t p = 0; holders && p < state->setup->graph.datasets[dataset].partitions; p++) {
        if (holders[p] &&
            reads_marked_stage(state, lineage_walk(state, (DatasetPartition){dataset, p}, THROUGH_CACHE))) {
            holders[p] = NULL;
        }
    }
}

void rollback_readers_of(State *state, int32_t stage) {
    const Graph *graph = &state->setup->graph;
    for (int32_t s = 0; s < graph->stage_count; s++) {
        state->stages[s].marked = s == stage;
    }
    for (int32_t s = stage + 1; s < graph->stage_count; s++) {
        if (is_map_stage(state, s) || state->stages[s].job_running) {
            discard_derived_partitions(state, s);
        }
    }
    for (int32_t d = 0; d < graph->dataset_count; d++) {
        discard_derived_blocks(state, d);
    }
    state->stale_survey = true;
}
