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

static void write_stage_name(Json *json, const AuditView *view, const LogStage *stage) {
    const Audit *audit = view->audit;
    const LogStage *first = audit_first_stage(audit, stage);
    json_int(json, "stage", stage->id);
    json_string(
        json, "trace_name",
        audit->trace->header.setup.graph.stages[audit->graph_stages[stage - audit->log->stages.items]].name);
    json_string(json, "name", stage_title(view->arena, first));
    json_open_array(json, "operators");
    for (int32_t i = 0; i < first->operators.count; i++) {
        json_string(json, NULL, first->operators.items[i]);
    }
    json_close_array(json);
    json_string(json, "call_site", first->call_site);
}

static void write_share(Json *json, const AuditView *view, const StageShare *share) {
    json_open_object(json, NULL);
    write_stage_name(json, view, share->stage);
    json_int(json, "losing_copies", share->copies.count);
    json_int(json, "failed_tasks", share->failures.count);
    json_open_array(json, "reruns");
    for (int32_t i = 0; i < share->reruns.count; i++) {
        write_rerun(json, view->audit, share->reruns.items[i]);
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
    json_int(json, "event", incident->event);
    json_string(json, "executor", executor ? executor->id : NULL);
    json_string(json, "host", executor ? executor->host : NULL);
    json_string(json, "reason", incident_reason(view, incident));
    json_string(json, "message", *incident->message ? incident->message : NULL);
    json_int(json, "outputs_dropped", incident->dropped.count);
    json_int(json, "failed_tasks", incident->failures.count);
    json_int(json, "losing_copies", incident->copies.count + reruns.by_cause[CAUSE_SPECULATIVE]);
    json_int(json, "reruns", reruns.count);
    write_reruns(json, &reruns);
    json_double(json, "task_seconds", seconds(incident->cost_ms));
    json_double(json, "wall_seconds", seconds(incident->wall_ms));
    json_open_array(json, "stages");
    const StageShares shares = incident_shares(view, incident);
    for (int32_t i = 0; i < shares.count; i++) {
        write_share(json, view, &shares.items[i]);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_words(Json *json, const char *key, const Words *words) {
    json_open_array(json, key);
    for (int32_t i = 0; i < words->count; i++) {
        json_string(json, NULL, words->items[i]);
    }
    json_close_array(json);
}

static void write_verdict(Json *json, const AuditView *view) {
    json_string(json, "verdict", VERDICT_NAMES[view->verdict]);
    json_string(json, "reason", verdict_reason(view));
    write_words(json, "failures", &view->failures);
    write_words(json, "unchecked", &view->unchecked);
    write_words(json, "warnings", &view->audit->log->warnings);
    rule_statuses_to_json(json, &view->judgement);
    violations_to_json(json, &view->judgement);
}

static void write_application(Json *json, const AuditView *view) {
    const SparkLog *log = view->audit->log;
    json_string(json, "log", view->options.log);
    if (view->options.names) {
        json_string(json, "name", log->application.name);
        json_string(json, "user", log->application.user);
        json_string(json, "application_id", log->application.id);
    }
    log->application.attempt != NONE ? json_int(json, "attempt", log->application.attempt)
                                     : json_null(json, "attempt");
    json_string(json, "spark_version", log->version);
    json_string(json, "started", log->started_ms > 0 ? time_of_day(view->arena, log->started_ms) : NULL);
    json_bool(json, "application_ended", log->ended);
    policy_to_json(json, &log->policy);
}

static void write_jobs(Json *json, const AuditView *view) {
    const LogJob *jobs = view->audit->log->jobs.items;
    json_open_array(json, "job_results");
    for (int32_t i = 0; i < view->jobs.count; i++) {
        json_string(json, NULL, JOB_OUTCOME_NAMES[jobs[view->jobs.items[i]].outcome]);
    }
    json_close_array(json);
    json_open_array(json, "failed_jobs");
    for (int32_t i = 0; i < view->jobs.count; i++) {
        const LogJob *job = &jobs[view->jobs.items[i]];
        if (job->outcome == JOB_FAILED) {
            json_open_object(json, NULL);
            json_int(json, "job", job->id);
            json_string(json, "message", *job->message ? job->message : NULL);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

static void write_removals(Json *json, const AuditView *view) {
    json_open_array(json, "routine_removals");
    for (int32_t i = 0; i < view->removals.count; i++) {
        const LogExecutor *executor = &view->audit->log->executors.items[view->removals.items[i]];
        json_open_object(json, NULL);
        json_string(json, "kind", DEPARTURE_NAMES[departure_of(executor)]);
        json_string(json, "time", time_of_day(view->arena, executor->removed_ms));
        json_string(json, "executor", executor->id);
        json_string(json, "host", executor->host);
        json_string(json, "message", *executor->message ? executor->message : NULL);
        json_close_object(json);
    }
    json_close_array(json);
}

// What the trace's numbers and names stand for.
static void write_trace_keys(Json *json, const AuditView *view) {
    const Audit *audit = view->audit;
    json_open_array(json, "executors");
    for (int32_t i = 0; i < audit->log->executors.count; i++) {
        json_open_object(json, NULL);
        json_int(json, "number", audit->executor_numbers[i]);
        json_string(json, "id", audit->log->executors.items[i].id);
        json_string(json, "host", audit->log->executors.items[i].host);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "stage_names");
    for (int32_t i = 0; i < audit->trace->header.setup.graph.stage_count; i++) {
        json_open_object(json, NULL);
        write_stage_name(json, view, &audit->log->stages.items[audit->log_stages[i]]);
        json_close_object(json);
    }
    json_close_array(json);
}

void audit_to_json_members(Json *json, const AuditView *view) {
    write_application(json, view);
    write_verdict(json, view);
    write_jobs(json, view);
    json_int(json, "task_attempts", view->task_attempts);
    json_int(json, "fetch_failures", view->fetch_failures);
    json_int(json, "speculative_tasks", view->speculative_tasks);
    json_int(json, "map_reruns", view->map_reruns.count);
    write_reruns(json, &view->map_reruns);
    costs_to_json(json, &view->costs);
    json_open_array(json, "incidents");
    for (int32_t i = 0; i < view->incidents.count; i++) {
        write_incident(json, view, &view->audit->incidents.items[view->incidents.items[i]]);
    }
    json_close_array(json);
    write_removals(json, view);
    if (!view->options.is_one_of_many) {
        write_trace_keys(json, view);
    }
}

void audit_to_json(GString *out, const AuditView *view) {
    g_autoptr(Json) json = json_new(out);
    json_open_object(json, NULL);
    audit_to_json_members(json, view);
    json_close_object(json);
    json_end_line(json);
}
