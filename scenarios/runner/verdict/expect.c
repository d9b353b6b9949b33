#include "scenarios/runner/verdict/expect.h"

#include "engine/plan/dataset.h"
#include "engine/trace/partitions.h"
#include "faults/inject/injector.h"

#include <string.h>

static bool ended_as(const Event *done, const ExpectedOutcome *expected) {
    if (expected->any || done->reason == REASON_NONE) {
        return !expected->aborted;
    }
    return expected->aborted && (!expected->error || (done->text && strstr(done->text, expected->error)));
}

static void fail_outcome(Verdict *verdict, const char *subject, const ExpectedOutcome *expected,
                         const Event *done) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "expected %s to %s", subject, expected->aborted ? "abort" : "succeed");
    if (expected->error) {
        g_string_append_printf(text, " with \"%s\"", expected->error);
    }
    if (!done) {
        g_string_append(text, ", but the run hung");
    } else if (done->reason == REASON_NONE) {
        g_string_append(text, ", but it succeeded");
    } else {
        g_string_append_printf(text, ", but job %d aborted: %s", (int)done->number,
                               done->text ? done->text : REASON_NAMES[done->reason]);
    }
    verdict_add_failure(verdict, "outcome", "%s", text->str);
}

static void check_outcome(Verdict *verdict) {
    const Expectations *expect = &verdict->scenario->expect;
    const Event *telling = NULL; // the first abort, or else any end
    bool any_as_expected = false;
    for (int32_t j = 0; j < verdict->scenario->setup.graph.job_count; j++) {
        const Event *done = verdict->summary.jobs[j].done;
        if (expect->outcome_per_job && done && !ended_as(done, &expect->outcomes[j])) {
            g_autofree char *subject = g_strdup_printf("job %d", j);
            fail_outcome(verdict, subject, &expect->outcomes[j], done);
        }
        any_as_expected |= done && ended_as(done, expect->outcomes);
        telling = done && (!telling || telling->reason == REASON_NONE) ? done : telling;
    }
    // A hang is a failure of its own, unless the scenario asks for just that.
    const bool met = expect->outcomes->aborted ? any_as_expected : !verdict->summary.aborted;
    if (!expect->outcome_per_job && !expect->outcomes->any && !met) {
        fail_outcome(verdict, "the run", expect->outcomes,
                     verdict->summary.hung && !verdict->summary.aborted ? NULL : telling);
    }
}

static void check_partitions(Verdict *verdict, const char *check, const ExpectedPartitions *expected,
                             const Partitions *actual) {
    bool same = expected->count == actual->count;
    for (int32_t i = 0; same && i < actual->count; i++) {
        same = expected->tasks[i].stage == actual->items[i].stage &&
               expected->tasks[i].partition == actual->items[i].partition;
    }
    if (expected->given && !same) {
        const Graph *graph = &verdict->scenario->setup.graph;
        g_autoptr(GString) text = g_string_new("expected ");
        partitions_describe(text, graph, expected->tasks, expected->count);
        g_string_append(text, ", got ");
        partitions_describe(text, graph, actual->items, actual->count);
        verdict_add_failure(verdict, check, "%s", text->str);
    }
}

bool metric_needs_data(StageMetric metric) {
    return metric != METRIC_ATTEMPTS && metric != METRIC_TASKS_LAUNCHED;
}

static void check_bound(Verdict *verdict, const StageBound *bound) {
    const int64_t actual = verdict->summary.stages[bound->stage].metrics[bound->metric];
    const bool needs_data = metric_needs_data(bound->metric);
    if ((actual >= bound->min && actual <= bound->max) || (needs_data && verdict->summary.simulated)) {
        return;
    }
    const char *relation = actual < bound->min ? "at least " : "at most ";
    verdict_add_failure(verdict, "stages", "expected %s of %s to be %s%" PRId64 ", got %" PRId64,
                        METRIC_NAMES[bound->metric], verdict->scenario->setup.graph.stages[bound->stage].name,
                        bound->min == bound->max ? "" : relation,
                        actual < bound->min ? bound->min : bound->max, actual);
}

static void check_violations(Verdict *verdict) {
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        const RuleStatus status = verdict->judgement->status[rule];
        const bool beyond_simulation = status == RULE_NOT_JUDGED && verdict->summary.simulated;
        const bool hung_as_expected = rule == RULE_PROGRESS && verdict->summary.held;
        if (verdict->scenario->expect.violations[rule] && status != RULE_BROKEN && !beyond_simulation &&
            !hung_as_expected) {
            verdict_add_failure(verdict, "violations", "expected %s to be broken, but it %s",
                                ORACLE_RULE_NAMES[rule], status == RULE_HELD ? "held" : "was not judged");
        }
    }
}

const char *fault_place(const Scenario *scenario, const Fault *fault) {
    return fault->place ? fault->place : scenario->path;
}

bool is_firing(const Event *event, int32_t fault_count) {
    return event->type == EVENT_FAULT_FIRED && event->number >= 0 && event->number < fault_count;
}

const bool *faults_fired(const EventList *events, int32_t fault_count, Arena *arena) {
    bool *fired = ARENA_NEW(arena, bool, fault_count);
    for (int32_t i = 0; i < events->count; i++) {
        const Event *event = &events->items[i];
        if (is_firing(event, fault_count)) {
            fired[event->number] = true;
        }
    }
    return fired;
}

char *fault_describe_spared(const Injector *injector, const Fault *faults, int32_t index,
                            const Graph *graph) {
    const Fault *fault = &faults[index];
    int32_t partition = NONE;
    int32_t reducer = NONE;
    if (fault->optional || !injector_find_spared(injector, index, &partition, &reducer)) {
        return NULL;
    }
    GString *text = g_string_new("never fired");
    if (partition != NONE) {
        const char *name = fault->dataset != NONE ? graph->datasets[fault->dataset].name
                           : fault->stage != NONE ? graph->stages[fault->stage].name
                                                  : "partition";
        g_string_append_printf(text, " on %s[%d]", name, partition);
    }
    if (reducer != NONE) {
        g_string_append_printf(text, " for reducer %d", reducer);
    }
    g_string_append(text, ", which it names: its moment did not come there, or it found nothing to act on");
    return g_string_free(text, false);
}

// Only a success reports its spills, so with no success this cannot be known.
static bool is_known_not_to_spill(const EventList *events, const Fault *fault, PartitionSet partitions) {
    bool known = false;
    for (int32_t i = 0; i < events->count; i++) {
        const Event *event = &events->items[i];
        if (event->type == EVENT_TASK_SUCCEEDED && event->metrics && event->task.stage == fault->stage &&
            partition_set_has(partitions, event->task.partition) &&
            (fault->attempt == NONE || fault->attempt == event->task.attempt)) {
            if (event->metrics->spills > 0) {
                return false;
            }
            known = true;
        }
    }
    return known;
}

static bool spares_a_partition_from_spilling(const EventList *events, const Fault *fault) {
    bool spares = fault->partitions.count == 0 && is_known_not_to_spill(events, fault, fault->partitions);
    for (int32_t i = 0; i < fault->partitions.count && !spares; i++) {
        spares = is_known_not_to_spill(events, fault, (PartitionSet){&fault->partitions.items[i], 1});
    }
    return spares;
}

// A simulation counts records in a run without faults, where every map task combines.
bool spills_are_known(const Verdict *verdict) {
    bool known = true;
    for (int32_t i = 0; verdict->summary.simulated && i < verdict->scenario->fault_count; i++) {
        known &= verdict->scenario->faults[i].kind != FAULT_SKIP_COMBINE;
    }
    return known;
}

// These two fire as a task is launched, before it is known whether they have anything to act on.
static const char *why_without_effect(const Verdict *verdict, const Fault *fault) {
    if (fault->kind == FAULT_SKIP_COMBINE &&
        !plan_stage(verdict->scenario->plan, fault->stage)->map_side_combine) {
        return "its stage does not combine before a shuffle";
    }
    if (fault->kind == FAULT_FORCE_SPILL && spills_are_known(verdict) &&
        spares_a_partition_from_spilling(&verdict->trace->events, fault)) {
        return "a task of it does not combine, sort or join as many records as 'every' says";
    }
    return NULL;
}

static void check_faults_fired(Verdict *verdict) {
    const Scenario *scenario = verdict->scenario;
    const bool *fired = faults_fired(&verdict->trace->events, scenario->fault_count, verdict->arena);
    for (int32_t r = 0; r < scenario->fault_count; r++) {
        const Fault *fault = &scenario->faults[r];
        if (fault->optional) {
            continue;
        }
        const char *why = why_without_effect(verdict, fault);
        if (!fired[r]) {
            verdict_add_failure(verdict, "faults", NEVER_FIRED, FAULT_NAMES[fault->kind],
                                fault_place(scenario, fault));
        } else if (why) {
            verdict_add_failure(verdict, "faults", "%s (%s) never fired: %s", FAULT_NAMES[fault->kind],
                                fault_place(scenario, fault), why);
        }
    }
}

void expectations_check(Verdict *verdict) {
    const Expectations *expect = &verdict->scenario->expect;
    if (verdict->scenario->order_overridden) {
        check_outcome(verdict);
        return;
    }
    check_faults_fired(verdict);
    check_outcome(verdict);
    check_partitions(verdict, "recomputed", &expect->recomputed, &verdict->summary.recomputed);
    check_partitions(verdict, "retried", &expect->retried, &verdict->summary.retried);
    for (int32_t i = 0; i < expect->bound_count; i++) {
        check_bound(verdict, &expect->bounds[i]);
    }
    check_violations(verdict);
}
