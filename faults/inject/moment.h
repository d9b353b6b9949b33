// Reads moments and messages off trace events.
#pragma once

#include "faults/inject/rule.h"

// The message that an event delivers, or MESSAGE_COUNT.
MessageKind message_of(const Event *event);

// The task, stage and executor that a message is about; NONE for what it does not name.
TaskId message_task(const Event *event);
int32_t message_executor(const Event *event);

bool task_matches(TaskId pattern, TaskId task);

// Whether the event is an occurrence of the moment, `nth` aside.
bool moment_matches(const Moment *moment, const Event *event);
