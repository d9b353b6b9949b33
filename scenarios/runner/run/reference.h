// The same job without faults, in this process and on the built-in scheduler.
#pragma once

#include "engine/cluster/results.h"
#include "faults/sim/sim.h"
#include "scenarios/runner/run/recorder.h"

// All zeros until it has run. Its owner clears `results` and removes their folder.
typedef struct {
    Results results;
    EventList events;
} Reference;

// `recorder` shows its progress, and may be NULL.
bool reference_run(Reference *reference, const Setup *setup, const TaskSettings *settings, Recorder *recorder,
                   Arena *arena, GError **error);

// Runs it in `folder`, which the caller removes, and returns what the simulator needs to know of the data.
const SimModel *reference_model(const Scenario *scenario, const char *folder, Recorder *recorder,
                                GiveUp give_up, Arena *arena, GError **error);
