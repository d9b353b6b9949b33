// The attempt that is running, as its operators see it.
#pragma once

#include "engine/data/expr.h"
#include "engine/shuffle/scratch_file.h"
#include "engine/shuffle/status.h"
#include "engine/task/task.h"

typedef struct {
    const TaskSettings *settings;
    const Graph *graph;
    const Launch *launch;
    const char *disk;
    MapStatuses *statuses;
    Quota *quota;
    Arena *arena; // outlives the task
    ParkFunction park;
    void *park_context;

    int64_t share; // of the memory, for each operator that holds records
    int64_t memory_in_use;
    TaskMetrics metrics;
    uint64_t digest; // of its map output, under `checksums`
    TaskUsage usage;
    ARENA_LIST(BlockId) cached;
    GHashTable *fetched; // the shuffle partitions that it has begun to read

    // Once it has stopped, every stream ends and nothing more is written.
    bool stopped;
    Event report;
} Task;

// An attempt that has succeeded, ready to open its pipeline once more. It lives in `arena`, and never parks.
Task *task_reopen(TaskRunner *runner, const Launch *launch, const Event *success, Arena *arena);

// Of its pipeline, in datasets.
int32_t task_depth(const TaskRunner *runner, const Launch *launch);

// An event about this attempt, with no other field set.
Event task_event(const Task *task, EventType type);

// These stop the task, unless it has stopped already, and return false.
bool task_stop(Task *task, Event report);
bool task_fail(Task *task, Reason reason, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool task_fail_to_write(Task *task); // by errno
bool task_fail_with(Task *task, const GError *error);

// Waits for the driver. An answer that ends the attempt stops the task.
Resume task_park(Task *task, Event event);
// Parks if the point is armed.
Resume task_reach(Task *task, Point point);

// Records that an operator, which held `*held` bytes, now holds `bytes`.
void task_hold(Task *task, int64_t *held, int64_t bytes);

// The most bytes that something which cannot be spilled in pieces may take.
int64_t task_whole_limit(const Task *task);

// Evaluates the expressions of one partition of a dataset.
typedef struct {
    Task *task;
    int32_t dataset;
    Random random;
    const ExprRepeats *repeats; // or NULL
} Evaluator;

Evaluator evaluator_new(Task *task, int32_t dataset, int32_t partition);
// For another expression of the same operator, so that what rand() gives does not depend on batch sizes.
Evaluator evaluator_fork(Evaluator *evaluator);
bool evaluate(Evaluator *evaluator, const Expr *expr, Arena *arena, const Column *variables, int64_t count,
              Column *result);
