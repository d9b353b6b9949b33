// What a Spark event log says about jobs, stages, tasks and executors, still in Spark's own terms.
// Things refer to each other by index in these tables, or NONE; `id` is Spark's number for them.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"
#include "engine/base/index_list.h"
#include "engine/model/setup.h"
#include "engine/trace/event.h"
#include "faults/spark/log/sources.h"

// Whether a stage that runs whole may take in a record of a shuffle more than once.
typedef enum {
    READS_ANY_NUMBER_OF_TIMES,
    READS_PROBABLY_ONCE, // by one path, through an RDD of a kind that we do not know
    READS_AT_MOST_ONCE,
} Rereading;

// A shuffle that a stage reads.
typedef struct {
    int32_t stage;
    int32_t reader;   // the RDD that reads it, or NONE if the log does not show one
    int32_t side;     // which of that reader's shuffles of the same RDD, as in a self-join
    bool is_exchange; // of Spark SQL, where any number of RDDs may read one shuffle
    bool reads_all;   // the reader takes in every record, whatever is asked of it
    bool guessed;     // the log names no parents, and this is an earlier stage of the same job
    Rereading rereading;
    int32_t behind; // the nearest cached RDD that may spare the stage from reading it, or NONE
    bool in_cache;  // a cached RDD of the stage is made from it, though the stage may read it directly too
} ParentLink;

typedef struct {
    int32_t rdd, partitions;
    int32_t behind; // likewise
} CacheLink;

typedef ARENA_LIST(const char *) Words;

// Spark 4.1 can rerun whole the stages that read a SQL shuffle whose rerun came out differently.
typedef enum {
    CHECKSUM_RETRY_OFF,
    CHECKSUM_RETRY_ON,
    CHECKSUM_RETRY_UNKNOWN, // a job outside a query does not log its session's settings
} ChecksumRetry;

// One stage id. A shuffle gets a new one in each job that does not overlap the last.
typedef struct {
    int32_t id;
    bool described; // false until an event lists its RDDs
    int32_t rdd, partitions;
    bool indeterminate, determinism_known, barrier;
    bool writes_shuffle;    // it is a parent, or one of its tasks says so
    bool writes_exchange;   // its shuffle is Spark SQL's
    bool may_count_batches; // if SQL reads its shuffle: no plain Exchange wrote that
    bool all_parents_known;
    bool may_split_skew;  // a join that adaptive execution may have made read one side several times
    bool may_stop_early;  // it has, or may have, a join, a limit or the user's own code
    bool joins_or_limits; // so it is no surprise if it reads less than all
    ChecksumRetry checksum_retry;
    const char *name;      // NULL unless restage's plugin gives one
    const char *call_site; // the user's own line, as "collect at job.py:7"; NULL if the log has none
    Words operators;       // in the order that records go through them: "Scan parquet", "Project", "Exchange"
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
    bool moved;                       // restage's plugin saw its output go to another executor
    bool counts_reads, counts_writes; // its metrics have those numbers of shuffle records
    int64_t launch_ms, finish_ms;     // NONE if unknown
    const TaskMetrics *metrics;       // of a success, if the log has them
    uint64_t digest;                  // of its output, from restage's plugin; otherwise 0
    const LogFailure *failure;        // of any other ending
} LogTask;

typedef enum {
    REMOVAL_NONE,
    REMOVAL_ASKED_FOR, // by the driver, as dynamic allocation does
    REMOVAL_FAILED,
    REMOVAL_WITH_HOST, // which takes a shuffle service along
    REMOVAL_DECOMMISSIONED,
} Removal;

// What the reason for an executor's removal says of its host.
typedef enum {
    HOST_FATE_UNKNOWN,
    HOST_LIVED,
    HOST_WENT,
} HostFate;

typedef struct {
    const char *id;
    const char *host; // the same pointer for the same host
    int32_t cores;
    Removal removal;
    HostFate host_fate;
    const char *message; // of its removal
    int64_t removed_ms;
    // From restage's plugin:
    bool moves_known; // it was given notice, and the log has every output that it handed over
    bool died_with_host;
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

// The settings that bear on recovery, beside those of a Policy.
typedef struct {
    bool local, kubernetes;
    bool decommission, block_migration;
    bool shuffle_migration; // a decommissioned executor hands its map outputs to others
    bool remote_shuffle;    // map outputs are kept off the executors' hosts
    bool drops_hosts;       // spark.files.fetchFailure.unRegisterOutputOnHost
    bool exclusion, exclusion_on_fetch_failure;
    bool checksum_retry;
} SparkSettings;

// As logged, so these are shown only to a user who asks for names. None is NULL.
typedef struct {
    const char *name, *user, *id;
    int32_t attempt; // from 1; NONE where the cluster manager makes no attempts
} LogApplication;

typedef struct {
    Arena *arena;
    const char *version; // or NULL
    LogApplication application;
    Policy policy;
    SparkSettings settings;
    bool ground_truth;
    bool ended;          // the application's end is there
    bool cut_off;        // inside a line or a compressed block
    bool has_gaps;       // events are known to be missing
    bool lacks_parents;  // as in the logs of early releases
    int32_t whole_until; // no event is known to be missing before this record
    int64_t started_ms;
    ARENA_LIST(LogStage) stages;
    ARENA_LIST(LogTaskSet) sets;
    ARENA_LIST(LogTask) tasks;
    ARENA_LIST(LogExecutor) executors;
    ARENA_LIST(LogJob) jobs;
    ARENA_LIST(LogTruth) truths;
    ARENA_LIST(LogRecord) records; // in the log's order
    Words warnings;
    GHashTable *task_indexes;
} SparkLog;

typedef struct {
    bool redact;     // hosts are numbered, and messages keep nothing of the user's
    bool one_thread; // for a caller that keeps the other cores busy itself
} LogOptions;

SparkLog *spark_log_read(const LogSource *source, LogOptions options, GError **error);
void spark_log_free(SparkLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SparkLog, spark_log_free)

int32_t spark_log_find_task(const SparkLog *log, int64_t id);
void spark_log_warn(SparkLog *log, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Events are missing, at `record` or later.
void spark_log_note_gap(SparkLog *log, int32_t record);

// Whether it is of that release, such as "4.1", or a later one. False if the log does not say.
bool spark_log_is_from(const SparkLog *log, const char *release);

// "Scan parquet, Project, Exchange; collect at job.py:7". NULL if the log has neither part.
const char *stage_title(Arena *arena, const LogStage *stage);

// "job.py:7", or NULL.
const char *stage_source_line(const LogStage *stage);
