// commit-once: each result partition is counted exactly once, and one attempt at a time may commit its file.
#include "faults/oracle/rules/rules.h"

typedef struct CommitOnce {
    const Attempt **committers; // by partition: the last attempt to be granted the right to commit
    bool *granted;              // by attempt: it has been granted that right at some time
} CommitOnce;

void commit_once_start(Judge *judge) {
    judge->commit_once = ARENA_NEW(judge->arena, CommitOnce, 1);
    *judge->commit_once =
        (CommitOnce){.committers = ARENA_NEW(judge->arena, const Attempt *, judge->launch_count),
                     .granted = ARENA_NEW(judge->arena, bool, judge->launch_count)};
}

// The right is free again once its holder has ended without a result that stands.
static const Attempt *holder_of(const Judge *judge, const Partition *partition) {
    if (partition->standing) {
        return partition->standing;
    }
    const Attempt *committer = judge->commit_once->committers[partition->index];
    return committer && committer->live ? committer : NULL;
}

void commit_once_reply(Judge *judge, const Event *reply) {
    Attempt *asker = judge_find(judge, reply->task);
    const Attempt *holder = asker ? holder_of(judge, asker->partition) : NULL;
    if (!reply->granted) {
        if (asker && asker == holder && asker->live && !happened(asker->stale_at) &&
            asker->stage->job.running) {
            BLAME(judge, RULE_COMMIT_ONCE, "holder-refused", asker,
                  "expected %s, which holds the right to commit, to be granted it again; it was refused",
                  judge_name(judge, reply->task));
        }
        return;
    }
    if (!asker || (!asker->live && asker != holder &&
                   !(asker->awaited && judge_allows(judge, TRAIT_AWAIT_CANCELLED, NULL)))) {
        BLAME(judge, RULE_COMMIT_ONCE, "granted-to-dead", asker,
              "expected %s to be refused the right to commit, as it is not live; it was granted",
              judge_name(judge, reply->task));
    } else if (holder && holder != asker) {
        BLAME(judge, RULE_COMMIT_ONCE, "granted-twice", asker,
              "expected %s to be refused the right to commit, as attempt %d %s; it was granted",
              judge_name(judge, reply->task), holder->record->task.attempt,
              holder->live ? "holds it" : "has committed");
    }
    if (asker) {
        limits_delivered(judge, asker);
        judge->commit_once->granted[asker->index] = true;
        judge->commit_once->committers[asker->partition->index] = asker;
    }
}

void commit_once_register(Judge *judge, const Attempt *attempt) {
    if (is_map(attempt->stage)) {
        return;
    }
    const Attempt *counted = attempt->partition->registered;
    if (counted) {
        BLAME(judge, RULE_COMMIT_ONCE, "counted-twice", attempt,
              "expected %s to be counted once; attempt %d was counted at #%d, and now attempt %d is",
              judge_partition_name(judge, attempt->stage, attempt->record->task.partition),
              counted->record->task.attempt, judge_cause(judge, counted->record->registered_at),
              attempt->record->task.attempt);
    } else if (attempt->stage->graph->commits &&
               judge->commit_once->committers[attempt->partition->index] != attempt) {
        BLAME(judge, RULE_COMMIT_ONCE, "counted-without-right", attempt,
              "expected only the holder of the right to commit to be counted; %s was, and %s",
              judge_attempt_name(judge, attempt),
              judge->commit_once->granted[attempt->index] ? "the right had passed on"
                                                          : "was never granted it");
    }
}

void commit_once_job_succeeded(Judge *judge, Stage *stage) {
    // A log may have the loss of a map output before the end of the job that made it.
    for (int32_t i = 0; !(is_log(judge) && is_map(stage)) && i < stage->graph->partitions; i++) {
        if (job_wants(stage, judge_peek(stage, i)) && !judge_peek(stage, i)->registered) {
            BLAME(judge, RULE_COMMIT_ONCE, "not-counted", NULL,
                  "expected every partition of %s to be counted; it succeeded without %s", stage->graph->name,
                  judge_partition_name(judge, stage, i));
            return;
        }
    }
}

const char *commit_once_finish(Judge *judge) {
    return !lacking_launches(judge) && judge->running.count > 0 && !judge->run_ended
               ? "the end of a running job"
               : lacking_launches(judge);
}
