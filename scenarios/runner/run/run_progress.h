// Shows on the progress line how far a long run is.
#pragma once

#include "engine/model/graph.h"
#include "engine/trace/event.h"

#include <stdatomic.h>

typedef struct {
    int terminal; // or -1
    const Graph *graph;
    const char *phase;  // ends the line
    atomic_bool hidden; // while another run has the line
    int64_t next_redraw;
    int32_t stage; // of the latest registration
    int32_t *registered;
} RunProgress;

RunProgress *run_progress_new(int terminal, const Graph *graph, const char *phase, Arena *arena);

// Sequence.on_step. Whoever gave the terminal clears the line afterwards, since this process may be killed.
bool run_progress_on_step(void *context, EventList *events, int32_t first);
