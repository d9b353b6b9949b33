// Faults to and from their YAML form.
#pragma once

#include "engine/model/setup.h"
#include "faults/inject/fault.h"
#include "scenarios/runner/load/document.h"

// An item of `faults`, or the value of `at` or `until`, with defaults left out. Loading it gives the fault
// back. Of the graph, only the names of stages and datasets are read.
Node *fault_to_node(Arena *arena, const Fault *fault, const Graph *graph);
Node *faults_to_node(Arena *arena, const Fault *faults, int32_t count, const Graph *graph);

// Gives a stage's number, or NONE with an error. `name` lives as long as the faults do.
typedef int32_t (*StageFinder)(void *context, const Located *name, GError **error);

// Loads a file that holds `faults` and no job, or just the list. With no job to check them against, any
// partition, executor, host or job number is taken, and `find_stage` names caches too. `verify_setup` is
// whether it says `setup: verify`.
bool faults_load(const char *path, StageFinder find_stage, void *context, Arena *arena, FaultList *faults,
                 bool *verify_setup, GError **error);
