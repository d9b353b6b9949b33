// Single tasks: their slots, their ends and their failures.
#include "state.h"

Task *ts_task_find(const State *state, TaskId id) {
    Task *task = state->stages[id.stage].partitions[id.partition].latest;
    while (task && task->attempt != id.attempt) {
        task = task->earlier;
    }
    return task;
}

void ts_task_launch(State *state, Partition *partition, TaskSet *set, int32_t executor, bool speculative) {
    const int32_t dataset = state->setup->graph.stages[partition->stage->index].dataset;
    Task *task = ARENA_NEW(state->arena, Task, 1);
    *task = (Task){.partition = partition,
                   .set = set,
                   .earlier = partition->latest,
                   .attempt = partition->latest ? partition->latest->attempt + 1 : 0,
                   .executor = executor,
                   .incarnation = state->executors[executor].incarnation,
                   .epoch = state->epoch,
                   .state = TASK_RUNNING,
                   .indeterminate = ts_lineage_through_caches(state, dataset, partition->index).indeterminate,
                   .speculated = speculative};
    *ARENA_PUSH(state->arena, state->tasks) = task;
    partition->latest = task;
    partition->running++;
    state->executors[executor].free_slots--;

    const Inputs *inputs = ts_inputs_of(state, partition);
    BlockId *blocks = ARENA_NEW(state->arena, BlockId, inputs->blocks.count);
    for (int32_t i = 0; i < inputs->blocks.count; i++) {
        const DatasetPartition block = inputs->blocks.items[i];
        blocks[i] = (BlockId){block.dataset, block.partition, ts_block_holder(state, block, executor)};
    }
    Event *launch = ts_command(state, EVENT_LAUNCH, id_of(task));
    launch->executor = executor;
    launch->incarnation = task->incarnation;
    launch->speculative = speculative;
    launch->blocks = blocks;
    launch->count = inputs->blocks.count;
}

void ts_task_end(State *state, Task *task, TaskState how) {
    g_assert(task->state == TASK_RUNNING);
    task->state = how;
    task->partition->running--;
    state->executors[task->executor].free_slots++;
    if (task->partition->committer == task && !(state->on[COMMIT_RIGHT_KEPT] && how == TASK_LOST)) {
        task->partition->committer = NULL;
    }
}

void ts_task_cancel(State *state, Task *task) {
    if (task->state == TASK_RUNNING) {
        ts_task_end(state, task, TASK_CANCELLED);
        ts_command(state, EVENT_CANCEL_TASK, id_of(task));
    }
}

void ts_partition_cancel(State *state, const Partition *partition) {
    for (Task *task = partition->latest; task; task = task->earlier) {
        ts_task_cancel(state, task);
    }
}

void ts_task_count_failure(State *state, Task *task) {
    Partition *partition = task->partition;
    if (partition->output) {
        return;
    }
    task->failed = true;
    int32_t *failures =
        state->on[FAILURES_BY_SET] ? &task->set->failures[partition->index] : &partition->failures;
    if (++*failures >= state->setup->policy.max_task_failures + state->on[ONE_FAILURE_TOO_MANY]) {
        partition->stage->limit = partition->stage->limit ?: REASON_TASK_FAILURES;
    }
}

static int32_t emptiest_other(const State *state, int32_t executor) {
    int32_t best = NONE;
    for (int32_t e = 0; e < state->setup->cluster.executors; e++) {
        if (e != executor && state->executors[e].state == EXECUTOR_UP &&
            (best == NONE || state->executors[e].free_slots > state->executors[best].free_slots)) {
            best = e;
        }
    }
    return best;
}

// Like any task, a speculative attempt takes a free slot. With none, the straggler is left to run alone.
void ts_speculate(State *state, Task *straggler, int32_t executor) {
    straggler->speculated = true;
    if (straggler->set->retired) {
        return;
    }
    if (executor == NONE) {
        executor =
            state->on[SPECULATE_BESIDE] ? straggler->executor : emptiest_other(state, straggler->executor);
    }
    if (executor != NONE && state->executors[executor].state == EXECUTOR_UP &&
        state->executors[executor].free_slots > 0 && straggler->partition->running == 1 &&
        is_missing(straggler->partition) && ts_inputs_are_ready(state, straggler->partition)) {
        ts_task_launch(state, straggler->partition, straggler->set, executor, true);
    }
}
