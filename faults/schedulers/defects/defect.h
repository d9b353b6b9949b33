// Known mistakes, each wrapped around a correct scheduler.
#pragma once

#include "engine/scheduler/scheduler.h"
#include "faults/oracle/oracle.h"

typedef struct Wrapper Wrapper;

typedef struct Defect {
    const char *name;
    const char *summary;
    const char *report; // where the mistake, or the duty that it neglects, is described in public
    const char *url;
    OracleRule breaks;

    // The mistake itself; wrapper.h has the means. Left out, each passes on what it is given.
    void (*edit_setup)(Setup *setup, Arena *arena);
    void (*on_event)(Wrapper *wrapper, const Event *event);
    void (*on_command)(Wrapper *wrapper, const Event *command);
} Defect;

// Counts from 0, and is NULL past the last.
const Defect *defect_at(size_t index);

// An unknown name is an ERROR_INPUT that gives the nearest one.
const Defect *defect_find(const char *name, GError **error);

// All its state is in `arena`.
Scheduler *defect_scheduler_new(const Defect *defect, const Setup *setup, Arena *arena);
