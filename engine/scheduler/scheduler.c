// The step function: take in the event, end the jobs that cannot go on, then fill the free cores.
#include "engine/scheduler/state.h"

static void task_succeeded(State *state, Attempt *attempt, const Event *report) {
    Slot *slot = attempt->slot;
    const bool replaces = slot->ever_registered && (slot->indeterminate || attempt->indeterminate);
    for (int32_t i = 0; i < report->count; i++) {
        tracker_add_block(state, report->blocks[i], slot->stage);
    }
    tracker_register(state, attempt);
    attempt_end(state, attempt);
    attempts_cancel_slot(state, slot);
    if (!is_map_stage(state, slot->stage)) {
        if (state->stages[slot->stage].missing == 0) {
            job_succeed(state, slot->stage);
        }
    } else if (replaces) {
        rollback_readers_of(state, slot->stage);
    }
}

static void take_report(State *state, const Event *report,
                        void (*handle)(State *state, Attempt *attempt, const Event *report)) {
    Attempt *attempt = attempt_reported_by(state, report);
    if (attempt) {
        handle(state, attempt, report);
    }
}

static void take_event(State *state, const Event *event) {
    switch (event->type) {
    case EVENT_JOB_SUBMITTED:
        job_submit(state, event);
        break;
    case EVENT_JOB_CANCELLED:
        job_abort(state, event->task.stage, REASON_CANCELLED, "the job was cancelled");
        break;
    case EVENT_TASK_SUCCEEDED:
        take_report(state, event, task_succeeded);
        break;
    case EVENT_TASK_FAILED:
        take_report(state, event, recovery_task_failed);
        break;
    case EVENT_FETCH_FAILED:
        take_report(state, event, recovery_fetch_failed);
        break;
    case EVENT_CACHE_MISSED:
        take_report(state, event, recovery_cache_missed);
        break;
    case EVENT_COMMIT_REQUESTED:
        attempt_answer_commit(state, event);
        break;
    case EVENT_LAUNCH_FAILED:
    case EVENT_EXECUTOR_SILENT:
    case EVENT_EXECUTOR_LOST:
        recovery_executor_lost(state, event);
        break;
    case EVENT_EXECUTOR_ADDED:
        recovery_executor_added(state, event);
        break;
    case EVENT_OUTPUTS_CHECKED:
        recovery_outputs_checked(state, event);
        break;
    case EVENT_TIMER_FIRED:
        speculation_on_timer(state, event);
        break;
    case EVENT_SPECULATE:
        speculation_on_request(state, event);
        break;
    default:
        break;
    }
}

static bool step(Scheduler *seat, const Event *event, EventList *commands, GError **error G_GNUC_UNUSED) {
    State *state = (State *)seat;
    state->commands = commands;
    take_event(state, event);
    if (state->may_abort) {
        jobs_abort_hopeless(state);
    }
    dispatch_launch(state);
    if (state->setup->policy.speculation) {
        speculation_arm(state);
    }
    return true;
}

Scheduler *scheduler_new(const Setup *setup, Arena *arena) {
    const Graph *graph = &setup->graph;
    State *state = ARENA_NEW(arena, State, 1);
    state->seat.step = step;
    state->setup = setup;
    state->arena = arena;
    state->executors = ARENA_NEW(arena, Executor, setup->cluster.executors);
    state->stages = ARENA_NEW(arena, Stage, graph->stage_count);
    for (int32_t s = 0; s < graph->stage_count; s++) {
        const int32_t partitions = graph->stages[s].partitions;
        const bool map = is_map_stage(state, s);
        Slot *slots = ARENA_NEW(arena, Slot, partitions);
        for (int32_t p = 0; p < partitions; p++) {
            slots[p].stage = s;
            slots[p].partition = p;
            slots[p].in_job = map;
        }
        state->stages[s].slots = slots;
        state->stages[s].missing = map ? partitions : 0;
    }
    for (int32_t i = 0; i < setup->cluster.pin_count; i++) {
        const Pin *pin = &setup->cluster.pins[i];
        state->stages[pin->stage].slots[pin->partition].pin = pin;
    }
    lineage_prepare(state);
    return &state->seat;
}
