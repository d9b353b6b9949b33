// The life of an attempt: its launch, its right to commit, its end.
#include "engine/scheduler/state.h"

void attempt_launch(State *state, Slot *slot, int32_t executor, bool speculative) {
    Executor *host = &state->executors[executor];
    Attempt *attempt = state->spare_attempts ? state->spare_attempts : ARENA_NEW(state->arena, Attempt, 1);
    state->spare_attempts = attempt->next;
    *attempt = (Attempt){
        .slot = slot,
        .number = slot->launches++,
        .executor = executor,
        .era = state->stages[slot->stage].era,
        .indeterminate =
            state->has_indeterminate && lineage_walk_slot(state, slot, THROUGH_CACHE)->indeterminate,
        .considered_for_copy = speculative,
        .next = host->attempts,
    };
    host->attempts = attempt;
    host->busy++;
    slot->live++;

    const Reads *reads = lineage_walk_slot(state, slot, STOP_AT_CACHE);
    BlockId *blocks = reads->cached.count ? ARENA_NEW(state->arena, BlockId, reads->cached.count) : NULL;
    for (int32_t i = 0; i < reads->cached.count; i++) {
        const DatasetPartition at = reads->cached.items[i];
        blocks[i] = (BlockId){at.dataset, at.partition, tracker_block_holder(state, at, executor)};
    }
    Event *launch = command(state, EVENT_LAUNCH, attempt_id(attempt));
    launch->executor = executor;
    launch->incarnation = host->incarnation;
    launch->speculative = speculative;
    launch->blocks = blocks;
    launch->count = reads->cached.count;
}

// NULL for a zombie, a cancelled attempt or a repeated report.
Attempt *attempt_reported_by(const State *state, const Event *report) {
    Attempt *attempt = state->executors[report->executor].attempts;
    while (attempt && !same_task(attempt_id(attempt), report->task)) {
        attempt = attempt->next;
    }
    return attempt;
}

static Attempt *find_attempt(const State *state, const Slot *slot, bool must_hold_commit_right) {
    for (int32_t e = 0; slot->live > 0 && e < state->setup->cluster.executors; e++) {
        for (Attempt *attempt = state->executors[e].attempts; attempt; attempt = attempt->next) {
            if (attempt->slot == slot && (attempt->may_commit || !must_hold_commit_right)) {
                return attempt;
            }
        }
    }
    return NULL;
}

Attempt *attempt_of_slot(const State *state, const Slot *slot) {
    return find_attempt(state, slot, false);
}

void attempt_end(State *state, Attempt *attempt) {
    Executor *host = &state->executors[attempt->executor];
    Attempt **link = &host->attempts;
    while (*link != attempt) {
        link = &(*link)->next;
    }
    *link = attempt->next;
    host->busy--;
    attempt->slot->live--;
    attempt->next = state->spare_attempts;
    state->spare_attempts = attempt;
}

void attempt_cancel(State *state, Attempt *attempt) {
    command(state, EVENT_CANCEL_TASK, attempt_id(attempt));
    attempt_end(state, attempt);
}

void attempts_cancel_slot(State *state, const Slot *slot) {
    while (slot->live > 0) {
        attempt_cancel(state, attempt_of_slot(state, slot));
    }
}

// The right dies with its holder. That is safe even if it had committed: only registered files are published.
void attempt_answer_commit(State *state, const Event *request) {
    Attempt *attempt = attempt_reported_by(state, request);
    if (attempt && !find_attempt(state, attempt->slot, true)) {
        attempt->may_commit = true;
    }
    command(state, EVENT_COMMIT_REPLY, request->task)->granted = attempt && attempt->may_commit;
}
