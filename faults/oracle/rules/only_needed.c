// only-needed: each launch is needed by a waiting partition of a running job, and computes nothing that a
// known cache block holds.
#include "faults/oracle/rules/rules.h"

typedef struct OnlyNeeded {
    TaskId *set_needed_by; // by stage, for a log: what needed its last set when that was submitted
} OnlyNeeded;

void only_needed_start(Judge *judge) {
    if (is_log(judge)) {
        judge->only_needed = ARENA_NEW(judge->arena, OnlyNeeded, 1);
        judge->only_needed->set_needed_by = ARENA_NEW(judge->arena, TaskId, judge->graph->stage_count);
    }
}

const char *only_needed_finish(Judge *judge) {
    return lacking_launches(judge);
}

void only_needed_set_marked(Judge *judge, Stage *stage) {
    TaskId *needed_by = &judge->only_needed->set_needed_by[stage->index];
    *needed_by = (TaskId){stage->job.running ? stage->index : NONE, NONE, NONE};
    if (!stage->job.running) {
        wide_need_of(judge, stage, needed_by);
    }
}

// Once its stage is done, a set has no more use for the partitions that it has run.
static bool set_is_over(const Attempt *attempt) {
    const Attempt *success = attempt->partition->last_success;
    const StageHistory *history = &attempt->stage->history;
    return history->marked_done &&
           (attempt->partition->finished || (success && launched_at(success) > history->marked_at));
}

static bool is_needed(Judge *judge, const Attempt *attempt) {
    AttemptRecord *record = attempt->record;
    Stage *stage = attempt->stage;
    // A set that does not know of the standing copy has an excuse of its own.
    const bool is_missing =
        !attempt->partition->standing || design_has(record->allowed_by, TRAIT_REQUEUE_ON_LOSS);
    if (set_is_over(attempt) || (!is_missing && !is_log(judge))) {
        return false;
    }
    if (judge_is_needed(judge, stage, record->task.partition, &record->needed_by)) {
        return true;
    }
    const Design traits = wide_need_of(judge, stage, &record->needed_by);
    judge_charge(judge, traits, attempt);
    if (traits || design_has(record->allowed_by, TRAIT_REQUEUE_ON_LOSS)) {
        record->needed_by.stage = traits ? record->needed_by.stage : stage->index;
        return true;
    }
    // A launch may be logged after the end of its job.
    if (happened(stage->history.marked_at) && judge->only_needed->set_needed_by[stage->index].stage != NONE &&
        judge_allows(judge, TRAIT_LAUNCH_AFTER_NEED, attempt)) {
        record->needed_by = judge->only_needed->set_needed_by[stage->index];
        return true;
    }
    return false;
}

void only_needed_launch(Judge *judge, Attempt *attempt, bool already_blamed) {
    const AttemptRecord *record = attempt->record;
    if (record->cause == CAUSE_SPECULATIVE || is_needed(judge, attempt) || already_blamed ||
        progress_blame_overrun(judge, attempt)) {
        return;
    }
    const Attempt *standing = attempt->partition->standing;
    if (!judge->any_job) {
        judge_lacks(judge, RULE_ONLY_NEEDED, "job_submitted events");
    } else if (standing) {
        BLAME(
            judge, RULE_ONLY_NEEDED, "loss-unheard-of", attempt,
            "expected no launch of %s, as the scheduler had heard of no loss of attempt %d; it was launched",
            judge_partition_name(judge, attempt->stage, record->task.partition),
            standing->record->task.attempt);
    } else {
        BLAME(judge, RULE_ONLY_NEEDED, attempt->stage->users > 0 ? "not-needed" : "no-job", attempt,
              "expected no launch of %s, as %s; it was launched",
              judge_partition_name(judge, attempt->stage, record->task.partition),
              set_is_over(attempt) ? "its task set was over"
                                   : "no waiting partition of a running job needs it");
    }
}

static bool is_held_by(const CacheSlot *slot, int32_t executor) {
    const Block *block = slot->blocks;
    while (block && block->id.executor != executor) {
        block = block->next;
    }
    return block && judge_block_is_usable(block) && !happened(block->doubted_at);
}

void only_needed_inputs(Judge *judge, const Attempt *attempt, const Reach *inputs) {
    for (int32_t i = 0; i < inputs->computed.count; i++) {
        const CacheSlot *slot = inputs->computed.items[i];
        const Block *block = judge_known_block(slot);
        if (block && (is_held_by(slot, attempt->process->executor) ||
                      !judge_allows(judge, TRAIT_LOCAL_CACHE_ONLY, attempt))) {
            BLAME(judge, RULE_ONLY_NEEDED, "cache-ignored", attempt,
                  "expected %s to read %s, on executor %d since #%d; it was launched to compute that again",
                  judge_attempt_name(judge, attempt), judge_block_name(judge, block->id), block->id.executor,
                  judge_cause(judge, block->reported_at));
            return;
        }
    }
}
