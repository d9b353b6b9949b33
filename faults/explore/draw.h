// Small random choices, for the search and for what generates its workloads.
#pragma once

#include "engine/base/random.h"

#include <stdbool.h>

static inline bool one_in(Random *random, int32_t count) {
    return random_below(random, count) == 0;
}

// Both ends are included.
static inline int32_t between(Random *random, int32_t low, int32_t high) {
    return low + random_below(random, high - low + 1);
}
