// Puts a library user's callbacks in the scheduler's seat.
#pragma once

#include "engine/scheduler/scheduler.h"

// SchedulerChoice.make, for a `const RestageScheduler`.
Scheduler *callbacks_scheduler_new(const Setup *setup, Arena *arena, void *callbacks, GError **error);
