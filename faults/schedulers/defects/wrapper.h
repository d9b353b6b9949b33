// What a defect works with. It stands between the world and the real scheduler, and may lie to either.
//
// Once a launch has been added or dropped the two sides number attempts differently. A defect sees only the
// world's numbers, and the state below is the world's too: it follows what was really reported and issued.
// Every `marked` and `tally` is the defect's own, and starts at zero.
#pragma once

#include "faults/schedulers/defects/defect.h"

typedef struct Attempt Attempt;
typedef struct Belief Belief;

struct Attempt {
    TaskId task;
    int32_t executor;
    int32_t incarnation;
    EventType state; // EVENT_LAUNCH while it is live, then what ended it
    bool succeeded;  // it said so, whether it was live or not
    bool had_notice; // its executor said that it was leaving
    bool marked;
    Belief *belief; // what the real scheduler takes it for; NULL if it knows nothing of it
    Attempt *earlier;
};

typedef struct {
    Attempt *latest;
    Attempt *registered;
    Belief *beliefs;
    bool marked;
} PartitionView;

typedef struct {
    PartitionView *partitions;
    int32_t partition_count;
    int32_t registered_count;
    int32_t live_count;
    int32_t tally;
    bool is_map;
    bool job_running;
    bool marked;
} StageView;

typedef struct {
    int32_t incarnation; // the latest
    int32_t tally;
    bool lost;
    bool marked;
} ExecutorView;

struct Wrapper {
    Scheduler scheduler;
    const Setup *setup;
    Arena *arena;
    StageView *stages;
    ExecutorView *executors;
    const Event *event; // of this step
    bool was_live;      // whether this step's event came from a live attempt
    bool marked;

    // The wrapper's own.
    const Defect *defect;
    Scheduler *real;
    EventList *issued;
    EventList untold, answers;
    Belief *proposed; // the real scheduler's launch that the defect is looking at
    bool telling;
    Event forced_abort;
};

// Gives the real scheduler an event, true or not; its commands go to the defect's on_command.
// From inside on_command, that happens after the commands in hand.
void wrapper_tell(Wrapper *wrapper, const Event *event);
// Tells it something of an attempt that needs no details.
void wrapper_tell_of(Wrapper *wrapper, EventType type, const Attempt *attempt);

// Instead of issuing a check_outputs, answers that all is well.
void wrapper_skip_check(Wrapper *wrapper, const Event *check);

// Gives the world a command. A launch that is never issued stays live in the real scheduler's mind.
void wrapper_issue(Wrapper *wrapper, const Event *command);
void wrapper_issue_for(Wrapper *wrapper, EventType type, const Attempt *attempt);
void wrapper_reply(Wrapper *wrapper, TaskId task, bool granted);

// Starts the partition again behind the real scheduler's back, where `like` ran if that executor is there.
// The new attempt's reports go unheard.
void wrapper_launch_again(Wrapper *wrapper, const Attempt *like);

// Instead of issuing the launch in hand, lets an earlier attempt pass for it, success included.
void wrapper_stand_in(Wrapper *wrapper, Attempt *attempt);
// From now on the real scheduler takes `successor` for `attempt`.
void attempt_hand_over(Attempt *attempt, Attempt *successor);

void wrapper_abort_jobs(Wrapper *wrapper, Reason reason, const char *text);

PartitionView *wrapper_partition(const Wrapper *wrapper, TaskId task);
Attempt *wrapper_attempt(const Wrapper *wrapper, TaskId task); // NULL if there was no such launch

// The partition's latest live attempt other than `except`, or NULL.
Attempt *partition_live_attempt(const PartitionView *partition, const Attempt *except);

static inline bool stage_is_complete(const StageView *stage) {
    return stage->registered_count == stage->partition_count;
}

#define EACH_PARTITION(partition, stage) \
    for (PartitionView * (partition) = (stage)->partitions; \
         (partition) < (stage)->partitions + (stage)->partition_count; (partition)++)
