// The readers of a scenario's top-level keys, in the order that they depend on each other.
#pragma once

#include "scenarios/runner/load/faults.h"
#include "scenarios/runner/load/reader.h"
#include "scenarios/runner/load/scenario.h"

// Finds the files that textFile paths name, and remembers them all.
typedef struct {
    const char *folder;
    bool confined;
    int32_t visited; // folder entries and files so far
    ARENA_LIST(ScenarioInput) found;
} InputFinder;

void read_input_files(Reader *reader, InputFinder *finder, const Node *paths, DatasetSpec *dataset);
void read_datasets(Reader *reader, InputFinder *finder, const Node *datasets, PlanSpec *spec);
void read_jobs(Reader *reader, const Node *jobs, PlanSpec *spec);
bool read_fetch_order(Reader *reader, const Node *cluster); // whether it is seeded, which the plan depends on
void read_cluster(Reader *reader, const Node *node, Scenario *scenario);

// What the names and numbers in a fault refer to: a scenario with its plan and cluster, or else a finder.
typedef struct {
    const Scenario *scenario;
    StageFinder find_stage;
    void *context;
} Scope;

// Each gives NONE for a node that was left out or is a mistake.
int32_t read_stage(Reader *reader, const Scope *scope, const Node *node);
int32_t read_partition(Reader *reader, const Scope *scope, int32_t stage, const Node *node);
int32_t read_executor(Reader *reader, const Scope *scope, const Node *node);
int32_t read_host(Reader *reader, const Scope *scope, const Node *node);
int32_t read_job(Reader *reader, const Scope *scope, const Node *node);
// A map's key, to be read as any of those.
const Node *key_as_node(Reader *reader, const Node *entry);
void require_map_stage(Reader *reader, const Scope *scope, int32_t stage, const Node *node, const char *user);

FaultList read_faults(Reader *reader, const Scope *scope, const Node *list);
void read_expectations(Reader *reader, const Node *node, Scenario *scenario);
