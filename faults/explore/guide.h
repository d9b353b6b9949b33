// Proposes schedules by adding to those that took the scheduler somewhere new.
//
// During a round the guide is only read, by all threads. It learns between rounds, from each run in turn.
#pragma once

#include "faults/explore/draw.h"
#include "faults/explore/timeline.h"
#include "faults/explore/workload.h"

// A schedule worth adding to, since it took the scheduler somewhere new.
typedef struct {
    Arena *arena; // holds all of it
    Workload *workload;
    bool root; // its workload's run without faults
    Schedule schedule;
    const Timeline *timeline; // NULL if only its states are to be learnt
    uint32_t allowed_kinds;   // a bit for each FaultKind that its descendants draw on
    const Exchange *exchanges;
    int32_t exchange_count;
} CorpusEntry;

typedef struct {
    CorpusEntry **items;
    int32_t count;
} Corpus;

enum {
    DEFAULT_MOST_FAULTS = 12,
    MOST_ROOTS = 16,
    GUIDE_TABLE_SIZE = 1 << 16,
    GUIDE_STATE_BITS = 1 << 22,
};

// How a guide spends its runs.
typedef struct {
    int64_t tasks;          // that a workload has, roughly
    int32_t opening_runs;   // in which every schedule is crowded
    int32_t later_crowding; // after those, one schedule in this many is
    int32_t root_odds;      // how many schedules start from no faults, for each that builds on a corpus entry
    int32_t candidates;     // mutations drawn for each that is made
} GuideTuning;

typedef struct {
    GuideTuning tuning;
    int32_t most_faults;
    Corpus roots; // of the latest workloads
    int64_t roots_added;
    Corpus novel_roots; // of workloads with stages unlike any before, which are kept for longer
    Corpus rare;        // they met a new situation
    Corpus common;      // they only met a known one in a new state
    int32_t corpus_size;
    int64_t runs;
    int64_t states;
    uint32_t tries[GUIDE_TABLE_SIZE]; // by hash of a fault and the situation that it was placed in
    uint8_t seen[GUIDE_STATE_BITS / 8];
} Guide;

// A mutation's entries in `tries`, from the broadest description of it to the narrowest.
typedef struct {
    uint32_t kind;
    uint32_t site;
    uint32_t moment;
} MutationKeys;

typedef struct {
    Workload *workload;
    bool root;
    Schedule schedule;
    uint32_t allowed_kinds;
    MutationKeys mutation;
} Proposal;

Guide *guide_new(GuideTuning tuning, int32_t most_faults);
void guide_free(Guide *guide);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guide, guide_free)

// These need it to have learnt from a root.
const CorpusEntry *guide_draw_root(const Guide *guide, Random *random);
Proposal guide_propose(const Guide *guide, Random *random, Arena *arena);

// NULL unless the run is a root, or showed something that the guide has not seen.
CorpusEntry *guide_inspect(const Guide *guide, const Proposal *proposal, const Execution *execution,
                           const History *history);

// Takes over the entry, which may be NULL.
void guide_learn(Guide *guide, MutationKeys mutation, CorpusEntry *entry, Random *random);

// The baseline that the guide is measured against.
Schedule uniform_schedule(const Subject *subject, int32_t most_faults, Random *random, Arena *arena);
