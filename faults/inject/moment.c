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
    case EVENT_EXECUTOR_LEAVING:
        return MESSAGE_EXECUTOR_LEAVING;
    case EVENT_INTERNAL:
        return MESSAGE_INTERNAL;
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
    case MESSAGE_INTERNAL:
        return event->task;
    case MESSAGE_CHECK_REPLY:
        return (TaskId){event->task.stage, NONE, NONE};
    default:
        return (TaskId){NONE, NONE, NONE};
    }
}

int32_t message_executor(const Event *event) {
    const MessageKind message = message_of(event);
    return message == MESSAGE_CHECK_REPLY || message == MESSAGE_TIMER || message == MESSAGE_INTERNAL
               ? NONE
               : event->executor;
}

#define TYPE(name) (1ULL << EVENT_##name)
#define FAILURE_REPORTS (TYPE(TASK_FAILED) | TYPE(FETCH_FAILED) | TYPE(CACHE_MISSED))
#define MESSAGES \
    (TYPE(TASK_SUCCEEDED) | FAILURE_REPORTS | TYPE(COMMIT_REQUESTED) | TYPE(REPLY_DELIVERED) | \
     TYPE(LAUNCH_FAILED) | TYPE(EXECUTOR_LOST) | TYPE(EXECUTOR_ADDED) | TYPE(EXECUTOR_SILENT) | \
     TYPE(OUTPUTS_CHECKED) | TYPE(TIMER_FIRED) | TYPE(EXECUTOR_LEAVING) | TYPE(INTERNAL))
_Static_assert(EVENT_TYPE_COUNT <= 64, "a set of event types is one word");

uint64_t moment_event_types(const Moment *moment) {
    static const uint64_t BY_KIND[MOMENT_KIND_COUNT] = {[MOMENT_STAGE_START] = TYPE(STAGE_STARTED),
                                                        [MOMENT_STAGE_DONE] = TYPE(STAGE_DONE),
                                                        [MOMENT_TASK_START] = TYPE(LAUNCH),
                                                        [MOMENT_TASK_AT] = TYPE(TASK_AT),
                                                        [MOMENT_TASK_DONE] = TYPE(TASK_SUCCEEDED),
                                                        [MOMENT_TASK_FAILED] = FAILURE_REPORTS,
                                                        [MOMENT_FETCH_FAILED] = TYPE(FETCH_FAILED),
                                                        [MOMENT_JOB_DONE] = TYPE(JOB_DONE),
                                                        [MOMENT_OUTPUT_MOVED] = TYPE(OUTPUT_MOVED),
                                                        [MOMENT_BLOCK_MOVED] = TYPE(BLOCK_MOVED),
                                                        [MOMENT_MESSAGE] = MESSAGES};
    return BY_KIND[moment->kind];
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
    case MOMENT_OUTPUT_MOVED:
        return event->type == EVENT_OUTPUT_MOVED && task_matches(moment->task, event->copy) &&
               field_matches(moment->executor, event->executor);
    case MOMENT_BLOCK_MOVED:
        return event->type == EVENT_BLOCK_MOVED && field_matches(moment->executor, event->executor);
    case MOMENT_MESSAGE:
        return message_of(event) == moment->message && task_matches(moment->task, message_task(event)) &&
               field_matches(moment->executor, message_executor(event));
    default:
        return (moment_event_types(moment) >> event->type & 1U) && task_matches(moment->task, event->task) &&
               field_matches(moment->executor, event->executor) &&
               (moment->kind != MOMENT_TASK_AT ||
                (event->point == moment->point &&
                 (event->point != POINT_RECORD || event->number == moment->record)));
    }
}
