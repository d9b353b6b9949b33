#include "scenarios/runner/report/violations.h"

#include "engine/base/text.h"
#include "faults/oracle/cost.h"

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

static void append_traits(GString *out, const char *indent, const TraceHeader *header, Design allowed_by) {
    g_string_append_printf(out, "%s  if that is by design, declare ", indent);
    design_describe(out, allowed_by);
    g_string_append(out, " (--design ");
    design_describe(out, header->setup.policy.design | allowed_by);
    g_string_append(out, ")\n");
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
        if (attempt && attempt->cause != CAUSE_FIRST &&
            events->items[violation->event].type != EVENT_RUN_ENDED) {
            append_cause(out, indent, header, events, attempt);
        } else if (i == 0 && violation->rule != RULE_CLEAN_EXIT) {
            append_recent_causes(out, indent, header, events, judgement, violation->event);
        }
        if (violation->allowed_by) {
            append_traits(out, indent, header, violation->allowed_by);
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

void trait_costs_describe(GString *out, const char *indent, const EventList *events,
                          const Judgement *judgement) {
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++) {
        const int32_t uses = judgement->trait_uses[trait];
        if (uses == 0) {
            continue;
        }
        const Cost cost = judgement_trait_cost(judgement, events, trait);
        g_string_append_printf(out, "%s%s: used %d time%s", indent, TRAIT_NAMES[trait], uses, plural(uses));
        if (cost.tasks > 0) {
            g_string_append_printf(out, ", for %d of %d launches", cost.tasks, judgement->attempts.count);
        }
        g_string_append_printf(out, cost.seconds > 0 ? " and %.3f s of task time\n" : "\n", cost.seconds);
    }
}

void trait_costs_to_json(Json *json, const Trace *trace, const Judgement *judgement) {
    design_to_json(json, "design", trace->header.setup.policy.design);
    json_open_array(json, "trait_costs");
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++) {
        if (design_has(trace->header.setup.policy.design, trait)) {
            const Cost cost = judgement_trait_cost(judgement, &trace->events, trait);
            json_open_object(json, NULL);
            json_string(json, "trait", TRAIT_NAMES[trait]);
            json_int(json, "uses", judgement->trait_uses[trait]);
            json_int(json, "tasks", cost.tasks);
            json_double(json, "task_seconds", cost.seconds);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

const char *why_trace_is_unsound(const Judgement *judgement) {
    // What is missing may be the very mistake that a violation points to.
    return judgement->impossible || judgement->violations.count > 0 ? judgement->impossible
                                                                    : judgement->omitted;
}

// NULL if there are grounds for a pass.
static const char *why_inconclusive(const Judgement *judgement) {
    bool any_held = false;
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        // A run that did nothing leaves nothing behind, too.
        any_held |= judgement->status[rule] == RULE_HELD &&
                    (rule != RULE_CLEAN_EXIT || judgement->attempts.count > 0);
    }
    if (why_trace_is_unsound(judgement)) {
        return why_trace_is_unsound(judgement);
    }
    return judgement->unfinished || any_held ? judgement->unfinished
                                             : "nothing to judge: every rule is skipped or lacks its events";
}

VerdictKind verdict_of_trace(const Judgement *judgement) {
    if (judgement->violations.count > 0 && !judgement->impossible) {
        return VERDICT_FAIL;
    }
    return why_inconclusive(judgement) ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
}

int status_of_trace(const Judgement *judgement) {
    const VerdictKind kind = verdict_of_trace(judgement);
    return kind == VERDICT_INCONCLUSIVE ? ERROR_TESTBED : kind == VERDICT_FAIL;
}

// Appends a line for each rule not judged, one for collateral if there was any, and one for each trait used.
static void judgement_describe_notes(GString *out, const char *indent, const EventList *events,
                                     const Judgement *judgement) {
    for (int rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (judgement->status[rule] == RULE_NOT_JUDGED) {
            g_string_append_printf(out, "%s%s not judged, for lack of %s\n", indent, ORACLE_RULE_NAMES[rule],
                                   judgement->lacking[rule]);
        }
    }
    const Cost collateral = judgement_collateral(judgement, events);
    if (collateral.tasks > 0) {
        g_string_append_printf(out, "%scollateral: %d of %d launches redid outputs that were not lost",
                               indent, collateral.tasks, judgement->attempts.count);
        g_string_append_printf(out, collateral.seconds > 0 ? ", in %.3f s of task time\n" : "\n",
                               collateral.seconds);
    }
    trait_costs_describe(out, indent, events, judgement);
}

void verdict_describe_trace(GString *out, const char *path, const Trace *trace, const Judgement *judgement) {
    const VerdictKind kind = verdict_of_trace(judgement);
    g_string_append_printf(out, "%s %s: %d events", kind == VERDICT_FAIL ? "FAIL" : VERDICT_NAMES[kind], path,
                           trace->events.count);
    g_string_append(out, trace->cut_short ? ", then the file is cut off" : "");
    const char *separator = "; rules: ";
    for (RuleStatus status = 0; status < RULE_STATUS_COUNT; status++) {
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
    if (kind == VERDICT_INCONCLUSIVE) {
        g_string_append_printf(out, "  %s\n", why_inconclusive(judgement));
    }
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
        json_string(json, "kind", violation->kind);
        json_int32s(json, "causes", violation->causes.items, violation->causes.count);
        design_to_json(json, "allowed_by", violation->allowed_by);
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
    const VerdictKind kind = verdict_of_trace(judgement);
    json_string(json, "verdict", VERDICT_NAMES[kind]);
    json_int(json, "events", trace->events.count);
    json_bool(json, "cut_short", trace->cut_short);
    violations_to_json(json, judgement);
    rule_statuses_to_json(json, judgement);
    trait_costs_to_json(json, trace, judgement);
    json_string(json, "why_inconclusive", kind == VERDICT_INCONCLUSIVE ? why_inconclusive(judgement) : NULL);
    json_close_object(json);
}
