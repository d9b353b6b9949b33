// An indeterminate output has a new copy, or an indeterminate cache block a new version,
// so all that came from the old one is discarded.
#include "engine/scheduler/state.h"

static bool reads_marked_stage(const State *state, const Reads *reads) {
    for (int32_t i = 0; i < reads->shuffles.count; i++) {
        if (state->stages[reads->shuffles.items[i]].marked) {
            return true;
        }
    }
    return false;
}

static void discard(State *state, Partition *partition) {
    attempts_cancel_partition(state, partition);
    if (partition->registered) {
        tracker_unregister(state, partition, REASON_ROLLBACK);
    }
}

static void discard_derived_partitions(State *state, int32_t index) {
    Stage *stage = &state->stages[index];
    for (int32_t p = 0; p < state->setup->graph.stages[index].partitions; p++) {
        Partition *partition = &stage->partitions[p];
        if (partition->in_job &&
            reads_marked_stage(state, lineage_walk_partition(state, partition, THROUGH_CACHE))) {
            stage->marked = true;
            discard(state, partition);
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

bool rollback_note_launch(State *state, Partition *partition) {
    const Reads *lineage = lineage_walk_partition(state, partition, THROUGH_CACHE);
    for (int32_t i = 0; lineage->indeterminate && i < lineage->cached.count; i++) {
        const DatasetPartition at = lineage->cached.items[i];
        UnstableBlock **blocks = &state->datasets[at.dataset].unstable;
        if (!*blocks) {
            *blocks =
                ARENA_NEW(state->arena, UnstableBlock, state->setup->graph.datasets[at.dataset].partitions);
        }
        *ARENA_PUSH(state->arena, (*blocks)[at.partition].users) = partition;
    }
    return lineage->indeterminate;
}

void rollback_if_recomputed(State *state, BlockId block, const Partition *writer, int64_t serial) {
    Dataset *dataset = &state->datasets[block.dataset];
    if (!dataset->unstable ||
        !lineage_walk(state, (DatasetPartition){block.dataset, block.partition}, THROUGH_CACHE)
             ->indeterminate) {
        return;
    }
    UnstableBlock *unstable = &dataset->unstable[block.partition];
    if (!unstable->ever_cached) {
        unstable->ever_cached = true;
        unstable->cached_since = state->launches;
    }
    if (serial < unstable->cached_since) {
        return;
    }
    unstable->ever_replaced = true;
    state->stale_survey = true;
    for (int32_t executor = 0; executor < state->setup->cluster.executors; executor++) {
        if (executor != block.executor) {
            tracker_drop_block(state, (BlockId){block.dataset, block.partition, executor});
        }
    }
    for (int32_t i = 0; i < unstable->users.count; i++) {
        Partition *user = unstable->users.items[i];
        const bool is_map = is_map_stage(state, user->stage);
        if (user != writer && (is_map || state->stages[user->stage].job_running)) {
            discard(state, user);
            if (is_map && user->ever_registered) {
                rollback_readers_of(state, user->stage);
            }
        }
    }
}
