// Which keys each fault and moment takes. Reading and writing both go by these tables.
#pragma once

#include "faults/inject/fault.h"

// In the order that they are written.
typedef enum {
    KEY_MESSAGE,
    KEY_STAGE,
    KEY_DATASET,
    KEY_PARTITIONS,
    KEY_PARTITION,
    KEY_ATTEMPT,
    KEY_REDUCERS,
    KEY_EXECUTOR,
    KEY_HOST,
    KEY_JOB,
    KEY_POINT,
    KEY_EVERY,
    KEY_FILE,
    KEY_TIMES,
    KEY_RESTART,
    KEY_AT,
    KEY_UNTIL,
    KEY_OPTIONAL,
    KEY_NTH,

    FAULT_KEY_COUNT
} FaultKey;

extern const char *const FAULT_KEY_NAMES[FAULT_KEY_COUNT];
extern const char *const DAMAGED_FILES_NAMES[FILES_INDEX + 1];

#define KEY_BIT(key) (1U << (unsigned)(key))

typedef struct {
    uint32_t keys;
    uint32_t required;
    FaultKey main; // the one that a lone value stands for: `kill_executor: 1`
} Syntax;

// `message` matters only to `hold`, `duplicate` and MOMENT_MESSAGE; MESSAGE_COUNT there means any.
Syntax fault_syntax(FaultKind kind, MessageKind message);
Syntax moment_syntax(MomentKind kind, MessageKind message);

static inline bool syntax_has(Syntax syntax, FaultKey key) {
    return syntax.keys & KEY_BIT(key);
}
