// Judges a run from its trace alone.
#pragma once

#include "engine/trace/trace.h"

typedef enum {
    RULE_ONLY_MISSING,
    RULE_ONLY_NEEDED,
    RULE_ONE_ROUND,
    RULE_PARENTS_FIRST,
    RULE_NO_DUPLICATE,
    RULE_NO_STALE,
    RULE_ONE_VERSION,
    RULE_COMMIT_ONCE,
    RULE_SAME_RESULT,
    RULE_PROGRESS,
    RULE_CLEAN_EXIT,

    ORACLE_RULE_COUNT
} OracleRule;

extern const char *const ORACLE_RULE_NAMES[ORACLE_RULE_COUNT];

typedef enum {
    RULE_HELD,
    RULE_BROKEN,
    RULE_NOT_JUDGED,
    RULE_SKIPPED, // at a user's wish; the oracle itself skips nothing
} RuleStatus;

extern const char *const RULE_STATUS_NAMES[RULE_SKIPPED + 1];

typedef struct {
    OracleRule rule;
    int32_t event;       // where it broke
    const char *message; // expected against actual
    int32_t attempt;     // the entry of `attempts` that it is about, or NONE
} Violation;

// Why a launch happened.
typedef enum {
    CAUSE_FIRST,       // the partition had not been launched before
    CAUSE_RETRY,       // no earlier attempt had finished
    CAUSE_SPECULATIVE, // another attempt of the partition is live
    CAUSE_LOST,        // from here on, the partition had finished before
    CAUSE_COLLATERAL,
    CAUSE_ROLLBACK,
    CAUSE_UNEXPLAINED,

    CAUSE_COUNT
} Cause;

extern const char *const CAUSE_NAMES[CAUSE_COUNT];

// An attempt's life. The event numbers are NONE where there is no such event.
typedef struct {
    TaskId task;
    Cause cause;
    int32_t launched_at;
    int32_t ended_at;      // its report, its cancel, or the loss of its executor
    int32_t registered_at; // its own output
    int32_t destroyed_at;  // what really happened to the copy or attempt that it replaces
    int32_t noticed_at;    // how the scheduler learned of that
    TaskId needed_by;      // a running job's partition (for Spark, just a stage); stage NONE: nothing
} AttemptRecord;

typedef struct {
    RuleStatus status[ORACLE_RULE_COUNT];
    const char *lacking[ORACLE_RULE_COUNT]; // for a rule not judged, the events that it needed
    int32_t times_broken[ORACLE_RULE_COUNT];
    ARENA_LIST(Violation) violations;   // in trace order; a rule's first few only
    ARENA_LIST(AttemptRecord) attempts; // in launch order
} Judgement;

// The judgement is in `arena`. The events must be valid for the header's setup, and may be in any order.
const Judgement *oracle_judge(const TraceHeader *header, const EventList *events, Arena *arena);

// Appends "pairs[3] ran again: deleted at #41, fetch by counts[0] failed at #52, needed by job0[1]".
void oracle_explain(GString *out, const TraceHeader *header, const EventList *events,
                    const AttemptRecord *attempt);
