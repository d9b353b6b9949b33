// The seat that any scheduler fits: one event in, commands out.
#pragma once

#include "engine/scheduler/introduction.h"

typedef struct Scheduler Scheduler;
struct Scheduler {
    // Appends to `commands`, which grows in the run's arena; what the commands point to lives there too.
    // Only a scheduler outside this process can fail.
    bool (*step)(Scheduler *self, const Event *event, EventList *commands, GError **error);
    Introduction introduction;
};

// The built-in scheduler. All its state is in `arena`.
Scheduler *scheduler_new(const Setup *setup, Arena *arena);
