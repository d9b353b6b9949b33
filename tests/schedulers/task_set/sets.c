// After each event: which stages are needed, which set each has, and what those launch.
//
// A stage has at most one active set, which its partitions join as their inputs become ready. A set retires
// when one of its tasks fails a fetch, when a member that has yet to start loses an input, and when nothing
// is left for it to do.
#include "state.h"

static bool is_waiting(const Partition *partition) {
    return is_missing(partition) && partition->running == 0;
}

static bool has_task_in(const Partition *partition, const TaskSet *set) {
    const Task *task = partition->running > 0 ? partition->latest : NULL;
    while (task && !(task->state == TASK_RUNNING && task->set == set)) {
        task = task->earlier;
    }
    return task != NULL;
}

static bool is_pending(const State *state, const Partition *partition) {
    const TaskSet *set = partition->stage->active;
    // Beside an attempt that has the right to commit, another could only be denied, again and again.
    return set && !(partition->committer && partition->running > 0) && set->members[partition->index] &&
           is_missing(partition) &&
           (state->on[RELAUNCH_RUNNING] ? !has_task_in(partition, set) : partition->running == 0);
}

static bool has_straggler(Stage *stage) {
    FOR_EACH_PARTITION (partition, stage) {
        if (partition->running > 0 && !has_task_in(partition, stage->active)) {
            return true;
        }
    }
    return false;
}

static bool wants_inputs(const State *state, const Partition *partition) {
    return state->on[EAGER_REPAIR] ? is_missing(partition) : is_waiting(partition);
}

static void need_parents(State *state, Stage *stage) {
    if (state->on[REPAIR_AWAITS_STRAGGLER] && has_straggler(stage)) {
        return;
    }
    bool whole = false;
    FOR_EACH_PARTITION (partition, stage) {
        whole |= state->on[WHOLE_PARENTS] && wants_inputs(state, partition);
    }
    FOR_EACH_PARTITION (partition, stage) {
        if (whole || wants_inputs(state, partition)) {
            const IndexList *shuffles = &ts_inputs_of(state, partition)->shuffles;
            for (int32_t i = 0; i < shuffles->count; i++) {
                Stage *parent = &state->stages[shuffles->items[i]];
                parent->needed |= parent->outputs < parent->size;
            }
        }
    }
}

static void withdraw_all_outputs(State *state, Stage *stage) {
    FOR_EACH_PARTITION (partition, stage) {
        if (partition->output) {
            ts_output_withdraw(state, partition->output, REASON_ROLLBACK);
        }
    }
    stage->lost_indeterminate_output = false;
}

static void find_needed(State *state) {
    FOR_EACH_STAGE (stage, state) {
        stage->needed = stage->job_running;
    }
    for (int32_t s = state->setup->graph.stage_count - 1; s >= 0; s--) {
        Stage *stage = &state->stages[s];
        if (stage->needed && state->on[RERUN_WHOLE] && stage->lost_indeterminate_output) {
            withdraw_all_outputs(state, stage);
        }
        if (stage->needed) {
            need_parents(state, stage);
        }
    }
}

void ts_set_retire(Stage *stage) {
    if (stage->active) {
        stage->active->retired = true;
        stage->active = NULL;
    }
}

static void submit_ready_partitions(State *state, Stage *stage) {
    if (!stage->active) {
        stage->active = ARENA_NEW(state->arena, TaskSet, 1);
        stage->active->members = ARENA_NEW(state->arena, bool, stage->size);
        stage->active->failures = ARENA_NEW(state->arena, int32_t, stage->size);
    }
    FOR_EACH_PARTITION (partition, stage) {
        stage->active->members[partition->index] |=
            is_missing(partition) && ts_inputs_are_ready(state, partition);
    }
}

static bool set_is_over(State *state, Stage *stage) {
    bool unfinished = false;
    FOR_EACH_PARTITION (partition, stage) {
        if (!state->on[LAUNCH_AFTER_LOSS] && is_pending(state, partition) &&
            !ts_inputs_are_ready(state, partition)) {
            return true;
        }
        unfinished |= stage->active->members[partition->index] && is_missing(partition);
    }
    return !unfinished;
}

static bool has_unsubmitted_work(State *state, Stage *stage) {
    FOR_EACH_PARTITION (partition, stage) {
        if (is_waiting(partition) && !is_pending(state, partition) && ts_inputs_are_ready(state, partition)) {
            return true;
        }
    }
    return false;
}

// Since the partition last had an output.
static bool is_excluded(const State *state, const Partition *partition, int32_t executor) {
    for (const Task *task = partition->latest;
         state->on[EXCLUDE_AND_ABORT] && task && task != partition->last_output; task = task->earlier) {
        if (task->failed && task->executor == executor &&
            task->incarnation == state->executors[executor].incarnation &&
            state->executors[executor].state == EXECUTOR_UP) {
            return true;
        }
    }
    return false;
}

// Where a pin or the fixed placement wants it, or NONE for anywhere.
static int32_t home_of(State *state, Partition *partition) {
    const Cluster *cluster = &state->setup->cluster;
    const int32_t attempt = partition->latest ? partition->latest->attempt + 1 : 0;
    for (int32_t i = 0; i < cluster->pin_count; i++) {
        const Pin *pin = &cluster->pins[i];
        if (pin->stage == partition->stage->index && pin->partition == partition->index &&
            attempt < pin->count) {
            return pin->executors[attempt];
        }
    }
    if (cluster->placement == PLACEMENT_ANY) {
        return state->on[ONE_EXECUTOR] ? 0 : NONE;
    }
    const Inputs *inputs = ts_inputs_of(state, partition);
    const int32_t home = partition->index % cluster->executors;
    return inputs->blocks.count > 0 ? ts_block_holder(state, inputs->blocks.items[0], home) : home;
}

static void offer_slots(State *state, Partition *partition) {
    const int32_t count = state->setup->cluster.executors;
    const int32_t home = home_of(state, partition);
    bool some_excluded = false;
    bool some_hope = false;
    for (int32_t i = 0; i < count; i++) {
        const int32_t e = (MAX(home, 0) + i) % count;
        const Executor *executor = &state->executors[e];
        if (is_excluded(state, partition, e)) {
            some_excluded = true;
            continue;
        }
        some_hope |= executor->state != EXECUTOR_GONE;
        if (executor->state == EXECUTOR_UP && executor->free_slots + state->on[OVERFILL_CORES] > 0) {
            ts_task_launch(state, partition, partition->stage->active, e, false);
            return;
        }
        if (home != NONE && (executor->state == EXECUTOR_UP || executor->state == EXECUTOR_RETURNING)) {
            return;
        }
    }
    if (some_excluded && !some_hope) {
        partition->stage->limit = REASON_TASK_FAILURES;
    }
}

void ts_sets_advance(State *state) {
    find_needed(state);
    FOR_EACH_STAGE (stage, state) {
        if (stage->active && set_is_over(state, stage)) {
            ts_set_retire(stage);
        }
        // A stage that is being checked waits for the answer, so that one set repairs all its losses.
        if (!stage->needed || stage->checks > 0) {
            continue;
        }
        if (!state->resubmit_timer && has_unsubmitted_work(state, stage)) {
            submit_ready_partitions(state, stage);
        }
        FOR_EACH_PARTITION (partition, stage) {
            if (!stage->limit && is_pending(state, partition)) {
                offer_slots(state, partition);
            }
        }
    }
}
