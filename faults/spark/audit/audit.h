// A Spark application's event log as a trace, the oracle's verdict on it, and what each loss cost.
#pragma once

#include "faults/oracle/oracle.h"
#include "faults/spark/log/event_log.h"

// What became of one of the log's tasks.
typedef struct {
    TaskId id;
    int32_t incarnation;
    int32_t previous; // the last task to succeed at its partition before it started, or NONE
    Cause cause;
    int32_t launched_for;              // the incident that made it run again, or NONE
    int32_t failed_by;                 // the incident that ended it, or NONE
    int32_t started_at, registered_at; // records; NONE if its output never counted
    bool unusable;                     // its output could not be fetched
    bool partition_unsure;             // before Spark 3.3 a task's partition cannot always be worked out
} AuditTask;

typedef enum {
    INCIDENT_EXECUTOR_LOST,
    INCIDENT_FETCH_FAILED,
    // Each of the rest gathers all of its kind in one stage.
    INCIDENT_TASK_FAILED,
    INCIDENT_DUPLICATED, // speculation, or a twin of an attempt left over from a failed stage attempt
    INCIDENT_DISCARDED,  // Spark ignored a success that came after the job's end
    INCIDENT_UNEXPLAINED,

    INCIDENT_KIND_COUNT
} IncidentKind;

extern const char *const INCIDENT_NAMES[INCIDENT_KIND_COUNT];

typedef struct {
    IncidentKind kind;
    int32_t record;   // where it first shows
    int32_t executor; // or NONE
    const char *message;
    int32_t reader;     // the first task whose fetch failed, or NONE
    Reason damage;      // REASON_NONE unless a failure shows what was wrong with a file
    IndexList dropped;  // tasks whose outputs Spark forgot
    IndexList unusable; // those of them that could not be fetched
    IndexList reruns;   // tasks launched for a partition that had succeeded
    IndexList failures; // tasks that it ended
    int64_t cost_ms;    // the time of the tasks in those two lists
    int64_t wall_ms;    // until the last of them ended
} Incident;

typedef struct {
    SparkLog *log;
    Trace *trace; // its arena holds all below
    const Judgement *judgement;
    int32_t *graph_stages;     // for each of the log's stages, the trace's
    int32_t *log_stages;       // for each of the trace's stages, the first of the log's
    int32_t *executor_numbers; // for each of the log's executors, the trace's
    AuditTask *tasks;          // one for each of the log's
    ARENA_LIST(Incident) incidents;
    IndexList ranking; // the incidents that had any effect, costliest first
} Audit;

// Events may be added to the trace afterwards, and judged again.
Audit *audit_read(const char *path, bool redact, GError **error);
void audit_free(Audit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Audit, audit_free)

// The stage as the log knew it when it ran the task.
static inline const LogStage *audit_stage_of(const Audit *audit, int32_t task) {
    const SparkLog *log = audit->log;
    return &log->stages.items[log->sets.items[log->tasks.items[task].set].stage];
}

static inline bool audit_is_map_rerun(const Audit *audit, int32_t task) {
    const AuditTask *known = &audit->tasks[task];
    return known->previous != NONE &&
           audit->trace->header.setup.graph.stages[known->id.stage].kind == STAGE_MAP;
}

// 0 for a task that the log does not see end.
static inline int64_t audit_task_ms(const Audit *audit, int32_t task) {
    const LogTask *logged = &audit->log->tasks.items[task];
    return logged->launch_ms > 0 ? CLAMP(logged->finish_ms - logged->launch_ms, 0, INT32_MAX) : 0;
}
