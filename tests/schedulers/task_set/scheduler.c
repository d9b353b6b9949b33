// The step function: each event changes the books, and then jobs at a limit abort and the sets move on.
#include "state.h"

enum {
    STRAGGLER_DELAY_MS = 100,
    MOST_RESTARTS = 500,
};

Event *ts_command(State *state, EventType type, TaskId about) {
    Event *sent = ARENA_PUSH(state->arena, *state->commands);
    *sent = (Event){.type = type, .task = about};
    return sent;
}

int64_t ts_set_timer(State *state, int64_t delay) {
    Event *timer = ts_command(state, EVENT_SET_TIMER, (TaskId){NONE, NONE, NONE});
    timer->delay = delay;
    return timer->number = ++state->timers;
}

static void on_success(State *state, Task *task, const Event *event) {
    Partition *partition = task->partition;
    for (int32_t i = 0; i < event->count; i++) {
        ts_block_add(state, event->blocks[i]);
    }
    const bool distrusted = state->on[DISTRUST_SUCCESS] && partition->stage->is_map &&
                            task->epoch < state->executors[task->executor].fetch_failed_epoch;
    if (is_missing(partition) && !distrusted) {
        ts_output_register(state, task);
    }
}

static void restart_sibling(State *state, const Task *failed) {
    for (int32_t i = 0; i < state->tasks.count; i++) {
        if (state->tasks.items[i]->set == failed->set && state->tasks.items[i]->state == TASK_RUNNING) {
            ts_task_cancel(state, state->tasks.items[i]);
            return;
        }
    }
}

static void on_failure(State *state, Task *task, Reason reason) {
    Executor *executor = &state->executors[task->executor];
    if (state->on[FAILURE_KEEPS_SLOT] && executor->leaked_slots + 1 < state->setup->cluster.cores) {
        executor->leaked_slots++;
        executor->free_slots--;
    }
    if (state->on[FAILURE_RESTARTS_SIBLING]) {
        restart_sibling(state, task);
    }
    if (reason == REASON_FATAL) {
        task->partition->stage->limit = REASON_FATAL;
    } else if (reason != REASON_CANCELLED &&
               (reason != REASON_COMMIT_DENIED || state->on[DENIED_COMMIT_COUNTS])) {
        ts_task_count_failure(state, task);
    }
}

static void on_report(State *state, const Event *event) {
    Task *task = ts_task_find(state, event->task);
    const TaskState was = task->state;
    if (was == TASK_RUNNING) {
        ts_task_end(state, task, TASK_REPORTED);
    } else if (was == TASK_REPORTED && state->on[SLOT_FREED_TWICE]) {
        state->executors[task->executor].free_slots++;
    }
    task->state = TASK_REPORTED;
    if (event->type == EVENT_FETCH_FAILED) {
        ts_on_fetch_failed(state, task, was, event->copy);
    } else if (event->type == EVENT_TASK_SUCCEEDED &&
               (was == TASK_RUNNING || (was == TASK_LOST && state->on[ACCEPT_LOST_SUCCESS]))) {
        on_success(state, task, event);
    } else if (event->type == EVENT_TASK_FAILED && was == TASK_RUNNING) {
        on_failure(state, task, event->reason);
    } else if (event->type == EVENT_CACHE_MISSED && was == TASK_RUNNING) {
        for (int32_t i = 0; i < event->count; i++) {
            ts_block_forget(state, event->blocks[i]);
        }
    }
}

static void on_commit_requested(State *state, const Event *event) {
    Task *task = ts_task_find(state, event->task);
    Partition *partition = task->partition;
    if (task->state == TASK_RUNNING && !partition->output &&
        (!partition->committer || state->on[EVERY_COMMIT_GRANTED])) {
        partition->committer = task;
    }
    ts_command(state, EVENT_COMMIT_REPLY, event->task)->granted = partition->committer == task;
}

static void lose_tasks_and_blocks(State *state, int32_t executor, bool counted) {
    for (int32_t i = 0; i < state->tasks.count; i++) {
        Task *task = state->tasks.items[i];
        if (task->state == TASK_RUNNING && task->executor == executor) {
            ts_task_end(state, task, TASK_LOST);
            if (counted && !state->on[FREE_DEATHS]) {
                ts_task_count_failure(state, task);
            }
        } else if (state->on[DEATH_CANCELS_ALL]) {
            ts_task_cancel(state, task);
        }
    }
    const Graph *graph = &state->setup->graph;
    for (int32_t d = 0; !state->on[BLOCKS_OUTLIVE_EXECUTOR] && d < graph->dataset_count; d++) {
        for (int32_t p = 0; graph->datasets[d].cached && p < graph->datasets[d].partitions; p++) {
            ts_block_forget(state, (BlockId){d, p, executor});
        }
    }
}

static void lose_process(State *state, int32_t number, int32_t incarnation, const Event *announcement) {
    Executor *executor = &state->executors[number];
    if (incarnation >= executor->incarnation) {
        executor->incarnation = incarnation;
        if (executor->state == EXECUTOR_UP) {
            executor->state = EXECUTOR_SUSPECT;
            lose_tasks_and_blocks(state, number, announcement != NULL);
        }
        if (announcement && executor->state != EXECUTOR_GONE) {
            executor->state = announcement->replaced ? EXECUTOR_RETURNING : EXECUTOR_GONE;
        }
    }
    if (!state->setup->policy.shuffle_service || (announcement && announcement->files_lost)) {
        ts_outputs_lose_process(state, number, incarnation);
    }
}

static Executor fresh_executor(const State *state, int32_t incarnation) {
    return (Executor){
        .state = EXECUTOR_UP, .incarnation = incarnation, .free_slots = state->setup->cluster.cores};
}

static void on_executor_added(State *state, const Event *event) {
    if (event->incarnation > state->executors[event->executor].incarnation) {
        lose_process(state, event->executor, event->incarnation - 1, NULL);
        state->executors[event->executor] = fresh_executor(state, event->incarnation);
    }
}

static Task *next_to_speculate_on(const State *state) {
    for (int32_t i = 0; i < state->tasks.count; i++) {
        if (state->tasks.items[i]->state == TASK_RUNNING && !state->tasks.items[i]->speculated) {
            return state->tasks.items[i];
        }
    }
    return NULL;
}

static void on_timer(State *state, int64_t number) {
    if (number == state->resubmit_timer) {
        state->resubmit_timer = 0;
    } else if (number == state->speculation_timer) {
        state->speculation_timer = 0;
        for (Task *task = next_to_speculate_on(state); task; task = next_to_speculate_on(state)) {
            ts_speculate(state, task, NONE);
        }
    }
}

static void on_speculate(State *state, const Event *event) {
    Task *task = state->stages[event->task.stage].partitions[event->task.partition].latest;
    if (task && task->state == TASK_RUNNING) {
        ts_speculate(state, task, event->executor);
    }
}

static void hear(State *state, const Event *event) {
    switch (event->type) {
    case EVENT_JOB_SUBMITTED:
        ts_job_submit(state, event);
        break;
    case EVENT_JOB_CANCELLED:
        if (state->stages[event->task.stage].job_running) {
            ts_job_abort(state, &state->stages[event->task.stage], REASON_CANCELLED);
        }
        break;
    case EVENT_TASK_SUCCEEDED:
    case EVENT_TASK_FAILED:
    case EVENT_FETCH_FAILED:
    case EVENT_CACHE_MISSED:
        on_report(state, event);
        break;
    case EVENT_COMMIT_REQUESTED:
        on_commit_requested(state, event);
        break;
    case EVENT_LAUNCH_FAILED:
    case EVENT_EXECUTOR_SILENT:
        lose_process(state, event->executor, event->incarnation, NULL);
        break;
    case EVENT_EXECUTOR_LOST:
        lose_process(state, event->executor, event->incarnation, event);
        break;
    case EVENT_EXECUTOR_ADDED:
        on_executor_added(state, event);
        break;
    case EVENT_OUTPUTS_CHECKED:
        ts_on_outputs_checked(state, event);
        break;
    case EVENT_TIMER_FIRED:
        on_timer(state, event->number);
        break;
    case EVENT_SPECULATE:
        on_speculate(state, event);
        break;
    default:
        state->crash = "an event that this scheduler never said it handles";
    }
}

static bool some_stage_is_at_a_limit(const State *state) {
    FOR_EACH_STAGE (stage, state) {
        if (stage->limit) {
            return true;
        }
    }
    return false;
}

static bool step(Scheduler *self, const Event *event, EventList *commands, GError **error) {
    State *state = (State *)self;
    state->commands = commands;
    hear(state, event);
    if (state->on[RESTART_ONE_TASK] && state->tasks.count > 0 && state->restarts++ < MOST_RESTARTS) {
        ts_partition_cancel(state, state->tasks.items[0]->partition);
    }
    do {
        ts_jobs_abort_hopeless(state);
        ts_sets_advance(state);
    } while (some_stage_is_at_a_limit(state));
    if (state->setup->policy.speculation && !state->speculation_timer && next_to_speculate_on(state)) {
        state->speculation_timer = ts_set_timer(state, STRAGGLER_DELAY_MS);
    }
    return !state->crash || fail_input(error, "%s", state->crash);
}

static void prepare_stages(State *state) {
    const Graph *graph = &state->setup->graph;
    state->stages = ARENA_NEW(state->arena, Stage, graph->stage_count);
    for (int32_t s = 0; s < graph->stage_count; s++) {
        Stage *stage = &state->stages[s];
        *stage = (Stage){.index = s,
                         .size = graph->stages[s].partitions,
                         .is_map = graph->stages[s].kind == STAGE_MAP,
                         .partitions = ARENA_NEW(state->arena, Partition, graph->stages[s].partitions)};
        for (int32_t p = 0; p < stage->size; p++) {
            stage->partitions[p] = (Partition){.stage = stage, .index = p, .asked_for = stage->is_map};
        }
    }
}

Scheduler *task_set_scheduler_new(const Setup *setup, Arena *arena, void *options, GError **error) {
    const Graph *graph = &setup->graph;
    State *state = ARENA_NEW(arena, State, 1);
    *state = (State){.seat = {.step = step},
                     .on = ((const TaskSetOptions *)options)->on,
                     .setup = setup,
                     .arena = arena,
                     .executors = ARENA_NEW(arena, Executor, setup->cluster.executors),
                     .holders = ARENA_NEW(arena, IndexList *, graph->dataset_count),
                     .visits = ARENA_NEW(arena, int64_t *, graph->dataset_count),
                     .lineage_version = 1};
    prepare_stages(state);
    for (int32_t e = 0; e < setup->cluster.executors; e++) {
        state->executors[e] = fresh_executor(state, 0);
    }
    for (int32_t d = 0; d < graph->dataset_count; d++) {
        state->holders[d] = ARENA_NEW(arena, IndexList, graph->datasets[d].partitions);
        state->visits[d] = ARENA_NEW(arena, int64_t, graph->datasets[d].partitions);
    }
    g_auto(GStrv) traits = task_set_traits(options);
    return introduction_read(&state->seat.introduction, (const char *const *)traits, NULL, arena, error)
               ? &state->seat
               : NULL;
}
