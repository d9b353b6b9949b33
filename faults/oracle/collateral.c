#include "faults/oracle/collateral.h"

Collateral judgement_collateral(const Judgement *judgement, const EventList *events) {
    int32_t tasks = 0;
    double microseconds = 0; // another engine's times may be anything, and integers could overflow
    for (int32_t i = 0; i < judgement->attempts.count; i++) {
        const AttemptRecord *attempt = &judgement->attempts.items[i];
        tasks += attempt->cause == CAUSE_COLLATERAL;
        if (attempt->cause == CAUSE_COLLATERAL && attempt->ended_at != NONE) {
            microseconds += (double)events->items[attempt->ended_at].time_us -
                            (double)events->items[attempt->launched_at].time_us;
        }
    }
    return (Collateral){tasks, microseconds / G_USEC_PER_SEC};
}
