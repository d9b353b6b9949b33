#include "scenarios/runner/report/audit/view.h"

#include "scenarios/runner/report/violations.h"

static void write_reruns(Json *json, const RerunTotals *totals) {
    static const Cause CAUSES[] = {CAUSE_LOST, CAUSE_COLLATERAL, CAUSE_ROLLBACK, CAUSE_SPECULATIVE,
                                   CAUSE_UNEXPLAINED};
    json_open_object(json, "by_cause");
    for (size_t i = 0; i < G_N_ELEMENTS(CAUSES); i++) {
        json_int(json, CAUSE_NAMES[CAUSES[i]], totals->by_cause[CAUSES[i]]);
    }
    json_close_object(json);
    json_double(json, "rerun_task_seconds", seconds(totals->task_ms));
    json_double(json, "collateral_task_seconds", seconds(totals->collateral_ms));
}

static void write_rerun(Json *json, const Audit *audit, int32_t task) {
    const SparkLog *log = audit->log;
    const AuditTask *known = &audit->tasks[task];
    json_open_object(json, NULL);
    json_int(json, "task_id", log->tasks.items[task].id);
    json_int(json, "stage_attempt", log->sets.items[log->tasks.items[task].set].attempt);
    known->partition_unsure ? json_null(json, "partition") : json_int(json, "partition", known->id.partition);
    json_string(json, "cause", CAUSE_NAMES[known->cause]);
    json_string(
        json, "previous_executor",
        known->partition_unsure ? NULL : log->executors.items[log->tasks.items[known->previous].executor].id);
    json_double(json, "seconds", seconds(audit_task_ms(audit, task)));
    json_close_object(json);
}

static void write_share(Json *json, const Audit *audit, const StageShare *share) {
    json_open_object(json, NULL);
    json_int(json, "stage", share->stage->id);
    json_string(json, "call_site", share->stage->call_site);
    json_int(json, "failed_tasks", share->failures.count);
    json_open_array(json, "reruns");
    for (int32_t i = 0; i < share->reruns.count; i++) {
        write_rerun(json, audit, share->reruns.items[i]);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_incident(Json *json, const AuditView *view, const Incident *incident) {
    const LogExecutor *executor =
        incident->executor != NONE ? &view->audit->log->executors.items[incident->executor] : NULL;
    const RerunTotals reruns = incident_reruns(view, incident);
    json_open_object(json, NULL);
    json_string(json, "kind", INCIDENT_NAMES[incident->kind]);
    json_string(json, "time", incident_time(view, incident));
    json_string(json, "executor", executor ? executor->id : NULL);
    json_string(json, "host", executor ? executor->host : NULL);
    json_string(json, "reason", incident_reason(view, incident));
    json_string(json, "message", *incident->message ? incident->message : NULL);
    json_int(json, "outputs_dropped", incident->dropped.count);
    json_int(json, "failed_tasks", incident->failures.count);
    json_int(json, "reruns", reruns.count);
    write_reruns(json, &reruns);
    json_double(json, "task_seconds", seconds(incident->cost_ms));
    json_double(json, "wall_seconds", seconds(incident->wall_ms));
    json_open_array(json, "stages");
    const StageShares shares = incident_shares(view, incident);
    for (int32_t i = 0; i < shares.count; i++) {
        write_share(json, view->audit, &shares.items[i]);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_verdict(Json *json, const AuditView *view) {
    json_string(json, "verdict", view_passes(view) ? "pass" : "fail");
    rule_statuses_to_json(json, &view->judgement);
    violations_to_json(json, &view->judgement);
}

void audit_to_json(GString *out, const AuditView *view) {
    const SparkLog *log = view->audit->log;
    g_autoptr(Json) json = json_new(out);
    json_open_object(json, NULL);
    json_string(json, "spark_version", log->version);
    json_open_array(json, "job_results");
    for (int32_t i = 0; i < view->jobs.count; i++) {
        json_string(json, NULL, JOB_OUTCOME_NAMES[log->jobs.items[view->jobs.items[i]].outcome]);
    }
    json_close_array(json);
    json_int(json, "task_attempts", view->task_attempts);
    json_int(json, "fetch_failures", view->fetch_failures);
    json_int(json, "map_reruns", view->map_reruns.count);
    write_reruns(json, &view->map_reruns);
    json_double(json, "task_seconds", seconds(view->task_ms));
    json_bool(json, "application_ended", log->ended);
    policy_to_json(json, &log->policy);
    write_verdict(json, view);
    json_open_array(json, "warnings");
    for (int32_t i = 0; i < log->warnings.count; i++) {
        json_string(json, NULL, log->warnings.items[i]);
    }
    json_close_array(json);
    json_open_array(json, "incidents");
    for (int32_t i = 0; i < view->incidents.count; i++) {
        write_incident(json, view, &view->audit->incidents.items[view->incidents.items[i]]);
    }
    json_close_array(json);
    json_close_object(json);
    json_end_line(json);
}
