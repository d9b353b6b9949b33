// The oracle's own picture of a run, rebuilt event by event. It keeps three things apart: what really
// happened, what the scheduler was told, and what the scheduler did. Event numbers are NONE until they
// happen. What only one rule needs is in that rule's file, in arrays that the `index` fields here select
// from.
#pragma once

#include "faults/oracle/oracle.h"

typedef struct Attempt Attempt;
typedef struct Stage Stage;

// An incarnation of an executor.
typedef struct Process {
    int32_t index; // in order of first mention
    struct Process *older;
    int32_t executor;
    int32_t incarnation;
    int32_t died_at;             // really: it died or was stopped
    int32_t files_gone_at;       // really: its map outputs went out of reach
    bool files_deleted;          // and can never come back
    int32_t known_lost_at;       // as told
    int32_t known_files_lost_at; // as told
    Attempt *attempts;           // newest first, through next_on_process
} Process;

typedef struct {
    Process *processes;
    bool gone_for_good;
} Executor;

// A cached partition on one executor.
typedef struct Block {
    struct Block *next; // another holder of the same partition
    int32_t index;      // in order of report
    BlockId id;
    Attempt *writer;
    int32_t reported_at;
    int32_t missed_at;
    int32_t stale_at;
    bool doubtful; // a scheduler may keep it or forget it
} Block;

typedef struct {
    BlockId id;
    Block *blocks;
    int64_t listed_in; // the walk whose reader lists it
    Block *listed;
    int32_t passed_in; // the search for need that went through it
} CacheSlot;

typedef struct {
    int32_t index;       // that of its first attempt
    Attempt *latest;     // then the others, through `earlier`
    Attempt *registered; // by the scheduler's commands
    Attempt *standing;   // a delivered success that is neither unregistered nor known to be lost
    Attempt *finished;   // the last one that stood: running again takes an excuse for it
    Attempt *last_registered;
    int32_t live;
    int32_t wanted_since; // the submission that listed it
    bool is_witness;
} Partition;

struct Attempt {
    int32_t index; // in launch order
    AttemptRecord *record;
    Stage *stage;
    Partition *partition;
    Process *process;
    Attempt *earlier;
    Attempt *next_on_process;
    Block **sources; // for each block that its launch lists; NULL for an unknown one
    int32_t succeeded_at;
    int32_t destroyed_at;     // really
    int32_t reported_lost_at; // a failure or check named it
    int32_t known_lost_at;    // the scheduler was bound to give it up
    int32_t outdated_at;      // something that it derives from was replaced
    int32_t stale_at;         // and the scheduler knew that to be indeterminate
    bool live;
    bool indeterminate;
    bool declared_indeterminate;
};

// What computing one partition takes.
typedef struct {
    ARENA_LIST(Stage *) shuffles;
    ARENA_LIST(CacheSlot *) computed;
    ARENA_LIST(CacheSlot *) read;
    bool indeterminate;
    bool declared_indeterminate;
    bool varies; // for a whole stage: by partition, or with caches and checkpoints
} Reach;

typedef struct {
    bool running;
    bool wants_all;
    int32_t submitted_at;
    int32_t must_abort_at;
} Job;

struct Stage {
    const GraphStage *graph;
    int32_t index;
    Partition *partitions; // NULL until one is looked at
    Reach whole;           // of all its partitions, through caches and checkpoints
    bool whole_known;
    int64_t seen_in; // a walk
    int32_t registered;
    int32_t standing;
    int32_t readable; // both
    int32_t gap;      // where a partition that is not readable was last found
    bool stored;      // a checkpoint stage whose job has succeeded
    Job job;

    int32_t needed_in;  // a search for need
    Partition *witness; // a waiting reader
    TaskId needed_by;

    int32_t last_read_at;
    int32_t last_outdated_at, last_stale_at; // the last rollback from it, of each strength
    int32_t marked_at;                       // an event whose search over stages reached it
};

typedef struct {
    CacheSlot *slots; // NULL until one is looked at
    int64_t seen_in;  // a walk
    int32_t seen_partition;
} Dataset;

typedef struct {
    Arena *arena;
    const TraceHeader *header;
    const Graph *graph;
    const Policy *policy;
    const Event *events;
    int32_t now;
    int32_t last_told_at;
    Judgement *judgement;

    Attempt *attempts; // beside the judgement's records
    Stage *stages;
    Dataset *datasets;
    Executor *executors;
    int32_t executors_left;
    ARENA_LIST(Stage *) running; // the stages of the running jobs
    bool any_job;
    bool any_indeterminate;
    bool any_replaced;
    bool run_ended;
    int32_t launch_count;               // in the whole trace
    int32_t process_count, block_count; // so far

    struct OnlyMissing *only_missing;
    struct OneRound *one_round;
    struct NoDuplicate *no_duplicate;
    struct OneVersion *one_version;
    struct CommitOnce *commit_once;
    struct SameResult *same_result;
    struct Progress *progress;
    struct CleanExit *clean_exit;

    int64_t walk;
    Reach reach;
    ARENA_LIST(DatasetPartition) to_visit;
    GHashTable *visited; // only for a walk that meets several partitions of one dataset

    int32_t search; // for need; its marks count only while `search_holds`
    int32_t searched_at;
    bool search_holds;
    ARENA_LIST(Stage *) queue;
} Judge;

static inline bool happened(int32_t event) {
    return event != NONE;
}

static inline void note_first(int32_t *event, int32_t now) {
    *event = happened(*event) ? *event : now;
}

static inline bool is_map(const Stage *stage) {
    return stage->graph->kind == STAGE_MAP;
}

static inline bool job_wants(const Stage *stage, const Partition *partition) {
    return stage->job.running &&
           (stage->job.wants_all || partition->wanted_since == stage->job.submitted_at + 1);
}

// oracle.c. The message's arguments are evaluated only if it is kept. `attempt` may be NULL.
#define BLAME(judge, rule, attempt, ...) \
    (judge_count_violation((judge), (rule)) \
         ? judge_keep_violation((judge), (rule), (attempt), arena_printf((judge)->arena, __VA_ARGS__)) \
         : (void)0)
bool judge_count_violation(Judge *judge, OracleRule rule);
void judge_keep_violation(Judge *judge, OracleRule rule, const Attempt *attempt, const char *message);
void judge_lacks(Judge *judge, OracleRule rule, const char *events);

// explain.c: words for messages.
const char *judge_name(const Judge *judge, TaskId task);
const char *judge_attempt_name(const Judge *judge, const Attempt *attempt);
const char *judge_partition_name(const Judge *judge, const Stage *stage, int32_t partition);
const char *judge_block_name(const Judge *judge, BlockId block);
const char *judge_cite(const Judge *judge, int32_t event); // "#41 (what it says)"

// attempts.c
Partition *judge_partitions(Judge *judge, Stage *stage);
Attempt *judge_find(Judge *judge, TaskId task); // NULL if it was never launched
Attempt *judge_add_attempt(Judge *judge, const Event *launch);
void judge_end_attempt(Judge *judge, Attempt *attempt);
void judge_set_copies(Judge *judge, Stage *stage, Partition *partition, Attempt *registered,
                      Attempt *standing);
void judge_give_up(Judge *judge, Attempt *copy); // the scheduler is bound to from now on

// processes.c
Process *judge_process(Judge *judge, int32_t executor, int32_t incarnation);
void judge_process_down(Judge *judge, const Event *event); // really
void judge_process_lost(Judge *judge, const Event *event); // as told
void judge_executor_added(Judge *judge, const Event *event);

// cache.c
CacheSlot *judge_slot(Judge *judge, int32_t dataset, int32_t partition);
Block *judge_block(Judge *judge, BlockId id);
int32_t judge_block_gone(const Block *block);          // the event that told of it
const Block *judge_known_block(const CacheSlot *slot); // one that a scheduler is bound to use
void judge_add_blocks(Judge *judge, Attempt *writer, const Event *success);
void judge_miss_blocks(Judge *judge, const Attempt *reader, const Event *miss);

// lineage.c. A walk stops at complete checkpoints, and what it returns lasts until the next one.
typedef enum {
    WALK_THROUGH_CACHES,
    WALK_TO_KNOWN_BLOCKS,
} WalkMode;
const Reach *judge_whole_reach(Judge *judge, Stage *stage);
const Reach *judge_reach(Judge *judge, Stage *stage, int32_t partition, WalkMode mode);
const Reach *judge_block_reach(Judge *judge, BlockId block);
// What an attempt read, for its own partition or for a block that it wrote.
const Reach *judge_inputs(Judge *judge, const Attempt *attempt, const Block *written);

// need.c
void judge_search_need(Judge *judge, Stage *only_job); // NULL: all jobs that may go on
bool judge_is_needed(Judge *judge, Stage *stage, int32_t partition, TaskId *needed_by);
void judge_stop_waiting(Judge *judge, Stage *stage, Partition *partition);

// rollback.c
void judge_replace(Judge *judge, const Attempt *old, const Attempt *copy);
