// One run under one schedule, and the thing that a search runs them on.
#pragma once

#include "engine/scheduler/scheduler.h"
#include "faults/explore/thread_pool.h"
#include "faults/inject/fault.h"
#include "faults/oracle/oracle.h"
#include "faults/sim/sim.h"

// Faults, and the holds that reorder deliveries, under `order: fixed`: a scenario's `faults` and nothing
// more.
typedef struct {
    Fault *faults;
    int32_t count;
} Schedule;

// A deep copy with room for `spare` more faults.
Schedule schedule_copy(Arena *arena, Schedule schedule, int32_t spare);
void schedule_remove(Schedule *schedule, int32_t index);
PartitionSet one_partition(Arena *arena, int32_t partition);

// What came of running one schedule.
typedef struct {
    EventList events;
    const bool *fired; // by fault
    const Judgement *judgement;
} Execution;

// The earliest violation, since later ones are often its consequences; NULL if every rule held.
const Violation *execution_violation(const Execution *execution);
bool execution_fired_all(const Execution *execution, Schedule schedule);

bool simulate_schedule(const Setup *setup, const SimModel *model, Scheduler *scheduler, Schedule schedule,
                       Arena *arena, Execution *execution, GError **error);

// A job and a scheduler, in some world. A search learns of them only through traces.
typedef struct Subject Subject;
struct Subject {
    const Setup *setup;
    ThreadPool *pool;
    // Called from all the pool's threads at once. The execution lives in `arena`.
    bool (*run)(const Subject *subject, int32_t thread, Schedule schedule, Arena *arena, Execution *execution,
                GError **error);
};
