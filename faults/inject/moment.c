#include "faults/inject/moment.h"

MessageKind message_of(const Event *event) {
    switch (event->type) {
    case EVENT_TASK_SUCCEEDED:
    case EVENT_TASK_FAILED:
    case EVENT_FETCH_FAILED:
    case EVENT_CACHE_MISSED:
        return MESSAGE_REPORT;
    case EVENT_COMMIT_REQUESTED:
        return MESSAGE_COMMIT_REQUEST;
    case EVENT_REPLY_DELIVERED:
        return MESSAGE_COMMIT_REPLY;
    case EVENT_LAUNCH_FAILED:
        return MESSAGE_LAUNCH_FAILED;
    case EVENT_EXECUTOR_LOST:
        return MESSAGE_EXECUTOR_LOST;
    case EVENT_EXECUTOR_ADDED:
        return MESSAGE_EXECUTOR_ADDED;
    case EVENT_EXECUTOR_SILENT:
        return MESSAGE_EXECUTOR_SILENT;
    case EVENT_OUTPUTS_CHECKED:
        return MESSAGE_CHECK_REPLY;
    case EVENT_TIMER_FIRED:
        return MESSAGE_TIMER;
    default:
        return MESSAGE_COUNT;
    }
}

TaskId message_task(const Event *event) {
    switch (message_of(event)) {
    case MESSAGE_REPORT:
    case MESSAGE_COMMIT_REQUEST:
    case MESSAGE_COMMIT_REPLY:
    case MESSAGE_LAUNCH_FAILED:
        return event->task;
    case MESSAGE_CHECK_REPLY:
        return (TaskId){event->task.stage, NONE, NONE};
    default:
        return (TaskId){NONE, NONE, NONE};
    }
}

int32_t message_executor(const Event *event) {
    const MessageKind message = message_of(event);
    return message == MESSAGE_CHECK_REPLY || message == MESSAGE_TIMER ? NONE : event->executor;
}

static bool field_matches(int32_t pattern, int32_t value) {
    return pattern == NONE || pattern == value;
}

bool task_matches(TaskId pattern, TaskId task) {
    return field_matches(pattern.stage, task.stage) && field_matches(pattern.partition, task.partition) &&
           field_matches(pattern.attempt, task.attempt);
}

static bool is_task_event(MomentKind kind, const Event *event) {
    switch (kind) {
    case MOMENT_TASK_START:
        return event->type == EVENT_LAUNCH;
    case MOMENT_TASK_AT:
        return event->type == EVENT_TASK_AT;
    case MOMENT_TASK_DONE:
        return event->type == EVENT_TASK_SUCCEEDED;
    case MOMENT_TASK_FAILED:
        return event->type != EVENT_TASK_SUCCEEDED && message_of(event) == MESSAGE_REPORT;
    default:
        return event->type == EVENT_FETCH_FAILED;
    }
}

bool moment_matches(const Moment *moment, const Event *event) {
    switch (moment->kind) {
    case MOMENT_NONE:
    case MOMENT_NEVER:
        return false;
    case MOMENT_STAGE_START:
        return event->type == EVENT_STAGE_STARTED && field_matches(moment->task.stage, event->task.stage);
    case MOMENT_STAGE_DONE:
        return event->type == EVENT_STAGE_DONE && field_matches(moment->task.stage, event->task.stage);
    case MOMENT_JOB_DONE:
        return event->type == EVENT_JOB_DONE && field_matches(moment->job, (int32_t)event->number);
    case MOMENT_MESSAGE:
        return message_of(event) == moment->message && task_matches(moment->task, message_task(event)) &&
               field_matches(moment->executor, message_executor(event));
    default:
        return is_task_event(moment->kind, event) && task_matches(moment->task, event->task) &&
               field_matches(moment->executor, event->executor) &&
               (moment->kind != MOMENT_TASK_AT ||
                (event->point == moment->point &&
                 (event->point != POINT_RECORD || event->number == moment->record)));
    }
}
