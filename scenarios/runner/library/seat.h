// Puts a library user's callbacks in the scheduler's seat.
#pragma once

#include "engine/scheduler/scheduler.h"

// TrialOptions.make_scheduler, for a `const RestageScheduler`.
Scheduler *seat_callbacks(const Setup *setup, Arena *arena, void *callbacks);
