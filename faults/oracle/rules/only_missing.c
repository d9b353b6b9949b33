// only-missing: a finished partition runs again only if something really happened to its copy.
// What the scheduler unregisters gives it no permission.
#include "faults/oracle/rules/rules.h"

void only_missing_spoiled_try(Judge *judge, const Event *event) {
    Attempt *reader = judge_find(judge, event->task);
    if (reader) {
        SpoiledTry *spoiled = ARENA_NEW(judge->arena, SpoiledTry, 1);
        *spoiled = (SpoiledTry){.next = reader->spoiled, .copy = event->copy, .event = judge->now};
        reader->spoiled = spoiled;
    }
}

void only_missing_fetch_failed(Judge *judge, const Attempt *reader, Attempt *copy) {
    note_first(&copy->reported_lost, judge->now);
    int32_t tries = 0;
    int32_t last = NONE;
    for (const SpoiledTry *spoiled = reader->spoiled; spoiled; spoiled = spoiled->next) {
        if (same_task(spoiled->copy, copy->record->task)) {
            tries++;
            last = MAX(last, spoiled->event);
        }
    }
    if (tries > judge->policy->fetch_retries) {
        note_first(&copy->unfetchable, last);
    }
}

static int32_t earliest(int32_t a, int32_t b) {
    return happened(a) && happened(b) ? MIN(a, b) : MAX(a, b);
}

// A result is with the driver, so it outlives its executor.
static int32_t real_loss(const Attempt *copy) {
    const int32_t with_executor = is_map(copy->stage) ? copy->process->files_gone : NONE;
    return earliest(earliest(copy->destroyed, copy->unfetchable), with_executor);
}

static Cause excuse(Judge *judge, const Attempt *copy, AttemptRecord *rerun) {
    rerun->destroyed = real_loss(copy);
    rerun->noticed = earliest(copy->reported_lost, copy->swept);
    if (happened(rerun->destroyed) && (happened(rerun->noticed) || !happened(copy->outdated))) {
        return CAUSE_LOST;
    }
    if (happened(copy->reported_lost) && !judge->header->ground_truth) {
        judge_lacks(judge, RULE_ONLY_MISSING, "ground truth: losses were taken as reported");
        rerun->noticed = copy->reported_lost;
        return CAUSE_LOST;
    }
    if (happened(copy->swept)) {
        rerun->noticed = copy->swept;
        return CAUSE_COLLATERAL;
    }
    if (happened(copy->outdated)) {
        rerun->destroyed = copy->outdated;
        rerun->noticed = NONE;
        return CAUSE_ROLLBACK;
    }
    return CAUSE_UNEXPLAINED;
}

static void explain_retry(const Attempt *earlier, AttemptRecord *retry) {
    retry->cause = CAUSE_RETRY;
    retry->noticed = earlier->record->ended;
    if (happened(retry->noticed) && retry->noticed == earlier->process->known_lost) {
        retry->destroyed = earlier->process->died;
    } else if (earlier->outdated < retry->noticed) {
        retry->destroyed = earlier->outdated;
    }
}

bool only_missing_launch(Judge *judge, Attempt *attempt) {
    const Partition *partition = attempt->partition;
    AttemptRecord *record = attempt->record;
    if (partition->live > 0 && !partition->standing) {
        record->cause = CAUSE_SPECULATIVE;
    } else if (partition->finished) {
        record->cause = excuse(judge, partition->finished, record);
    } else if (attempt->earlier) {
        explain_retry(attempt->earlier, record);
    }
    if (record->cause != CAUSE_UNEXPLAINED) {
        return true;
    }
    const Attempt *copy = partition->finished;
    BLAME(judge, RULE_ONLY_MISSING, attempt,
          "expected %s to stay done, as attempt %d succeeded at #%d and %s; it was launched again",
          judge_partition_name(judge, attempt->stage, record->task.partition), copy->record->task.attempt,
          happened(copy->succeeded) ? copy->succeeded : copy->record->registered,
          is_map(attempt->stage) ? "its output was never lost" : "its result still counts");
    return false;
}
