// only-missing: a finished partition runs again only if something really happened to its copy.
// What the scheduler unregisters gives it no permission.
#include "faults/oracle/rules/rules.h"

// One try at fetching a copy, which a fault spoiled.
typedef struct SpoiledTry {
    struct SpoiledTry *next;
    TaskId copy;
    int32_t event;
} SpoiledTry;

typedef struct {
    SpoiledTry *spoiled;    // its own tries, as a reader
    int32_t unfetchable_at; // really: the last spoiled try of a reader that ran out of them
    int32_t in_scope_at;    // of a neighbour's fetch failure, under `executor` or `host` recovery
} Excuses;

typedef ARENA_LIST(const Attempt *) Outputs;

typedef struct OnlyMissing {
    Excuses *attempts;
    ARENA_LIST(Outputs) processes; // the map outputs of each, since a fetch failure last had it in scope
} OnlyMissing;

void only_missing_start(Judge *judge) {
    OnlyMissing *state = judge->only_missing = ARENA_NEW(judge->arena, OnlyMissing, 1);
    state->attempts = ARENA_TAKE(judge->arena, Excuses, judge->launch_count);
    for (int32_t i = 0; i < judge->launch_count; i++) {
        state->attempts[i] = (Excuses){.unfetchable_at = NONE, .in_scope_at = NONE};
    }
}

static Excuses *excuses_of(const Judge *judge, const Attempt *attempt) {
    return &judge->only_missing->attempts[attempt->index];
}

static Outputs *outputs_of(const Judge *judge, const Process *process) {
    OnlyMissing *state = judge->only_missing;
    while (state->processes.count <= process->index) {
        *ARENA_PUSH(judge->arena, state->processes) = (Outputs){0};
    }
    return &state->processes.items[process->index];
}

void only_missing_finished(Judge *judge, const Attempt *copy) {
    if (is_map(copy->stage) && judge->policy->recovery != RECOVERY_PRECISE) {
        Outputs *outputs = outputs_of(judge, copy->process);
        *ARENA_PUSH(judge->arena, *outputs) = copy;
    }
}

void only_missing_in_scope(Judge *judge, const Attempt *copy, int32_t event) {
    note_first(&excuses_of(judge, copy)->in_scope_at, event);
}

static void widen_to_process(Judge *judge, const Process *process) {
    Outputs *outputs = outputs_of(judge, process);
    for (int32_t i = 0; i < outputs->count; i++) {
        only_missing_in_scope(judge, outputs->items[i], judge->now);
    }
    outputs->count = 0;
}

static void widen_to_host(Judge *judge, const Process *failed) {
    const Cluster *cluster = &judge->header->setup.cluster;
    const int32_t host = cluster_host_of(cluster, failed->executor);
    for (int32_t executor = 0; executor < cluster->executors; executor++) {
        const Process *process =
            cluster_host_of(cluster, executor) == host ? judge->executors[executor].processes : NULL;
        for (; process; process = process->older) {
            widen_to_process(judge, process);
        }
    }
}

// The copy that was named is nobody's neighbour: only a real loss excuses it.
void only_missing_widen_loss(Judge *judge, const Attempt *unfetched) {
    g_assert(judge->policy->recovery != RECOVERY_PRECISE);
    const int32_t before = excuses_of(judge, unfetched)->in_scope_at;
    if (judge->policy->recovery == RECOVERY_EXECUTOR) {
        widen_to_process(judge, unfetched->process);
    } else {
        widen_to_host(judge, unfetched->process);
    }
    excuses_of(judge, unfetched)->in_scope_at = before;
}

void only_missing_believe_spoiled_tries(Judge *judge, const Attempt *reader) {
    for (const SpoiledTry *spoiled = excuses_of(judge, reader)->spoiled; spoiled; spoiled = spoiled->next) {
        const Attempt *copy = judge_find(judge, spoiled->copy);
        if (copy) {
            note_first(&excuses_of(judge, copy)->unfetchable_at, spoiled->event);
        }
    }
}

void only_missing_spoiled_try(Judge *judge, const Event *event) {
    Attempt *reader = judge_find(judge, event->task);
    if (reader) {
        SpoiledTry *spoiled = ARENA_NEW(judge->arena, SpoiledTry, 1);
        *spoiled = (SpoiledTry){
            .next = excuses_of(judge, reader)->spoiled, .copy = event->copy, .event = judge->now};
        excuses_of(judge, reader)->spoiled = spoiled;
    }
}

void only_missing_fetch_failed(Judge *judge, const Attempt *reader, Attempt *copy) {
    note_first(&copy->reported_lost_at, judge->now);
    int32_t tries = 0;
    int32_t last = NONE;
    for (const SpoiledTry *spoiled = excuses_of(judge, reader)->spoiled; spoiled; spoiled = spoiled->next) {
        if (same_task(spoiled->copy, copy->record->task)) {
            tries++;
            last = MAX(last, spoiled->event);
        }
    }
    if (tries > judge->policy->fetch_retries) {
        note_first(&excuses_of(judge, copy)->unfetchable_at, last);
    }
}

static int32_t earliest(int32_t a, int32_t b) {
    return happened(a) && happened(b) ? MIN(a, b) : MAX(a, b);
}

// A result is with the driver, so it outlives its executor.
static int32_t real_loss(const Judge *judge, const Attempt *copy) {
    const int32_t with_executor = is_map(copy->stage) ? copy->process->files_gone_at : NONE;
    return earliest(earliest(copy->destroyed_at, excuses_of(judge, copy)->unfetchable_at), with_executor);
}

static Cause excuse(Judge *judge, const Attempt *copy, AttemptRecord *rerun) {
    rerun->destroyed_at = real_loss(judge, copy);
    rerun->noticed_at = earliest(copy->reported_lost_at, excuses_of(judge, copy)->in_scope_at);
    if (happened(rerun->destroyed_at) && (happened(rerun->noticed_at) || !happened(copy->outdated_at))) {
        return CAUSE_LOST;
    }
    if (happened(copy->reported_lost_at) && !judge->header->ground_truth) {
        judge_lacks(judge, RULE_ONLY_MISSING, "ground truth: losses were taken as reported");
        rerun->noticed_at = copy->reported_lost_at;
        return CAUSE_LOST;
    }
    if (happened(excuses_of(judge, copy)->in_scope_at)) {
        rerun->noticed_at = excuses_of(judge, copy)->in_scope_at;
        return CAUSE_COLLATERAL;
    }
    if (happened(copy->outdated_at)) {
        rerun->destroyed_at = copy->outdated_at;
        rerun->noticed_at = NONE;
        return CAUSE_ROLLBACK;
    }
    return CAUSE_UNEXPLAINED;
}

static void explain_retry(const Attempt *earlier, AttemptRecord *retry) {
    retry->cause = CAUSE_RETRY;
    retry->noticed_at = earlier->record->ended_at;
    if (happened(retry->noticed_at) && retry->noticed_at == earlier->process->known_lost_at) {
        retry->destroyed_at = earlier->process->died_at;
    } else if (earlier->outdated_at < retry->noticed_at) {
        retry->destroyed_at = earlier->outdated_at;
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
          happened(copy->succeeded_at) ? copy->succeeded_at : copy->record->registered_at,
          is_map(attempt->stage) ? "its output was never lost" : "its result still counts");
    return false;
}
