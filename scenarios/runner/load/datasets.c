#include "scenarios/runner/load/scenario_limits.h"
#include "scenarios/runner/load/sections.h"

#include <string.h>

enum {
    MOST_ARGUMENTS = 4
};

typedef struct {
    const char *keys[MOST_ARGUMENTS];
    int32_t required; // how many of the first keys
} Arguments;

static const Arguments ARGUMENTS[OPERATOR_COUNT] = {
    [OPERATOR_RANGE] = {{"partitions"}, 1},
    [OPERATOR_PARALLELIZE] = {{"partitions"}, 1},
    [OPERATOR_TEXT_FILE] = {{"partitions"}, 1},
    [OPERATOR_MAP] = {{"key", "value"}, 0},
    [OPERATOR_MAP_VALUES] = {{"value"}, 1},
    [OPERATOR_FILTER] = {{"where"}, 1},
    [OPERATOR_FLAT_MAP] = {{"explode", "key", "value"}, 1},
    [OPERATOR_MAP_PARTITIONS] = {{"explode", "key", "value", "preservesPartitioning"}, 1},
    [OPERATOR_COALESCE] = {{"partitions", "shuffle"}, 1},
    [OPERATOR_REPARTITION] = {{"partitions"}, 1},
    [OPERATOR_PARTITION_BY] = {{"partitions"}, 1},
    [OPERATOR_REDUCE_BY_KEY] = {{"with", "partitions"}, 1},
    [OPERATOR_FOLD_BY_KEY] = {{"zero", "with", "partitions"}, 2},
    [OPERATOR_AGGREGATE_BY_KEY] = {{"zero", "seq", "with", "partitions"}, 3},
    [OPERATOR_COMBINE_BY_KEY] = {{"create", "seq", "with", "partitions"}, 3},
    [OPERATOR_GROUP_BY_KEY] = {{"partitions"}, 0},
    [OPERATOR_DISTINCT] = {{"partitions"}, 0},
    [OPERATOR_SORT_BY_KEY] = {{"ascending", "partitions"}, 0},
    [OPERATOR_JOIN] = {{"partitions"}, 0},
    [OPERATOR_LEFT_OUTER_JOIN] = {{"partitions"}, 0},
    [OPERATOR_RIGHT_OUTER_JOIN] = {{"partitions"}, 0},
    [OPERATOR_FULL_OUTER_JOIN] = {{"partitions"}, 0},
    [OPERATOR_COGROUP] = {{"partitions"}, 0},
};

static void check_arguments(Reader *reader, const Node *node, Operator op) {
    const Arguments *arguments = &ARGUMENTS[op];
    const char *keys[MOST_ARGUMENTS + 5] = {OPERATOR_NAMES[op], "cache", "checkpoint", "declared"};
    memcpy(&keys[count_names(keys)], arguments->keys, sizeof arguments->keys);
    allow_keys(reader, node, OPERATOR_NAMES[op], keys);
    for (int32_t i = 0; i < arguments->required; i++) {
        require_key(reader, node, OPERATOR_NAMES[op], arguments->keys[i]);
    }
}

static void read_records(Reader *reader, const Node *list, DatasetSpec *dataset) {
    const Nodes items = read_items(reader, list);
    LiteralRecord *records = ARENA_NEW(reader->arena, LiteralRecord, items.count);
    for (int32_t i = 0; i < items.count; i++) {
        const Node *item = items.nodes[i];
        if (item->kind == NODE_LIST) {
            reader_fail_kind(reader, item, "a single value, or a record written {key: ..., value: ...}");
        } else if (item->kind == NODE_MAP) {
            allow_keys(reader, item, "record", NAMES("key", "value"));
        }
        records[i].key = read_scalar(reader, node_get(item, "key"));
        records[i].value = read_scalar(reader, item->kind == NODE_MAP ? node_get(item, "value") : item);
    }
    dataset->records = records;
    dataset->record_count = items.count;
}

static void read_parents(Reader *reader, const Node *list, DatasetSpec *dataset) {
    const Nodes items = read_items(reader, list);
    const bool any_number = dataset->op == OPERATOR_UNION;
    const int32_t wanted = dataset->op >= OPERATOR_JOIN ? 2 : 1;
    if (items.count < wanted || (items.count > wanted && !any_number)) {
        reader_fail(reader, &list->key, "%s reads %s, but names %d", OPERATOR_NAMES[dataset->op],
                    any_number    ? "a list of datasets"
                    : wanted == 2 ? "two datasets, written [a, b]"
                                  : "one dataset",
                    items.count);
    }
    Located *inputs = ARENA_NEW(reader->arena, Located, items.count);
    for (int32_t i = 0; i < items.count; i++) {
        inputs[i] = read_text(reader, items.nodes[i]);
    }
    dataset->inputs = inputs;
    dataset->input_count = items.count;
}

static void read_arguments(Reader *reader, const Node *node, DatasetSpec *dataset) {
    dataset->partitions = read_count(reader, node_get(node, "partitions"), 1, MAX_DATASET_PARTITIONS, 0);
    dataset->key = read_expression(reader, node_get(node, "key"));
    dataset->value = read_expression(reader, node_get(node, "value"));
    dataset->where = read_expression(reader, node_get(node, "where"));
    dataset->explode = read_expression(reader, node_get(node, "explode"));
    dataset->with = read_expression(reader, node_get(node, "with"));
    dataset->zero = read_expression(reader, node_get(node, "zero"));
    dataset->seq = read_expression(reader, node_get(node, "seq"));
    dataset->create = read_expression(reader, node_get(node, "create"));
    dataset->descending = !read_bool(reader, node_get(node, "ascending"), true);
    dataset->shuffle = read_bool(reader, node_get(node, "shuffle"), false);
    dataset->preserves_partitioning = read_bool(reader, node_get(node, "preservesPartitioning"), false);
    dataset->cache = read_bool(reader, node_get(node, "cache"), false);
    dataset->checkpoint = read_bool(reader, node_get(node, "checkpoint"), false);
    dataset->declared_determinate =
        read_choice(reader, node_get(node, "declared"), "declaration", NAMES("determinate"), 1, NONE) != NONE;
}

static void read_dataset(Reader *reader, InputFinder *finder, const Node *node, DatasetSpec *dataset) {
    dataset->name = read_text(reader, key_as_node(reader, node));
    node = only_item(node);
    const Node *source = NULL;
    const int32_t op =
        read_leading_key(reader, node, "operator", OPERATOR_NAMES, OPERATOR_COUNT,
                         NAMES("partitions", "key", "value", "where", "explode", "with", "zero", "seq",
                               "create", "ascending", "shuffle", "cache", "checkpoint"),
                         &source);
    if (op == NONE) {
        return;
    }
    dataset->op = (Operator)op;
    check_arguments(reader, node, dataset->op);
    read_arguments(reader, node, dataset);
    if (op == OPERATOR_RANGE) {
        dataset->range = read_integer(reader, source, 0, INT64_MAX, 0);
    } else if (op == OPERATOR_PARALLELIZE) {
        read_records(reader, source, dataset);
    } else if (op == OPERATOR_TEXT_FILE) {
        read_input_files(reader, finder, source, dataset);
    } else {
        read_parents(reader, source, dataset);
    }
}

void read_datasets(Reader *reader, InputFinder *finder, const Node *datasets, PlanSpec *spec) {
    const Nodes entries = read_entries(reader, datasets);
    if (entries.count < 1 || entries.count > MAX_DATASETS) {
        reader_fail(reader, &datasets->key, "there are %d datasets; a scenario has from 1 to the limit of %d",
                    entries.count, MAX_DATASETS);
        return;
    }
    DatasetSpec *specs = ARENA_NEW(reader->arena, DatasetSpec, entries.count);
    for (int32_t i = 0; i < entries.count && !reader->error; i++) {
        read_dataset(reader, finder, entries.nodes[i], &specs[i]);
    }
    spec->datasets = specs;
    spec->dataset_count = entries.count;
}
