// same-result: each job's result equals that of the run without faults.
#include "faults/oracle/rules/rules.h"

typedef struct SameResult {
    IndexList events; // results and references, which may come in either order
} SameResult;

void same_result_start(Judge *judge) {
    judge->same_result = ARENA_NEW(judge->arena, SameResult, 1);
}

void same_result_note(Judge *judge) {
    *ARENA_PUSH(judge->arena, judge->same_result->events) = judge->now;
}

static void compare(Judge *judge, const Event *result, const Event *reference) {
    if (result->digest == reference->digest) {
        return;
    }
    judge->now = (int32_t)(MAX(result, reference) - judge->events);
    const char *gave = result->text ? result->text : "another";
    BLAME(judge, RULE_SAME_RESULT, NULL,
          "expected job %" PRId64
          " to give the result of the run without faults; it gave %s (%s%sdigest %016" PRIx64
          ", not %016" PRIx64 ")",
          result->number, gave, reference->text ? reference->text : "", reference->text ? "; " : "",
          result->digest, reference->digest);
}

void same_result_finish(Judge *judge) {
    const IndexList noted = judge->same_result->events;
    if (noted.count == 0) {
        judge_lacks(judge, RULE_SAME_RESULT, "result and reference events");
        return;
    }
    g_autoptr(GHashTable) references = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (int32_t i = 0; i < noted.count; i++) {
        const Event *event = &judge->events[noted.items[i]];
        if (event->type == EVENT_REFERENCE) {
            g_hash_table_insert(references, (void *)&event->number, (void *)event);
        }
    }
    bool any_result = false;
    for (int32_t i = 0; i < noted.count; i++) {
        const Event *result = &judge->events[noted.items[i]];
        if (result->type != EVENT_RESULT) {
            continue;
        }
        any_result = true;
        const Event *reference = g_hash_table_lookup(references, &result->number);
        if (reference) {
            compare(judge, result, reference);
        } else {
            judge_lacks(judge, RULE_SAME_RESULT, "a reference event for each result");
        }
    }
    if (!any_result) {
        judge_lacks(judge, RULE_SAME_RESULT, "result events");
    }
}
