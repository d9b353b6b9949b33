// one-round: under `precise`, one fetch failure brings to light every copy of that shuffle destroyed by then.
#include "faults/oracle/rules/rules.h"

typedef struct {
    ARENA_LIST(const Attempt *) destroyed; // registered copies, since the last fetch failure
    int32_t checked_at;                    // the last check_outputs
    int32_t overdue; // how many registered copies a fetch failure should have brought to light
} Shuffle;

typedef struct OneRound {
    Shuffle *shuffles; // by stage
    int32_t *
        overdue_since; // by attempt: the fetch failure that came while its copy was destroyed, yet registered
} OneRound;

void one_round_start(Judge *judge) {
    OneRound *state = judge->one_round = ARENA_NEW(judge->arena, OneRound, 1);
    state->shuffles = ARENA_NEW(judge->arena, Shuffle, judge->graph->stage_count);
    state->overdue_since = ARENA_TAKE(judge->arena, int32_t, judge->launch_count);
    for (int32_t i = 0; i < judge->launch_count; i++) {
        state->overdue_since[i] = NONE;
    }
}

static Shuffle *shuffle_of(const Judge *judge, const Stage *stage) {
    return &judge->one_round->shuffles[stage->index];
}

static bool is_overdue(const Judge *judge, const Attempt *copy) {
    return copy && happened(judge->one_round->overdue_since[copy->index]);
}

void one_round_register(Judge *judge, const Attempt *old, const Attempt *copy) {
    if (is_overdue(judge, old)) {
        g_assert(shuffle_of(judge, old->stage)->overdue > 0);
        shuffle_of(judge, old->stage)->overdue--;
    }
    if (is_overdue(judge, copy)) {
        shuffle_of(judge, copy->stage)->overdue++;
    }
}

const char *one_round_finish(Judge *judge) {
    return judge->policy->recovery == RECOVERY_PRECISE || lacking_launches(judge)
               ? lacking_launches(judge)
               : "a run under precise recovery";
}

void one_round_destroyed(Judge *judge, const Attempt *copy) {
    if (judge->policy->recovery == RECOVERY_PRECISE) {
        *ARENA_PUSH(judge->arena, shuffle_of(judge, copy->stage)->destroyed) = copy;
    }
}

void one_round_handled(Judge *judge, const Stage *stage, int32_t failure) {
    Shuffle *shuffle = shuffle_of(judge, stage);
    if (!judge->header->ground_truth && judge->policy->recovery == RECOVERY_PRECISE) {
        judge_lacks(judge, RULE_ONE_ROUND, "ground truth: output_destroyed and executor_died events");
    }
    for (int32_t i = 0; i < shuffle->destroyed.count; i++) {
        const Attempt *copy = shuffle->destroyed.items[i];
        if (copy->partition->registered == copy && !is_overdue(judge, copy)) {
            judge->one_round->overdue_since[copy->index] = failure;
            shuffle->overdue++;
        }
    }
    shuffle->destroyed.count = 0;
}

// A failure that names an old copy may be ignored, but a scheduler that looks into it must finish the job.
void one_round_check(Judge *judge, const Stage *stage) {
    shuffle_of(judge, stage)->checked_at = judge->now;
    if (happened(judge->last_told_at) && judge->events[judge->last_told_at].type == EVENT_FETCH_FAILED) {
        one_round_handled(judge, stage, judge->last_told_at);
    }
}

static const Attempt *find_overdue(const Judge *judge, Stage *stage) {
    while (!is_overdue(judge, judge_peek(stage, stage->gap)->registered)) {
        stage->gap = (stage->gap + 1) % stage->graph->partitions;
    }
    return judge_peek(stage, stage->gap)->registered;
}

void one_round_inputs(Judge *judge, const Attempt *attempt, const Reach *inputs) {
    for (int32_t i = 0; i < inputs->shuffles.count; i++) {
        Stage *stage = inputs->shuffles.items[i];
        // A shuffle with a known gap is a matter for parents-first.
        if (shuffle_of(judge, stage)->overdue == 0 || !is_readable(stage)) {
            continue;
        }
        const Attempt *copy = find_overdue(judge, stage);
        const int32_t failure = judge->one_round->overdue_since[copy->index];
        const bool checked = shuffle_of(judge, stage)->checked_at > failure;
        if (checked || !judge_allows(judge, TRAIT_NO_CHECKS, attempt)) {
            BLAME(judge, RULE_ONE_ROUND, checked ? "check-unheeded" : "no-check", attempt,
                  "expected the fetch failure at #%d to bring to light that %s was destroyed at #%d; %s was "
                  "given that copy to read",
                  judge_cause(judge, failure), judge_attempt_name(judge, copy),
                  judge_cause(judge, judge_destroyed_at(copy)), judge_attempt_name(judge, attempt));
        }
    }
}
