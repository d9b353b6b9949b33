// The same job without faults, in this process and on the built-in scheduler.
#pragma once

#include "engine/cluster/results.h"
#include "faults/sim/sim.h"
#include "scenarios/runner/load/scenario.h"
#include "scenarios/runner/run/run_progress.h"

// All zeros until it has run, but for `fetch_seed`. Its owner clears `results` and removes their folder.
typedef struct {
    uint64_t fetch_seed; // for a setup with a seeded fetch order
    Results results;
    EventList events; // in the arena that it ran with
} Reference;

RunProgress *reference_progress(const Scenario *scenario, int terminal, Arena *arena);

// `progress` may be NULL.
bool reference_run(Reference *reference, const Setup *setup, const TaskSettings *settings,
                   RunProgress *progress, Arena *arena, GError **error);

// Runs it in `folder`, which the caller removes, and returns what the simulator needs to know of the data.
const SimModel *reference_model(const Scenario *scenario, const char *folder, RunProgress *progress,
                                GiveUp give_up, Arena *arena, GError **error);
