// What Spark forgets when an executor goes.
#include "faults/spark/audit/tracker.h"
#include "faults/spark/log/indexes.h"

static void number_hosts(Tracker *tracker) {
    const SparkLog *log = tracker->log;
    g_autoptr(GHashTable) numbers = indexes_new();
    tracker->hosts = ARENA_NEW(tracker->arena, IndexList, log->executors.count);
    for (int32_t i = 0; i < log->executors.count; i++) {
        const int64_t key = (intptr_t)log->executors.items[i].host;
        if (indexes_find(numbers, key) == NONE) {
            indexes_set(numbers, key, (int32_t)g_hash_table_size(numbers));
        }
        tracker->executors[i] = (TrackedExecutor){.failure_epoch = NONE,
                                                  .files_epoch = NONE,
                                                  .last_alive = NONE,
                                                  .host = indexes_find(numbers, key),
                                                  .incident = NONE};
        *ARENA_PUSH(tracker->arena, tracker->hosts[tracker->executors[i].host]) = i;
    }
}

// A task that is launched on a host after an executor's removal, and succeeds, shows that the host stayed.
static void survey_hosts(Tracker *tracker) {
    const SparkLog *log = tracker->log;
    Audit *audit = tracker->audit;
    audit->losses = ARENA_NEW(audit->trace->arena, int32_t, log->executors.count);
    audit->hosts_lived = ARENA_NEW(audit->trace->arena, bool, log->executors.count);
    for (int32_t i = 0; i < log->executors.count; i++) {
        audit->losses[i] = NONE;
    }
    bool *works_later = ARENA_NEW(tracker->arena, bool, log->executors.count);
    for (int32_t i = log->records.count - 1; i >= 0; i--) {
        const LogRecord *record = &log->records.items[i];
        if (record->kind == RECORD_TASK_START && log->tasks.items[record->subject].ending == ENDING_SUCCESS) {
            works_later[tracker->executors[log->tasks.items[record->subject].executor].host] = true;
        } else if (record->kind == RECORD_EXECUTOR_REMOVED) {
            audit->hosts_lived[record->subject] = works_later[tracker->executors[record->subject].host];
        }
    }
}

// Looks ahead, since the news of a death or a missing file often comes after its first consequences.
void survey_executors(Tracker *tracker) {
    const SparkLog *log = tracker->log;
    tracker->executors = ARENA_NEW(tracker->arena, TrackedExecutor, log->executors.count);
    number_hosts(tracker);
    bool *known_damaged = ARENA_NEW(tracker->arena, bool, log->tasks.count);
    for (int32_t i = 0; i < log->records.count; i++) {
        const LogRecord *record = &log->records.items[i];
        const LogTask *task = record->kind == RECORD_TASK_END ? &log->tasks.items[record->subject] : NULL;
        if (record->kind == RECORD_BLOCK_MANAGER_ADDED) {
            tracker->executors[record->subject].last_alive = i;
        } else if (task && task->ending != ENDING_EXECUTOR_LOST) {
            tracker->executors[task->executor].last_alive = i;
        }
        const bool shows_damage = task && task->failure && task->failure->damage != REASON_NONE;
        const int32_t damaged = shows_damage ? task_named_by_id(log, task->failure) : NONE;
        if (damaged != NONE && !known_damaged[damaged]) {
            known_damaged[damaged] = true;
            *ARENA_PUSH(tracker->arena, tracker->executors[task->failure->server].damaged) = damaged;
        }
    }
    survey_hosts(tracker);
}

void drop_all_on(Tracker *tracker, int32_t executor, Reason reason, int32_t incident) {
    IndexList *held = &tracker->executors[executor].held;
    for (int32_t i = 0; i < held->count; i++) {
        if (is_held_by(tracker, held->items[i], executor)) {
            drop_output(tracker, held->items[i], reason, incident);
        }
    }
    held->count = tracker->executors[executor].adrift_count = 0;
}

// A fetch failure and a removal with no sign of life between them are one incident.
static int32_t incident_on(Tracker *tracker, int32_t executor, IncidentKind kind, const char *message) {
    TrackedExecutor *state = &tracker->executors[executor];
    if (state->incident == NONE || !state->died) {
        state->incident = open_incident(tracker, kind, executor, message);
    }
    return state->incident;
}

static void note_death(Tracker *tracker, int32_t executor, bool files_lost, const char *message) {
    const LogExecutor *logged = &tracker->log->executors.items[executor];
    TrackedExecutor *state = &tracker->executors[executor];
    tracker->audit->losses[executor] =
        incident_on(tracker, executor, INCIDENT_EXECUTOR_LOST, logged->message ? logged->message : message);
    if (!state->died || (files_lost && !state->files_died)) {
        emit_about_executor(tracker, EVENT_EXECUTOR_DIED, executor)->files_lost = files_lost;
    }
    state->died = true;
    state->files_died |= files_lost;
}

static bool takes_files_along(const Tracker *tracker, int32_t executor) {
    const LogExecutor *logged = &tracker->log->executors.items[executor];
    return !outputs_may_outlive(tracker, executor) &&
           (!tracker->log->policy.shuffle_service || logged->removal == REMOVAL_WITH_HOST ||
            logged->died_with_host);
}

void presume_dead(Tracker *tracker, int32_t executor) {
    note_death(tracker, executor, takes_files_along(tracker, executor), "");
}

void lose_executor(Tracker *tracker, int32_t executor, bool files_lost, const char *message) {
    TrackedExecutor *state = &tracker->executors[executor];
    files_lost |= takes_files_along(tracker, executor);
    if (state->lost && (state->files_lost || !files_lost)) {
        return;
    }
    note_death(tracker, executor, files_lost, message);
    Event *event = emit_about_executor(tracker, EVENT_EXECUTOR_LOST, executor);
    event->files_lost = files_lost;
    event->replaced = true;
    state->lost = true;
    state->files_lost = files_lost;
    state->failure_epoch = tracker->epoch;
    if (files_lost) {
        state->files_epoch = tracker->epoch++;
        drop_all_on(tracker, executor, REASON_EXECUTOR_LOST, state->incident);
    } else if (outputs_may_outlive(tracker, executor)) {
        set_adrift(tracker, executor);
    }
}

void remove_executor(Tracker *tracker, int32_t executor) {
    lose_executor(tracker, executor, false, "");
    tracker->executors[executor].removed = true;
    const TrackedExecutor *state = &tracker->executors[executor];
    const Removal removal = tracker->log->executors.items[executor].removal;
    // A standalone worker's decommission names its host too, and the log does not show whether this one did.
    if (removal == REMOVAL_DECOMMISSIONED && !tracker->log->executors.items[executor].moves_known) {
        set_host_adrift(tracker, executor);
    }
    if (removal != REMOVAL_WITH_HOST || outputs_may_outlive(tracker, executor)) {
        return;
    }
    // The host's shuffle service was also serving the executors that went before. And Spark drops the outputs
    // of those that go on, under another worker.
    const IndexList *neighbours = &tracker->hosts[state->host];
    for (int32_t i = 0; i < neighbours->count; i++) {
        const int32_t neighbour = neighbours->items[i];
        const TrackedExecutor *other = &tracker->executors[neighbour];
        const bool goes_too = tracker->log->executors.items[neighbour].removal == REMOVAL_WITH_HOST &&
                              (other->died || other->last_alive < tracker->record);
        if (other->lost) {
            lose_executor(tracker, neighbour, true, "");
        }
        for (int32_t j = 0; !goes_too && j < other->held.count; j++) {
            if (is_held_by(tracker, other->held.items[j], neighbour)) {
                presume_dropped(tracker, other->held.items[j], CAUSE_COLLATERAL, state->incident);
            }
        }
    }
}

// Spark also removes the block manager of a live executor that it blames for a fetch failure. But YARN and
// Kubernetes may take long to say why an executor went, and recovery does not wait for that.
void remove_block_manager(Tracker *tracker, int32_t executor) {
    const TrackedExecutor *state = &tracker->executors[executor];
    const bool blamed = state->incident != NONE && !state->died;
    if (tracker->log->executors.items[executor].removal != REMOVAL_NONE &&
        state->last_alive < tracker->record && !blamed) {
        lose_executor(tracker, executor, false, "");
    }
}

// Before Spark 3.4, a failed attempt on the lost executor was enough to have its partition run again.
void resubmit_task(Tracker *tracker, int32_t task) {
    const int32_t executor = tracker->log->tasks.items[task].executor;
    // After a notice, Spark trusts only an output that has gone to another host.
    const bool had_notice = tracker->log->executors.items[executor].moves_known;
    if (tracker->audit->tasks[task].incarnation == tracker->executors[executor].incarnation) {
        lose_executor(tracker, executor, !had_notice && !outputs_may_outlive(tracker, executor), "");
    }
    if (had_notice && output_of(tracker, task)->registered == task) {
        requeue_output(tracker, task, tracker->executors[executor].incident);
        return;
    }
    if (tracker->adrift[task]) {
        presume_dropped(tracker, task, CAUSE_LOST, tracker->executors[executor].incident);
    }
    const int32_t copy = output_of(tracker, task)->registered;
    if (copy != NONE && stage_of_set(tracker, tracker->log->tasks.items[task].set)->is_map) {
        drop_output(tracker, copy, REASON_COLLATERAL, tracker->executors[executor].incident);
    }
}
