// How often a fault has fired on each target. It lives in the run's arena, as a GHashTable could not.
#pragma once

#include "engine/base/arena.h"

typedef struct {
    uint64_t target;
    int32_t count; // 0: the entry is free
} TallyEntry;

// All zeros is an empty tally.
typedef struct {
    TallyEntry *entries;
    uint32_t capacity;
    uint32_t used;
} Tally;

int32_t tally_get(const Tally *tally, uint64_t target);
void tally_add(Tally *tally, Arena *arena, uint64_t target);
