// One fault on one site at one step of a timeline, and the fault that says so.
#pragma once

#include "faults/explore/timeline.h"

typedef struct {
    FaultKind kind;
    const Site *site;
    int32_t step;
    int32_t variant; // a task's point, the map partition to fetch, the kind of damage, or how a death is
                     // announced
} Injection;

int32_t injection_variants(const Timeline *timeline, FaultKind kind, const Site *site);

// Whether a scheduler could not tell this variant from an earlier one.
bool injection_is_symmetric(const Timeline *timeline, const Injection *injection);

// Holds and pauses last until nothing else can move, and a fetch fails on all its tries.
Fault injection_fault(const Timeline *timeline, const Injection *injection, Arena *arena);

// Nobody is told of these, so they matter only to whoever looks next.
static inline bool fault_is_silent(FaultKind kind) {
    return kind >= FAULT_DELETE_OUTPUT && kind <= FAULT_EVICT_CACHE;
}

static inline bool fault_strikes_once(FaultKind kind) {
    return kind >= FAULT_DELETE_OUTPUT;
}

static inline bool fault_spoils_fetch(FaultKind kind) {
    return kind >= FAULT_DROP_FETCH && kind <= FAULT_TRUNCATE_FETCH;
}

static inline bool fault_is_a_hold(FaultKind kind) {
    return kind == FAULT_HOLD_TASK || kind == FAULT_HOLD_FETCH || kind == FAULT_HOLD ||
           kind == FAULT_PAUSE_EXECUTOR;
}
