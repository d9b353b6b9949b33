#include "engine/trace/partitions.h"
#include "scenarios/runner/load/sections.h"

const char *const METRIC_NAMES[METRIC_COUNT] = {
    [METRIC_ATTEMPTS] = "attempts",           [METRIC_TASKS_LAUNCHED] = "tasks_launched",
    [METRIC_RECORDS_READ] = "records_read",   [METRIC_SHUFFLE_RECORDS] = "shuffle_records",
    [METRIC_SHUFFLE_BYTES] = "shuffle_bytes", [METRIC_SPILLS] = "spills",
    [METRIC_SPILLED_BYTES] = "spilled_bytes", [METRIC_PEAK_MEMORY] = "peak_memory",
};

static void check_one_per_job(Reader *reader, const Node *node, int32_t count, int32_t jobs) {
    if (count != jobs) {
        reader_fail(reader, &node->place, "'%s' takes a list with one entry for each job: %d here, not %d",
                    node->key.text, jobs, count);
    }
}

// `succeeded`, `aborted`, `any`, {aborted: TEXT} or {outcome: aborted, error: TEXT}.
static ExpectedOutcome read_outcome(Reader *reader, const Node *node) {
    const Node *error = node_get(node, "aborted");
    if (error) {
        allow_keys(reader, node, "outcome", NAMES("aborted"));
        return (ExpectedOutcome){.aborted = true, .error = read_text(reader, error).text};
    }
    if (node && node->kind == NODE_MAP) {
        allow_keys(reader, node, "outcome", NAMES("outcome", "error", "aborted"));
        error = node_get(node, "error");
        node = require_key(reader, node, "this entry", "outcome");
    }
    ExpectedOutcome outcome = {0};
    const int choice = read_choice(reader, node, "outcome", NAMES("succeeded", "aborted", "any"), 3, 0);
    outcome.aborted = choice == 1;
    outcome.any = choice == 2;
    outcome.error = read_text(reader, error).text;
    if (error && !outcome.aborted) {
        reader_fail(reader, &error->key, "'error' needs 'outcome: aborted'");
    }
    return outcome;
}

// One text for every outcome that is an abort, or a list with a text or null for each outcome.
static void read_errors(Reader *reader, const Node *node, ExpectedOutcome *outcomes, int32_t count) {
    const Nodes texts = read_items(reader, node);
    if (texts.count > 1) {
        check_one_per_job(reader, node, texts.count, count);
    }
    bool used = false;
    for (int32_t i = 0; i < count && texts.count && !reader->error; i++) {
        const Node *text = texts.nodes[texts.count > 1 ? i : 0];
        if (node_is_null(text) || (!outcomes[i].aborted && texts.count == 1)) {
            continue;
        }
        if (!outcomes[i].aborted || outcomes[i].error) {
            reader_fail(reader, &text->place, "job %d is expected to succeed, or has an error of its own", i);
        }
        outcomes[i].error = read_text(reader, text).text;
        used = true;
    }
    if (texts.count && !used) {
        reader_fail(reader, &node->key, "'error' needs 'outcome: aborted'");
    }
}

static void read_outcomes(Reader *reader, const Node *expect, Scenario *scenario) {
    const Node *node = node_get(expect, "outcome");
    const bool per_job = node && node->kind == NODE_LIST;
    const int32_t jobs = scenario->setup.graph.job_count;
    ExpectedOutcome *outcomes = ARENA_NEW(reader->arena, ExpectedOutcome, jobs);
    if (per_job) {
        check_one_per_job(reader, node, node->children.count, jobs);
    }
    const int32_t count = per_job ? jobs : 1;
    for (int32_t i = 0; i < count && !reader->error; i++) {
        outcomes[i] = read_outcome(reader, per_job ? node->children.items[i] : node);
    }
    read_errors(reader, node_get(expect, "error"), outcomes, count);
    scenario->expect.outcomes = outcomes;
    scenario->expect.outcome_per_job = per_job;
}

static ExpectedPartitions read_expected_partitions(Reader *reader, const Scope *scope, const Node *node,
                                                   bool map_stages_only) {
    const Nodes stages = read_entries(reader, only_item(node));
    ARENA_LIST(TaskId) tasks = {0};
    for (int32_t i = 0; i < stages.count; i++) {
        const Node *name = key_as_node(reader, stages.nodes[i]);
        const int32_t stage = read_stage(reader, scope, name);
        const Nodes items = read_items(reader, stages.nodes[i]);
        if (map_stages_only && items.count) {
            require_map_stage(reader, scope, stage, name, "recomputed");
        }
        for (int32_t j = 0; j < items.count; j++) {
            const int32_t partition = read_partition(reader, scope, stage, items.nodes[j]);
            *ARENA_PUSH(reader->arena, tasks) = (TaskId){.stage = stage, .partition = partition};
        }
    }
    partitions_sort(tasks.items, tasks.count);
    return (ExpectedPartitions){.given = node != NULL, .tasks = tasks.items, .count = tasks.count};
}

// A record may be written {key: ..., value: ...} as well as [key, value].
static Value read_value(Reader *reader, const Node *node) {
    if (!node || node->kind == NODE_SCALAR) {
        return read_scalar(reader, node);
    }
    const bool record = node->kind == NODE_MAP;
    const int32_t count = record ? 2 : node->children.count;
    if (record) {
        allow_keys(reader, node, "record", NAMES("key", "value"));
    }
    Value *items = ARENA_NEW(reader->arena, Value, count);
    for (int32_t i = 0; i < count; i++) {
        items[i] = read_value(reader, record ? node_get(node, i ? "value" : "key") : node->children.items[i]);
    }
    return (Value){.kind = VALUE_LIST, .length = (size_t)count, .items = items};
}

// Null fits any job: it is the result of one that aborts.
static void check_result_shape(Reader *reader, const Node *node, const Value *result, Action action) {
    if (result->kind == VALUE_NULL || action == ACTION_REDUCE) {
        return;
    }
    if (action == ACTION_SAVE) {
        reader_fail_kind(reader, node, "null, the result of a save");
    } else if (action == ACTION_MATERIALIZE) {
        reader_fail_kind(reader, node, "null, the result of a materialize");
    } else if (action == ACTION_COUNT) {
        if (result->kind != VALUE_INT) {
            reader_fail_kind(reader, node, "a whole number, the result of a count");
        }
    } else if (node->kind != NODE_LIST) {
        reader_fail_kind(reader, node, "a list of [key, value] pairs");
    } else {
        for (size_t i = 0; i < result->length; i++) {
            if (result->items[i].kind != VALUE_LIST || result->items[i].length != 2) {
                reader_fail_kind(reader, node->children.items[i],
                                 "a [key, value] pair in a job's list of them");
            }
        }
    }
}

static const Value *read_results(Reader *reader, const Node *node, const PlanSpec *spec) {
    if (!node) {
        return NULL;
    }
    const Nodes items = read_items(reader, node);
    check_one_per_job(reader, node, items.count, spec->job_count);
    Value *results = ARENA_NEW(reader->arena, Value, spec->job_count);
    for (int32_t i = 0; i < items.count && !reader->error; i++) {
        results[i] = read_value(reader, items.nodes[i]);
        check_result_shape(reader, items.nodes[i], &results[i], spec->jobs[i].action);
    }
    return results;
}

static int64_t read_amount(Reader *reader, const Node *node, StageMetric metric, int64_t fallback) {
    const bool bytes =
        metric == METRIC_SHUFFLE_BYTES || metric == METRIC_SPILLED_BYTES || metric == METRIC_PEAK_MEMORY;
    return bytes ? read_bytes(reader, node, 0, fallback) : read_integer(reader, node, 0, INT64_MAX, fallback);
}

static StageBound read_bound(Reader *reader, int32_t stage, const Node *node) {
    StageBound bound = {.stage = stage};
    bound.metric = read_choice(reader, key_as_node(reader, node), "metric", METRIC_NAMES, METRIC_COUNT, 0);
    const bool range = node->kind == NODE_MAP;
    if (range) {
        allow_keys(reader, node, "bound", NAMES("min", "max"));
    }
    bound.min = read_amount(reader, range ? node_get(node, "min") : node, bound.metric, 0);
    bound.max = read_amount(reader, range ? node_get(node, "max") : node, bound.metric, INT64_MAX);
    if (bound.min > bound.max || (range && !node->children.count)) {
        reader_fail(reader, &node->place, "a bound needs 'min' or 'max', and 'min' cannot be above 'max'");
    }
    return bound;
}

static void read_bounds(Reader *reader, const Scope *scope, const Node *node, Expectations *expect) {
    const Nodes stages = read_entries(reader, only_item(node));
    ARENA_LIST(StageBound) bounds = {0};
    for (int32_t i = 0; i < stages.count; i++) {
        const int32_t stage = read_stage(reader, scope, key_as_node(reader, stages.nodes[i]));
        const Nodes metrics = read_entries(reader, stages.nodes[i]);
        for (int32_t j = 0; j < metrics.count; j++) {
            const StageBound bound = read_bound(reader, stage, metrics.nodes[j]);
            *ARENA_PUSH(reader->arena, bounds) = bound;
        }
    }
    expect->bounds = bounds.items;
    expect->bound_count = bounds.count;
}

void read_expectations(Reader *reader, const Node *node, Scenario *scenario) {
    const Scope scope = {.scenario = scenario};
    Expectations *expect = &scenario->expect;
    node = only_item(node);
    allow_keys(reader, node, "expect",
               NAMES("outcome", "error", "recomputed", "retried", "results", "stages", "violations",
                     "known_failure", "same_result"));
    read_outcomes(reader, node, scenario);
    expect->recomputed = read_expected_partitions(reader, &scope, node_get(node, "recomputed"), true);
    expect->retried = read_expected_partitions(reader, &scope, node_get(node, "retried"), false);
    expect->results = read_results(reader, node_get(node, "results"), plan_spec(scenario->plan));
    read_bounds(reader, &scope, node_get(node, "stages"), expect);
    const Nodes violations = read_items(reader, node_get(node, "violations"));
    for (int32_t i = 0; i < violations.count; i++) {
        expect->violations[read_choice(reader, violations.nodes[i], "rule", ORACLE_RULE_NAMES,
                                       ORACLE_RULE_COUNT, 0)] = true;
    }
    expect->known_failure = read_text(reader, node_get(node, "known_failure")).text;
    expect->same_result = read_bool(reader, node_get(node, "same_result"), true);
}
