// The oracle's own picture of a run, rebuilt event by event. It keeps three things apart: what really
// happened, what the scheduler was told, and what the scheduler did. Event numbers are NONE until they
// happen. What only one rule needs is in that rule's file, in arrays that the `index` fields here select
// from.
//
// A step is one told event and the commands that follow it, which are its answer.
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
    bool announced;              // the scheduler has heard that it can take tasks
    int32_t known_lost_at;       // as told
    int32_t known_files_lost_at; // as told
    int32_t leaving_at;
    int32_t excluded_at;
    int32_t blamed_at;              // the last fetch failure that named a copy on it
    int32_t live;                   // attempts
    int32_t awaited;                // attempts that were cancelled and have not reported
    Attempt *attempts;              // newest first, through next_on_process
    ARENA_LIST(Attempt *) moved_in; // map outputs
    struct Block *blocks;           // since it was last blamed, through next_on_process
} Process;

typedef struct {
    Process *processes; // newest first
    bool gone_for_good;
    bool being_replaced;
    bool was_cut; // from its peers, at `cut_at`, and then until `rejoined_at`
    int32_t cut_at, rejoined_at;
} Executor;

// What might make a scheduler shun a host, or an executor on it.
typedef struct {
    int32_t blamed_at;    // the last fetch failure that named a copy on it
    int32_t failed_at;    // the same, or the last failure of a task on it
    bool took_tasks_down; // one of its executors was lost under a live attempt
} Host;

// A cached partition on one executor.
typedef struct Block {
    struct Block *next; // another holder of the same partition
    struct Block *next_on_process;
    int32_t index; // in order of report
    BlockId id;
    Attempt *writer;
    Process *holder;
    int32_t reported_at;
    int32_t missed_at;
    int32_t stale_at;
    int32_t doubted_at; // the last news on which a scheduler may keep it or forget it
} Block;

typedef struct CacheSlot {
    BlockId id;
    Block *blocks;
    int64_t listed_in; // the walk whose reader lists it
    Block *listed;
    const Block *first;                           // ever reported
    ARENA_LIST(const Attempt *) users;            // the indeterminate attempts with it in their lineage
    ARENA_LIST(const struct CacheSlot *) derived; // ever reported, with it in their narrow lineage
    int32_t passed_in;                            // the search for need that went through it
} CacheSlot;

typedef struct {
    int32_t index;       // that of its first attempt
    Attempt *latest;     // then the others, through `earlier`
    Attempt *registered; // by the scheduler's commands
    Attempt *standing;   // a delivered success that is neither unregistered nor known to be lost
    Attempt *finished;   // the last one that stood: running again takes an excuse for it
    Attempt *last_registered;
    Attempt *last_success; // whatever came of it
    int32_t live;
    int32_t awaited;
    int32_t wanted_since; // the submission that listed it, plus one
    bool is_witness;
} Partition;

typedef struct Move {
    const struct Move *earlier;
    Process *from;
    int32_t at;
} Move;

struct Attempt {
    int32_t index; // in launch order
    AttemptRecord *record;
    Stage *stage;
    Partition *partition;
    Process *process;
    Process *holder; // of its output, which may move
    Attempt *earlier;
    Attempt *next_on_process;
    Attempt *next_in_stage;
    Block **sources;       // for each block that its launch lists; NULL for an unknown one
    uint64_t digest;       // of its output; 0 if the trace does not say
    int32_t joined_set_at; // its launch or, if it is speculative, its straggler's
    const Move *moves;     // of its output, newest first
    int32_t reported_at;
    int32_t succeeded_at;
    int32_t destroyed_at;     // really
    int32_t reported_lost_at; // a failure or check named it
    int32_t known_lost_at;    // the scheduler was bound to give it up
    int32_t outdated_at;      // something that it derives from was replaced
    int32_t stale_at;         // and the scheduler knew that to be indeterminate
    bool live;
    bool may_be_stray;            // of a set that no job has any more
    bool resumes;                 // it is a task that goes on where it was, after missing a cache block
    const Attempt *hidden_behind; // under cached lookups, the copy that readers were still given; or NULL
    bool awaited;                 // cancelled while live, and its report has yet to come
    bool indeterminate;
    bool declared_indeterminate;
};

typedef ARENA_LIST(Stage *) StageList;

// What computing one partition takes.
typedef struct {
    StageList shuffles;
    ARENA_LIST(CacheSlot *) computed;
    ARENA_LIST(CacheSlot *) read;
    bool indeterminate;
    bool declared_indeterminate;
    bool varies; // for a whole stage: by partition, or with caches and checkpoints
} Reach;

typedef struct {
    bool running;
    bool wants_all;
    bool short_of_cores; // for a barrier stage, when it was submitted
    int32_t wanted;      // how many partitions, unless all
    int32_t submissions; // several jobs may wait for one map stage
    int32_t submitted_at;
    int32_t must_abort_at;
} Job;

// What bounds a stage's task sets; see task_sets.c.
typedef struct {
    int32_t in_use_since;       // a running job has had it in its lineage from then on
    int32_t disused_at;         // the last such job ended
    int32_t orphaned_at;        // the same, or the last that was not put off
    int32_t abandoned_at;       // under leave-sets: it did so while a set may have had work left
    int32_t first_completed_at; // every partition had a readable copy
    int32_t completed_at;       // the last time
    int32_t settled_at;         // likewise, with no task that its set may have taken back
    int32_t incomplete_since;
    int32_t lost_at;                  // a copy that stood was given up
    int32_t fetch_failed_at;          // by any of its attempts
    int32_t set_failed_at;            // by one that was surely of its newest set
    int32_t unfetched_at;             // a fetch from it failed, and the scheduler took notice
    const struct Stage *unfetched_by; // the stage of that reader
    int32_t setback_at;               // something happened that calls for a new set
    int32_t setbacks;                 // how often, counting each step once
    int32_t dropped_whole_at;
    int32_t unready_at;  // one of its tasks failed while an input was not whole
    int32_t replaced_at; // a copy by one that may differ
    int32_t marked_at;   // a log's last stage_started
    bool marked_done;    // and a stage_done since
} StageHistory;

struct Stage {
    const GraphStage *graph;
    int32_t index;
    void **pages; // of partitions; see judge_partition
    Reach whole;  // of all its partitions, through caches and checkpoints
    bool whole_known;
    int64_t seen_in;   // a walk
    int64_t listed_in; // a list of ancestors
    int32_t registered;
    int32_t standing;
    int32_t readable; // both
    int32_t running;  // partitions with a live attempt and no standing copy
    // For each executor of a fixed placement, how many of its partitions run or stand. NULL if not counted.
    int32_t *covered_by_home;
    int32_t gap; // where a partition that is not readable was last found
    bool stored; // a checkpoint stage whose job has succeeded
    Job job;
    int32_t users; // running jobs that have it in their lineage
    StageHistory history;
    bool may_differ; // something in its lineage is declared indeterminate

    Attempt *attempts; // newest first, through next_in_stage
    int32_t live, awaited;

    int32_t needed_in;  // a search for need
    Partition *witness; // a waiting reader
    TaskId needed_by;

    int32_t last_read_at;
    bool looked_up;               // under cached lookups: since an output was last added, dropped or moved
    ARENA_LIST(Attempt *) hidden; // copies that have taken another's place since then
    int32_t last_outdated_at, last_stale_at; // the last rollback from it, of each strength
    int32_t marked_at;                       // the last rollback that reached it
};

typedef struct {
    void **pages;    // of cache slots
    int32_t gap;     // where a partition with no known block was last found
    int64_t seen_in; // a walk
    int32_t seen_partition;
    int32_t ranges_in_order; // of its dependencies, from the first, as far as they have been looked at
} Dataset;

// A second judging, under more traits, that only asks which rules still break where they did.
typedef struct {
    const Judgement *first;
    uint32_t *broken; // for each of its violations, a bit for each rule that is broken at that event
} Retrial;

typedef struct {
    Arena *arena;
    const TraceHeader *header;
    const Graph *graph;
    const Policy *policy;
    const Cluster *cluster;
    Design design;
    const Event *events;
    int32_t event_count;
    int32_t now;
    int32_t last_told_at;
    int32_t step_ended_at; // the step's last event so far; NONE between steps
    Judgement *judgement;
    Retrial *retrial;         // NULL at the first judging
    IndexList cited;          // by the message in hand
    const char *circumstance; // likewise
    bool in_hindsight;        // of the violations that are being blamed

    Attempt *attempts; // beside the judgement's records
    Stage *stages;
    Dataset *datasets;
    Executor *executors;
    Host *hosts; // NULL until something fails
    int32_t executors_left;
    int32_t live, awaited; // attempts
    StageList running;     // the stages of the running jobs
    bool any_job;
    bool any_indeterminate; // or there are digests, which may show one
    bool any_replaced;
    bool run_ended;
    const Attempt *stray;               // while its launch is being judged
    int32_t launch_count;               // in the whole trace
    int32_t stored_at;                  // the last checkpoint was complete
    int32_t block_lost_at;              // the last news that a cache block is gone
    int32_t process_count, block_count; // so far

    struct OnlyMissing *only_missing;
    struct OnlyNeeded *only_needed;
    struct OneRound *one_round;
    struct ParentsFirst *parents_first;
    struct NoDuplicate *no_duplicate;
    struct NoStale *no_stale;
    struct OneVersion *one_version;
    struct CommitOnce *commit_once;
    struct SameResult *same_result;
    struct Limits *limits;
    struct Exclusion *exclusion; // NULL without exclude_after
    struct CleanExit *clean_exit;
    struct WithinCores *within_cores;
    struct NoIdle *no_idle;
    struct NoWaste *no_waste;
    struct Possible *possible;  // NULL if nobody asks
    struct WideNeed *wide_need; // NULL unless the design widens need

    int64_t walk;
    Reach reach;
    ARENA_LIST(DatasetPartition) to_visit;
    GHashTable *visited; // only for a walk that meets several partitions of one dataset
    StageList ancestors;

    int32_t search; // for need; its marks count only while `search_holds`
    bool search_holds;
    int32_t need_changes;  // how often need may have grown, or a stage or job has ended
    int32_t searched_with; // that count
    StageList queue;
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

static inline bool is_readable(const Stage *shuffle) {
    return shuffle->readable == shuffle->graph->partitions;
}

static inline bool job_wants(const Stage *stage, const Partition *partition) {
    return stage->job.running &&
           (stage->job.wants_all || partition->wanted_since == stage->job.submitted_at + 1);
}

// Partitions with neither a standing copy nor a live attempt: of a map stage, or else of what its job wants.
static inline int32_t count_waiting(const Stage *stage) {
    const int32_t wanted =
        is_map(stage) || stage->job.wants_all ? stage->graph->partitions : stage->job.wanted;
    return wanted - stage->standing - stage->running;
}

static inline int32_t launched_at(const Attempt *attempt) {
    return attempt->record->launched_at;
}

// A log shows no cancels, timers, cache blocks or cores. Its reader infers what was registered, and an
// event may be logged before or after the scheduler hears of it.
static inline bool is_log(const Judge *judge) {
    return judge->header->source == SOURCE_LOG;
}

static inline bool declares(const Judge *judge, Trait trait) {
    return design_has(judge->design, trait);
}

// blame.c. The message's arguments are evaluated only if it is kept. `attempt` may be NULL.
#define BLAME_AT(judge, event, rule, kind, attempt, ...) \
    (judge_count_violation((judge), (rule), (event)) \
         ? judge_keep_violation((judge), (rule), (kind), (event), (attempt), \
                                arena_printf((judge)->arena, __VA_ARGS__)) \
         : (void)0)
#define BLAME(judge, ...) BLAME_AT((judge), (judge)->now, __VA_ARGS__)
bool judge_count_violation(Judge *judge, OracleRule rule, int32_t event);
void judge_keep_violation(Judge *judge, OracleRule rule, const char *kind, int32_t event,
                          const Attempt *attempt, const char *message);
int32_t judge_cause(Judge *judge, int32_t event); // returns it, and lists it as a cause of the violation
const char *judge_circumstance(Judge *judge, const char *words); // likewise, as its circumstance
void judge_lacks(Judge *judge, OracleRule rule, const char *events);
// Counts a use of each trait, and charges it the attempt's time if there is one.
void judge_charge(Judge *judge, Design traits, const Attempt *attempt);
// Whether the trait is declared. If so, it is charged.
bool judge_allows(Judge *judge, Trait trait, const Attempt *attempt);

// oracle.c
Judgement *judge_events(const TraceHeader *header, const EventList *events, Design design, Retrial *retrial,
                        bool ask_if_possible, Arena *arena);

// explain.c: words for messages.
const char *judge_name(const Judge *judge, TaskId task);
const char *judge_attempt_name(const Judge *judge, const Attempt *attempt);
const char *judge_partition_name(const Judge *judge, const Stage *stage, int32_t partition);
const char *judge_block_name(const Judge *judge, BlockId block);
const char *judge_cite(Judge *judge, int32_t event); // "#41 (what it says)", which is then a cause

// pages.c: arrays that take memory only where they are written.
enum {
    PAGE_ITEMS = 64
};
void *pages_item(Arena *arena, void ***pages, int32_t count, size_t item_size, int32_t index);
static inline void *pages_peek(void *const *pages, size_t item_size, int32_t index) {
    char *page = pages ? pages[(uint32_t)index / PAGE_ITEMS] : NULL;
    return page ? page + item_size * ((uint32_t)index % PAGE_ITEMS) : NULL;
}

// attempts.c
extern const Partition UNTOUCHED_PARTITION;
Partition *judge_partition(Judge *judge, Stage *stage, int32_t index);
static inline const Partition *judge_peek(const Stage *stage, int32_t index) {
    const Partition *partition = pages_peek(stage->pages, sizeof *partition, index);
    return partition ? partition : &UNTOUCHED_PARTITION;
}
// NULL if it was never launched.
static inline Attempt *judge_find(const Judge *judge, TaskId task) {
    Attempt *attempt = judge_peek(&judge->stages[task.stage], task.partition)->latest;
    while (attempt && attempt->record->task.attempt != task.attempt) {
        attempt = attempt->earlier;
    }
    return attempt;
}
Attempt *judge_add_attempt(Judge *judge, const Event *launch);
void judge_start_attempt(Judge *judge, Attempt *attempt);
void judge_end_attempt(Judge *judge, Attempt *attempt);
void judge_set_awaited(Judge *judge, Attempt *attempt, bool awaited);
void judge_set_copies(Judge *judge, Stage *stage, Partition *partition, Attempt *registered,
                      Attempt *standing);
void judge_give_up(Judge *judge, Attempt *copy);        // the scheduler is bound to from now on
int32_t judge_destroyed_at(const Attempt *copy);        // really, and for good
void judge_note_destroyed(Judge *judge, Attempt *copy); // if it is, and is registered
// Whether the rest of this step has such a command, for that attempt or, with NULL, for any.
bool judge_answer_has(const Judge *judge, EventType type, const Attempt *attempt);

// processes.c
Process *judge_process(Judge *judge, int32_t executor, int32_t incarnation);
const Host *judge_host(const Judge *judge, int32_t executor);
void judge_process_down(Judge *judge, const Event *event); // really
void judge_process_lost(Judge *judge, const Event *event); // as told
void judge_executor_added(Judge *judge, const Event *event);
void judge_output_moved(Judge *judge, const Event *event);
Process *judge_holder_seen_by(const Attempt *copy, const Attempt *reader); // at its launch
void judge_connection_changed(Judge *judge, const Event *event);
int32_t judge_cut_since(const Judge *judge, int32_t executor, int32_t event); // the cut, or NONE
void judge_each_output(Judge *judge, Process *holder, void (*visit)(Judge *judge, Attempt *copy));
void judge_failure_on(Judge *judge, const Process *process);
void judge_blame_process(Judge *judge, Process *process); // a fetch from it failed
bool judge_blames_hosts(const Judge *judge);              // and not just the process
int32_t judge_blamed_at(const Judge *judge, const Process *process);
bool judge_same_host(const Judge *judge, int32_t executor, int32_t other);
// As far as the scheduler knows.
Process *judge_known_process(Judge *judge, int32_t executor); // the newest incarnation
static inline bool judge_is_alive(const Judge *judge, int32_t executor) {
    const Process *process = judge->executors[executor].processes;
    return !process || (process->announced && !happened(process->known_lost_at));
}
// Alive, and neither leaving nor excluded.
static inline bool judge_takes_tasks(const Judge *judge, int32_t executor) {
    const Process *process = judge->executors[executor].processes;
    return !process || (judge_is_alive(judge, executor) && !happened(process->leaving_at) &&
                        !happened(process->excluded_at));
}
int32_t judge_live_on(const Judge *judge, int32_t executor);
// A cancelled attempt may keep its core until it reports.
static inline int32_t judge_free_cores(const Judge *judge, int32_t executor) {
    const Process *process = judge->executors[executor].processes;
    const int32_t taken = process ? process->live + process->awaited : 0;
    return judge_takes_tasks(judge, executor) ? MAX(judge->cluster->cores - taken, 0) : 0;
}
int32_t judge_pinned_to(const Judge *judge, TaskId task); // or NONE

// cache.c
CacheSlot *judge_slot(Judge *judge, int32_t dataset, int32_t partition);
Block *judge_block(Judge *judge, BlockId id);
int32_t judge_block_gone(const Block *block);             // the event that told of it
const Block *judge_known_block(const CacheSlot *slot);    // one that a scheduler is bound to use
const Block *judge_possible_block(const CacheSlot *slot); // one that it may use
bool judge_block_is_usable(const Block *block);
bool judge_is_cached_whole(Judge *judge, int32_t dataset);
void judge_add_blocks(Judge *judge, Attempt *writer, const Event *success, bool doubted);
void judge_move_blocks(Judge *judge, const Event *move);
void judge_doubt_block(Judge *judge, Block *block);
void judge_miss_blocks(Judge *judge, const Attempt *reader, const Event *miss);

// lineage.c. A walk stops at complete checkpoints, and what it returns lasts until the next one.
typedef enum {
    WALK_THROUGH_CACHES,
    WALK_TO_KNOWN_BLOCKS,
    WALK_TO_POSSIBLE_BLOCKS,
    WALK_TO_CACHES,
} WalkMode;
const Reach *judge_whole_reach(Judge *judge, Stage *stage);
// Partition NONE stands for all, and stops only at a dataset that is cached whole.
const Reach *judge_reach(Judge *judge, Stage *stage, int32_t partition, WalkMode mode);
const Reach *judge_block_reach(Judge *judge, BlockId block);
// What an attempt read, for its own partition or for a block that it wrote.
const Reach *judge_inputs(Judge *judge, const Attempt *attempt, const Block *written);
// The stage, then every map stage in its lineage. The list lasts until the next one.
const StageList *judge_ancestors(Judge *judge, Stage *stage);
static inline bool judge_has_in_lineage(Judge *judge, Stage *job, const Stage *stage) {
    const Stage *listed = judge_ancestors(judge, job)->items[0];
    return listed->listed_in == stage->listed_in;
}

// need.c
void judge_search_need(Judge *judge, Stage *only_job); // NULL: all jobs that may go on
bool judge_is_needed(Judge *judge, Stage *stage, int32_t partition, TaskId *needed_by);
void judge_stop_waiting(Judge *judge, Stage *stage, Partition *partition);

// wide_need.c
void wide_need_start(Judge *judge);
void wide_need_step_ended(Judge *judge);
void wide_need_linger(Judge *judge, Stage *stage);
void wide_need_unfetched(Judge *judge, Stage *shuffle);
void wide_need_timer_fired(Judge *judge);
// The traits under which the stage is needed, or 0.
Design wide_need_of(Judge *judge, const Stage *stage, TaskId *needed_by);

// task_sets.c
void task_sets_start(Judge *judge);
void judge_setback(Judge *judge, Stage *stage);
void judge_note_if_unready(Judge *judge, const Attempt *attempt);
int32_t judge_input_lost_at(Judge *judge, Stage *stage);
int32_t judge_set_renewed_at(Judge *judge, Stage *stage);
void judge_abandon_sets(Judge *judge, Stage *stage);                 // if leave-sets allows
bool judge_may_be_stray(const Judge *judge, const Attempt *attempt); // at its launch
bool judge_set_is_retired(Judge *judge, const Attempt *attempt);
bool judge_is_retired(Judge *judge, const Attempt *attempt);
int32_t judge_input_may_change_at(Judge *judge, Stage *stage);

// jobs.c
void judge_job_submitted(Judge *judge, const Event *event);
void judge_job_ended(Judge *judge, const Event *event);

// reports.c
void judge_report(Judge *judge, const Event *report);

// rollback.c
bool judge_copies_differ(const Judge *judge, const Attempt *old, const Attempt *copy);
void judge_note_lineage(Judge *judge, Attempt *attempt);
void judge_note_sources(Judge *judge, const CacheSlot *slot);
void judge_replace_block(Judge *judge, const CacheSlot *slot, const Block *block); // if it does
// These two follow which copies a shuffle's readers are given.
void judge_copy_registered(Judge *judge, Attempt *copy, bool overwrites);
void judge_lookups_renewed(Judge *judge, Stage *shuffle);

// possible.c
void possible_start(Judge *judge);
void possible_event(Judge *judge, const Event *event); // before the event changes the picture
void possible_destroyed(Judge *judge, const Attempt *copy);
void possible_inputs(Judge *judge, const Attempt *reader, const Reach *inputs);
void possible_finish(Judge *judge);
