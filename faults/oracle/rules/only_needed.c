// only-needed: each launch is needed by a waiting partition of a running job, and computes nothing that a
// known cache block holds.
#include "faults/oracle/rules/rules.h"

void only_needed_launch(Judge *judge, Attempt *attempt, bool already_blamed) {
    AttemptRecord *record = attempt->record;
    const Attempt *standing = attempt->partition->standing;
    if (record->cause == CAUSE_SPECULATIVE ||
        (!standing && judge_is_needed(judge, attempt->stage, record->task.partition, &record->needed_by)) ||
        already_blamed || progress_blame_overrun(judge, attempt)) {
        return;
    }
    if (!judge->any_job) {
        judge_lacks(judge, RULE_ONLY_NEEDED, "job_submitted events");
    } else if (standing) {
        BLAME(
            judge, RULE_ONLY_NEEDED, attempt,
            "expected no launch of %s, as the scheduler had heard of no loss of attempt %d; it was launched",
            judge_partition_name(judge, attempt->stage, record->task.partition),
            standing->record->task.attempt);
    } else {
        BLAME(judge, RULE_ONLY_NEEDED, attempt,
              "expected no launch of %s, as no waiting partition of a running job needs it; it was launched",
              judge_partition_name(judge, attempt->stage, record->task.partition));
    }
}

void only_needed_inputs(Judge *judge, const Attempt *attempt, const Reach *inputs) {
    for (int32_t i = 0; i < inputs->computed.count; i++) {
        const Block *block = judge_known_block(inputs->computed.items[i]);
        if (block) {
            BLAME(judge, RULE_ONLY_NEEDED, attempt,
                  "expected %s to read %s, on executor %d since #%d; it was launched to compute that again",
                  judge_attempt_name(judge, attempt), judge_block_name(judge, block->id), block->id.executor,
                  block->reported_at);
            return;
        }
    }
}
