#include "faults/inject/tally.h"

#include "engine/base/random.h"

static TallyEntry *entry_for(const Tally *tally, uint64_t target) {
    for (uint64_t probe = random_mix(target);; probe++) {
        TallyEntry *entry = &tally->entries[probe & (tally->capacity - 1)];
        if (entry->count == 0 || entry->target == target) {
            return entry;
        }
    }
}

int32_t tally_get(const Tally *tally, uint64_t target) {
    return tally->capacity ? entry_for(tally, target)->count : 0;
}

void tally_add(Tally *tally, Arena *arena, uint64_t target) {
    if (tally->used * 2 >= tally->capacity) {
        const Tally old = *tally;
        tally->capacity = MAX(old.capacity * 2, 4);
        tally->entries = ARENA_NEW(arena, TallyEntry, tally->capacity);
        for (uint32_t i = 0; i < old.capacity; i++) {
            if (old.entries[i].count) {
                *entry_for(tally, old.entries[i].target) = old.entries[i];
            }
        }
    }
    TallyEntry *entry = entry_for(tally, target);
    entry->target = target;
    tally->used += entry->count++ == 0;
}
