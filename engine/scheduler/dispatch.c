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

// NULL if no executor can be given it.
static Partition **queue_for(State *state, const Partition *partition, const Reads *reads) {
    const int32_t preferred = placement_preference(state, partition, reads);
    if (preferred == NONE) {
        return &state->queue;
    }
    const int32_t executor = placement_executor(state, partition, preferred);
    return executor == NONE ? NULL : &state->executors[executor].queue;
}

// Notes the cache blocks and the shuffles that a waiting partition lacks. Returns whether it is ready.
bool dispatch_want_inputs(State *state, const Partition *partition, const Reads *reads) {
    g_assert(partition_is_waiting(partition));
    const bool ready = dispatch_inputs_ready(state, reads);
    for (int32_t i = 0; i < reads->uncached.count; i++) {
        int32_t *awaited_by = &state->datasets[reads->uncached.items[i]].awaited_by;
        *awaited_by = ready && (*awaited_by == NONE || *awaited_by == partition->stage) ? partition->stage
                                                                                        : SEVERAL_STAGES;
    }
    for (int32_t i = 0; !ready && i < reads->shuffles.count; i++) {
        Stage *parent = &state->stages[reads->shuffles.items[i]];
        parent->wanted |= parent->missing > 0;
    }
    return ready;
}

// Queues it at the front if it is ready, and returns whether it is.
static bool consider(State *state, Partition *partition, const Reads *reads) {
    const bool ready = dispatch_want_inputs(state, partition, reads);
    Partition **queue = ready ? queue_for(state, partition, reads) : NULL;
    if (queue) {
        partition->next_queued = *queue;
        *queue = partition;
    }
    return ready;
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
    state->ready_barriers.count = 0;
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
            (is_barrier_stage(state, s) && only_job == NONE ? barrier_survey : survey_stage)(state, s);
        }
    }
    state->stale_survey = only_job != NONE;
}

void dispatch_retry(State *state, Partition *partition) {
    const Stage *stage = &state->stages[partition->stage];
    state->stale_survey |= is_barrier_stage(state, partition->stage);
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
        if (executor->busy >= state->setup->cluster.cores || !placement_takes_tasks(state, e)) {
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
    // A survey may find a barrier stage that can never start.
    while (state->may_abort || state->stale_survey) {
        if (state->may_abort) {
            jobs_abort_hopeless(state);
        } else {
            dispatch_survey(state, NONE);
        }
    }
    barriers_launch(state);
    while (launch_next(state)) {
    }
}
