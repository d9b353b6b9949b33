#include "faults/explore/kinds.h"

int32_t fault_lookalike_count(FaultKind plain) {
    int32_t count = 0;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        count += FAULT_KINDS[kind].plain == plain;
    }
    return count;
}

FaultKind fault_lookalike(FaultKind plain, int32_t index) {
    for (FaultKind kind = 0; index > 0 && kind < FAULT_KIND_COUNT; kind++) {
        if (kind != plain && FAULT_KINDS[kind].plain == plain && --index == 0) {
            return kind;
        }
    }
    return plain;
}

// Highest for what starts a repair, and lowest for what ends the run or only retries one task.
int32_t fault_weight(FaultKind kind) {
    enum {
        USUAL = 4
    };
    static const int32_t UNUSUAL[FAULT_KIND_COUNT] = {
        [FAULT_DROP_FETCH] = 8, [FAULT_PAUSE_EXECUTOR] = 2, [FAULT_DUPLICATE] = 2,
        [FAULT_KILL_TASK] = 2,  [FAULT_DISK_FULL] = 1,      [FAULT_CANCEL_JOB] = 1,
    };
    return UNUSUAL[kind] ? UNUSUAL[kind] : USUAL;
}
