// The state of the task-set scheduler, shared by the files of this folder.
#pragma once

#include "task_set.h"

typedef struct Stage Stage;
typedef struct Partition Partition;

// One attempt at a stage. Once retired it launches nothing more, though its tasks may run on.
typedef struct {
    bool *members;     // by partition
    int32_t *failures; // likewise
    bool retired;
    bool charged;
} TaskSet;

typedef enum {
    TASK_RUNNING,
    TASK_REPORTED,
    TASK_CANCELLED,
    TASK_LOST, // with its executor
} TaskState;

typedef struct Task {
    Partition *partition;
    TaskSet *set;
    struct Task *earlier;
    int32_t attempt, executor, incarnation;
    int64_t epoch; // at its launch
    TaskState state;
    bool indeterminate;
    bool speculated; // it is a speculative attempt, or has been considered for one
    bool failed;
} Task;

// Where the narrow lineage of a partition ends.
typedef struct {
    IndexList shuffles;
    ARENA_LIST(DatasetPartition) blocks;
    bool indeterminate;
} Inputs;

struct Partition {
    Stage *stage;
    int32_t index;
    Task *latest;
    Task *output;      // the registered one
    Task *last_output; // even if it has been withdrawn
    Task *committer;
    int32_t running;
    int32_t failures;
    bool asked_for;
    Inputs inputs;
    int64_t inputs_version;
};

struct Stage {
    int32_t index;
    int32_t size;
    bool is_map;
    Partition *partitions;
    int32_t outputs;
    TaskSet *active;
    bool job_running, job_succeeded;
    bool needed;
    bool lost_indeterminate_output;
    int32_t checks; // asked for and not yet answered
    int32_t charges;
    int64_t charged_epoch;
    Reason limit; // that it has reached in this step
};

typedef enum {
    EXECUTOR_UP,
    EXECUTOR_SUSPECT, // lost, with no word yet of a successor
    EXECUTOR_RETURNING,
    EXECUTOR_GONE,
} ExecutorState;

typedef struct {
    ExecutorState state;
    int32_t incarnation;
    int32_t free_slots;
    int32_t leaked_slots;
    int64_t fetch_failed_epoch; // of the last failed fetch from this incarnation
} Executor;

typedef struct {
    Scheduler seat;
    const bool *on;
    const Setup *setup;
    Arena *arena;
    EventList *commands;
    Stage *stages;
    Executor *executors;
    ARENA_LIST(Task *) tasks;
    IndexList **holders; // of each cache block, by dataset and partition
    int64_t **visits;    // the last walk to reach each partition of each dataset
    int64_t walks;
    int64_t lineage_version; // goes up when a cache block or a checkpoint comes or goes
    int64_t epoch;           // goes up with each fetch failure
    int64_t timers, speculation_timer, resubmit_timer;
    int32_t restarts;
    const char *crash;
} State;

#define FOR_EACH_STAGE(stage, state) \
    for (Stage * (stage) = (state)->stages; (stage) < (state)->stages + (state)->setup->graph.stage_count; \
         (stage)++)
#define FOR_EACH_PARTITION(partition, stage) \
    for (Partition * (partition) = (stage)->partitions; (partition) < (stage)->partitions + (stage)->size; \
         (partition)++)

static inline bool is_missing(const Partition *partition) {
    return partition->asked_for && !partition->output;
}

static inline TaskId id_of(const Task *task) {
    return (TaskId){task->partition->stage->index, task->partition->index, task->attempt};
}

// The prefix keeps these apart from the built-in scheduler's functions, which are linked beside them.

// scheduler.c
Event *ts_command(State *state, EventType type, TaskId about);
int64_t ts_set_timer(State *state, int64_t delay);

// lineage.c
Inputs ts_lineage_through_caches(State *state, int32_t dataset, int32_t partition);
const Inputs *ts_inputs_of(State *state, Partition *partition);
bool ts_inputs_are_ready(State *state, Partition *partition);
void ts_mark_ancestors(const State *state, bool *stages);
void ts_block_add(State *state, BlockId block);
void ts_block_forget(State *state, BlockId block);
int32_t ts_block_holder(const State *state, DatasetPartition block, int32_t preferred);

// tasks.c
Task *ts_task_find(const State *state, TaskId id);
void ts_task_launch(State *state, Partition *partition, TaskSet *set, int32_t executor, bool speculative);
void ts_task_end(State *state, Task *task, TaskState how);
void ts_task_cancel(State *state, Task *task);
void ts_partition_cancel(State *state, const Partition *partition);
void ts_task_count_failure(State *state, Task *task);
void ts_speculate(State *state, Task *straggler, int32_t executor);

// sets.c
void ts_set_retire(Stage *stage);
void ts_sets_advance(State *state);

// outputs.c
void ts_output_register(State *state, Task *task);
void ts_output_withdraw(State *state, Task *copy, Reason reason);
void ts_on_fetch_failed(State *state, Task *reader, TaskState was, TaskId named);
void ts_on_outputs_checked(State *state, const Event *event);
void ts_outputs_lose_process(State *state, int32_t executor, int32_t incarnation);

// jobs.c
void ts_job_submit(State *state, const Event *event);
void ts_job_finish_if_complete(State *state, Stage *stage);
void ts_job_abort(State *state, Stage *stage, Reason reason);
void ts_jobs_abort_hopeless(State *state);
