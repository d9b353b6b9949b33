// Known mistakes, each wrapped around a correct scheduler.
#pragma once

#include "engine/scheduler/scheduler.h"

typedef struct Defect Defect;

// An unknown name is an ERROR_INPUT that gives the nearest one.
const Defect *defect_find(const char *name, GError **error);

// All its state is in `arena`.
Scheduler *defect_scheduler_new(const Defect *defect, const Setup *setup, Arena *arena);
