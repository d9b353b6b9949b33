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
