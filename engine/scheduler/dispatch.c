// Decides what is needed and ready, and where it runs.
//
// A survey walks down from the running jobs and queues every ready partition on its executor. It is redone
// only when needs can have changed, so an ordinary report costs one pop.
#include "engine/scheduler/state.h"

bool dispatch_inputs_ready(const State *state, const Reads *reads) {
    for (int32_t i = 0; i < reads->shuffles.count; i++) {
        const Stage *parent = &state->stages[reads->shuffles.items[i]];
        if (parent->missing > 0 || parent->checks > 0) {
            return false;
        }
    }
    return true;
}

// The queue of `home`, or of the next executor that is alive or about to be; NULL if there is none.
static Partition **queue_from(State *state, int32_t home) {
    const int32_t executors = state->setup->cluster.executors;
    for (int32_t i = 0; i < executors; i++) {
        Executor *executor = &state->executors[home + i < executors ? home + i : home + i - executors];
        if (executor->status == EXECUTOR_ALIVE || executor->status == EXECUTOR_REPLACING) {
            return &executor->queue;
        }
    }
    return NULL;
}

static Partition **queue_for(State *state, const Partition *partition, const Reads *reads) {
    const int32_t home = partition->index % state->setup->cluster.executors;
    if (partition->pin && partition->launches < partition->pin->count) {
        return queue_from(state, partition->pin->executors[partition->launches]);
    }
    if (state->setup->cluster.placement == PLACEMENT_ANY) {
        return &state->queue;
    }
    return queue_from(state,
                      reads->cached.count ? tracker_block_holder(state, reads->cached.items[0], home) : home);
}

// Queues a waiting partition at the front, or else wants the shuffles that it lacks. Returns whether it is
// ready.
static bool consider(State *state, Partition *partition, const Reads *reads) {
    g_assert(partition_is_waiting(partition));
    const bool ready = dispatch_inputs_ready(state, reads);
    for (int32_t i = 0; i < reads->uncached.count; i++) {
        int32_t *awaited_by = &state->datasets[reads->uncached.items[i]].awaited_by;
        *awaited_by = ready && (*awaited_by == NONE || *awaited_by == partition->stage) ? partition->stage
                                                                                        : SEVERAL_STAGES;
    }
    if (ready) {
        Partition **queue = queue_for(state, partition, reads);
        if (queue) {
            partition->next_queued = *queue;
            *queue = partition;
        }
        return true;
    }
    for (int32_t i = 0; i < reads->shuffles.count; i++) {
        Stage *parent = &state->stages[reads->shuffles.items[i]];
        parent->wanted |= parent->missing > 0;
    }
    return false;
}

static void survey_stage(State *state, int32_t stage) {
    const Reads *reads = NULL;
    for (int32_t p = state->setup->graph.stages[stage].partitions - 1; p >= 0; p--) {
        Partition *partition = &state->stages[stage].partitions[p];
        if (!partition_is_waiting(partition)) {
            continue;
        }
        if (!reads || reads->varies) {
            reads = lineage_walk_partition(state, partition, STOP_AT_CACHE);
        }
        if (!consider(state, partition, reads) && !reads->varies) {
            return;
        }
    }
}

// With `only_job`, it finds what that one job wants, and the survey stays stale.
void dispatch_survey(State *state, int32_t only_job) {
    const Graph *graph = &state->setup->graph;
    state->stale_survey = only_job != NONE;
    state->queue = NULL;
    for (int32_t e = 0; e < state->setup->cluster.executors; e++) {
        state->executors[e].queue = NULL;
    }
    for (int32_t d = 0; d < graph->dataset_count; d++) {
        state->datasets[d].awaited_by = NONE;
    }
    for (int32_t s = 0; s < graph->stage_count; s++) {
        state->stages[s].wanted = state->stages[s].job_running && (only_job == NONE || only_job == s);
    }
    for (int32_t s = graph->stage_count - 1; s >= 0; s--) {
        // A stage that is being checked waits for the answer, so that all its losses are repaired together.
        if (state->stages[s].wanted && (state->stages[s].checks == 0 || only_job != NONE)) {
            survey_stage(state, s);
        }
    }
}

void dispatch_retry(State *state, Partition *partition) {
    const Stage *stage = &state->stages[partition->stage];
    if (!state->stale_survey && stage->wanted && stage->checks == 0 && partition_is_waiting(partition)) {
        state->stale_survey =
            !consider(state, partition, lineage_walk_partition(state, partition, STOP_AT_CACHE));
    }
}

static bool comes_before(const Partition *a, const Partition *b) {
    return a && (!b || a->stage < b->stage || (a->stage == b->stage && a->index < b->index));
}

static bool launch_next(State *state) {
    Partition *none = NULL;
    Partition **first = &none;
    int32_t chosen = NONE;
    for (int32_t e = 0; e < state->setup->cluster.executors; e++) {
        Executor *executor = &state->executors[e];
        if (executor->status != EXECUTOR_ALIVE || executor->busy >= state->setup->cluster.cores) {
            continue;
        }
        Partition **queue = comes_before(state->queue, executor->queue) ? &state->queue : &executor->queue;
        if (comes_before(*queue, *first)) {
            first = queue;
            chosen = e;
        }
    }
    Partition *partition = *first;
    if (partition) {
        *first = partition->next_queued;
        attempt_launch(state, partition, chosen, false);
    }
    return partition != NULL;
}

void dispatch_launch(State *state) {
    if (state->stale_survey) {
        dispatch_survey(state, NONE);
    }
    while (launch_next(state)) {
    }
}
