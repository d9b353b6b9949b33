// What each kind of fault is like. All of it comes from the rows of fault_kinds.def.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define FAULT_KIND(constant, ...) FAULT_##constant,
#include "faults/inject/fault_kinds.def"

    FAULT_KIND_COUNT
} FaultKind;

_Static_assert(FAULT_KIND_COUNT < 32, "a set of fault kinds is one word");

// When a fault acts.
typedef enum {
    TRIGGER_LAUNCH,   // as a task starts
    TRIGGER_POINT,    // when a task gets to a point
    TRIGGER_FETCH,    // before a try at a block
    TRIGGER_SENDING,  // before a message is delivered
    TRIGGER_DELIVERY, // after that
    TRIGGER_MOMENT,   // once, at its `at`
} FaultTrigger;

// What its keys name.
typedef enum {
    TARGET_TASK,
    TARGET_OUTPUT, // of a map stage
    TARGET_CACHE,
    TARGET_MESSAGE,
    TARGET_EXECUTOR,
    TARGET_HOST,
    TARGET_JOB,
} FaultTarget;

typedef enum {
    FAULT_IS_HOLD = 1U << 0U,     // it breaks nothing, and keeps something waiting up to its `until`
    FAULT_IS_SILENT = 1U << 1U,   // nobody is told, so it matters only to whoever looks next
    FAULT_IS_ON_SPARK = 1U << 2U, // the Spark plugin can do it
} FaultTrait;

// The keys of faults and moments in a scenario file.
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
    KEY_FROM,
    KEY_MIGRATE,
    KEY_AT,
    KEY_UNTIL,
    KEY_OPTIONAL,
    KEY_NTH,

    FAULT_KEY_COUNT
} FaultKey;

#define KEY_BIT(key) (1U << (unsigned)(key))

typedef struct {
    FaultTrigger trigger;
    FaultTarget target;
    FaultKey main;   // the key that a lone value stands for: `kill_executor: 1`
    uint32_t keys;   // a KEY_BIT for each that it takes
    uint32_t traits; // FaultTraits
    FaultKind plain; // the plainest kind that looks the same to a scheduler, which may be itself
} FaultKindInfo;

extern const FaultKindInfo FAULT_KINDS[FAULT_KIND_COUNT];
extern const char *const FAULT_NAMES[FAULT_KIND_COUNT]; // as in scenario files

static inline bool fault_kind_is(FaultKind kind, FaultTrait trait) {
    return FAULT_KINDS[kind].traits & trait;
}

static inline bool fault_kind_takes(FaultKind kind, FaultKey key) {
    return FAULT_KINDS[kind].keys & KEY_BIT(key);
}
