#include "faults/inject/fault_kind.h"

#define IS(trait) FAULT_IS_##trait
#define HAS(key) KEY_BIT(KEY_##key)
#define TASKS (HAS(PARTITIONS) | HAS(ATTEMPT))
#define ATTEMPTS (TASKS | HAS(EXECUTOR) | HAS(HOST))
#define FETCHES (ATTEMPTS | HAS(REDUCERS) | HAS(TIMES))

const FaultKindInfo FAULT_KINDS[FAULT_KIND_COUNT] = {
#define FAULT_KIND(constant, name, trigger, target, main, keys, traits, plain) \
    [FAULT_##constant] = {TRIGGER_##trigger, TARGET_##target, \
                          KEY_##main,        HAS(main) | HAS(AT) | HAS(OPTIONAL) | (keys), \
                          (traits),          FAULT_##plain},
#include "faults/inject/fault_kinds.def"
};

const char *const FAULT_NAMES[FAULT_KIND_COUNT] = {
#define FAULT_KIND(constant, name, ...) [FAULT_##constant] = #name,
#include "faults/inject/fault_kinds.def"
};
