#include "scenarios/runner/report/audit/view.h"

#include "faults/spark/log/indexes.h"

#include <string.h>

const char *const JOB_OUTCOME_NAMES[] = {
    [JOB_UNFINISHED] = "unfinished", [JOB_SUCCEEDED] = "succeeded", [JOB_FAILED] = "failed"};

static bool select_job(AuditView *view, int32_t id, GError **error) {
    const SparkLog *log = view->audit->log;
    memset(view->stages, id == NONE, log->stages.count);
    for (int32_t i = 0; i < log->jobs.count; i++) {
        const LogJob *job = &log->jobs.items[i];
        if (id == NONE || job->id == id) {
            *ARENA_PUSH(view->arena, view->jobs) = i;
            for (int32_t j = 0; j < job->stages.count; j++) {
                view->stages[job->stages.items[j]] = true;
            }
        }
    }
    return id == NONE || view->jobs.count > 0 || fail_input(error, "--job: the log has no job %d", id);
}

// A shuffle's other stage ids come along, since it is repaired under whichever is current.
static bool select_stage(AuditView *view, int32_t id, GError **error) {
    const Audit *audit = view->audit;
    int32_t wanted = NONE;
    for (int32_t i = 0; i < audit->log->stages.count; i++) {
        wanted = audit->log->stages.items[i].id == id ? audit->graph_stages[i] : wanted;
    }
    bool any = false;
    for (int32_t i = 0; i < audit->log->stages.count; i++) {
        view->stages[i] &= audit->graph_stages[i] == wanted;
        any |= view->stages[i];
    }
    int32_t kept = 0;
    for (int32_t i = 0; i < view->jobs.count; i++) {
        const IndexList *listed = &audit->log->jobs.items[view->jobs.items[i]].stages;
        bool has_it = false;
        for (int32_t j = 0; j < listed->count; j++) {
            has_it |= view->stages[listed->items[j]];
        }
        view->jobs.items[kept] = view->jobs.items[i];
        kept += has_it;
    }
    view->jobs.count = kept;
    return any ||
           fail_input(error, "--stage: %s has no stage %d", wanted == NONE ? "the log" : "that job", id);
}

static bool shows_task(const AuditView *view, int32_t task) {
    return view->stages[audit_stage_of(view->audit, task) - view->audit->log->stages.items];
}

static bool shows_any(const AuditView *view, const IndexList *tasks) {
    for (int32_t i = 0; i < tasks->count; i++) {
        if (shows_task(view, tasks->items[i])) {
            return true;
        }
    }
    return false;
}

static void count_rerun(const Audit *audit, int32_t task, RerunTotals *totals) {
    totals->count++;
    totals->by_cause[audit->tasks[task].cause]++;
    totals->task_ms += audit_task_ms(audit, task);
    totals->collateral_ms += audit->tasks[task].cause == CAUSE_COLLATERAL ? audit_task_ms(audit, task) : 0;
}

static void count_tasks(AuditView *view) {
    const Audit *audit = view->audit;
    for (int32_t task = 0; task < audit->log->tasks.count; task++) {
        if (shows_task(view, task)) {
            view->task_attempts++;
            view->task_ms += audit_task_ms(audit, task);
            view->fetch_failures += audit->log->tasks.items[task].ending == ENDING_FETCH_FAILED;
            if (audit_is_map_rerun(audit, task)) {
                count_rerun(audit, task, &view->map_reruns);
            }
        }
    }
}

static void select_violations(AuditView *view) {
    const Audit *audit = view->audit;
    bool *shown = ARENA_NEW(view->arena, bool, audit->trace->header.setup.graph.stage_count);
    for (int32_t i = 0; i < audit->log->stages.count; i++) {
        shown[audit->graph_stages[i]] |= view->stages[i];
    }
    view->judgement = *audit->judgement;
    memset(&view->judgement.violations, 0, sizeof view->judgement.violations);
    int32_t kept[ORACLE_RULE_COUNT] = {0};
    for (int32_t i = 0; i < audit->judgement->violations.count; i++) {
        kept[audit->judgement->violations.items[i].rule]++;
    }
    for (int32_t i = 0; i < audit->judgement->violations.count; i++) {
        const Violation *violation = &audit->judgement->violations.items[i];
        const int32_t stage = audit->trace->events.items[violation->event].task.stage;
        // The oracle keeps a rule's first few, and the rest may be anywhere. Unexplained reruns are all
        // known.
        const bool has_more = violation->rule != RULE_ONLY_MISSING &&
                              audit->judgement->times_broken[violation->rule] > kept[violation->rule];
        if (stage == NONE || shown[stage] || has_more) {
            *ARENA_PUSH(view->arena, view->judgement.violations) = *violation;
        }
    }
}

bool audit_view(const Audit *audit, int32_t job, int32_t stage, Arena *arena, AuditView *view,
                GError **error) {
    *view = (AuditView){
        .audit = audit, .arena = arena, .stages = ARENA_NEW(arena, bool, audit->log->stages.count + 1)};
    if (!select_job(view, job, error) || (stage != NONE && !select_stage(view, stage, error))) {
        return false;
    }
    count_tasks(view);
    select_violations(view);
    for (int32_t i = 0; i < audit->ranking.count; i++) {
        const Incident *incident = &audit->incidents.items[audit->ranking.items[i]];
        if (shows_any(view, &incident->reruns) || shows_any(view, &incident->failures) ||
            (incident->reruns.count == 0 && shows_any(view, &incident->dropped))) {
            *ARENA_PUSH(arena, view->incidents) = audit->ranking.items[i];
        }
    }
    return true;
}

bool view_passes(const AuditView *view) {
    bool passes = view->judgement.violations.count == 0;
    for (int32_t i = 0; i < view->incidents.count; i++) {
        passes &= view->audit->incidents.items[view->incidents.items[i]].kind != INCIDENT_UNEXPLAINED;
    }
    return passes;
}

static StageShare *share_of(const AuditView *view, int32_t task, StageShares *shares, GHashTable *positions) {
    const LogStage *stage = audit_stage_of(view->audit, task);
    if (indexes_find(positions, stage->id) == NONE) {
        indexes_set(positions, stage->id, shares->count);
        *ARENA_PUSH(view->arena, *shares) = (StageShare){.stage = stage};
    }
    return &shares->items[indexes_find(positions, stage->id)];
}

StageShares incident_shares(const AuditView *view, const Incident *incident) {
    StageShares shares = {0};
    g_autoptr(GHashTable) positions = indexes_new();
    for (int32_t i = 0; i < incident->reruns.count; i++) {
        StageShare *share = share_of(view, incident->reruns.items[i], &shares, positions);
        *ARENA_PUSH(view->arena, share->reruns) = incident->reruns.items[i];
    }
    for (int32_t i = 0; i < incident->failures.count; i++) {
        StageShare *share = share_of(view, incident->failures.items[i], &shares, positions);
        *ARENA_PUSH(view->arena, share->failures) = incident->failures.items[i];
    }
    return shares;
}

RerunTotals incident_reruns(const AuditView *view, const Incident *incident) {
    RerunTotals totals = {0};
    for (int32_t i = 0; i < incident->reruns.count; i++) {
        count_rerun(view->audit, incident->reruns.items[i], &totals);
    }
    return totals;
}

const char *incident_time(const AuditView *view, const Incident *incident) {
    const int64_t time_ms = view->audit->log->records.items[incident->record].time_ms;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(time_ms / G_TIME_SPAN_MILLISECOND);
    g_autofree char *text = time ? g_date_time_format(time, "%FT%T") : NULL;
    return text ? arena_printf(view->arena, "%s.%03dZ", text, (int)(time_ms % G_TIME_SPAN_MILLISECOND)) : "?";
}

static const char *fetch_reason(const Incident *incident) {
    if (incident->damage != REASON_NONE) {
        return incident->damage == REASON_DELETED ? "a map output's file was missing"
                                                  : "a map output was damaged";
    }
    return incident->executor != NONE
               ? "a fetch failed; cannot tell whether the output was gone or out of reach"
               : "an output had no location; cannot tell why";
}

const char *incident_reason(const AuditView *view, const Incident *incident) {
    const SparkLog *log = view->audit->log;
    switch (incident->kind) {
    case INCIDENT_EXECUTOR_LOST:
        return log->executors.items[incident->executor].removal == REMOVAL_ASKED_FOR
                   ? "the driver removed the executor"
                   : "the executor was lost";
    case INCIDENT_FETCH_FAILED:
        return fetch_reason(incident);
    case INCIDENT_TASK_FAILED:
        return "tasks failed";
    case INCIDENT_DUPLICATED:
        return "tasks were started for partitions that another attempt had just finished";
    case INCIDENT_DISCARDED:
        return "Spark discarded the work of a job that had ended";
    default:
        return log->has_gaps ? "tasks ran again; cannot tell why, and the log is missing events"
                             : "tasks ran again whose outputs were not lost, or not needed";
    }
}
