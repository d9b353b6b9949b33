#include "scenarios/runner/spark/comparison.h"

#include "engine/trace/partitions.h"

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

Summary spark_summarize(const Trace *trace, const Graph *planned, Arena *arena) {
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

void spark_set_differences_aside(Verdict *verdict) {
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

enum {
    ROW_COUNT = 4
};

typedef struct {
    const char *cells[ROW_COUNT];
} TableColumn;

static const char *describe(const Verdict *verdict, const Partitions *partitions, Arena *arena) {
    g_autoptr(GString) text = g_string_new(NULL);
    partitions_describe(text, &verdict->scenario->setup.graph, partitions->items, partitions->count);
    return arena_strdup(arena, text->str);
}

static TableColumn column_of(const char *title, const Verdict *verdict, Arena *arena) {
    const Summary *summary = &verdict->summary;
    return (TableColumn){{title, describe(verdict, &summary->recomputed, arena),
                          describe(verdict, &summary->retried, arena),
                          summary->aborted ? "aborted" : "succeeded"}};
}

static void describe_table(GString *out, const Verdict *verdict) {
    static const char *const LABELS[ROW_COUNT] = {"", "recomputed", "retried", "outcome"};
    g_autoptr(Arena) arena = arena_new();
    const TableColumn own = column_of("restage", verdict->counterpart, arena);
    const TableColumn spark = column_of("Spark", verdict, arena);
    glong width = 0;
    for (int row = 0; row < ROW_COUNT; row++) {
        width = MAX(width, g_utf8_strlen(own.cells[row], -1));
    }
    for (int row = 0; row < ROW_COUNT; row++) {
        g_string_append_printf(out, "%-12s%s%*s   %s\n", LABELS[row], own.cells[row],
                               (int)(width - g_utf8_strlen(own.cells[row], -1)), "", spark.cells[row]);
    }
}

void spark_describe_side_by_side(GString *out, const Verdict *verdict) {
    if (verdict->counterpart && !verdict->counterpart->error && verdict->scenario->fault_count > 0) {
        describe_table(out, verdict);
    }
    for (int32_t i = 0; i < verdict->differences.count; i++) {
        const Failure *difference = &verdict->differences.items[i];
        if (!g_str_equal(difference->check, "recomputed") && !g_str_equal(difference->check, "retried")) {
            g_string_append_printf(out, "not asked of Spark: %s\n", difference->message);
        }
    }
}
