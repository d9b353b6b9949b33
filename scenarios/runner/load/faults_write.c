#include "scenarios/runner/load/fault_syntax.h"
#include "scenarios/runner/load/faults.h"

// Collects the keys of one fault or moment. Those that it does not take, and NULL values, are passed over.
typedef struct {
    Arena *arena;
    Syntax syntax;
    Node *map;
} Writer;

static void put(const Writer *writer, FaultKey key, Node *value) {
    if (value && syntax_has(writer->syntax, key)) {
        node_add(writer->arena, writer->map, FAULT_KEY_NAMES[key], value);
    }
}

static void put_number(const Writer *writer, FaultKey key, int64_t number, int64_t unsaid) {
    put(writer, key, number == unsaid ? NULL : node_new_integer(writer->arena, number));
}

static void put_name(const Writer *writer, FaultKey key, const char *name) {
    put(writer, key, name ? node_new_string(writer->arena, name) : NULL);
}

static void put_stage(const Writer *writer, int32_t stage, const Graph *graph) {
    if (stage != NONE && syntax_has(writer->syntax, KEY_STAGE)) {
        put_name(writer, KEY_STAGE, graph->stages[stage].name);
    }
}

static void put_partitions(const Writer *writer, FaultKey key, PartitionSet set) {
    put(writer, key, set.count ? node_new_integers(writer->arena, set.items, set.count) : NULL);
}

static void put_point(const Writer *writer, Point point, int64_t record) {
    if (point == POINT_RECORD) {
        Node *after = node_new_map(writer->arena);
        node_add(writer->arena, after, POINT_NAMES[point], node_new_integer(writer->arena, record));
        put(writer, KEY_POINT, after);
    } else {
        put_name(writer, KEY_POINT, point == POINT_START ? NULL : POINT_NAMES[point]);
    }
}

// Puts the keys so far under `name`, and goes on beside it. A lone main key shrinks to its value.
static void close_arguments(Writer *writer, const char *name, bool may_shrink) {
    Node *arguments = writer->map;
    Node *lone = node_get(arguments, FAULT_KEY_NAMES[writer->syntax.main]);
    writer->map = node_new_map(writer->arena);
    node_add(writer->arena, writer->map, name,
             may_shrink && lone && arguments->children.count == 1 ? lone : arguments);
}

static Node *moment_to_node(Arena *arena, const Moment *moment, const Graph *graph) {
    if (moment->kind == MOMENT_NEVER) {
        return node_new_string(arena, MOMENT_NAMES[MOMENT_NEVER]);
    }
    Writer writer = {arena, moment_syntax(moment->kind, moment->message), node_new_map(arena)};
    put_stage(&writer, moment->task.stage, graph);
    put_number(&writer, KEY_PARTITION, moment->task.partition, NONE);
    put_number(&writer, KEY_ATTEMPT, moment->task.attempt, NONE);
    put_number(&writer, KEY_EXECUTOR, moment->executor, NONE);
    put_number(&writer, KEY_JOB, moment->job, NONE);
    put_point(&writer, moment->point, moment->record);
    close_arguments(
        &writer, moment->kind == MOMENT_MESSAGE ? MESSAGE_NAMES[moment->message] : MOMENT_NAMES[moment->kind],
        true);
    put_number(&writer, KEY_NTH, moment->nth, 1);
    return writer.map;
}

static void put_moment(const Writer *writer, FaultKey key, const Moment *moment, const Graph *graph) {
    put(writer, key, moment->kind == MOMENT_NONE ? NULL : moment_to_node(writer->arena, moment, graph));
}

Node *fault_to_node(Arena *arena, const Fault *fault, const Graph *graph) {
    Writer writer = {arena, fault_syntax(fault->kind, fault->message), node_new_map(arena)};
    put_name(&writer, KEY_MESSAGE, MESSAGE_NAMES[fault->message]);
    put_stage(&writer, fault->stage, graph);
    put_name(&writer, KEY_DATASET, fault->dataset == NONE ? NULL : graph->datasets[fault->dataset].name);
    put_partitions(&writer, KEY_PARTITIONS, fault->partitions);
    put_number(&writer, KEY_ATTEMPT, fault->attempt, NONE);
    put_partitions(&writer, KEY_REDUCERS, fault->reducers);
    put_number(&writer, KEY_EXECUTOR, fault->executor, NONE);
    put_number(&writer, KEY_HOST, fault->host, NONE);
    put_number(&writer, KEY_JOB, fault->job, NONE);
    put_point(&writer, fault->point, fault->record);
    put_number(&writer, KEY_EVERY, fault->record, 0);
    put_name(&writer, KEY_FILE, fault->files == FILES_BOTH ? NULL : DAMAGED_FILES_NAMES[fault->files]);
    if (fault->times == TIMES_ALWAYS) {
        put_name(&writer, KEY_TIMES, "always");
    } else {
        put_number(&writer, KEY_TIMES, fault->times, 1);
    }
    put(&writer, KEY_RESTART, fault->restart ? NULL : node_new_bool(arena, false));
    put_name(&writer, KEY_FROM, fault->from == FROM_PEERS ? NULL : ISOLATION_NAMES[fault->from]);
    put(&writer, KEY_MIGRATE, fault->migrate ? NULL : node_new_bool(arena, false));
    const FaultKey key = writer.syntax.main;
    close_arguments(&writer, FAULT_NAMES[fault->kind],
                    key == KEY_EXECUTOR || key == KEY_HOST || key == KEY_JOB);
    put_moment(&writer, KEY_AT, &fault->at, graph);
    put_moment(&writer, KEY_UNTIL, &fault->until, graph);
    put(&writer, KEY_OPTIONAL, fault->optional ? node_new_bool(arena, true) : NULL);
    return writer.map;
}

Node *faults_to_node(Arena *arena, const Fault *faults, int32_t count, const Graph *graph) {
    Node *list = node_new_list(arena);
    for (int32_t i = 0; i < count; i++) {
        node_append(arena, list, fault_to_node(arena, &faults[i], graph));
    }
    return list;
}
