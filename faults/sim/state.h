// The state that the simulated world and its tasks share.
#pragma once

#include "faults/sim/model.h"

// One reducer's blocks of one shuffle.
typedef struct {
    int32_t stage;
    int32_t reducer;
} ShuffleRead;

// What a task does next.
typedef enum {
    STEP_START,
    STEP_READ_CACHE,
    STEP_FETCH,
    STEP_AFTER_FETCH,
    STEP_RECORDS,
    STEP_WRITE,
    STEP_BEFORE_COMMIT,
    STEP_ASK_TO_COMMIT,
    STEP_COMMIT,
    STEP_REPORT,
    STEP_ENDED,
} Step;

typedef struct SimTask {
    const Launch *launch;
    struct SimTask *earlier; // the attempt before it at the same partition
    ARENA_LIST(ShuffleRead) reads;
    ARENA_LIST(BlockId) stores; // the cache blocks that it computes
    ARENA_LIST(BlockId) evicted;
    Step step;
    int32_t read, position, tries; // how far it has fetched
    const int32_t *order; // of this read's map partitions; NULL if it is their own, or has not mattered yet
    int32_t next_record;  // of the armed counts
    bool committed, damaged;
    uint64_t digest;      // of its map output, under `checksums`
    const Event *unheard; // its park or report, until a wait returns it
} SimTask;

// Incarnations are numbered upwards, and a kill takes all so far.
typedef struct {
    int32_t incarnation;
    int32_t first_with_process;
    int32_t first_with_disk;
    bool stopped;
    bool cut_off;
} SimExecutor;

// The copies in a snapshot that no fetch can get. All the readers of a snapshot share one scan of it.
typedef struct {
    const Snapshot *snapshot;
    int64_t losses; // the world's count at the time of the scan
    IndexList maps; // ascending
} Unreadable;

typedef struct {
    SimTask **latest; // by partition; NULL until the stage's first launch
    Unreadable unreadable;
} SimStage;

typedef struct {
    World world;
    const SimModel *model;
    const Setup *setup;
    Arena *arena;
    SimExecutor *executors;
    SimStage *stages;
    int32_t **visits; // by shared dataset and partition: the last walk to reach it
    int32_t walks;
    int64_t losses; // counts whatever may change which copies can be read
    ARENA_LIST(SimTask *) tasks;
    int32_t first_unheard; // no earlier task has an unheard event
} SimWorld;

// NULL if it was never started.
SimTask *sim_find_task(const SimWorld *world, TaskId id);
bool sim_copy_is_readable(const SimWorld *world, int32_t stage, int32_t partition, Copy copy);

// Of the map output that the launch writes. It is never 0.
uint64_t sim_output_digest(const SimWorld *world, const Launch *launch);

// task.c
Event *sim_task_report(SimWorld *world, SimTask *task, EventType type);
void sim_task_fail(SimWorld *world, SimTask *task, Reason reason, const char *text);
Event *sim_task_park(SimWorld *world, SimTask *task, Point point);

// fetch.c: the steps STEP_READ_CACHE and STEP_FETCH, and one try at the block that a task is parked before.
void sim_read_cache(SimWorld *world, SimTask *task);
void sim_fetch(SimWorld *world, SimTask *task);
void sim_try_armed_fetch(SimWorld *world, SimTask *task, bool spoiled);

static inline bool same_cached_partition(BlockId a, BlockId b) {
    return a.dataset == b.dataset && a.partition == b.partition;
}

// Each runs the task until it parks or ends, and leaves the event in `unheard`.
void sim_task_start(SimWorld *world, SimTask *task);
void sim_task_resume(SimWorld *world, SimTask *task, Resume resume);
