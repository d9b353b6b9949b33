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

// Each type lists the fields that it uses; "stage" is task.stage, "process" is executor and incarnation.
// The others are unspecified.
typedef enum {
    // Told to the scheduler. An event about an attempt that is no longer live changes nothing.
    EVENT_JOB_SUBMITTED,    // stage, partitions (none: all). Results registered by an earlier job of the
                            // stage stand, unless that job aborted
    EVENT_JOB_CANCELLED,    // stage
    EVENT_TASK_SUCCEEDED,   // task, process, blocks (that it cached), metrics
    EVENT_TASK_FAILED,      // task, process, reason, text
    EVENT_FETCH_FAILED,     // task, process, copy (attempt NONE: nothing was registered at launch), text
    EVENT_CACHE_MISSED,     // task, process, blocks (those found gone); uncharged
    EVENT_COMMIT_REQUESTED, // task, process
    EVENT_LAUNCH_FAILED,    // task, process: that incarnation is lost
    EVENT_EXECUTOR_SILENT,  // process: it did not answer a check, and is lost
    EVENT_EXECUTOR_LOST,    // process, replaced, files_lost (for it and its earlier incarnations)
    EVENT_EXECUTOR_ADDED,   // process
    EVENT_OUTPUTS_CHECKED,  // stage, copies (gone, damaged or out of reach); one for each check_outputs
    EVENT_TIMER_FIRED,      // number
    EVENT_SPECULATE,        // task.stage, task.partition, executor (or NONE): start a copy now

    // The scheduler's commands. They follow the event that caused them.
    EVENT_LAUNCH,        // task, process, speculative, blocks (the cached inputs to read). It also reads the
                         // copies registered at this point and the complete checkpoints, which come first
    EVENT_CANCEL_TASK,   // task
    EVENT_REGISTER,      // task: its map output is the partition's copy, or its result counts
    EVENT_UNREGISTER,    // task, reason
    EVENT_CHECK_OUTPUTS, // stage
    EVENT_COMMIT_REPLY,  // task, granted
    EVENT_SET_TIMER,     // number, delay
    EVENT_JOB_SUCCEEDED, // stage
    EVENT_JOB_ABORTED,   // stage, reason, text

    // Ground truth and notes, which the scheduler never sees.
    EVENT_FAULT_FIRED,      // number (of the fault), text
    EVENT_TASK_AT,          // task, process, point; at a fetch, copy and number (the reducer);
                            // at a record, number
    EVENT_OUTPUT_DESTROYED, // copy, reason
    EVENT_BLOCK_EVICTED,    // blocks
    EVENT_FETCH_DROPPED,    // task, copy, reason: one try at one block was spoiled
    EVENT_EXECUTOR_DIED,    // process, files_lost (false if a shuffle service still serves them)
    EVENT_EXECUTOR_STOPPED, // process, files_lost (likewise)
    EVENT_EXECUTOR_RESUMED, // process
    EVENT_HOLD_STARTED,     // number (of the fault), text
    EVENT_HOLD_RELEASED,    // number (of the fault), forced (nothing else could move), text
    EVENT_REPLY_DELIVERED,  // task, granted: a commit reply reached its task
    EVENT_STAGE_STARTED,    // stage, number (of the stage's attempt, from 1)
    EVENT_STAGE_DONE,       // stage
    EVENT_JOB_DONE,         // number (of the user's job), reason (REASON_NONE if it succeeded), text
    EVENT_RESULT,           // number (of the user's job), digest, text (the start of it)
    EVENT_REFERENCE,        // the same for the run without faults; text may say where the two differ
    EVENT_LEFTOVER,         // text: a process, socket or file that outlived the run
    EVENT_RUN_ENDED,       // reason: REASON_NONE, or REASON_HUNG if a job was unfinished with nothing to move
    EVENT_CLEANUP_CHECKED, // every leftover has been listed

    EVENT_TYPE_COUNT
} EventType;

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

    REASON_COUNT
} Reason;

// Where a task can park, in the order that it gets there.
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

static inline bool event_is_told(EventType type) {
    return type < EVENT_LAUNCH;
}

static inline bool event_is_command(EventType type) {
    return type >= EVENT_LAUNCH && type < EVENT_FAULT_FIRED;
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
