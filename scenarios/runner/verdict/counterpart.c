#include "scenarios/runner/verdict/counterpart.h"

#include <string.h>

static int32_t find_stage(const Graph *graph, const char *name, size_t length) {
    for (int32_t i = 0; i < graph->stage_count; i++) {
        if (strlen(graph->stages[i].name) == length && strncmp(graph->stages[i].name, name, length) == 0) {
            return i;
        }
    }
    return NONE;
}

// One stage of the plan can be several in Spark, as for a take; the later ones are NAME#ID.
static int32_t planned_stage(const Graph *planned, const char *name) {
    const int32_t exact = find_stage(planned, name, strlen(name));
    const char *suffix = strrchr(name, '#');
    return exact == NONE && suffix ? find_stage(planned, name, (size_t)(suffix - name)) : exact;
}

static bool names_a_task(EventType type) {
    return type == EVENT_LAUNCH || type == EVENT_TASK_SUCCEEDED || type == EVENT_TASK_FAILED ||
           type == EVENT_FETCH_FAILED || type == EVENT_CANCEL_TASK || type == EVENT_REGISTER;
}

Summary summarize_as_planned(const Trace *trace, const Graph *planned, Arena *arena) {
    const Graph *logged = &trace->header.setup.graph;
    int32_t *stages = ARENA_NEW(arena, int32_t, logged->stage_count);
    for (int32_t i = 0; i < logged->stage_count; i++) {
        stages[i] = planned_stage(planned, logged->stages[i].name);
    }
    Trace renamed = {.header = trace->header};
    renamed.header.setup.graph = *planned;
    for (int32_t i = 0; i < trace->events.count; i++) {
        Event event = trace->events.items[i];
        if (names_a_task(event.type) || event.type == EVENT_STAGE_STARTED) {
            event.task.stage = stages[event.task.stage];
            if (event.task.stage == NONE ||
                (names_a_task(event.type) &&
                 event.task.partition >= planned->stages[event.task.stage].partitions)) {
                continue;
            }
        }
        *ARENA_PUSH(arena, renamed.events) = event;
    }
    return summarize(&renamed, arena);
}

static bool aborted(const Verdict *verdict, int32_t job) {
    const Event *done = verdict->summary.jobs[job].done;
    return !done || done->reason != REASON_NONE;
}

// Spark words its aborts differently, counts towards its limits differently, and cannot roll results back.
// Any other abort of a job that restage finishes is a failure, and so is an outcome that neither has.
static bool outcome_is_policy(const Verdict *verdict) {
    const Verdict *own = verdict->counterpart;
    if (!own || own->kind != VERDICT_PASS) {
        return false;
    }
    for (int32_t job = 0; job < verdict->scenario->setup.graph.job_count; job++) {
        const Event *done = verdict->summary.jobs[job].done;
        if (aborted(verdict, job) && !aborted(own, job) && !(done && done->reason == REASON_ROLLBACK)) {
            return false;
        }
    }
    return true;
}

void set_differences_aside(Verdict *verdict) {
    static const char *const OF_POLICY[] = {"recomputed", "retried", "stages", "violations", NULL};
    int32_t kept = 0;
    for (int32_t i = 0; i < verdict->failures.count; i++) {
        const Failure failure = verdict->failures.items[i];
        if (g_strv_contains(OF_POLICY, failure.check) ||
            (g_str_equal(failure.check, "outcome") && outcome_is_policy(verdict))) {
            *ARENA_PUSH(verdict->arena, verdict->differences) = failure;
        } else {
            verdict->failures.items[kept++] = failure;
        }
    }
    verdict->failures.count = kept;
}
