#include "scenarios/runner/verdict/notes.h"

#include "faults/inject/injector.h"
#include "scenarios/runner/verdict/expect.h"

enum {
    MOST_FORCED_HOLDS = 3
};

#define ADD_NOTE(verdict, ...) \
    (*ARENA_PUSH((verdict)->arena, (verdict)->notes) = arena_printf((verdict)->arena, __VA_ARGS__))

static void note_forced_holds(Verdict *verdict) {
    const EventList *events = &verdict->trace->events;
    int32_t forced = 0;
    for (int32_t i = 0; i < events->count; i++) {
        const Event *event = &events->items[i];
        if (event->type == EVENT_HOLD_RELEASED && event->forced && forced++ < MOST_FORCED_HOLDS) {
            ADD_NOTE(verdict, "nothing else could move, so the hold on %s was released at #%d",
                     event->text ? event->text : "a task", i);
        }
    }
    if (forced > MOST_FORCED_HOLDS) {
        ADD_NOTE(verdict, "and likewise %d more", forced - MOST_FORCED_HOLDS);
    }
}

// Whether an event from `first` on launches a copy of a task that the fault names.
static bool copy_follows(const EventList *events, int32_t first, const Fault *fault) {
    for (int32_t i = first; i < events->count; i++) {
        const Event *event = &events->items[i];
        if (event->type == EVENT_LAUNCH && event->speculative && event->task.stage == fault->stage &&
            partition_set_has(fault->partitions, event->task.partition)) {
            return true;
        }
    }
    return false;
}

// A fault that fired may still have done less than it says.
static void note_shortfall(Verdict *verdict, int32_t firing) {
    const Scenario *scenario = verdict->scenario;
    const EventList *events = &verdict->trace->events;
    const Fault *fault = &scenario->faults[events->items[firing].number];
    if (fault->kind == FAULT_SPECULATE && !copy_follows(events, firing, fault)) {
        ADD_NOTE(verdict, "speculate (%s) asked for a copy at #%d, and the scheduler started none",
                 fault_place(scenario, fault), firing);
    }
}

static void note_shortfalls(Verdict *verdict) {
    const EventList *events = &verdict->trace->events;
    for (int32_t i = 0; i < events->count; i++) {
        if (is_firing(&events->items[i], verdict->scenario->fault_count)) {
            note_shortfall(verdict, i);
        }
    }
}

static void note_what_needs_data(Verdict *verdict) {
    const Expectations *expect = &verdict->scenario->expect;
    g_autoptr(GString) keys = g_string_new(expect->results ? ", results" : "");
    for (StageMetric metric = 0; metric < METRIC_COUNT; metric++) {
        bool bounded = false;
        for (int32_t i = 0; i < expect->bound_count; i++) {
            bounded |= expect->bounds[i].metric == metric;
        }
        if (bounded && metric_needs_data(metric)) {
            g_string_append_printf(keys, ", %s", METRIC_NAMES[metric]);
        }
    }
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (expect->violations[rule] && verdict->judgement->status[rule] == RULE_NOT_JUDGED) {
            g_string_append_printf(keys, ", the violation of %s", ORACLE_RULE_NAMES[rule]);
        }
    }
    for (int32_t r = 0; r < verdict->scenario->fault_count; r++) {
        const Fault *fault = &verdict->scenario->faults[r];
        const bool counted =
            !verdict->assumed_full_blocks && (fault->kind != FAULT_FORCE_SPILL || spills_are_known(verdict));
        if (!counted && !fault->optional && (fault->record > 0 || fault->at.record > 0)) {
            g_string_append_printf(keys, ", that there are enough records for %s (%s)",
                                   FAULT_NAMES[fault->kind], fault_place(verdict->scenario, fault));
        }
    }
    if (keys->len > 0) {
        ADD_NOTE(verdict, "not checked, since a simulation has no data:%s", keys->str + 1);
    }
}

// An xfail lists no failures, and this kind may mean that the scenario no longer tries its bug.
static void note_unfired_faults(Verdict *verdict) {
    for (int32_t i = 0; i < verdict->failures.count; i++) {
        if (g_str_equal(verdict->failures.items[i].check, "faults")) {
            ADD_NOTE(verdict, "%s", verdict->failures.items[i].message);
        }
    }
}

void notes_gather(Verdict *verdict) {
    const Scenario *scenario = verdict->scenario;
    note_forced_holds(verdict);
    if (scenario->order_overridden) {
        ADD_NOTE(verdict, "not checked, since --set changed the order: recomputed, retried, stages, "
                          "violations, and that each fault fired");
        return;
    }
    // Spark's trace numbers its stages in its own way.
    if (!verdict->counterpart) {
        note_shortfalls(verdict);
    }
    if (verdict->summary.simulated) {
        note_what_needs_data(verdict);
    }
    if (verdict->kind == VERDICT_XFAIL) {
        note_unfired_faults(verdict);
    }
    if (scenario->expect.known_failure && verdict->kind == VERDICT_PASS) {
        ADD_NOTE(verdict, "the known failure (%s) did not show here, which does not mean that it is fixed",
                 scenario->expect.known_failure);
    }
}
