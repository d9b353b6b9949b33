// Which keys each fault and moment takes. Reading and writing both go by these tables.
#pragma once

#include "faults/inject/fault.h"

extern const char *const FAULT_KEY_NAMES[FAULT_KEY_COUNT];
extern const char *const DAMAGED_FILES_NAMES[DAMAGED_FILES_COUNT];
extern const char *const ISOLATION_NAMES[ISOLATION_COUNT];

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
