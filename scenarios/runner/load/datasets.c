#include "scenarios/runner/load/scenario_limits.h"
#include "scenarios/runner/load/sections.h"

static const char *const COMMON_KEYS[] = {"cache", "checkpoint", "declared", "barrier", NULL};

static void add_keys(GPtrArray *list, Names keys) {
    for (; *keys; keys++) {
        g_ptr_array_add(list, (char *)*keys);
    }
}

static void add_operator_keys(GPtrArray *list, const OperatorInfo *op) {
    add_keys(list, op->required_keys);
    add_keys(list, op->optional_keys);
}

// Every key that may stand beside some operator, so that none is taken for a misspelt operator.
static GPtrArray *all_argument_keys(void) {
    GPtrArray *keys = g_ptr_array_new();
    add_keys(keys, COMMON_KEYS);
    for (int32_t op = 0; op < OPERATOR_COUNT; op++) {
        add_operator_keys(keys, &OPERATORS[op]);
    }
    g_ptr_array_add(keys, NULL);
    return keys;
}

static void check_arguments(Reader *reader, const Node *node, const OperatorInfo *op) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    add_keys(keys, NAMES(op->name));
    add_keys(keys, COMMON_KEYS);
    add_operator_keys(keys, op);
    g_ptr_array_add(keys, NULL);
    allow_keys(reader, node, op->name, (Names)keys->pdata);
    for (Names key = op->required_keys; *key; key++) {
        require_key(reader, node, op->name, *key);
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
    const bool any_number = OPERATORS[dataset->op].input == READS_DATASET_LIST;
    const int32_t wanted = operator_input_count(dataset->op);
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
    dataset->barrier = read_bool(reader, node_get(node, "barrier"), false);
    dataset->declared_determinate =
        read_choice(reader, node_get(node, "declared"), "declaration", NAMES("determinate"), 1, NONE) != NONE;
}

static void read_dataset(Reader *reader, InputFinder *finder, const Node *node, DatasetSpec *dataset) {
    dataset->name = read_text(reader, key_as_node(reader, node));
    node = only_item(node);
    const Node *source = NULL;
    g_autoptr(GPtrArray) arguments = all_argument_keys();
    const int32_t op = read_leading_key(reader, node, "operator", OPERATOR_NAMES, OPERATOR_COUNT,
                                        (Names)arguments->pdata, &source);
    if (op == NONE) {
        return;
    }
    dataset->op = (Operator)op;
    check_arguments(reader, node, &OPERATORS[op]);
    read_arguments(reader, node, dataset);
    switch (OPERATORS[op].input) {
    case READS_RANGE:
        dataset->range = read_integer(reader, source, 0, INT64_MAX, 0);
        break;
    case READS_RECORDS:
        read_records(reader, source, dataset);
        break;
    case READS_FILES:
        read_input_files(reader, finder, source, dataset);
        break;
    case READS_ONE_DATASET:
    case READS_TWO_DATASETS:
    case READS_DATASET_LIST:
        read_parents(reader, source, dataset);
        break;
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
