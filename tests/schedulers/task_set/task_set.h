// A scheduler built as Spark's is, from stage attempts and task sets, to try the oracle and the search on. It
// shares no code with the built-in one. With every switch off it is sound under the strictest design.
#pragma once

#include "engine/scheduler/scheduler.h"

typedef enum {
#define DESIGN(constant, ...) constant,
#define MISTAKE(constant, ...) constant,
#include "switches.def"

    SWITCH_COUNT
} Switch;

typedef struct {
    const char *name;
    const char *traits; // of a design, with commas between them; NULL for a mistake
    const char *rule;   // of a mistake; NULL for a design
} SwitchInfo;

extern const SwitchInfo SWITCHES[SWITCH_COUNT];

typedef struct {
    bool on[SWITCH_COUNT];
    bool undeclared; // it keeps its design to itself
} TaskSetOptions;

// From the names of switches and "--undeclared". The words end with NULL.
bool task_set_options_read(TaskSetOptions *options, char *const *words, GError **error);

// The traits that it declares. The caller frees them.
GStrv task_set_traits(const TaskSetOptions *options);

// SchedulerChoice.make, for a `const TaskSetOptions`. A crash is a step that fails.
Scheduler *task_set_scheduler_new(const Setup *setup, Arena *arena, void *options, GError **error);
