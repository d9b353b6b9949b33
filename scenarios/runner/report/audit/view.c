#include "scenarios/runner/report/audit/view.h"

#include "engine/base/compare.h"
#include "faults/spark/log/indexes.h"

#include <string.h>

const char *const JOB_OUTCOME_NAMES[] = {
    [JOB_UNFINISHED] = "unfinished", [JOB_SUCCEEDED] = "succeeded", [JOB_FAILED] = "failed"};

const char *const DEPARTURE_NAMES[DEPARTURE_COUNT] = {[DEPARTURE_RELEASED] = "released",
                                                      [DEPARTURE_DECOMMISSIONED] = "decommissioned",
                                                      [DEPARTURE_LOST] = "lost"};

Departure departure_of(const LogExecutor *executor) {
    if (executor->removal == REMOVAL_DECOMMISSIONED) {
        return DEPARTURE_DECOMMISSIONED;
    }
    return executor->removal == REMOVAL_ASKED_FOR ? DEPARTURE_RELEASED : DEPARTURE_LOST;
}

// Jobs from several threads may be logged out of the order of their ids.
static int compare_job_ids(const void *left, const void *right, void *context) {
    const LogJob *jobs = context;
    const int32_t a = *(const int32_t *)left;
    const int32_t b = *(const int32_t *)right;
    return jobs[a].id != jobs[b].id ? COMPARE(jobs[a].id, jobs[b].id) : COMPARE(a, b);
}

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
    if (view->jobs.count > 0) {
        qsort_r(view->jobs.items, view->jobs.count, sizeof(int32_t), compare_job_ids, log->jobs.items);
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
            view->speculative_tasks += audit->log->tasks.items[task].speculative;
            view->costs.task_ms += audit_task_ms(audit, task);
            const Waste waste = audit->tasks[task].waste;
            if (waste != WASTE_NONE) {
                view->costs.wasted_ms += audit_task_ms(audit, task);
                view->costs.waste_ms[waste] += audit_task_ms(audit, task);
                view->costs.waste_tasks[waste]++;
            }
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

// A rule that is broken only elsewhere holds in what is shown.
static void narrow_rules(AuditView *view) {
    bool is_broken[ORACLE_RULE_COUNT] = {[RULE_ONLY_MISSING] =
                                             view->costs.waste_tasks[WASTE_UNEXPLAINED] > 0};
    for (int32_t i = 0; i < view->judgement.violations.count; i++) {
        is_broken[view->judgement.violations.items[i].rule] = true;
    }
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (view->judgement.status[rule] == RULE_BROKEN && !is_broken[rule]) {
            const bool is_judged = rule != RULE_SAME_RESULT && !view->audit->log->has_gaps;
            view->judgement.status[rule] = is_judged ? RULE_HELD : RULE_NOT_JUDGED;
            view->judgement.lacking[rule] =
                is_judged ? NULL : "events that would show it in this part of the log";
            view->judgement.times_broken[rule] = 0;
        }
    }
}

static void select_incidents(AuditView *view) {
    const Audit *audit = view->audit;
    bool *is_ranked = ARENA_NEW(view->arena, bool, audit->incidents.count + 1);
    for (int32_t i = 0; i < audit->ranking.count; i++) {
        const Incident *incident = &audit->incidents.items[audit->ranking.items[i]];
        is_ranked[audit->ranking.items[i]] = true;
        if (shows_any(view, &incident->reruns) || shows_any(view, &incident->failures) ||
            shows_any(view, &incident->copies) ||
            (incident->reruns.count == 0 && shows_any(view, &incident->dropped))) {
            *ARENA_PUSH(view->arena, view->incidents) = audit->ranking.items[i];
        }
    }
    const bool is_whole = view->options.job == NONE && view->options.stage == NONE;
    for (int32_t i = 0; is_whole && i < audit->log->executors.count; i++) {
        if (audit->log->executors.items[i].removal != REMOVAL_NONE &&
            (audit->losses[i] == NONE || !is_ranked[audit->losses[i]])) {
            *ARENA_PUSH(view->arena, view->removals) = i;
        }
    }
}

bool audit_view(const Audit *audit, const ViewOptions *options, Arena *arena, AuditView *view,
                GError **error) {
    *view = (AuditView){.audit = audit,
                        .arena = arena,
                        .options = *options,
                        .stages = ARENA_NEW(arena, bool, audit->log->stages.count + 1)};
    if (!select_job(view, options->job, error) ||
        (options->stage != NONE && !select_stage(view, options->stage, error))) {
        return false;
    }
    count_tasks(view);
    select_violations(view);
    narrow_rules(view);
    select_incidents(view);
    audit_savings(audit, view->stages, view->costs.savings);
    decide_verdict(view);
    return true;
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
    for (int32_t i = 0; i < incident->copies.count; i++) {
        StageShare *share = share_of(view, incident->copies.items[i], &shares, positions);
        *ARENA_PUSH(view->arena, share->copies) = incident->copies.items[i];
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

const char *time_of_day(Arena *arena, int64_t time_ms) {
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(time_ms / G_TIME_SPAN_MILLISECOND);
    g_autofree char *text = time ? g_date_time_format(time, "%FT%T") : NULL;
    return text ? arena_printf(arena, "%s.%03dZ", text, (int)(time_ms % G_TIME_SPAN_MILLISECOND)) : "?";
}

const char *incident_time(const AuditView *view, const Incident *incident) {
    return time_of_day(view->arena, view->audit->log->records.items[incident->record].time_ms);
}

static const char *loss_reason(const LogExecutor *executor) {
    switch (executor->removal) {
    case REMOVAL_ASKED_FOR:
        return "the driver removed the executor";
    case REMOVAL_DECOMMISSIONED:
        return "the executor was decommissioned";
    default:
        return executor->host_fate == HOST_WENT ? "the executor was lost with its host"
                                                : "the executor was lost";
    }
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
        return loss_reason(&log->executors.items[incident->executor]);
    case INCIDENT_FETCH_FAILED:
        return fetch_reason(incident);
    case INCIDENT_TASK_FAILED:
        return "tasks failed";
    case INCIDENT_DUPLICATED:
        return "tasks ran in two copies, and one of each lost";
    case INCIDENT_CLEANED_UP:
        return "a whole shuffle was made again; cannot tell whether the application had removed it";
    case INCIDENT_DISCARDED:
        return "Spark discarded the work of a job that had ended";
    default:
        return log->has_gaps ? "tasks ran again; cannot tell why, and the log is missing events"
                             : "tasks ran again whose outputs were not lost, or not needed";
    }
}
