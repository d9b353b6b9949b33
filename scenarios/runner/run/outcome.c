// Both ends are the same program on the same machine, so a note's head travels as it is, with its text
// behind.
#include "scenarios/runner/run/outcome.h"

#include "scenarios/runner/verdict/expect.h"

#include <string.h>

typedef struct {
    NoteKind kind;
    int32_t number;
    uint64_t size; // of the text, with its terminator
} NoteHead;

void outcome_add(GString *outcome, NoteKind kind, int32_t number, const char *text) {
    const NoteHead head = {kind, number, strlen(text) + 1};
    g_string_append_len(outcome, (const char *)&head, sizeof head);
    g_string_append_len(outcome, text, (gssize)head.size);
}

// Returns the text of the note at `offset` and moves past it, or NULL if no whole one is there.
static const char *next_note(const GString *outcome, size_t *offset, NoteHead *head) {
    if (outcome->len - *offset < sizeof *head) {
        return NULL;
    }
    memcpy(head, outcome->str + *offset, sizeof *head);
    const size_t start = *offset + sizeof *head;
    if (head->size > outcome->len - start) {
        return NULL;
    }
    *offset = start + head->size;
    return outcome->str + start;
}

// The driver reads the resolved scenario, so only this process knows where the user wrote each fault.
static void fail_fault(Verdict *verdict, int32_t index, const char *what) {
    const Scenario *scenario = verdict->scenario;
    g_assert(index >= 0 && index < scenario->fault_count);
    const Fault *fault = &scenario->faults[index];
    verdict_add_failure(verdict, "faults", "%s (%s) %s", FAULT_NAMES[fault->kind],
                        fault_place(scenario, fault), what);
}

static void apply_note(Verdict *verdict, NoteHead head, const char *text) {
    switch (head.kind) {
    case NOTE_ENDED:
        if (head.number != 0) {
            verdict_set_error(verdict, g_error_new_literal(RESTAGE_ERROR, head.number, text));
        }
        return;
    case NOTE_RESULTS:
        verdict->results = g_strdup(text);
        return;
    case NOTE_MISSED_RESULT:
        verdict_add_failure(verdict, "results", "%s", text);
        return;
    case NOTE_SPARED:
        if (!verdict->scenario->order_overridden) {
            fail_fault(verdict, head.number, text);
        }
        return;
    case NOTE_ENDLESS_HOLD:
        if (!verdict->scenario->expect.violations[RULE_PROGRESS]) {
            fail_fault(verdict, head.number, text);
        }
        return;
    case NOTE_KIND_COUNT:
        break;
    }
    g_assert_not_reached();
}

// Returns whether there were any.
static bool apply_notes(const GString *outcome, NoteKind kind, Verdict *verdict) {
    bool found = false;
    size_t offset = 0;
    NoteHead head;
    for (const char *text; (text = next_note(outcome, &offset, &head));) {
        if (head.kind == kind) {
            apply_note(verdict, head, text);
            found = true;
        }
    }
    return found;
}

void outcome_apply(const GString *outcome, Verdict *verdict) {
    if (!apply_notes(outcome, NOTE_ENDED, verdict)) {
        verdict_set_error(verdict, g_error_new_literal(RESTAGE_ERROR, ERROR_TESTBED,
                                                       "the driver ended without saying how the run went"));
        return;
    }
    for (NoteKind kind = NOTE_ENDED + 1; kind < NOTE_KIND_COUNT; kind++) {
        apply_notes(outcome, kind, verdict);
    }
}
