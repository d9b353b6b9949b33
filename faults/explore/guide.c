// What the guide remembers. propose.c has what it does with that.
#include "faults/explore/guide.h"

enum {
    LARGEST_BED = 1024,
    SMALLEST_BED = 4,
    TASKS_IN_A_BED = 50000, // a seedling takes a kilobyte or so for each
};

Guide *guide_new(const Setup *setup, const Lineage *lineage, int32_t most_faults) {
    int64_t tasks = 1;
    for (int32_t stage = 0; stage < setup->graph.stage_count; stage++) {
        tasks += setup->graph.stages[stage].partitions;
    }
    Guide *guide = g_new0(Guide, 1);
    guide->setup = setup;
    guide->lineage = lineage;
    guide->most_faults = most_faults;
    guide->bed_size = (int32_t)CLAMP(TASKS_IN_A_BED / tasks, SMALLEST_BED, LARGEST_BED);
    guide->rare.items = g_new(Seedling *, guide->bed_size);
    guide->common.items = g_new(Seedling *, guide->bed_size);
    return guide;
}

static void seedling_free(Seedling *seedling) {
    if (seedling) {
        arena_free(seedling->arena);
    }
}

static void clear_bed(Bed *bed) {
    for (int32_t i = 0; i < bed->count; i++) {
        seedling_free(bed->items[i]);
    }
    g_free(bed->items);
}

void guide_free(Guide *guide) {
    seedling_free(guide->root);
    clear_bed(&guide->rare);
    clear_bed(&guide->common);
    g_free(guide);
}

static bool has_seen(const Guide *guide, uint32_t hash) {
    return guide->seen[hash % GUIDE_STATE_BITS / 8] & (1U << hash % 8U);
}

// Returns whether it is new.
static bool see(Guide *guide, uint32_t hash) {
    const bool seen = has_seen(guide, hash);
    guide->seen[hash % GUIDE_STATE_BITS / 8] |= 1U << hash % 8U;
    return !seen;
}

Seedling *guide_inspect(const Guide *guide, const Proposal *proposal, const Probe *probe,
                        const History *history) {
    bool novel = !guide->root;
    for (int32_t i = 0; !novel && i < history->exchanges.count; i++) {
        novel = !has_seen(guide, history->exchanges.items[i].state);
    }
    if (!novel) {
        return NULL;
    }
    Arena *arena = arena_new();
    Seedling *seedling = ARENA_NEW(arena, Seedling, 1);
    *seedling = (Seedling){
        .arena = arena,
        .schedule = schedule_copy(arena, proposal->schedule, 0),
        .timeline = timeline_new(guide->setup, guide->lineage, &probe->events, history, arena),
        .mix = proposal->mix,
        .exchanges =
            arena_copy(arena, history->exchanges.items, sizeof(Exchange) * (size_t)history->exchanges.count),
        .exchange_count = history->exchanges.count,
    };
    for (int32_t fault = proposal->schedule.count - 1; fault >= 0; fault--) {
        if (!probe->fired[fault]) {
            schedule_remove(&seedling->schedule, fault);
        }
    }
    return seedling;
}

static void plant(const Guide *guide, Bed *bed, Seedling *seedling, Random *random) {
    if (bed->count < guide->bed_size) {
        bed->items[bed->count++] = seedling;
    } else {
        Seedling **replaced = &bed->items[random_below(random, bed->count)];
        seedling_free(*replaced);
        *replaced = seedling;
    }
}

void guide_learn(Guide *guide, uint32_t move, Seedling *seedling, Random *random) {
    guide->runs++;
    guide->tries[move]++;
    if (!seedling) {
        return;
    }
    const int64_t states_before = guide->states;
    bool rare = false;
    for (int32_t i = 0; i < seedling->exchange_count; i++) {
        rare |= see(guide, seedling->exchanges[i].situation);
        guide->states += see(guide, seedling->exchanges[i].state);
    }
    if (!guide->root) {
        guide->root = seedling;
    } else if (guide->states > states_before) {
        plant(guide, rare ? &guide->rare : &guide->common, seedling, random);
    } else {
        seedling_free(seedling); // an earlier run of the same round got there first
    }
}
