// A plan while it is being built. Private to engine/plan.
#pragma once

#include "engine/plan/dataset.h"

typedef struct {
    Located name;
    int32_t index;
} NameEntry;

typedef ARENA_LIST(NameEntry) NameIndex;

// Lookups need it sorted. Returns the later of two entries with one name, or NULL.
const NameEntry *name_index_sort(NameIndex *names);
int32_t name_index_find(const NameIndex *names, const Located *name, const char *kind, GError **error);

// A dependency, with what the graph does not keep of it.
typedef struct {
    Dependency dependency;
    Partitioner partitioner; // of a shuffle
    const char *reason;
} Edge;

typedef struct {
    PlanDataset dataset;
    GraphDataset graph;
    Edge *edges;         // graph.dependency_count of them
    const Located *name; // of the user's dataset, which an internal map shares with its input
    bool unordered;      // another attempt may give its records in another order
} Node;

// Until stages are cut, a range partitioner's `sample_stage` holds the index of its sort's node.
struct Plan {
    Arena *arena;
    const PlanSpec *spec;
    ARENA_LIST(Node) nodes; // parents first; those that jobs need, then the rest
    ARENA_LIST(PlanStage) stages;
    PlanJob *jobs;
    NameIndex dataset_names; // to indexes in the spec
    int32_t *node_of;        // by index in the spec
    NameIndex stage_names;
    Graph graph;
};

static inline const Node *node_input(const Plan *plan, const Node *node, int32_t input) {
    return &plan->nodes.items[node->edges[input].dependency.parent];
}

// The steps for each node, in order. They may add maps of their own, so the node itself is added last.
bool node_infer_types(Plan *plan, Node *node, GError **error);
bool node_choose_partitioning(Plan *plan, Node *node, GError **error);
bool node_follow_order(Plan *plan, Node *node, GError **error);

Node node_new(Plan *plan, const DatasetSpec *spec);
int32_t plan_add_node(Plan *plan, const Node *node);

bool job_infer_types(Plan *plan, PlanJob *job, GError **error);

// Fills in the graph from the first `needed` nodes.
bool plan_cut_stages(Plan *plan, int32_t needed, GError **error);
