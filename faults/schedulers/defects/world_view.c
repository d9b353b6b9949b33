// What was really reported and issued, in the world's numbers.
#include "faults/schedulers/defects/views.h"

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

static void end_attempt(Wrapper *wrapper, Attempt *attempt, EventType cause) {
    if (attempt->state == EVENT_LAUNCH) {
        attempt->state = cause;
        wrapper->stages[attempt->task.stage].live_count--;
    }
}

// Of a process's notice, or of its loss.
static void note_news(Wrapper *wrapper, const Event *news) {
    const bool is_loss = news->type != EVENT_EXECUTOR_LEAVING;
    ExecutorView *executor = &wrapper->executors[news->executor];
    executor->lost |= is_loss && executor->incarnation == news->incarnation;
    for (int32_t index = 0; index < wrapper->setup->graph.stage_count; index++) {
        EACH_PARTITION (partition, &wrapper->stages[index]) {
            for (Attempt *attempt = partition->latest; attempt; attempt = attempt->earlier) {
                const bool ran_there =
                    attempt->executor == news->executor && attempt->incarnation == news->incarnation;
                attempt->had_notice |= ran_there && !is_loss;
                if (ran_there && is_loss) {
                    end_attempt(wrapper, attempt, EVENT_EXECUTOR_LOST);
                }
            }
        }
    }
}

void wrapper_note_event(Wrapper *wrapper, const Event *event) {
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
    case EVENT_EXECUTOR_LEAVING:
        note_news(wrapper, event);
        break;
    default:
        if (attempt && event->type != EVENT_COMMIT_REQUESTED) {
            attempt->succeeded |= event->type == EVENT_TASK_SUCCEEDED;
            end_attempt(wrapper, attempt, event->type);
        }
    }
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

// The results of an aborted job are discarded with no command, but never its map outputs.
static void note_job_end(Wrapper *wrapper, const Event *command) {
    StageView *stage = &wrapper->stages[command->task.stage];
    stage->job_running = false;
    if (command->type == EVENT_JOB_ABORTED && !stage->is_map) {
        EACH_PARTITION (partition, stage) {
            partition->registered = NULL;
        }
        stage->registered_count = 0;
    }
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
