// same-result: each job's result equals that of the run without faults.
#include "faults/oracle/rules/rules.h"

typedef struct SameResult {
    IndexList events; // results and references, which may come in either order
    int32_t lone_reference_at;
} SameResult;

void same_result_start(Judge *judge) {
    judge->same_result = ARENA_NEW(judge->arena, SameResult, 1);
    judge->same_result->lone_reference_at = NONE;
}

void same_result_note(Judge *judge) {
    *ARENA_PUSH(judge->arena, judge->same_result->events) = judge->now;
}

static void compare(Judge *judge, const Event *result, const Event *reference) {
    if (result->digest == reference->digest) {
        return;
    }
    const char *gave = result->text ? result->text : "another";
    BLAME_AT(judge, (int32_t)(MAX(result, reference) - judge->events), RULE_SAME_RESULT, "result-differs",
             NULL,
             "expected job %" PRId64
             " to give the result of the run without faults; it gave %s (%s%sdigest %016" PRIx64
             ", not %016" PRIx64 ")",
             result->number, gave, reference->text ? reference->text : "", reference->text ? "; " : "",
             result->digest, reference->digest);
}

static GHashTable *index_by_job(const Judge *judge, EventType type) {
    const IndexList *noted = &judge->same_result->events;
    GHashTable *events = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (int32_t i = 0; i < noted->count; i++) {
        const Event *event = &judge->events[noted->items[i]];
        if (event->type == type) {
            g_hash_table_insert(events, (void *)&event->number, (void *)event);
        }
    }
    return events;
}

const char *same_result_finish(Judge *judge) {
    SameResult *state = judge->same_result;
    if (state->events.count == 0) {
        return "result and reference events";
    }
    g_autoptr(GHashTable) results = index_by_job(judge, EVENT_RESULT);
    g_autoptr(GHashTable) references = index_by_job(judge, EVENT_REFERENCE);
    const char *lacking = g_hash_table_size(results) == 0 ? "result events" : NULL;
    for (int32_t i = 0; i < state->events.count; i++) {
        const Event *event = &judge->events[state->events.items[i]];
        const Event *other =
            g_hash_table_lookup(event->type == EVENT_RESULT ? references : results, &event->number);
        if (event->type == EVENT_RESULT && other) {
            compare(judge, event, other);
        } else if (event->type == EVENT_RESULT) {
            lacking = "a reference event for each result";
        } else if (!other) {
            note_first(&state->lone_reference_at, state->events.items[i]);
        }
    }
    return lacking;
}

int32_t same_result_lone_reference(const Judge *judge) {
    return judge->same_result->lone_reference_at;
}
