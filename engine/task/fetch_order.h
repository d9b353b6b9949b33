// The order in which an attempt reads a shuffle's blocks under `fetch_order: seeded`. Real and simulated
// tasks both go by it.
#pragma once

#include "engine/base/random.h"
#include "engine/trace/event.h"

// Never 0.
static inline uint64_t fetch_seed_of(uint64_t run_seed, TaskId task) {
    const int32_t parts[] = {task.stage, task.partition, task.attempt};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        run_seed = random_mix(run_seed + 1) + (uint64_t)parts[i];
    }
    return random_mix(run_seed) | 1U;
}

// The map partitions of `blocks.stage`, as the attempt reads them for the reducer `blocks.partition`.
static inline const int32_t *fetch_order(uint64_t fetch_seed, StagePartition blocks, int32_t maps,
                                         Arena *arena) {
    Random random = {random_mix(fetch_seed + (uint64_t)blocks.stage) + (uint64_t)blocks.partition};
    int32_t *order = ARENA_NEW(arena, int32_t, maps);
    for (int32_t map = 0; map < maps; map++) {
        const int32_t position = random_below(&random, map + 1);
        order[map] = order[position];
        order[position] = map;
    }
    return order;
}
