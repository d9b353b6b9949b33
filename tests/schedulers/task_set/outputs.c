// Registering outputs, rolling back what read a replaced one, and hearing that they are lost.
#include "state.h"

enum {
    RESUBMIT_DELAY_MS = 200
};

void ts_output_withdraw(State *state, Task *copy, Reason reason) {
    Stage *stage = copy->partition->stage;
    g_assert(copy->partition->output == copy);
    copy->partition->output = NULL;
    stage->outputs--;
    stage->lost_indeterminate_output |= stage->is_map && copy->indeterminate && reason != REASON_ROLLBACK;
    ts_command(state, EVENT_UNREGISTER, id_of(copy))->reason = reason;
}

static bool reads_any(State *state, int32_t dataset, int32_t partition, const bool *stages) {
    const IndexList shuffles = ts_lineage_through_caches(state, dataset, partition).shuffles;
    for (int32_t i = 0; i < shuffles.count; i++) {
        if (stages[shuffles.items[i]]) {
            return true;
        }
    }
    return false;
}

static void roll_back_stage(State *state, Stage *stage, bool *outdated) {
    const int32_t dataset = state->setup->graph.stages[stage->index].dataset;
    FOR_EACH_PARTITION (partition, stage) {
        if (!partition->asked_for || !reads_any(state, dataset, partition->index, outdated)) {
            continue;
        }
        outdated[stage->index] = true;
        if (partition->output && !stage->is_map && state->on[ABORT_ON_ROLLBACK]) {
            ts_job_abort(state, stage, REASON_ROLLBACK);
            return;
        }
        ts_partition_cancel(state, partition);
        if (partition->output) {
            ts_output_withdraw(state, partition->output, REASON_ROLLBACK);
        }
        ts_set_retire(stage);
    }
}

static void roll_back(State *state, const Stage *changed) {
    const Graph *graph = &state->setup->graph;
    bool *outdated = ARENA_NEW(state->arena, bool, graph->stage_count);
    outdated[changed->index] = true;
    FOR_EACH_STAGE (stage, state) {
        roll_back_stage(state, stage, outdated);
    }
    for (int32_t d = 0; !state->on[ROLLBACK_KEEPS_CACHE] && d < graph->dataset_count; d++) {
        for (int32_t p = 0; graph->datasets[d].cached && p < graph->datasets[d].partitions; p++) {
            if (reads_any(state, d, p, outdated)) {
                ts_block_forget(state, (BlockId){d, p, NONE});
            }
        }
    }
}

void ts_output_register(State *state, Task *task) {
    Partition *partition = task->partition;
    Stage *stage = partition->stage;
    const Task *replaced = partition->last_output;
    g_assert(!partition->output);
    partition->output = partition->last_output = task;
    stage->outputs++;
    ts_command(state, EVENT_REGISTER, id_of(task));
    if (!state->on[LEAVE_LOSERS]) {
        ts_partition_cancel(state, partition);
    }
    if (!state->on[FAILURES_NEVER_CLEARED]) {
        partition->failures = task->set->failures[partition->index] = 0;
    }
    if (!stage->is_map) {
        ts_job_finish_if_complete(state, stage);
        return;
    }
    if (stage->outputs == stage->size && !state->on[LIFELONG_CHARGES]) {
        stage->charges = 0;
    }
    if (replaced && (replaced->indeterminate || task->indeterminate) && !state->on[NO_ROLLBACK]) {
        roll_back(state, stage);
    }
}

static Task *registered_copy(const State *state, TaskId named) {
    Task *copy = state->stages[named.stage].partitions[named.partition].output;
    return copy && copy->attempt == named.attempt ? copy : NULL;
}

static bool is_map_output(const Task *task) {
    return task->partition->output == task && task->partition->stage->is_map;
}

static void withdraw_neighbours(State *state, const Task *failed) {
    const Cluster *cluster = &state->setup->cluster;
    for (int32_t i = 0; i < state->tasks.count; i++) {
        Task *copy = state->tasks.items[i];
        const bool near =
            state->setup->policy.recovery == RECOVERY_HOST
                ? cluster_host_of(cluster, copy->executor) == cluster_host_of(cluster, failed->executor)
                : copy->executor == failed->executor && copy->incarnation == failed->incarnation;
        if (near && is_map_output(copy)) {
            ts_output_withdraw(state, copy, REASON_COLLATERAL);
        }
    }
}

static void charge(State *state, Task *reader, bool names_registered_copy) {
    Stage *stage = reader->partition->stage;
    const bool counts = state->on[CHARGE_BY_SET]
                            ? !reader->set->charged
                            : names_registered_copy && reader->epoch >= stage->charged_epoch;
    if (counts || state->on[EVERY_FAILURE_CHARGES]) {
        reader->set->charged = true;
        stage->charged_epoch = state->epoch;
        if (++stage->charges >= state->setup->policy.max_stage_attempts) {
            stage->limit = stage->limit ?: REASON_STAGE_ATTEMPTS;
        }
    }
}

static void fail_set(State *state, Task *reader, bool names_registered_copy) {
    if (reader->set->retired && state->on[CRASH]) {
        state->crash = "a fetch failure from a task set that is not active";
    }
    charge(state, reader, names_registered_copy);
    if (reader->partition->stage->active == reader->set) {
        ts_set_retire(reader->partition->stage);
    }
    if (state->on[RESUBMIT_DELAY] && !state->resubmit_timer) {
        state->resubmit_timer = ts_set_timer(state, RESUBMIT_DELAY_MS);
    }
}

// `was` is the reader's state before this report.
void ts_on_fetch_failed(State *state, Task *reader, TaskState was, TaskId named) {
    if (was != TASK_RUNNING && !(was == TASK_CANCELLED && state->on[BELIEVE_CANCELLED]) &&
        !(was == TASK_LOST && state->on[BELIEVE_LOST])) {
        return;
    }
    if (reader->set->retired && state->on[IGNORE_RETIRED]) {
        return;
    }
    state->epoch++;
    Stage *source = &state->stages[named.stage];
    Task *failed = state->on[UNREGISTER_BY_PARTITION] ? source->partitions[named.partition].output
                                                      : registered_copy(state, named);
    if (was == TASK_RUNNING) {
        fail_set(state, reader, failed != NULL);
    }
    if (failed) {
        Executor *server = &state->executors[failed->executor];
        if (server->incarnation == failed->incarnation) {
            server->fetch_failed_epoch = state->epoch;
        }
        ts_output_withdraw(state, failed, REASON_FETCH_FAILED);
    }
    if (failed && (state->setup->policy.recovery != RECOVERY_PRECISE || state->on[DROP_EXECUTOR])) {
        withdraw_neighbours(state, failed);
    } else if (failed && !state->on[NEVER_CHECK]) {
        source->checks++;
        ts_command(state, EVENT_CHECK_OUTPUTS, (TaskId){source->index, NONE, NONE});
    }
}

void ts_on_outputs_checked(State *state, const Event *event) {
    Stage *stage = &state->stages[event->task.stage];
    stage->checks = MAX(stage->checks - 1, 0);
    for (int32_t i = 0; i < event->count; i++) {
        Task *copy = registered_copy(state, event->copies[i]);
        if (copy) {
            ts_output_withdraw(state, copy, REASON_FOUND_MISSING);
        }
    }
}

void ts_outputs_lose_process(State *state, int32_t executor, int32_t incarnation) {
    for (int32_t i = 0; i < state->tasks.count; i++) {
        Task *copy = state->tasks.items[i];
        if (copy->executor == executor && copy->incarnation <= incarnation && is_map_output(copy)) {
            ts_output_withdraw(state, copy, REASON_EXECUTOR_LOST);
        }
    }
}
