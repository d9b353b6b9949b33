// Joins the oracle's cause for each launch to the incident behind it, and adds up the time.
#include "faults/spark/audit/tracker.h"
#include "faults/spark/log/indexes.h"

const char *const INCIDENT_NAMES[INCIDENT_KIND_COUNT] = {
    [INCIDENT_EXECUTOR_LOST] = "executor_lost", [INCIDENT_FETCH_FAILED] = "fetch_failed",
    [INCIDENT_TASK_FAILED] = "task_failed",     [INCIDENT_DUPLICATED] = "duplicated",
    [INCIDENT_DISCARDED] = "discarded",         [INCIDENT_UNEXPLAINED] = "unexplained",
    [INCIDENT_CLEANED_UP] = "cleaned_up",
};

const char *const WASTE_NAMES[WASTE_COUNT] = {
    [WASTE_LOST] = "lost",
    [WASTE_COLLATERAL] = "collateral",
    [WASTE_ROLLBACK] = "rollback",
    [WASTE_UNEXPLAINED] = "unexplained",
    [WASTE_TASK_FAILED] = "task_failed",
    [WASTE_FETCH_FAILED] = "fetch_failed",
    [WASTE_EXECUTOR_LOST] = "executor_lost",
    [WASTE_KILLED] = "killed",
    [WASTE_LOSING_COPY] = "losing_copy",
};

int32_t open_incident(Tracker *tracker, IncidentKind kind, int32_t executor, const char *message) {
    Audit *audit = tracker->audit;
    *ARENA_PUSH(audit->trace->arena, audit->incidents) = (Incident){.kind = kind,
                                                                    .record = tracker->record,
                                                                    .event = audit->trace->events.count,
                                                                    .executor = executor,
                                                                    .message = message,
                                                                    .reader = NONE};
    return audit->incidents.count - 1;
}

int32_t stage_incident(Tracker *tracker, IncidentKind kind, int32_t task) {
    const LogTask *logged = &tracker->log->tasks.items[task];
    if (kind == INCIDENT_TASK_FAILED) {
        const int64_t key = pair_key(tracker->audit->tasks[task].id.stage, logged->executor);
        if (indexes_find(tracker->failure_incidents, key) == NONE) {
            indexes_set(tracker->failure_incidents, key,
                        open_incident(tracker, kind, logged->executor, logged->failure->message));
        }
        return indexes_find(tracker->failure_incidents, key);
    }
    int32_t *incident = &stage_of_set(tracker, logged->set)->own_incidents[kind];
    if (*incident == NONE) {
        *incident = open_incident(tracker, kind, NONE, "");
    }
    return *incident;
}

// For one that shows only once the trace is judged: it begins with the task's launch.
static int32_t incident_from_launch(Tracker *tracker, IncidentKind kind, int32_t task) {
    Audit *audit = tracker->audit;
    tracker->record = audit->tasks[task].started_at;
    const int32_t index = stage_incident(tracker, kind, task);
    Incident *incident = &audit->incidents.items[index];
    incident->event = MIN(incident->event, audit->judgement->attempts.items[task].launched_at);
    return index;
}

static Waste rerun_waste(Cause cause) {
    switch (cause) {
    case CAUSE_LOST:
        return WASTE_LOST;
    case CAUSE_COLLATERAL:
        return WASTE_COLLATERAL;
    case CAUSE_ROLLBACK:
        return WASTE_ROLLBACK;
    case CAUSE_SPECULATIVE:
        return WASTE_LOSING_COPY;
    default:
        return WASTE_UNEXPLAINED;
    }
}

// A task that is killed along with its job is not counted: nothing had to be done again.
static Waste waste_of(const Tracker *tracker, int32_t task) {
    const AuditTask *known = &tracker->audit->tasks[task];
    const LogTask *logged = &tracker->log->tasks.items[task];
    if (known->previous != NONE) {
        return rerun_waste(known->cause);
    }
    switch (logged->ending) {
    case ENDING_NONE:
        return WASTE_NONE;
    case ENDING_SUCCESS:
        return known->lost_race ? WASTE_LOSING_COPY : WASTE_NONE;
    case ENDING_FAILED:
        return WASTE_TASK_FAILED;
    case ENDING_FETCH_FAILED:
        return WASTE_FETCH_FAILED;
    case ENDING_EXECUTOR_LOST:
        return WASTE_EXECUTOR_LOST;
    case ENDING_COMMIT_DENIED:
        return WASTE_LOSING_COPY;
    case ENDING_KILLED:
        break;
    }
    if (known->lost_race || logged->speculative) {
        return WASTE_LOSING_COPY;
    }
    return output_of(tracker, task)->last_success != NONE ? WASTE_KILLED : WASTE_NONE;
}

static void settle_cause(Tracker *tracker, int32_t task) {
    AuditTask *known = &tracker->audit->tasks[task];
    const Cause judged = tracker->audit->judgement->attempts.items[task].cause;
    const bool was_discarded = known->cause != CAUSE_FIRST;
    // A success that Spark ignored never reached the trace's registry, so to the oracle this is a retry.
    if (!was_discarded || judged == CAUSE_SPECULATIVE || judged == CAUSE_UNEXPLAINED) {
        known->cause = judged;
    }
    if (known->previous == NONE) {
        known->launched_for = NONE;
        return;
    }
    // A loss alone does not explain a rerun that nothing was waiting for.
    const bool needless = tracker->audit->judgement->attempts.items[task].needed_by.stage == NONE &&
                          !tracker->log->has_gaps && !tracker->log->lacks_parents;
    if (known->cause == CAUSE_SPECULATIVE) {
        known->launched_for = incident_from_launch(tracker, INCIDENT_DUPLICATED, task);
    } else if (needless || rerun_waste(known->cause) == WASTE_UNEXPLAINED || known->launched_for == NONE) {
        known->cause = CAUSE_UNEXPLAINED;
        known->launched_for = incident_from_launch(tracker, INCIDENT_UNEXPLAINED, task);
    }
}

static void extend_wall_time(const Audit *audit, Incident *incident, int32_t task) {
    const LogTask *logged = &audit->log->tasks.items[task];
    const int64_t began = audit->log->records.items[incident->record].time_ms;
    incident->wall_ms = MAX(incident->wall_ms, MAX(logged->finish_ms, logged->launch_ms) - began);
}

static void charge_task(Tracker *tracker, int32_t task) {
    Audit *audit = tracker->audit;
    const AuditTask *known = &audit->tasks[task];
    const int64_t took = audit_task_ms(audit, task);
    if (known->launched_for != NONE) {
        Incident *incident = &audit->incidents.items[known->launched_for];
        *ARENA_PUSH(audit->trace->arena, incident->reruns) = task;
        incident->cost_ms += took;
        extend_wall_time(audit, incident, task);
    }
    if (known->failed_by != NONE) {
        Incident *incident = &audit->incidents.items[known->failed_by];
        *ARENA_PUSH(audit->trace->arena, incident->failures) = task;
        incident->cost_ms += known->launched_for == NONE ? took : 0; // a rerun's time is counted above
        extend_wall_time(audit, incident, task);
    }
    if (known->waste == WASTE_LOSING_COPY && known->launched_for == NONE) {
        const int32_t index = incident_from_launch(tracker, INCIDENT_DUPLICATED, task);
        Incident *incident = &audit->incidents.items[index];
        *ARENA_PUSH(audit->trace->arena, incident->copies) = task;
        incident->cost_ms += took;
        extend_wall_time(audit, incident, task);
    }
}

static int compare_costs(const void *left, const void *right, void *context) {
    const Incident *incidents = context;
    const Incident *a = &incidents[*(const int32_t *)left];
    const Incident *b = &incidents[*(const int32_t *)right];
    if (a->cost_ms != b->cost_ms) {
        return a->cost_ms > b->cost_ms ? -1 : 1;
    }
    return a->record - b->record;
}

// The record after which no job runs, or gets any further.
static int32_t end_of_work(const SparkLog *log) {
    int32_t last_job_end = 0;
    int32_t last_start = 0;
    int32_t running = 0;
    for (int32_t i = 0; i < log->records.count; i++) {
        const RecordKind kind = log->records.items[i].kind;
        running += (kind == RECORD_JOB_START) - (kind == RECORD_JOB_END);
        last_job_end = kind == RECORD_JOB_END ? i : last_job_end;
        last_start = kind == RECORD_TASK_START ? i : last_start;
    }
    return running > 0 && !log->ended ? log->records.count : MAX(last_job_end, last_start);
}

// Executors come and go all the time under dynamic allocation, and all go when the application does.
static bool had_effect(const Audit *audit, const Incident *incident, int32_t work_ended) {
    if (incident->kind != INCIDENT_EXECUTOR_LOST) {
        return incident->reruns.count + incident->failures.count + incident->copies.count > 0;
    }
    const bool was_asked_for = audit->log->executors.items[incident->executor].removal == REMOVAL_ASKED_FOR;
    return incident->reruns.count + incident->failures.count > 0 ||
           (incident->dropped.count > 0 && incident->record < work_ended && !was_asked_for);
}

void cost_incidents(Tracker *tracker) {
    Audit *audit = tracker->audit;
    for (int32_t task = 0; task < audit->log->tasks.count; task++) {
        settle_cause(tracker, task);
        // So that whatever draws the judgement agrees with the incidents.
        if (audit->tasks[task].previous != NONE) {
            audit->judgement->attempts.items[task].cause = audit->tasks[task].cause;
        }
        audit->tasks[task].waste = waste_of(tracker, task);
        charge_task(tracker, task);
    }
    const int32_t work_ended = end_of_work(audit->log);
    for (int32_t i = 0; i < audit->incidents.count; i++) {
        audit->incidents.items[i].event =
            MIN(audit->incidents.items[i].event, audit->trace->events.count - 1);
        if (had_effect(audit, &audit->incidents.items[i], work_ended)) {
            *ARENA_PUSH(audit->trace->arena, audit->ranking) = i;
        }
    }
    if (audit->ranking.count > 0) {
        qsort_r(audit->ranking.items, audit->ranking.count, sizeof(int32_t), compare_costs,
                audit->incidents.items);
    }
}
