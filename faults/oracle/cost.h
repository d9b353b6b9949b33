// What a run spent beyond the least recovery, with the oracle's leave.
#pragma once

#include "faults/oracle/oracle.h"

typedef struct {
    int32_t tasks;
    double seconds;
} Cost;

// The reruns that only the wide scope of a recovery caused.
Cost judgement_collateral(const Judgement *judgement, const EventList *events);
// The attempts that a trait allowed to start, to run on or to be cut short.
Cost judgement_trait_cost(const Judgement *judgement, const EventList *events, Trait trait);
