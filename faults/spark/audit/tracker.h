// A log never says which outputs Spark had registered. This follows Spark's own rules to work that out, and
// writes each change into the trace. Shared by the files of this folder.
#pragma once

#include "faults/spark/audit/audit.h"

typedef struct {
    int32_t registered, last_success, last_launch; // tasks
    int32_t launches;
    int32_t incident; // the last that it was dropped or discarded for
    Cause discarded;  // CAUSE_FIRST unless its last success was ignored, requeued or presumably dropped
} Output;

// The shuffle records of the last success of each of a stage's partitions.
typedef struct {
    int64_t records;
    bool unknown;
    bool varied;      // two successes of one partition wrote different numbers
    int32_t reran_at; // the record at which a rerun last succeeded, or NONE
} Written;

// A stage of the trace: one shuffle under all of its stage ids, or a job's ResultStage.
typedef struct {
    bool is_map;
    int32_t partitions, missing, ever_succeeded;
    Output *outputs;
    int32_t lookalike;    // the next in a ring of shuffles that the lineage cannot tell apart, or itself
    int32_t submitted_as; // the last of the log's stages to run it
    int32_t set_count, latest_set;
    int32_t rolled_back_at;    // the task set before which successes are ignored
    int32_t incident;          // the last to touch it
    int32_t barrier_failed_at; // the record at which Spark last dropped a barrier stage's outputs
    int32_t read_whole_after;  // a loss's record, if a reader has shown since that the outputs outlived it
    Written written;
    bool rolls_back; // it is rerun whole or not at all
    int32_t own_incidents[INCIDENT_KIND_COUNT];
} TrackedStage;

typedef struct {
    int64_t epoch;
    IndexList tasks;
    IndexList partitions; // by index, where the log has none; empty if each index is the partition
    bool unsure;
    bool inputs_adrift;
} TrackedSet;

typedef struct {
    int32_t incarnation;
    bool lost, files_lost, died, files_died, removed;
    int64_t failure_epoch, files_epoch; // NONE until Spark first blames it
    int32_t last_alive;                 // the last record that shows it working
    int32_t host;
    int32_t incident;
    IndexList held;       // tasks registered here; some may have been dropped or moved since
    int32_t adrift_count; // of those, from the first
    IndexList damaged;    // tasks whose files some fetch failure, now or later, shows to be unusable
} TrackedExecutor;

typedef struct {
    int32_t first_set, latest_set;
    int32_t running_jobs; // NONE until a job lists it
    bool miscounted;      // it has been reported for that
} StageUse;

typedef struct {
    Audit *audit;
    SparkLog *log;
    Arena *arena; // for this state alone
    int32_t record;
    int64_t epoch;
    ARENA_LIST(TrackedStage) stages;
    StageUse *uses; // these three follow the log's tables
    TrackedSet *sets;
    TrackedExecutor *executors;
    bool *has_twin;   // for each of the log's stages: its reader also reads a lookalike
    IndexList *hosts; // executors
    bool *adrift;     // for each task: the log cannot say whether Spark still has its output
    bool any_adrift;
    GHashTable *failure_incidents;   // by stage and executor; see indexes.h
    ARENA_LIST(Violation) miscounts; // of same-result
} Tracker;

static inline TrackedStage *stage_of_set(const Tracker *tracker, int32_t set) {
    return &tracker->stages.items[tracker->audit->graph_stages[tracker->log->sets.items[set].stage]];
}

static inline Output *output_of(const Tracker *tracker, int32_t task) {
    const TaskId id = tracker->audit->tasks[task].id;
    return &tracker->stages.items[id.stage].outputs[id.partition];
}

static inline bool is_held_by(const Tracker *tracker, int32_t task, int32_t executor) {
    return tracker->audit->tasks[task].holder == executor;
}

static inline bool has_lookalikes(const Tracker *tracker, int32_t stage) {
    return tracker->stages.items[stage].lookalike != stage;
}

// shuffles.c
bool identify_stages(Tracker *tracker, GError **error);

// lookalikes.c
void find_lookalikes(Tracker *tracker);
void resolve_lookalike(Tracker *tracker, int32_t set);
void resolve_parent(Tracker *tracker, int32_t reader, int32_t named);

// graph.c
Graph build_graph(const Tracker *tracker);

// task_sets.c
void submit_task_set(Tracker *tracker, int32_t set);
void start_task(Tracker *tracker, int32_t task);
IndexList job_partitions(const Tracker *tracker, const LogJob *job); // empty: all

// emit.c
Event *emit(Tracker *tracker, EventType type);
Event *emit_about_task(Tracker *tracker, EventType type, int32_t task);
Event *emit_about_executor(Tracker *tracker, EventType type, int32_t executor);

// outputs.c
void accept_success(Tracker *tracker, int32_t task);
void move_output(Tracker *tracker, int32_t task, int32_t executor);
void drop_output(Tracker *tracker, int32_t task, Reason reason, int32_t incident);

// Its task is to run again, though it stays registered, and readers are sent to it meanwhile.
void requeue_output(Tracker *tracker, int32_t task, int32_t incident);

// Drops an output for a reason that no event of the log shows. Its rerun gets `cause`.
void presume_dropped(Tracker *tracker, int32_t task, Cause cause, int32_t incident);

// adrift.c
bool outputs_may_outlive(const Tracker *tracker, int32_t executor);
void set_adrift(Tracker *tracker, int32_t executor);
void set_host_adrift(Tracker *tracker, int32_t executor);
void set_inputs_adrift(Tracker *tracker, int32_t reader);
void settle_adrift(Tracker *tracker);
void find_cleanups(Tracker *tracker, const LogJob *job);

// losses.c
void survey_executors(Tracker *tracker);
void lose_executor(Tracker *tracker, int32_t executor, bool files_lost, const char *message);
void presume_dead(Tracker *tracker, int32_t executor);
void remove_executor(Tracker *tracker, int32_t executor);
void remove_block_manager(Tracker *tracker, int32_t executor);
void resubmit_task(Tracker *tracker, int32_t task);
void drop_all_on(Tracker *tracker, int32_t executor, Reason reason, int32_t incident);

// fetch_failures.c
int32_t task_named_by_id(const SparkLog *log, const LogFailure *failure); // or NONE
void fail_fetch(Tracker *tracker, int32_t task);

// translate.c
void translate_records(Tracker *tracker);

// counts.c
void count_written(Tracker *tracker, int32_t task); // before it becomes its partition's last success
void check_counts(Tracker *tracker, int32_t set);   // just after its stage_done

// verdict.c
void add_doubt(Tracker *tracker, const char *format, ...) G_GNUC_PRINTF(2, 3);
void judge_trace(Tracker *tracker);

// incidents.c
int32_t open_incident(Tracker *tracker, IncidentKind kind, int32_t executor, const char *message);
int32_t stage_incident(Tracker *tracker, IncidentKind kind, int32_t task);
void cost_incidents(Tracker *tracker);
