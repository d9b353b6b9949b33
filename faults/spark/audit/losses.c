// What Spark forgets when an executor goes or a fetch fails.
#include "faults/spark/audit/tracker.h"
#include "faults/spark/log/indexes.h"

// From Spark 3.0 a fetch failure names the map task itself.
static int32_t task_named_by_id(const SparkLog *log, const LogFailure *failure) {
    const int32_t task = failure->map_index != NONE ? spark_log_find_task(log, failure->map_id) : NONE;
    if (task == NONE) {
        return NONE;
    }
    const LogTask *named = &log->tasks.items[task];
    const bool fits = named->ending == ENDING_SUCCESS && named->executor == failure->server &&
                      (named->partition == NONE || named->partition == failure->map_index) &&
                      log->stages.items[log->sets.items[named->set].stage].writes_shuffle;
    return fits ? task : NONE;
}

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
}

static void drop_all_on(Tracker *tracker, int32_t executor, Reason reason, int32_t incident) {
    IndexList *held = &tracker->executors[executor].held;
    for (int32_t i = 0; i < held->count; i++) {
        drop_output(tracker, held->items[i], reason, incident);
    }
    held->count = 0;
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
    incident_on(tracker, executor, INCIDENT_EXECUTOR_LOST, logged->message ? logged->message : message);
    if (!state->died || (files_lost && !state->files_lost)) {
        emit_about_executor(tracker, EVENT_EXECUTOR_DIED, executor)->files_lost = files_lost;
    }
    state->died = true;
}

static bool takes_files_along(const Tracker *tracker, int32_t executor) {
    return !tracker->log->policy.shuffle_service ||
           tracker->log->executors.items[executor].removal == REMOVAL_WITH_HOST;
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
    }
}

void remove_executor(Tracker *tracker, int32_t executor) {
    lose_executor(tracker, executor, false, "");
    tracker->executors[executor].removed = true;
    // The host's shuffle service was also serving the executors that went before.
    const IndexList *neighbours = &tracker->hosts[tracker->executors[executor].host];
    const bool with_host = tracker->log->executors.items[executor].removal == REMOVAL_WITH_HOST;
    for (int32_t i = 0; with_host && i < neighbours->count; i++) {
        if (tracker->executors[neighbours->items[i]].lost) {
            lose_executor(tracker, neighbours->items[i], true, "");
        }
    }
}

// Whether it is never heard from again, and is later removed against the driver's will.
static bool is_doomed(const Tracker *tracker, int32_t executor) {
    return tracker->log->executors.items[executor].removal > REMOVAL_ASKED_FOR &&
           tracker->executors[executor].last_alive < tracker->record;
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
    if (tracker->audit->tasks[task].incarnation == tracker->executors[executor].incarnation) {
        lose_executor(tracker, executor, true, "");
    }
    const int32_t copy = output_of(tracker, task)->registered;
    if (copy != NONE && stage_of_set(tracker, tracker->log->tasks.items[task].set)->is_map) {
        drop_output(tracker, copy, REASON_COLLATERAL, tracker->executors[executor].incident);
    }
}

// Failing the task's id, the output is that partition of whichever parent the blamed executor wrote it for.
static int32_t task_named(const Tracker *tracker, int32_t reader) {
    const LogFailure *failure = tracker->log->tasks.items[reader].failure;
    const int32_t by_id = task_named_by_id(tracker->log, failure);
    if (by_id != NONE && by_id < reader) {
        return by_id;
    }
    const int64_t partition = failure->map_index != NONE ? failure->map_index : failure->map_id;
    const LogStage *stage = audit_stage_of(tracker->audit, reader);
    for (int32_t i = 0; i < stage->parents.count && partition != NONE; i++) {
        const TrackedStage *parent =
            &tracker->stages.items[tracker->audit->graph_stages[stage->parents.items[i].stage]];
        const int32_t task = partition < parent->partitions ? parent->outputs[partition].last_success : NONE;
        if (task != NONE && tracker->log->tasks.items[task].executor == failure->server) {
            return task;
        }
    }
    return NONE;
}

static bool holds_damaged_output(const Tracker *tracker, int32_t executor) {
    const IndexList *damaged = &tracker->executors[executor].damaged;
    for (int32_t i = 0; i < damaged->count; i++) {
        const int32_t task = damaged->items[i];
        if (tracker->audit->tasks[task].registered_at != NONE &&
            output_of(tracker, task)->registered == task) {
            return true;
        }
    }
    return false;
}

static void note_unusable(Tracker *tracker, int32_t incident, int32_t task) {
    if (!tracker->audit->tasks[task].unusable) {
        tracker->audit->tasks[task].unusable = true;
        *ARENA_PUSH(tracker->audit->trace->arena, tracker->audit->incidents.items[incident].unusable) = task;
    }
}

// Spark matches the output by its address alone, so a late failure can cost a newer copy in the same place.
static void drop_named_output(Tracker *tracker, const LogFailure *failure, int32_t named, int32_t incident) {
    const int32_t copy = output_of(tracker, named)->registered;
    if (copy == NONE || tracker->log->tasks.items[copy].executor != failure->server) {
        return;
    }
    const bool to_blame =
        copy == named && (failure->damage != REASON_NONE || !holds_damaged_output(tracker, failure->server));
    if (to_blame) {
        note_unusable(tracker, incident, named);
    }
    drop_output(tracker, copy, to_blame ? REASON_FETCH_FAILED : REASON_COLLATERAL, incident);
}

// Spark gives up on an executor's files once for each epoch: later failures of the same round change nothing.
static void blame_server(Tracker *tracker, int32_t server, int64_t epoch) {
    TrackedExecutor *state = &tracker->executors[server];
    state->files_epoch = epoch;
    state->failure_epoch = MAX(state->failure_epoch, epoch);
    drop_all_on(tracker, server, REASON_COLLATERAL, state->incident);
    const IndexList *neighbours = &tracker->hosts[state->host];
    for (int32_t i = 0; tracker->log->policy.recovery == RECOVERY_HOST && i < neighbours->count; i++) {
        drop_all_on(tracker, neighbours->items[i], REASON_COLLATERAL, state->incident);
    }
}

// A failure with no address found an output already unregistered, so it belongs to what did that.
static int32_t incident_upstream(const Tracker *tracker, int32_t reader) {
    const LogStage *stage = audit_stage_of(tracker->audit, reader);
    int32_t latest = NONE;
    for (int32_t i = 0; i < stage->parents.count; i++) {
        latest =
            MAX(latest,
                tracker->stages.items[tracker->audit->graph_stages[stage->parents.items[i].stage]].incident);
    }
    return latest;
}

static int32_t incident_of_fetch(Tracker *tracker, int32_t reader, bool opens_round) {
    const LogFailure *failure = tracker->log->tasks.items[reader].failure;
    if (failure->server == NONE) {
        const int32_t upstream = incident_upstream(tracker, reader);
        return upstream != NONE ? upstream
                                : open_incident(tracker, INCIDENT_FETCH_FAILED, NONE, failure->message);
    }
    TrackedExecutor *server = &tracker->executors[failure->server];
    if (!server->died && failure->damage == REASON_NONE && is_doomed(tracker, failure->server)) {
        presume_dead(tracker, failure->server);
    }
    // An executor that the driver let go is not what made its shuffle service fail.
    const bool left_in_peace =
        !server->files_lost && tracker->log->executors.items[failure->server].removal == REMOVAL_ASKED_FOR;
    if (server->incident == NONE || (opens_round && (!server->died || left_in_peace))) {
        server->incident = open_incident(tracker, INCIDENT_FETCH_FAILED, failure->server, failure->message);
    }
    return server->incident;
}

// The trace gives a failure's address by way of a copy. Where the log's own cannot be found, as after a
// migration, another from that executor stands in; with no address, a parent's partition that had no copy.
static TaskId copy_to_report(const Tracker *tracker, int32_t reader, int32_t named) {
    const int32_t server = tracker->log->tasks.items[reader].failure->server;
    if (named == NONE && server != NONE && tracker->executors[server].held.count > 0) {
        named = tracker->executors[server].held.items[0];
    }
    if (named != NONE) {
        return tracker->audit->tasks[named].id;
    }
    const LogStage *stage = audit_stage_of(tracker->audit, reader);
    TaskId copy = {NONE, 0, NONE};
    for (int32_t i = 0; i < stage->parents.count; i++) {
        const int32_t parent = tracker->audit->graph_stages[stage->parents.items[i].stage];
        copy.stage = copy.stage == NONE || tracker->stages.items[parent].missing > 0 ? parent : copy.stage;
    }
    return copy;
}

static void report_fetch_failure(Tracker *tracker, int32_t reader, int32_t named) {
    const TaskId copy = copy_to_report(tracker, reader, named);
    Event *event =
        emit_about_task(tracker, copy.stage != NONE ? EVENT_FETCH_FAILED : EVENT_TASK_FAILED, reader);
    event->copy = copy;
    event->reason = REASON_FETCH_FAILED;
    event->text = tracker->log->tasks.items[reader].failure->message;
}

void fail_fetch(Tracker *tracker, int32_t task) {
    Audit *audit = tracker->audit;
    const LogTask *reader = &tracker->log->tasks.items[task];
    const LogFailure *failure = reader->failure;
    const int64_t epoch = tracker->sets[reader->set].epoch;
    const StageUse *use = &tracker->uses[tracker->log->sets.items[reader->set].stage];
    const bool heeded = use->latest_set == reader->set && use->running_jobs != 0 && failure->server != NONE;
    const bool opens_round = heeded && tracker->executors[failure->server].files_epoch < epoch;
    const int32_t named = failure->server != NONE ? task_named(tracker, task) : NONE;
    if (named != NONE) {
        resolve_parent(tracker, task, named);
    }
    const int32_t incident = incident_of_fetch(tracker, task, opens_round);
    audit->tasks[task].failed_by = stage_of_set(tracker, reader->set)->incident = incident;
    Incident *known = &audit->incidents.items[incident];
    known->reader = known->reader == NONE ? task : known->reader;
    if (named != NONE && failure->damage != REASON_NONE && !audit->tasks[named].unusable) {
        known->message = known->kind == INCIDENT_FETCH_FAILED ? failure->message : known->message;
        known->damage = failure->damage;
        note_unusable(tracker, incident, named);
        if (!tracker->log->ground_truth) {
            Event *destroyed = emit(tracker, EVENT_OUTPUT_DESTROYED);
            destroyed->copy = audit->tasks[named].id;
            destroyed->reason = failure->damage;
        }
    }
    report_fetch_failure(tracker, task, named);
    if (heeded && named != NONE) {
        drop_named_output(tracker, failure, named, incident);
    }
    if (opens_round) {
        blame_server(tracker, failure->server, epoch);
    }
    tracker->epoch += heeded;
}
