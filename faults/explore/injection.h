// One fault on one site at one step of a timeline, and the fault that says so.
#pragma once

#include "faults/explore/timeline.h"

typedef struct {
    FaultKind kind;
    const Site *site;
    int32_t step;
    int32_t variant; // a task's point, the map partition to fetch, the kind of damage, who is cut off, or how
                     // a death is announced
} Injection;

int32_t injection_variants(const Timeline *timeline, FaultKind kind, const Site *site);

// Whether a scheduler could not tell this variant from an earlier one.
bool injection_is_symmetric(const Timeline *timeline, const Injection *injection);

// Holds and pauses last until nothing else can move, and a fetch fails on all its tries.
Fault injection_fault(const Timeline *timeline, const Injection *injection, Arena *arena);
