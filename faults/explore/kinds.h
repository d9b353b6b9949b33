// What the search makes of a fault kind's row in the table.
#pragma once

#include "faults/inject/fault_kind.h"

// What acts at a launch changes how a task computes and not what the scheduler hears.
static inline bool fault_is_searched(FaultKind kind) {
    return FAULT_KINDS[kind].trigger != TRIGGER_LAUNCH;
}

static inline bool fault_is_silent(FaultKind kind) {
    return fault_kind_is(kind, FAULT_IS_SILENT);
}

static inline bool fault_is_a_hold(FaultKind kind) {
    return fault_kind_is(kind, FAULT_IS_HOLD);
}

static inline bool fault_strikes_once(FaultKind kind) {
    return FAULT_KINDS[kind].trigger == TRIGGER_MOMENT;
}

static inline bool fault_spoils_fetch(FaultKind kind) {
    return FAULT_KINDS[kind].trigger == TRIGGER_FETCH && !fault_is_a_hold(kind);
}

// The kind on whose sites this one is drawn, as a variant of it; or else the kind itself.
static inline FaultKind fault_family(FaultKind kind) {
    const FaultKindInfo *info = &FAULT_KINDS[kind];
    if (info->trigger == TRIGGER_FETCH) {
        return FAULT_DROP_FETCH;
    }
    return info->keys == FAULT_KINDS[info->plain].keys ? info->plain : kind;
}

// The kinds that a scheduler cannot tell from `plain`, which is the first of them.
int32_t fault_lookalike_count(FaultKind plain);
FaultKind fault_lookalike(FaultKind plain, int32_t index);

// How often the guided search draws it: most for what starts a repair, and least for what ends the run or
// only retries one task.
static inline int32_t fault_weight(FaultKind kind) {
    enum {
        USUAL = 4
    };
    static const int32_t UNUSUAL[FAULT_KIND_COUNT] = {
        [FAULT_DROP_FETCH] = 8, [FAULT_PAUSE_EXECUTOR] = 2, [FAULT_DUPLICATE] = 2, [FAULT_KILL_TASK] = 2,
        [FAULT_DISK_FULL] = 1,  [FAULT_CANCEL_JOB] = 1,     [FAULT_ISOLATE] = 2,   [FAULT_DECOMMISSION] = 3,
    };
    return UNUSUAL[kind] ? UNUSUAL[kind] : USUAL;
}
