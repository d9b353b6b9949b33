// Proposes schedules by adding to those that took the scheduler somewhere new.
//
// During a round the guide is only read, by all threads. It learns between rounds, from each run in turn.
#pragma once

#include "engine/base/random.h"
#include "faults/explore/subject.h"
#include "faults/explore/timeline.h"

// A schedule worth adding to, since it took the scheduler somewhere new.
typedef struct {
    Arena *arena; // holds all of it
    Schedule schedule;
    const Timeline *timeline;
    uint32_t allowed_kinds; // a bit for each FaultKind that its descendants draw on
    const Exchange *exchanges;
    int32_t exchange_count;
} CorpusEntry;

typedef struct {
    CorpusEntry **items;
    int32_t count;
} Corpus;

enum {
    DEFAULT_MOST_FAULTS = 12,
    GUIDE_TABLE_SIZE = 1 << 16,
    GUIDE_STATE_BITS = 1 << 22,
};

typedef struct {
    const Setup *setup;
    const Lineage *lineage;
    int32_t most_faults;
    CorpusEntry *root; // the run without faults
    Corpus rare;       // they met a new situation
    Corpus common;     // they only met a known one in a new state
    int32_t corpus_size;
    int64_t runs;
    int64_t states;
    uint32_t tries[GUIDE_TABLE_SIZE]; // by hash of a fault and the situation that it was placed in
    uint8_t seen[GUIDE_STATE_BITS / 8];
} Guide;

typedef struct {
    Schedule schedule;
    uint32_t allowed_kinds;
    uint32_t mutation; // its entry in `tries`
} Proposal;

Guide *guide_new(const Setup *setup, const Lineage *lineage, int32_t most_faults);
void guide_free(Guide *guide);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guide, guide_free)

// Until it has learnt from one run, it proposes no faults.
Proposal guide_propose(const Guide *guide, Random *random, Arena *arena);

// NULL unless the run showed something that the guide has not seen.
CorpusEntry *guide_inspect(const Guide *guide, const Proposal *proposal, const Execution *execution,
                           const History *history);

// Takes over the entry, which may be NULL.
void guide_learn(Guide *guide, uint32_t mutation, CorpusEntry *entry, Random *random);

// The baseline that the guide is measured against.
Schedule uniform_schedule(const Setup *setup, int32_t most_faults, Random *random, Arena *arena);
