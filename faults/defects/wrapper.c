#include "faults/defects/wrapper.h"

// A launch of the real scheduler's.
struct Belief {
    int32_t number;
    int32_t executor;
    int32_t incarnation;
    Attempt *attempt; // NULL if it never started
    Belief *earlier;
};

PartitionView *wrapper_partition(const Wrapper *wrapper, TaskId task) {
    return &wrapper->stages[task.stage].partitions[task.partition];
}

Attempt *wrapper_attempt(const Wrapper *wrapper, TaskId task) {
    Attempt *attempt = wrapper_partition(wrapper, task)->latest;
    while (attempt && attempt->task.attempt != task.attempt) {
        attempt = attempt->earlier;
    }
    return attempt;
}

Attempt *partition_live_attempt(const PartitionView *partition, const Attempt *except) {
    Attempt *attempt = partition->latest;
    while (attempt && (attempt->state != EVENT_LAUNCH || attempt == except)) {
        attempt = attempt->earlier;
    }
    return attempt;
}

static bool is_from_attempt(EventType type) {
    return type >= EVENT_TASK_SUCCEEDED && type <= EVENT_LAUNCH_FAILED;
}

static bool is_about_attempt(EventType command) {
    return command == EVENT_CANCEL_TASK || command == EVENT_REGISTER || command == EVENT_UNREGISTER ||
           command == EVENT_COMMIT_REPLY;
}

// The world's view

static void end_attempt(Wrapper *wrapper, Attempt *attempt, EventType cause) {
    if (attempt->state == EVENT_LAUNCH) {
        attempt->state = cause;
        wrapper->stages[attempt->task.stage].live_count--;
    }
}

static void note_loss(Wrapper *wrapper, const Event *loss) {
    ExecutorView *executor = &wrapper->executors[loss->executor];
    executor->lost |= executor->incarnation == loss->incarnation;
    for (int32_t index = 0; index < wrapper->setup->graph.stage_count; index++) {
        EACH_PARTITION (partition, &wrapper->stages[index]) {
            for (Attempt *attempt = partition->latest; attempt; attempt = attempt->earlier) {
                if (attempt->executor == loss->executor && attempt->incarnation == loss->incarnation) {
                    end_attempt(wrapper, attempt, EVENT_EXECUTOR_LOST);
                }
            }
        }
    }
}

static void note_event(Wrapper *wrapper, const Event *event) {
    Attempt *attempt = is_from_attempt(event->type) ? wrapper_attempt(wrapper, event->task) : NULL;
    wrapper->event = event;
    wrapper->was_live = attempt && attempt->state == EVENT_LAUNCH;
    switch (event->type) {
    case EVENT_JOB_SUBMITTED:
        wrapper->stages[event->task.stage].job_running = true;
        break;
    case EVENT_EXECUTOR_ADDED:
        if (event->incarnation > wrapper->executors[event->executor].incarnation) {
            wrapper->executors[event->executor] = (ExecutorView){.incarnation = event->incarnation};
        }
        break;
    case EVENT_LAUNCH_FAILED:
    case EVENT_EXECUTOR_SILENT:
    case EVENT_EXECUTOR_LOST:
        note_loss(wrapper, event);
        break;
    default:
        if (attempt && event->type != EVENT_COMMIT_REQUESTED) {
            attempt->succeeded |= event->type == EVENT_TASK_SUCCEEDED;
            end_attempt(wrapper, attempt, event->type);
        }
    }
}

static int32_t next_number(const PartitionView *partition) {
    return partition->latest ? partition->latest->task.attempt + 1 : 0;
}

static Attempt *issue_launch(Wrapper *wrapper, Event launch) {
    PartitionView *partition = wrapper_partition(wrapper, launch.task);
    launch.task.attempt = next_number(partition);
    Attempt *attempt = ARENA_NEW(wrapper->arena, Attempt, 1);
    *attempt = (Attempt){.task = launch.task,
                         .executor = launch.executor,
                         .incarnation = launch.incarnation,
                         .state = EVENT_LAUNCH,
                         .earlier = partition->latest};
    partition->latest = attempt;
    wrapper->stages[launch.task.stage].live_count++;
    *ARENA_PUSH(wrapper->arena, *wrapper->issued) = launch;
    return attempt;
}

static void set_registered(Wrapper *wrapper, TaskId task, Attempt *attempt) {
    PartitionView *partition = wrapper_partition(wrapper, task);
    wrapper->stages[task.stage].registered_count += (attempt != NULL) - (partition->registered != NULL);
    partition->registered = attempt;
}

// The results of an aborted job are discarded with no command.
static void note_job_end(Wrapper *wrapper, const Event *command) {
    StageView *stage = &wrapper->stages[command->task.stage];
    stage->job_running = false;
    if (command->type == EVENT_JOB_ABORTED) {
        EACH_PARTITION (partition, stage) {
            partition->registered = NULL;
        }
        stage->registered_count = 0;
    }
}

static void take_for(Belief *belief, Attempt *attempt) {
    belief->attempt = attempt;
    attempt->belief = belief;
}

void wrapper_issue(Wrapper *wrapper, const Event *command) {
    Attempt *attempt = is_about_attempt(command->type) ? wrapper_attempt(wrapper, command->task) : NULL;
    switch (command->type) {
    case EVENT_LAUNCH:
        take_for(wrapper->proposed, issue_launch(wrapper, *command));
        return;
    case EVENT_CANCEL_TASK:
        if (attempt->state != EVENT_LAUNCH) {
            return;
        }
        end_attempt(wrapper, attempt, EVENT_CANCEL_TASK);
        break;
    case EVENT_REGISTER:
        set_registered(wrapper, command->task, attempt);
        break;
    case EVENT_UNREGISTER:
        if (wrapper_partition(wrapper, command->task)->registered != attempt) {
            return;
        }
        set_registered(wrapper, command->task, NULL);
        break;
    case EVENT_JOB_SUCCEEDED:
    case EVENT_JOB_ABORTED:
        note_job_end(wrapper, command);
        break;
    default:
        break;
    }
    *ARENA_PUSH(wrapper->arena, *wrapper->issued) = *command;
}

static Event event_of(EventType type, const Attempt *attempt) {
    return (Event){.type = type,
                   .task = attempt->task,
                   .executor = attempt->executor,
                   .incarnation = attempt->incarnation};
}

void wrapper_issue_for(Wrapper *wrapper, EventType type, const Attempt *attempt) {
    const Event command = event_of(type, attempt);
    wrapper_issue(wrapper, &command);
}

void wrapper_reply(Wrapper *wrapper, TaskId task, bool granted) {
    wrapper_issue(wrapper, &(Event){.type = EVENT_COMMIT_REPLY, .task = task, .granted = granted});
}

void wrapper_launch_again(Wrapper *wrapper, const Attempt *like) {
    const int32_t executors = wrapper->setup->cluster.executors;
    for (int32_t offset = 0; offset < executors; offset++) {
        Event launch = event_of(EVENT_LAUNCH, like);
        launch.executor = (like->executor + offset) % executors;
        launch.incarnation = wrapper->executors[launch.executor].incarnation;
        if (!wrapper->executors[launch.executor].lost) {
            issue_launch(wrapper, launch);
            return;
        }
    }
}

// The real scheduler's view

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
    if (event->type == EVENT_FETCH_FAILED) {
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
    note_event(wrapper, event);
    (wrapper->defect->on_event ?: wrapper_tell)(wrapper, event);
    return true;
}

Scheduler *defect_scheduler_new(const Defect *defect, const Setup *setup, Arena *arena) {
    Setup *told = arena_copy(arena, setup, sizeof *setup);
    if (defect->edit_setup) {
        defect->edit_setup(told, arena);
    }
    Wrapper *wrapper = ARENA_NEW(arena, Wrapper, 1);
    *wrapper = (Wrapper){.scheduler = {step},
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
