// one-round: under `precise`, one fetch failure brings to light every copy of that shuffle destroyed by then.
#include "faults/oracle/rules/rules.h"

typedef struct {
    ARENA_LIST(const Attempt *) destroyed; // registered copies, since the last fetch failure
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

static int32_t destruction(const Attempt *copy) {
    return happened(copy->destroyed_at) || !copy->process->files_deleted ? copy->destroyed_at
                                                                         : copy->process->files_gone_at;
}

void one_round_destroyed(Judge *judge, Attempt *copy) {
    if (happened(destruction(copy)) && copy->partition->registered == copy && is_map(copy->stage)) {
        *ARENA_PUSH(judge->arena, shuffle_of(judge, copy->stage)->destroyed) = copy;
    }
}

void one_round_handled(Judge *judge, const Stage *stage, int32_t failure) {
    Shuffle *shuffle = shuffle_of(judge, stage);
    if (!judge->header->ground_truth) {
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

static const char *describe_overdue(const Judge *judge, const Stage *shuffle) {
    const Partition *partition = shuffle->partitions;
    while (!is_overdue(judge, partition->registered)) {
        partition++;
    }
    const Attempt *copy = partition->registered;
    return arena_printf(
        judge->arena, "expected the fetch failure at #%d to bring to light that %s was destroyed at #%d",
        judge->one_round->overdue_since[copy->index], judge_attempt_name(judge, copy), destruction(copy));
}

void one_round_inputs(Judge *judge, const Attempt *attempt, const Reach *inputs) {
    for (int32_t i = 0; i < inputs->shuffles.count; i++) {
        const Stage *shuffle = inputs->shuffles.items[i];
        // A shuffle with a known gap is a matter for parents-first.
        if (shuffle_of(judge, shuffle)->overdue > 0 && shuffle->readable == shuffle->graph->partitions) {
            BLAME(judge, RULE_ONE_ROUND, attempt, "%s; %s was given that copy to read",
                  describe_overdue(judge, shuffle), judge_attempt_name(judge, attempt));
        }
    }
}
