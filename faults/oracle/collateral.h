// The reruns that only the recovery policy's wide scope caused.
#pragma once

#include "faults/oracle/oracle.h"

typedef struct {
    int32_t tasks;
    double seconds;
} Collateral;

Collateral judgement_collateral(const Judgement *judgement, const EventList *events);
