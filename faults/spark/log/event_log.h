// What a Spark event log says about jobs, stages, tasks and executors, still in Spark's own terms.
// Things refer to each other by index in these tables, or NONE; `id` is Spark's number for them.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"
#include "engine/base/index_list.h"
#include "engine/model/setup.h"
#include "engine/trace/event.h"

// A shuffle that a stage reads.
typedef struct {
    int32_t stage;
    int32_t reader;   // the RDD that reads it, or NONE if the log does not show one
    int32_t side;     // which of that reader's shuffles of the same RDD, as in a self-join
    bool is_exchange; // of Spark SQL, where any number of RDDs may read one shuffle
    bool reads_all;   // the reader takes in every record, whatever is asked of it
    int32_t behind;   // the nearest cached RDD that may spare the stage from reading it, or NONE
} ParentLink;

typedef struct {
    int32_t rdd, partitions;
    int32_t behind; // likewise
} CacheLink;

// One stage id. A shuffle gets a new one in each job that does not overlap the last.
typedef struct {
    int32_t id;
    bool described; // false until an event lists its RDDs
    int32_t rdd, partitions;
    bool indeterminate, determinism_known, barrier;
    bool writes_shuffle;          // it is a parent, or one of its tasks says so
    const char *call_site, *name; // each may be NULL; only restage's plugin gives a name
    ARENA_LIST(ParentLink) parents;
    ARENA_LIST(CacheLink) caches; // each after the one that it is behind
} LogStage;

// A stage attempt.
typedef struct {
    int32_t stage, attempt;
    int32_t task_count; // NONE if its submission is not in the log
} LogTaskSet;

typedef enum {
    ENDING_NONE,
    ENDING_SUCCESS,
    ENDING_FETCH_FAILED,
    ENDING_FAILED,
    ENDING_EXECUTOR_LOST,
    ENDING_KILLED,
    ENDING_COMMIT_DENIED,
} Ending;

typedef struct {
    const char *message; // never NULL
    bool injected;       // by restage's plugin
    // Of a fetch:
    int32_t server; // NONE if the output's location was unknown
    int32_t shuffle_id;
    int32_t map_index; // NONE before Spark 3.0, where map_id is the partition
    int64_t map_id;
    Reason damage; // REASON_NONE unless the message names this output's own file or block
} LogFailure;

typedef struct {
    int64_t id;
    int32_t set, executor;
    int32_t index;
    int32_t partition; // NONE before Spark 3.3
    Ending ending;
    bool speculative;
    int64_t launch_ms, finish_ms; // NONE if unknown
    const TaskMetrics *metrics;   // of a success, if the log has them
    const LogFailure *failure;    // of any other ending
} LogTask;

typedef enum {
    REMOVAL_NONE,
    REMOVAL_ASKED_FOR, // by the driver, as dynamic allocation does
    REMOVAL_FAILED,
    REMOVAL_WITH_HOST, // which takes a shuffle service along
} Removal;

typedef struct {
    const char *id;
    const char *host; // the same pointer for the same host
    int32_t cores;
    Removal removal;
    const char *message; // of its removal
} LogExecutor;

typedef enum {
    JOB_UNFINISHED,
    JOB_SUCCEEDED,
    JOB_FAILED,
} JobOutcome;

typedef struct {
    int32_t id;
    IndexList stages;
    int32_t final_stage; // NONE for a job over no partitions
    JobOutcome outcome;
    Reason reason; // these two are of its failure
    const char *message;
} LogJob;

// A line from restage's plugin.
typedef struct {
    EventType type;
    Reason reason;
    int32_t task, copy; // tasks
    int32_t executor, fault;
    bool forced;
    const char *text;
} LogTruth;

typedef enum {
    RECORD_JOB_START, // a job
    RECORD_JOB_END,
    RECORD_SET_SUBMITTED, // a task set
    RECORD_SET_SUCCEEDED,
    RECORD_SET_FAILED,
    RECORD_TASK_START, // a task
    RECORD_TASK_END,
    RECORD_TASK_RESUBMITTED,
    RECORD_EXECUTOR_REMOVED, // an executor
    RECORD_BLOCK_MANAGER_ADDED,
    RECORD_BLOCK_MANAGER_REMOVED,
    RECORD_TRUTH, // a truth
} RecordKind;

typedef struct {
    RecordKind kind;
    int32_t subject;
    int64_t time_ms; // since 1970; never less than the record before
} LogRecord;

typedef struct {
    Arena *arena;
    const char *version; // or NULL
    Policy policy;
    bool checksum_retry; // Spark may roll back any stage whose input changed
    bool ground_truth;
    bool ended;    // the application's end is there
    bool has_gaps; // events are known to be missing
    int64_t started_ms;
    ARENA_LIST(LogStage) stages;
    ARENA_LIST(LogTaskSet) sets;
    ARENA_LIST(LogTask) tasks;
    ARENA_LIST(LogExecutor) executors;
    ARENA_LIST(LogJob) jobs;
    ARENA_LIST(LogTruth) truths;
    ARENA_LIST(LogRecord) records; // in the log's order
    ARENA_LIST(const char *) warnings;
    GHashTable *task_indexes;
} SparkLog;

// With `redact`, hosts are numbered and messages keep nothing of the user's.
SparkLog *spark_log_read(const char *path, bool redact, GError **error);
void spark_log_free(SparkLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SparkLog, spark_log_free)

int32_t spark_log_find_task(const SparkLog *log, int64_t id);
void spark_log_warn(SparkLog *log, const char *format, ...) G_GNUC_PRINTF(2, 3);
