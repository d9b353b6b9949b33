// The moments of one run, and everything in it that a fault could strike. It keeps nothing of the trace.
#pragma once

#include "faults/explore/history.h"
#include "faults/explore/kinds.h"
#include "faults/explore/lineage.h"
#include "faults/inject/fault.h"

// A place between two deliveries at which a fault can strike.
typedef struct {
    Moment moment;
    int32_t told; // events that the scheduler has heard by then, which orders the steps of related runs
    uint32_t situation;
    uint64_t reads; // what may be read or checked between this step and the next: see read_bit
} Step;

// Shuffles share 63 bits, and all cached datasets have the last.
static inline uint64_t read_bit(FaultKind kind, int32_t stage) {
    return 1ULL << (FAULT_KINDS[kind].target == TARGET_CACHE ? 63U : (unsigned)stage % 63U);
}

// Something that one kind of fault can strike.
typedef struct {
    TaskId task;         // an attempt, a copy or a message's; for a cache block, `stage` is the dataset
    int32_t index;       // an executor, host or job, or the reducer of a fetch
    int32_t shuffle;     // the map stage of a fetch
    MessageKind message; // to hold or duplicate
    bool repeated;       // an earlier message had the same name
    int32_t first, last; // the steps at which it is there to strike; if it is armed, the one that arms it
    int32_t end;         // if it is armed: the step at which its attempt ends or its message arrives
    int32_t last_needed; // for an output or a block: the last step at which a running job descends from it
    int32_t last_read;   // likewise, the last step after which this run looks at it, or NONE
    uint32_t situation;
} Site;

typedef ARENA_LIST(Site) SiteList;

typedef struct {
    const Setup *setup;
    const Lineage *lineage;
    ARENA_LIST(Step) steps;
    SiteList sites[FAULT_KIND_COUNT]; // only a kind that heads its family has any
    uint32_t kinds;                   // a bit for each that has sites
} Timeline;

const Timeline *timeline_new(const Setup *setup, const Lineage *lineage, const EventList *events,
                             const History *history, Arena *arena);
