// Joins the oracle's cause for each launch to the incident behind it, and adds up the time.
#include "faults/spark/audit/tracker.h"

const char *const INCIDENT_NAMES[INCIDENT_KIND_COUNT] = {
    [INCIDENT_EXECUTOR_LOST] = "executor_lost", [INCIDENT_FETCH_FAILED] = "fetch_failed",
    [INCIDENT_TASK_FAILED] = "task_failed",     [INCIDENT_DUPLICATED] = "duplicated",
    [INCIDENT_DISCARDED] = "discarded",         [INCIDENT_UNEXPLAINED] = "unexplained",
};

int32_t open_incident(Tracker *tracker, IncidentKind kind, int32_t executor, const char *message) {
    Audit *audit = tracker->audit;
    *ARENA_PUSH(audit->trace->arena, audit->incidents) = (Incident){
        .kind = kind, .record = tracker->record, .executor = executor, .message = message, .reader = NONE};
    return audit->incidents.count - 1;
}

int32_t stage_incident(Tracker *tracker, IncidentKind kind, int32_t task) {
    const LogTask *logged = &tracker->log->tasks.items[task];
    int32_t *incident = &stage_of_set(tracker, logged->set)->own_incidents[kind];
    if (*incident == NONE) {
        const bool failed = kind == INCIDENT_TASK_FAILED;
        *incident = open_incident(tracker, kind, failed ? logged->executor : NONE,
                                  failed ? logged->failure->message : "");
    }
    return *incident;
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
    tracker->record = known->started_at;
    // A loss alone does not explain a rerun that nothing was waiting for.
    const bool needless =
        tracker->audit->judgement->attempts.items[task].needed_by.stage == NONE && !tracker->log->has_gaps;
    if (known->cause == CAUSE_SPECULATIVE) {
        known->launched_for = stage_incident(tracker, INCIDENT_DUPLICATED, task);
    } else if (needless || known->cause < CAUSE_LOST || known->cause == CAUSE_UNEXPLAINED ||
               known->launched_for == NONE) {
        known->cause = CAUSE_UNEXPLAINED;
        known->launched_for = stage_incident(tracker, INCIDENT_UNEXPLAINED, task);
    }
}

static void extend_wall_time(const Audit *audit, Incident *incident, int32_t task) {
    const LogTask *logged = &audit->log->tasks.items[task];
    const int64_t began = audit->log->records.items[incident->record].time_ms;
    incident->wall_ms = MAX(incident->wall_ms, MAX(logged->finish_ms, logged->launch_ms) - began);
}

static void charge_task(Audit *audit, int32_t task) {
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

// The record after which no job runs.
static int32_t end_of_work(const SparkLog *log) {
    int32_t end = 0;
    int32_t running = 0;
    for (int32_t i = 0; i < log->records.count; i++) {
        running +=
            (log->records.items[i].kind == RECORD_JOB_START) - (log->records.items[i].kind == RECORD_JOB_END);
        end = log->records.items[i].kind == RECORD_JOB_END ? i : end;
    }
    return running > 0 || !log->ended ? log->records.count : end;
}

// Executors come and go all the time under dynamic allocation, and all go when the application does.
static bool had_effect(const Audit *audit, const Incident *incident, int32_t work_ended) {
    return incident->reruns.count > 0 || incident->failures.count > 0 ||
           (incident->dropped.count > 0 && incident->kind == INCIDENT_EXECUTOR_LOST &&
            incident->record < work_ended &&
            audit->log->executors.items[incident->executor].removal != REMOVAL_ASKED_FOR);
}

void cost_incidents(Tracker *tracker) {
    Audit *audit = tracker->audit;
    for (int32_t task = 0; task < audit->log->tasks.count; task++) {
        settle_cause(tracker, task);
        charge_task(audit, task);
    }
    const int32_t work_ended = end_of_work(audit->log);
    for (int32_t i = 0; i < audit->incidents.count; i++) {
        if (had_effect(audit, &audit->incidents.items[i], work_ended)) {
            *ARENA_PUSH(audit->trace->arena, audit->ranking) = i;
        }
    }
    if (audit->ranking.count > 0) {
        qsort_r(audit->ranking.items, audit->ranking.count, sizeof(int32_t), compare_costs,
                audit->incidents.items);
    }
}
