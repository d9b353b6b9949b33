// Judges a run from its trace alone, against the design that its header declares.
#pragma once

#include "engine/trace/trace.h"

typedef enum {
#define RULE(constant, prefix, name, kind) RULE_##constant,
#include "faults/oracle/rules.def"
    ORACLE_RULE_COUNT
} OracleRule;

typedef enum {
    RULE_OF_SAFETY,
    RULE_OF_ECONOMY,
} RuleKind;

extern const char *const ORACLE_RULE_NAMES[ORACLE_RULE_COUNT];
bool oracle_rule_is_safety(OracleRule rule);

typedef enum {
    RULE_HELD,
    RULE_BROKEN,
    RULE_NOT_JUDGED,
    RULE_SKIPPED, // at a user's wish; the oracle itself skips nothing

    RULE_STATUS_COUNT
} RuleStatus;

extern const char *const RULE_STATUS_NAMES[RULE_STATUS_COUNT];

typedef struct {
    OracleRule rule;
    const char *kind; // which check of the rule, as a static name that reports show and scripts rely on
    const char *circumstance; // static words that tell apart the ways in which that check can fail; or NULL
    bool in_hindsight;        // a trait allowed it, on a condition that a later violation broke
    int32_t event;            // where it broke
    const char *message;      // expected against actual
    int32_t attempt;          // the entry of `attempts` that it is about, or NONE
    IndexList causes;         // the earlier events that led to it, in order
    Design allowed_by;        // further traits that together would allow it, with none to spare; or 0
} Violation;

// Why a launch happened.
typedef enum {
    CAUSE_FIRST,       // the partition had not been launched before
    CAUSE_RETRY,       // no earlier attempt had finished
    CAUSE_SPECULATIVE, // another attempt of the partition is live
    CAUSE_LOST,
    CAUSE_COLLATERAL,
    CAUSE_ROLLBACK,
    CAUSE_UNEXPLAINED,

    CAUSE_COUNT
} Cause;

extern const char *const CAUSE_NAMES[CAUSE_COUNT];

// Whether the partition had finished before.
static inline bool cause_is_rerun(Cause cause) {
    return cause != CAUSE_FIRST && cause != CAUSE_RETRY && cause != CAUSE_SPECULATIVE;
}

// An attempt's life. The event numbers are NONE where there is no such event.
typedef struct {
    TaskId task;
    Cause cause;
    int32_t launched_at;
    int32_t ended_at;      // its report, its cancel, or the loss of its executor
    int32_t registered_at; // its own output
    int32_t destroyed_at;  // what really happened to the copy or attempt that it replaces
    int32_t noticed_at;    // how the scheduler learned of that
    TaskId needed_by;      // a running job's partition, or just its stage; stage NONE: nothing
    Design allowed_by;     // the declared traits to which its time is charged
} AttemptRecord;

typedef struct {
    RuleStatus status[ORACLE_RULE_COUNT];
    const char *lacking[ORACLE_RULE_COUNT]; // for a rule not judged, the events that it needed
    int32_t times_broken[ORACLE_RULE_COUNT];
    ARENA_LIST(Violation) violations;   // in trace order; a rule's first few only
    ARENA_LIST(AttemptRecord) attempts; // in launch order
    int32_t trait_uses[TRAIT_COUNT];    // how often each declared trait allowed something
    // In a log: the shuffles that changed while a cache may have held rows of them.
    IndexList changed_under_caches;

    // Each is NULL, or a sentence.
    const char *impossible; // the first thing in the trace that cannot have happened
    const char *omitted; // the first place where what it promises, such as ground truth, is missing or wrong
    const char *unfinished; // why its end says nothing of how the run ended
} Judgement;

// The judgement is in `arena`. The events must be valid for the header's setup, and may be in any order.
const Judgement *oracle_judge(const TraceHeader *header, const EventList *events, Arena *arena);

// For a search, which makes its own traces and drops most: leaves out `impossible`, `omitted` and the
// violations' `allowed_by`. The second function adds the last, by judging again under more traits.
Judgement *oracle_judge_briefly(const TraceHeader *header, const EventList *events, Arena *arena);
void oracle_name_traits(const TraceHeader *header, const EventList *events, Judgement *judgement);

// Marks each rule of "RULE,RULE" in `chosen`, which has an entry for every rule.
bool oracle_parse_rules(const char *names, bool *chosen, GError **error);
Judgement *oracle_skip_rules(const Judgement *judgement, const bool *skipped, Arena *arena);

// Appends "pairs[3] ran again: deleted at #41, fetch by counts[0] failed at #52, needed by job0[1]".
void oracle_explain(GString *out, const TraceHeader *header, const EventList *events,
                    const AttemptRecord *attempt);
