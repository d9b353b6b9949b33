#include "faults/oracle/cost.h"

static void add_attempt(Cost *cost, const EventList *events, const AttemptRecord *attempt) {
    cost->tasks++;
    if (attempt->ended_at != NONE) {
        // Another engine's times may be anything, and integers could overflow.
        cost->seconds += ((double)events->items[attempt->ended_at].time_us -
                          (double)events->items[attempt->launched_at].time_us) /
                         G_USEC_PER_SEC;
    }
}

Cost judgement_collateral(const Judgement *judgement, const EventList *events) {
    Cost cost = {0};
    for (int32_t i = 0; i < judgement->attempts.count; i++) {
        if (judgement->attempts.items[i].cause == CAUSE_COLLATERAL) {
            add_attempt(&cost, events, &judgement->attempts.items[i]);
        }
    }
    return cost;
}

Cost judgement_trait_cost(const Judgement *judgement, const EventList *events, Trait trait) {
    Cost cost = {0};
    for (int32_t i = 0; judgement->trait_uses[trait] > 0 && i < judgement->attempts.count; i++) {
        if (design_has(judgement->attempts.items[i].allowed_by, trait)) {
            add_attempt(&cost, events, &judgement->attempts.items[i]);
        }
    }
    return cost;
}
