// Drives the real scheduler, and translates between its attempt numbers and the world's.
#include "faults/schedulers/defects/views.h"

static const Belief *belief_of(const Wrapper *wrapper, TaskId task) {
    const Attempt *attempt = wrapper_attempt(wrapper, task);
    return attempt ? attempt->belief : NULL;
}

static TaskId believed_copy(const Wrapper *wrapper, TaskId copy) {
    const Belief *belief = belief_of(wrapper, copy);
    copy.attempt = belief ? belief->number : NONE;
    return copy;
}

// False if the event is about an attempt that the real scheduler knows nothing of.
static bool translate_event(Wrapper *wrapper, Event *event) {
    if (is_from_attempt(event->type)) {
        const Belief *belief = belief_of(wrapper, event->task);
        if (!belief) {
            return false;
        }
        event->task.attempt = belief->number;
        event->executor = belief->executor;
        event->incarnation = belief->incarnation;
    }
    if (event->type == EVENT_FETCH_FAILED || event->type == EVENT_OUTPUT_MOVED) {
        event->copy = believed_copy(wrapper, event->copy);
    } else if (event->type == EVENT_OUTPUTS_CHECKED) {
        TaskId *copies = ARENA_NEW(wrapper->arena, TaskId, event->count);
        for (int32_t i = 0; i < event->count; i++) {
            copies[i] = believed_copy(wrapper, event->copies[i]);
        }
        event->copies = copies;
    }
    return true;
}

static void propose_launch(Wrapper *wrapper, Event *launch) {
    PartitionView *partition = wrapper_partition(wrapper, launch->task);
    wrapper->proposed = ARENA_NEW(wrapper->arena, Belief, 1);
    *wrapper->proposed = (Belief){.number = launch->task.attempt,
                                  .executor = launch->executor,
                                  .incarnation = launch->incarnation,
                                  .earlier = partition->beliefs};
    partition->beliefs = wrapper->proposed;
    launch->task.attempt = next_number(partition);
}

// False if the command is about a launch that never started.
static bool translate_command(Wrapper *wrapper, Event *command) {
    if (command->type == EVENT_LAUNCH) {
        propose_launch(wrapper, command);
    } else if (is_about_attempt(command->type)) {
        const Belief *belief = wrapper_partition(wrapper, command->task)->beliefs;
        while (belief->number != command->task.attempt) {
            belief = belief->earlier;
        }
        if (!belief->attempt) {
            return false;
        }
        command->task = belief->attempt->task;
    } else if (command->type == EVENT_JOB_ABORTED && wrapper->forced_abort.reason != REASON_NONE) {
        command->reason = wrapper->forced_abort.reason;
        command->text = wrapper->forced_abort.text;
    }
    return true;
}

static void step_real_scheduler(Wrapper *wrapper, Event event) {
    if (!translate_event(wrapper, &event)) {
        if (event.type == EVENT_COMMIT_REQUESTED) {
            wrapper_reply(wrapper, event.task, false);
        }
        return;
    }
    wrapper->answers.count = 0;
    wrapper->real->step(wrapper->real, &event, &wrapper->answers, NULL);
    for (int32_t i = 0; i < wrapper->answers.count; i++) {
        Event *command = &wrapper->answers.items[i];
        if (translate_command(wrapper, command)) {
            (wrapper->defect->on_command ?: wrapper_issue)(wrapper, command);
        }
    }
}

void wrapper_tell(Wrapper *wrapper, const Event *event) {
    if (wrapper->telling) {
        *ARENA_PUSH(wrapper->arena, wrapper->untold) = *event;
        return;
    }
    wrapper->telling = true;
    step_real_scheduler(wrapper, *event);
    for (int32_t i = 0; i < wrapper->untold.count; i++) {
        step_real_scheduler(wrapper, wrapper->untold.items[i]);
    }
    wrapper->untold.count = 0;
    wrapper->telling = false;
}

void wrapper_tell_of(Wrapper *wrapper, EventType type, const Attempt *attempt) {
    const Event event = event_of(type, attempt);
    wrapper_tell(wrapper, &event);
}

void wrapper_skip_check(Wrapper *wrapper, const Event *check) {
    wrapper_tell(wrapper, &(Event){.type = EVENT_OUTPUTS_CHECKED, .task = check->task});
}

void wrapper_stand_in(Wrapper *wrapper, Attempt *attempt) {
    take_for(wrapper->proposed, attempt);
    if (attempt->succeeded) {
        wrapper_tell_of(wrapper, EVENT_TASK_SUCCEEDED, attempt);
    }
}

void attempt_hand_over(Attempt *attempt, Attempt *successor) {
    take_for(g_steal_pointer(&attempt->belief), successor);
}

void wrapper_abort_jobs(Wrapper *wrapper, Reason reason, const char *text) {
    wrapper->forced_abort = (Event){.reason = reason, .text = text};
    for (int32_t stage = 0; stage < wrapper->setup->graph.stage_count; stage++) {
        if (wrapper->stages[stage].job_running) {
            wrapper_tell(wrapper, &(Event){.type = EVENT_JOB_CANCELLED, .task = {stage, NONE, NONE}});
        }
    }
}

static bool step(Scheduler *self, const Event *event, EventList *commands, G_GNUC_UNUSED GError **error) {
    Wrapper *wrapper = (Wrapper *)self;
    wrapper->issued = commands;
    wrapper->forced_abort.reason = REASON_NONE;
    wrapper_note_event(wrapper, event);
    (wrapper->defect->on_event ?: wrapper_tell)(wrapper, event);
    return true;
}

Scheduler *defect_scheduler_new(const Defect *defect, const Setup *setup, Arena *arena) {
    Setup *told = arena_copy(arena, setup, sizeof *setup);
    if (defect->edit_setup) {
        defect->edit_setup(told, arena);
    }
    Wrapper *wrapper = ARENA_NEW(arena, Wrapper, 1);
    *wrapper = (Wrapper){.scheduler = {.step = step},
                         .setup = setup,
                         .arena = arena,
                         .stages = ARENA_NEW(arena, StageView, setup->graph.stage_count),
                         .executors = ARENA_NEW(arena, ExecutorView, setup->cluster.executors),
                         .defect = defect,
                         .real = scheduler_new(told, arena)};
    for (int32_t index = 0; index < setup->graph.stage_count; index++) {
        const GraphStage *stage = &setup->graph.stages[index];
        wrapper->stages[index] = (StageView){.partitions = ARENA_NEW(arena, PartitionView, stage->partitions),
                                             .partition_count = stage->partitions,
                                             .is_map = stage->kind == STAGE_MAP};
    }
    return &wrapper->scheduler;
}
