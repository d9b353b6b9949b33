// The oracle's judgement of the trace, less what this log cannot show, and with what only its counts do.
#include "faults/spark/audit/tracker.h"

void add_doubt(Tracker *tracker, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *doubt = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    spark_log_warn(tracker->log, "%s", doubt);
    const Words *warnings = &tracker->log->warnings;
    *ARENA_PUSH(tracker->audit->trace->arena, tracker->audit->doubts) = warnings->items[warnings->count - 1];
}

// A rerun that comes before the first missing event has no cause whatever those were.
static bool stands_despite_gaps(const Audit *audit, const Violation *violation) {
    return violation->rule == RULE_ONLY_MISSING && violation->attempt != NONE &&
           audit->tasks[violation->attempt].started_at < audit->log->whole_until;
}

static void withdraw_rule(const Audit *audit, Judgement *judgement, OracleRule rule, const char *lacking) {
    int32_t kept = 0;
    int32_t standing = 0;
    for (int32_t i = 0; i < judgement->violations.count; i++) {
        const Violation *violation = &judgement->violations.items[i];
        if (violation->rule != rule || stands_despite_gaps(audit, violation)) {
            standing += violation->rule == rule;
            judgement->violations.items[kept++] = *violation;
        }
    }
    judgement->violations.count = kept;
    judgement->times_broken[rule] = standing;
    if (standing == 0 && judgement->status[rule] != RULE_NOT_JUDGED) {
        judgement->status[rule] = RULE_NOT_JUDGED;
        judgement->lacking[rule] = lacking;
    }
}

void judge_trace(Tracker *tracker) {
    Audit *audit = tracker->audit;
    Trace *trace = audit->trace;
    Judgement *judgement = arena_copy(
        trace->arena, oracle_judge(&trace->header, &trace->events, trace->arena), sizeof *judgement);
    // An executor's removal is logged at once, ahead of the results that the scheduler has yet to take in.
    withdraw_rule(audit, judgement, RULE_NO_STALE,
                  "Spark's registrations, which can only be inferred from its events");
    if (tracker->log->lacks_parents) {
        withdraw_rule(audit, judgement, RULE_ONLY_NEEDED, "the parents of stages");
        withdraw_rule(audit, judgement, RULE_PARENTS_FIRST, "the parents of stages");
    }
    // The rules rest on an event not having happened, and a log with gaps cannot show that.
    for (OracleRule rule = 0; tracker->log->has_gaps && rule < ORACLE_RULE_COUNT; rule++) {
        withdraw_rule(audit, judgement, rule, "the events that the log is missing");
    }
    for (int32_t i = 0; i < tracker->miscounts.count; i++) {
        *ARENA_PUSH(trace->arena, judgement->violations) = tracker->miscounts.items[i];
        judgement->status[RULE_SAME_RESULT] = RULE_BROKEN;
        judgement->times_broken[RULE_SAME_RESULT]++;
    }
    for (int32_t i = 0; i < judgement->changed_under_caches.count; i++) {
        add_doubt(tracker,
                  "stage %d was made again with other rows, and the log does not show whether a cache or a "
                  "later stage kept the old ones. A result may mix the two versions",
                  tracker->log->stages.items[audit->log_stages[judgement->changed_under_caches.items[i]]].id);
    }
    audit->judgement = judgement;
}
