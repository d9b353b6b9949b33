// Reads moments and messages off trace events.
#pragma once

#include "faults/inject/fault.h"

// The message that an event delivers, or MESSAGE_COUNT.
MessageKind message_of(const Event *event);

// The task, stage and executor that a message is about; NONE for what it does not name.
TaskId message_task(const Event *event);
int32_t message_executor(const Event *event);

static inline bool field_matches(int32_t pattern, int32_t value) {
    return pattern == NONE || pattern == value;
}

static inline bool task_matches(TaskId pattern, TaskId task) {
    return field_matches(pattern.stage, task.stage) && field_matches(pattern.partition, task.partition) &&
           field_matches(pattern.attempt, task.attempt);
}

// A bit for each EventType that can be an occurrence of the moment.
uint64_t moment_event_types(const Moment *moment);

// Whether the event is an occurrence of the moment, `nth` aside.
bool moment_matches(const Moment *moment, const Event *event);
