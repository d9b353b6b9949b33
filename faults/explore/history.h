// What a scheduler went through in one run, as far as its trace shows. This is all that guides the search.
#pragma once

#include "engine/model/setup.h"
#include "engine/trace/event.h"

typedef enum {
    PATH_TASK_FAILURE,
    PATH_FETCH_FAILURE,
    PATH_STALE_FETCH_FAILURE,
    PATH_FOUND_MISSING,
    PATH_COLLATERAL,
    PATH_OUTPUT_LOST_WITH_EXECUTOR,
    PATH_RECOMPUTATION,
    PATH_ROLLBACK,
    PATH_CACHE_MISS,
    PATH_FAILED_LAUNCH,
    PATH_SILENT_EXECUTOR,
    PATH_ZOMBIE_REPORT,
    PATH_SPECULATIVE_WIN,
    PATH_COMMIT_DENIED,
    PATH_ABORT_TASK_FAILURES,
    PATH_ABORT_STAGE_ATTEMPTS,
    PATH_ABORT_NO_EXECUTORS,
    PATH_ABORT_CANCELLED,

    PATH_COUNT
} RecoveryPath;

extern const char *const PATH_NAMES[PATH_COUNT];

// The kinds of bad news that a scheduler can get. What a failure cannot do without tells its cause.
typedef enum {
    SETBACK_TASK_FAILURE = 1U << 0U,
    SETBACK_LOST_OUTPUT = 1U << 1U, // found by a fetch or a check
    SETBACK_LOST_EXECUTOR = 1U << 2U,
    SETBACK_CACHE_MISS = 1U << 3U,
    SETBACK_CANCELLED_JOB = 1U << 4U,
    SETBACK_SPECULATION = 1U << 5U,
    SETBACK_LATE_NEWS = 1U << 6U, // from an attempt that had ended, or about a copy that had been replaced
    SETBACK_LEAVING_EXECUTOR = 1U << 7U,
} Setback;

// The event numbers are NONE where there is no such event.
typedef struct {
    TaskId task;
    int32_t executor, incarnation;
    int32_t earlier; // index of the partition's attempt before it, or NONE
    int32_t stage_attempt;
    int32_t launched, ended, registered, unregistered;
    bool speculative, cancelled, reported;
    uint32_t situation; // a hash of what went on during its life, and how that ended
} PastAttempt;

// One event told to the scheduler, with the commands that answered it.
typedef struct {
    int32_t event;
    int32_t attempt;    // that it is about, or NONE
    uint32_t situation; // a hash of what kind of news it was and what kind of answer it got, free of names
    uint32_t state;     // the same, and how far every stage had come or, given labels, what its stage is like
    uint32_t setbacks;
} Exchange;

typedef struct {
    ARENA_LIST(PastAttempt) attempts; // in launch order
    ARENA_LIST(Exchange) exchanges;
    uint32_t paths; // a bit for each RecoveryPath
    int32_t first_abort,
        first_repair; // the events that end a job and register a lost output again, or INT32_MAX
} History;

// Runs of different jobs are comparable only if each stage has a label that says what it is like. For runs of
// one job, `stage_labels` is NULL.
History history_read(const Setup *setup, const uint32_t *stage_labels, const EventList *events, Arena *arena);

static inline uint32_t hash_step(uint32_t hash, uint32_t value) {
    hash = (hash ^ value) * 0x9e3779b1U;
    return hash ^ (hash >> 15U);
}
