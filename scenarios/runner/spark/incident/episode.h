// The stretch of an application that one incident's scenario has to cover, and the scenario made of it.
#pragma once

#include "scenarios/runner/load/document.h"
#include "scenarios/runner/report/audit/view.h"

// Appends a scenario file that repeats the incident, with none of the application's data or names.
bool audit_to_scenario(GString *out, const AuditView *view, int32_t incident, GError **error);

// The rest is shared by the files that make it.

typedef struct {
    int32_t started, ended; // records; `ended` is INT32_MAX if it never does
    bool succeeded;
} Span;

typedef struct {
    const Audit *audit;
    const SparkLog *log;
    Arena *arena;
    Span *job_spans, *set_spans;
    IndexList jobs;      // in order: those that the incident struck, and those that made what they read
    bool *stages;        // which of the log's those jobs list
    IndexList incidents; // every loss that these jobs felt, in order
    // For the trace's stages: `name` is the scenario's, or NULL if the scenario has no such stage.
    GraphStage *named;
    ARENA_LIST(GraphDataset) caches; // the scenario's cached datasets, by name alone
    GHashTable *cache_indexes;       // by RDD
    bool *loses_a_file;
    int32_t *executors; // the scenario's number for each of the log's
    int32_t executor_count, host_count;
} Episode;

static inline bool episode_has_task(const Episode *episode, int32_t task) {
    return episode->stages[episode->log->sets.items[episode->log->tasks.items[task].set].stage] &&
           episode->named[episode->audit->tasks[task].id.stage].name;
}

Episode episode_around(const Audit *audit, const Incident *incident, Arena *arena);

// Adds `datasets` and `jobs`, and names the stages.
void episode_add_lineage(Episode *episode, Node *root);

void episode_fold_cluster(Episode *episode);
Node *episode_faults(const Episode *episode);

// The last output that the incident's executor had finished in a stage that was still running, or NONE.
int32_t episode_last_output(const Episode *episode, const Incident *incident);

// How many outputs its partition had had registered before it.
int32_t episode_earlier_copies(const Episode *episode, int32_t task);
