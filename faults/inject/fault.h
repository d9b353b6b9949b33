// A scenario's faults, with every name resolved to an index. NONE in a field means "any".
#pragma once

#include "engine/trace/event.h"
#include "faults/inject/fault_kind.h"

typedef enum {
    MESSAGE_REPORT, // task_succeeded, task_failed, fetch_failed or cache_missed
    MESSAGE_COMMIT_REQUEST,
    MESSAGE_COMMIT_REPLY,
    MESSAGE_LAUNCH_FAILED,
    MESSAGE_EXECUTOR_LOST,
    MESSAGE_EXECUTOR_ADDED,
    MESSAGE_EXECUTOR_SILENT,
    MESSAGE_CHECK_REPLY,
    MESSAGE_TIMER,
    MESSAGE_EXECUTOR_LEAVING,
    MESSAGE_INTERNAL,

    MESSAGE_COUNT
} MessageKind;

typedef enum {
    MOMENT_NONE,  // `at`: from the start; `until`: when nothing else can move
    MOMENT_NEVER, // `until` only
    MOMENT_STAGE_START,
    MOMENT_STAGE_DONE,
    MOMENT_TASK_START,
    MOMENT_TASK_AT,
    MOMENT_TASK_DONE,    // a task_succeeded is delivered
    MOMENT_TASK_FAILED,  // any other report is delivered
    MOMENT_FETCH_FAILED, // `task` is the reader
    MOMENT_JOB_DONE,
    MOMENT_OUTPUT_MOVED, // `task` is the copy; `executor` is where it went, here and in the next
    MOMENT_BLOCK_MOVED,
    MOMENT_MESSAGE, // written with the message's name as the key: {executor_lost: 1}, {report: {stage: a}}

    MOMENT_KIND_COUNT
} MomentKind;

typedef struct {
    MomentKind kind;
    MessageKind message;
    TaskId task;
    int32_t executor;
    int32_t job;
    Point point;
    int64_t record;
    int32_t nth; // from 1, counted over the whole run
} Moment;

typedef struct {
    const int32_t *items; // ascending and distinct
    int32_t count;        // 0: all
} PartitionSet;

typedef enum {
    FILES_BOTH,
    FILES_DATA,
    FILES_INDEX,

    DAMAGED_FILES_COUNT
} DamagedFiles;

// Who cannot reach an isolated executor.
typedef enum {
    FROM_PEERS,
    FROM_DRIVER,
    FROM_ALL,

    ISOLATION_COUNT
} Isolation;

enum {
    TIMES_ALWAYS = INT32_MAX
};

typedef struct {
    FaultKind kind;
    int32_t stage; // for a fetch or an output, the map side
    PartitionSet partitions;
    int32_t attempt; // of the task or copy that `stage` and `partitions` name
    PartitionSet reducers;
    int32_t times; // for each partition; for a fetch, each pair; for a message, each task or executor
    Point point;
    int64_t record; // at POINT_RECORD; for force_spill, `every`
    DamagedFiles files;
    MessageKind message;
    int32_t
        executor; // for a task, where it runs; for a fetch, where its block is served from. Likewise `host`
    int32_t host;
    int32_t dataset;
    int32_t job;
    Isolation from;
    bool restart;
    bool migrate;
    bool optional;
    Moment at;
    Moment until;
    const char *place; // "file:line:column", or NULL
} Fault;

typedef struct {
    const Fault *items;
    int32_t count;
} FaultList;

// As in scenario files. MOMENT_NONE and MOMENT_MESSAGE have no name.
extern const char *const MOMENT_NAMES[MOMENT_KIND_COUNT];
extern const char *const MESSAGE_NAMES[MESSAGE_COUNT];

// With every default in place: NONE for whatever may be left out, times and nth 1, restart and migrate true.
Fault fault_of_kind(FaultKind kind);
Moment moment_of_kind(MomentKind kind);

// Whether a task's or a fetch's fault is only for one executor or host.
static inline bool fault_is_aimed(const Fault *fault) {
    const FaultTrigger trigger = FAULT_KINDS[fault->kind].trigger;
    return (trigger == TRIGGER_LAUNCH || trigger == TRIGGER_POINT || trigger == TRIGGER_FETCH) &&
           (fault->executor != NONE || fault->host != NONE);
}
