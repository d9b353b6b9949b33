// SplitMix64: eight bytes of state, so seeding is free and a seed means the same on every machine.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31U);
}

static inline uint64_t random_next(Random *random) {
    random->state += 0x9e3779b97f4a7c15ULL;
    return random_mix(random->state);
}

static inline int32_t random_below(Random *random, int32_t bound) {
    return (int32_t)(((random_next(random) >> 32U) * (uint64_t)bound) >> 32U);
}
