#include "scenarios/runner/report/report.h"
#include "scenarios/runner/report/violations.h"

#include <string.h>

static void write_partitions(Json *json, const char *key, const Graph *graph, const Partitions *partitions) {
    json_open_object(json, key);
    for (int32_t i = 0; i < partitions->count; i++) {
        const TaskId task = partitions->items[i];
        if (i == 0 || partitions->items[i - 1].stage != task.stage) {
            json_open_array(json, graph->stages[task.stage].name);
        }
        json_int(json, NULL, task.partition);
        if (i + 1 == partitions->count || partitions->items[i + 1].stage != task.stage) {
            json_close_array(json);
        }
    }
    json_close_object(json);
}

static void write_failures(Json *json, const char *key, const Failure *failures, int32_t count) {
    json_open_array(json, key);
    for (int32_t i = 0; i < count; i++) {
        json_open_object(json, NULL);
        json_string(json, "check", failures[i].check);
        json_string(json, "message", failures[i].message);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_stages(Json *json, const Verdict *verdict) {
    const Graph *graph = &verdict->scenario->setup.graph;
    json_open_array(json, "stages");
    for (int32_t s = 0; verdict->trace && s < graph->stage_count; s++) {
        json_open_object(json, NULL);
        json_string(json, "name", graph->stages[s].name);
        for (StageMetric metric = 0; metric < METRIC_COUNT; metric++) {
            json_int(json, METRIC_NAMES[metric], verdict->summary.stages[s].metrics[metric]);
        }
        json_close_object(json);
    }
    json_close_array(json);
}

static const char *outcome_of(const Event *done) {
    if (!done) {
        return "unfinished";
    }
    return done->reason == REASON_NONE ? "succeeded" : "aborted";
}

static void write_jobs(Json *json, const Verdict *verdict) {
    const int32_t count = verdict->scenario->setup.graph.job_count;
    json_open_array(json, "jobs");
    for (int32_t j = 0; j < count; j++) {
        const Event *done = verdict->trace ? verdict->summary.jobs[j].done : NULL;
        json_open_object(json, NULL);
        json_string(json, "outcome", outcome_of(done));
        json_string(json, "error", done ? done->text : NULL);
        json_close_object(json);
    }
    json_close_array(json);
    if (verdict->results) {
        json_raw(json, "results", verdict->results, strlen(verdict->results));
        return;
    }
    json_open_array(json, "results");
    for (int32_t j = 0; j < count; j++) {
        json_null(json, NULL);
    }
    json_close_array(json);
}

static const char *outcome_of_run(const Summary *summary) {
    if (!summary->ended || summary->hung) {
        return summary->hung ? "hung" : "unfinished";
    }
    return summary->aborted ? "aborted" : "succeeded";
}

// The first reason why the run, or else a job, did not finish.
static const char *first_error(const Verdict *verdict) {
    for (int32_t j = 0; !verdict->error && j < verdict->scenario->setup.graph.job_count; j++) {
        const Event *done = verdict->summary.jobs[j].done;
        if (done && done->reason != REASON_NONE) {
            return done->text;
        }
    }
    return verdict->error ? verdict->error->message : verdict->doubt;
}

static void write_side_by_side(Json *json, const Verdict *verdict) {
    const Graph *graph = &verdict->scenario->setup.graph;
    const Summary *own = &verdict->counterpart->summary;
    json_open_object(json, "restage");
    json_string(json, "outcome", outcome_of_run(own));
    write_partitions(json, "recomputed", graph, &own->recomputed);
    write_partitions(json, "retried", graph, &own->retried);
    json_close_object(json);
    write_failures(json, "differences", verdict->differences.items, verdict->differences.count);
}

void report_json_members(Json *json, const Verdict *verdict) {
    const Graph *graph = &verdict->scenario->setup.graph;
    json_string(json, "scenario", verdict->scenario->name);
    json_string(json, "file", verdict->scenario->path);
    json_string(json, "verdict", VERDICT_NAMES[verdict->kind]);
    json_string(json, "outcome", outcome_of_run(&verdict->summary));
    json_string(json, "error", first_error(verdict));
    if (verdict->judgement) {
        violations_to_json(json, verdict->judgement);
        rule_statuses_to_json(json, verdict->judgement);
        trait_costs_to_json(json, verdict->trace, verdict->judgement);
    } else {
        json_open_array(json, "violations");
        json_close_array(json);
    }
    write_failures(json, "failures", verdict->failures.items, verdict->failures.count);
    json_open_array(json, "notes");
    for (int32_t i = 0; i < verdict->notes.count; i++) {
        json_string(json, NULL, verdict->notes.items[i]);
    }
    json_close_array(json);
    write_partitions(json, "recomputed", graph, &verdict->summary.recomputed);
    write_partitions(json, "retried", graph, &verdict->summary.retried);
    if (verdict->counterpart) {
        write_side_by_side(json, verdict);
    }
    const Cost collateral = verdict_collateral(verdict);
    json_open_object(json, "collateral");
    json_int(json, "tasks", collateral.tasks);
    json_double(json, "task_seconds", collateral.seconds);
    json_close_object(json);
    write_jobs(json, verdict);
    json_string(json, "trace", verdict->trace_path);
    write_stages(json, verdict);
    json_double(json, "seconds", verdict->seconds);
}

void report_json(GString *out, const Verdict *verdict) {
    g_autoptr(Json) json = json_new(out);
    json_open_object(json, NULL);
    report_json_members(json, verdict);
    json_close_object(json);
}
