#include "scenarios/runner/report/violations.h"

#include "faults/oracle/collateral.h"

enum {
    RERUNS_SHOWN = 3
};

static void append_cause(GString *out, const char *indent, const TraceHeader *header, const EventList *events,
                         const AttemptRecord *attempt) {
    g_string_append_printf(out, "%s  ", indent);
    oracle_explain(out, header, events, attempt);
    g_string_append_c(out, '\n');
}

// With no one attempt to blame, the last repeats before the event are the best lead.
static void append_recent_causes(GString *out, const char *indent, const TraceHeader *header,
                                 const EventList *events, const Judgement *judgement, int32_t before) {
    const AttemptRecord *recent[RERUNS_SHOWN];
    int32_t count = 0;
    for (int32_t i = judgement->attempts.count - 1; i >= 0 && count < RERUNS_SHOWN; i--) {
        const AttemptRecord *attempt = &judgement->attempts.items[i];
        if (attempt->cause != CAUSE_FIRST && attempt->launched_at < before) {
            recent[count++] = attempt;
        }
    }
    while (count > 0) {
        append_cause(out, indent, header, events, recent[--count]);
    }
}

void violations_describe(GString *out, const char *indent, const TraceHeader *header, const EventList *events,
                         const Judgement *judgement) {
    int32_t shown[ORACLE_RULE_COUNT] = {0};
    for (int32_t i = 0; i < judgement->violations.count; i++) {
        const Violation *violation = &judgement->violations.items[i];
        g_string_append_printf(out, "%s%s broken at #%d: %s\n", indent, ORACLE_RULE_NAMES[violation->rule],
                               violation->event, violation->message);
        const AttemptRecord *attempt =
            violation->attempt == NONE ? NULL : &judgement->attempts.items[violation->attempt];
        if (attempt && attempt->cause != CAUSE_FIRST) {
            append_cause(out, indent, header, events, attempt);
        } else if (i == 0 && violation->rule != RULE_CLEAN_EXIT) {
            append_recent_causes(out, indent, header, events, judgement, violation->event);
        }
        shown[violation->rule]++;
    }
    for (int rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (judgement->times_broken[rule] > shown[rule]) {
            g_string_append_printf(out, "%s%s broken %d more times\n", indent, ORACLE_RULE_NAMES[rule],
                                   judgement->times_broken[rule] - shown[rule]);
        }
    }
}

// Appends a line for each rule not judged, and one for collateral if there was any.
static void judgement_describe_notes(GString *out, const char *indent, const EventList *events,
                                     const Judgement *judgement) {
    for (int rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (judgement->status[rule] == RULE_NOT_JUDGED) {
            g_string_append_printf(out, "%s%s not judged, for lack of %s\n", indent, ORACLE_RULE_NAMES[rule],
                                   judgement->lacking[rule]);
        }
    }
    const Collateral collateral = judgement_collateral(judgement, events);
    if (collateral.tasks > 0) {
        g_string_append_printf(out, "%scollateral: %d of %d launches redid outputs that were not lost",
                               indent, collateral.tasks, judgement->attempts.count);
        g_string_append_printf(out, collateral.seconds > 0 ? ", in %.3f s of task time\n" : "\n",
                               collateral.seconds);
    }
}

void verdict_describe_trace(GString *out, const char *path, const Trace *trace, const Judgement *judgement) {
    g_string_append_printf(out, "%s %s: %d events", judgement->violations.count > 0 ? "FAIL" : "pass", path,
                           trace->events.count);
    g_string_append(out, trace->cut_short ? ", then the file is cut off" : "");
    const char *separator = "; rules: ";
    for (RuleStatus status = RULE_HELD; status <= RULE_SKIPPED; status++) {
        int rules = 0;
        for (int rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
            rules += judgement->status[rule] == status;
        }
        if (rules > 0) {
            g_string_append_printf(out, "%s%d %s", separator, rules, RULE_STATUS_NAMES[status]);
            separator = ", ";
        }
    }
    g_string_append_c(out, '\n');
    violations_describe(out, "  ", &trace->header, &trace->events, judgement);
    judgement_describe_notes(out, "  ", &trace->events, judgement);
}

void violations_to_json(Json *json, const Judgement *judgement) {
    json_open_array(json, "violations");
    for (int32_t i = 0; i < judgement->violations.count; i++) {
        const Violation *violation = &judgement->violations.items[i];
        json_open_object(json, NULL);
        json_string(json, "rule", ORACLE_RULE_NAMES[violation->rule]);
        json_string(json, "message", violation->message);
        json_int(json, "event", violation->event);
        json_close_object(json);
    }
    json_close_array(json);
}

void rule_statuses_to_json(Json *json, const Judgement *judgement) {
    json_open_object(json, "rules");
    for (int rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        json_string(json, ORACLE_RULE_NAMES[rule], RULE_STATUS_NAMES[judgement->status[rule]]);
    }
    json_close_object(json);
    json_open_object(json, "lacking");
    for (int rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (judgement->status[rule] == RULE_NOT_JUDGED) {
            json_string(json, ORACLE_RULE_NAMES[rule], judgement->lacking[rule]);
        }
    }
    json_close_object(json);
}

void verdict_of_trace_to_json(Json *json, const char *path, const Trace *trace, const Judgement *judgement) {
    json_open_object(json, NULL);
    json_string(json, "trace", path);
    json_string(json, "verdict", judgement->violations.count > 0 ? "fail" : "pass");
    json_int(json, "events", trace->events.count);
    json_bool(json, "cut_short", trace->cut_short);
    violations_to_json(json, judgement);
    rule_statuses_to_json(json, judgement);
    json_close_object(json);
}
