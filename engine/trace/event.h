// One record type serves the trace, the scheduler's input and output, and executors' reports.
#pragma once

#include "engine/base/arena.h"
#include "engine/model/graph.h"

// An attempt at a partition, and the copy of its output. `attempt` counts the partition's earlier launches.
typedef struct {
    int32_t stage;
    int32_t partition;
    int32_t attempt;
} TaskId;

// A cached partition, and where it is.
typedef struct {
    int32_t dataset;
    int32_t partition;
    int32_t executor;
} BlockId;

typedef enum {
#define EVENT_TYPE(constant, name, role, fields) EVENT_##constant,
#include "engine/trace/event_types.def"

    EVENT_TYPE_COUNT
} EventType;

typedef enum {
    ROLE_TOLD,    // the scheduler hears it
    ROLE_COMMAND, // the scheduler says it
    ROLE_TRUTH,   // a fault, or what one did; the scheduler never sees it
    ROLE_NOTE,    // anything else that the trace keeps
} EventRole;

// A binary trace stores reasons and points by number, so new ones go at the end.
typedef enum {
    REASON_NONE,
    // task_failed: counted against max_task_failures
    REASON_KILLED,
    REASON_ERROR,
    REASON_DISK_FULL,
    // task_failed: not counted
    REASON_COMMIT_DENIED,
    REASON_CANCELLED, // also job_aborted
    REASON_FATAL,     // a limit such as max_result_size: no retry can help. Also job_aborted
    // unregister
    REASON_FETCH_FAILED,
    REASON_FOUND_MISSING,
    REASON_EXECUTOR_LOST, // also a task_failed of another engine
    REASON_COLLATERAL,
    REASON_ROLLBACK, // also job_aborted, under Spark's policy
    // job_aborted
    REASON_TASK_FAILURES,
    REASON_STAGE_ATTEMPTS,
    REASON_NO_EXECUTORS,
    // output_destroyed and fetch_dropped
    REASON_DELETED,
    REASON_CORRUPTED,
    REASON_TRUNCATED,
    REASON_DROPPED,
    REASON_TIMED_OUT,
    // run_ended
    REASON_HUNG,
    REASON_HELD, // a hold without end kept a job from ending, through no fault of the scheduler
    // unregister
    REASON_EXCLUDED,
    REASON_BARRIER,

    REASON_COUNT
} Reason;

// Where a task can park.
typedef enum {
    POINT_START,
    POINT_FETCH,       // before each try at a non-empty block of an armed copy
    POINT_AFTER_FETCH, // every input block has been read
    POINT_RECORD,      // an armed number of records of the stage's dataset have been computed
    POINT_WRITE,       // before the first write of its output
    POINT_BEFORE_COMMIT,
    POINT_AFTER_COMMIT,

    POINT_COUNT
} Point;

typedef struct {
    int64_t records; // written to the shuffle, or in the result partition
    int64_t bytes;   // likewise
    int64_t records_read;
    int64_t spills;
    int64_t spilled_bytes;
    int64_t peak_memory;
} TaskMetrics;

typedef struct {
    EventType type;
    Reason reason;
    Point point;
    TaskId task;
    TaskId copy;
    int32_t executor;
    int32_t incarnation;
    int32_t count; // of the one list that the type uses
    bool speculative, replaced, files_lost, granted, forced;
    int64_t number;
    union {
        uint64_t digest;
        int64_t delay;
    };
    union {
        const int32_t *partitions;
        const BlockId *blocks;
        const TaskId *copies;
    };
    const TaskMetrics *metrics; // may be NULL
    const char *text;           // may be NULL
    int64_t time_us;            // wall time since the run began: the one field that may differ between runs
} Event;

typedef ARENA_LIST(Event) EventList;

extern const EventRole EVENT_ROLES[EVENT_TYPE_COUNT];

static inline bool event_is_told(EventType type) {
    return EVENT_ROLES[type] == ROLE_TOLD;
}

static inline bool event_is_command(EventType type) {
    return EVENT_ROLES[type] == ROLE_COMMAND;
}

static inline bool same_task(TaskId a, TaskId b) {
    return a.stage == b.stage && a.partition == b.partition && a.attempt == b.attempt;
}

// The names in traces: the constant without its prefix, in lower case.
extern const char *const EVENT_TYPE_NAMES[EVENT_TYPE_COUNT];
extern const char *const REASON_NAMES[REASON_COUNT];
extern const char *const POINT_NAMES[POINT_COUNT];

// A copy whose list, metrics and text live in `arena`.
Event event_clone(Arena *arena, const Event *event);

// Compares the fields that the type uses, wall time aside.
bool event_equal(const Event *a, const Event *b);
