// one-round: under `precise`, one fetch failure brings to light every copy of that shuffle destroyed by then.
#include "faults/oracle/rules/rules.h"

static int32_t destruction(const Attempt *copy) {
    return happened(copy->destroyed) || !copy->process->files_deleted ? copy->destroyed
                                                                      : copy->process->files_gone;
}

void one_round_destroyed(Judge *judge, Attempt *copy) {
    if (happened(destruction(copy)) && copy->partition->registered == copy && is_map(copy->stage)) {
        *ARENA_PUSH(judge->arena, copy->stage->destroyed) = copy;
    }
}

void one_round_handled(Judge *judge, Stage *shuffle, int32_t failure) {
    if (!judge->header->ground_truth) {
        judge_lacks(judge, RULE_ONE_ROUND, "ground truth: output_destroyed and executor_died events");
    }
    for (int32_t i = 0; i < shuffle->destroyed.count; i++) {
        Attempt *copy = shuffle->destroyed.items[i];
        if (copy->partition->registered == copy && !happened(copy->overdue)) {
            copy->overdue = failure;
            shuffle->overdue++;
        }
    }
    shuffle->destroyed.count = 0;
}

static const char *describe_overdue(const Judge *judge, const Stage *shuffle) {
    const Partition *partition = shuffle->partitions;
    while (!happened(partition->registered->overdue)) {
        partition++;
    }
    const Attempt *copy = partition->registered;
    return arena_printf(judge->arena,
                        "expected the fetch failure at #%d to bring to light that %s was destroyed at #%d",
                        copy->overdue, judge_attempt_name(judge, copy), destruction(copy));
}

void one_round_inputs(Judge *judge, const Attempt *attempt, const Reach *inputs) {
    for (int32_t i = 0; i < inputs->shuffles.count; i++) {
        const Stage *shuffle = inputs->shuffles.items[i];
        // A shuffle with a known gap is a matter for parents-first.
        if (shuffle->overdue > 0 && shuffle->readable == shuffle->graph->partitions) {
            BLAME(judge, RULE_ONE_ROUND, attempt, "%s; %s was given that copy to read",
                  describe_overdue(judge, shuffle), judge_attempt_name(judge, attempt));
        }
    }
}
