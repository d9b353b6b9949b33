#include "engine/base/index_list.h"
#include "engine/base/names.h"
#include "engine/model/shuffle_reader.h"
#include "scenarios/runner/load/compose.h"
#include "scenarios/runner/load/fault_syntax.h"
#include "scenarios/runner/load/scenario_limits.h"
#include "scenarios/runner/load/sections.h"

#include <string.h>

// The value of each key of one fault or moment; NULL for those left out.
typedef struct {
    const Node *of[FAULT_KEY_COUNT];
} Given;

static FaultKey key_named(Syntax syntax, const char *name) {
    const int32_t key = find_name(name, FAULT_KEY_NAMES, FAULT_KEY_COUNT);
    if (key == KEY_PARTITION || key == KEY_PARTITIONS) {
        return syntax_has(syntax, KEY_PARTITION) ? KEY_PARTITION : KEY_PARTITIONS;
    }
    return key == NONE ? FAULT_KEY_COUNT : (FaultKey)key;
}

static void gather_entries(Reader *reader, Syntax syntax, const Node *head, const Node *map, Given *given) {
    for (int32_t i = 0; i < map->children.count; i++) {
        const Node *entry = map->children.items[i];
        const FaultKey key = key_named(syntax, entry->key.text);
        if (entry == head || reader->error) {
            continue;
        }
        if (!syntax_has(syntax, key)) {
            const char *known[FAULT_KEY_COUNT];
            for (FaultKey other = 0; other < FAULT_KEY_COUNT; other++) {
                known[other] = syntax_has(syntax, other) ? FAULT_KEY_NAMES[other] : NULL;
            }
            reader_fail_unknown(reader, &entry->key, arena_printf(reader->arena, "%s key", head->key.text),
                                known, FAULT_KEY_COUNT);
        } else if (given->of[key]) {
            reader_fail(reader, &entry->key, "duplicate key: '%s' is given twice", FAULT_KEY_NAMES[key]);
        } else {
            given->of[key] = entry;
        }
    }
}

// `head` is the entry of `outer` that names the fault or moment. Its keys may stand inside it or beside it.
static Given gather(Reader *reader, Syntax syntax, const Node *outer, const Node *head) {
    Given given = {0};
    if (only_item(head)->kind == NODE_MAP) {
        gather_entries(reader, syntax, head, only_item(head), &given);
    } else if (!node_is_null(head)) {
        given.of[syntax.main] = head;
    }
    gather_entries(reader, syntax, head, outer, &given);
    // Any stage, executor or job is written {}: a blank is more often a slip.
    if (node_is_null(head) && syntax.main != KEY_NTH) {
        syntax.required |= KEY_BIT(syntax.main);
    }
    for (FaultKey key = 0; key < FAULT_KEY_COUNT; key++) {
        if ((syntax.required & KEY_BIT(key)) && !given.of[key]) {
            reader_fail(reader, &head->key, "%s needs '%s'", head->key.text, FAULT_KEY_NAMES[key]);
        }
    }
    return given;
}

static Point read_point(Reader *reader, const Node *node, int64_t *record) {
    node = only_item(node);
    if (node && node->kind == NODE_MAP) {
        allow_keys(reader, node, "point", NAMES("record"));
        *record = read_integer(reader, require_key(reader, node, "this point", "record"), 1, INT64_MAX, 1);
        return POINT_RECORD;
    }
    const char *names[POINT_COUNT];
    memcpy(names, POINT_NAMES, sizeof names);
    names[POINT_FETCH] = NULL; // only the fetch faults stop a task there
    const Point point = read_choice(reader, node, "point", names, POINT_COUNT, POINT_START);
    if (point == POINT_RECORD) {
        reader_fail(reader, &node->place, "say after how many records: {record: N}");
    }
    return point;
}

static int32_t read_attempt(Reader *reader, const Node *node) {
    return read_count(reader, node, 0, INT32_MAX, NONE);
}

static Moment read_named_moment(Reader *reader, const Scope *scope, const Node *node) {
    // Messages follow the other moments. "never" is a word, not a key.
    const char *names[MOMENT_KIND_COUNT + MESSAGE_COUNT];
    memcpy(names, MOMENT_NAMES, sizeof MOMENT_NAMES);
    memcpy(names + MOMENT_KIND_COUNT, MESSAGE_NAMES, sizeof MESSAGE_NAMES);
    names[MOMENT_NEVER] = NULL;
    const Node *head = NULL;
    const int32_t index =
        read_leading_key(reader, node, "moment", names, G_N_ELEMENTS(names), NAMES("nth", "point"), &head);
    if (index == NONE) {
        return moment_of_kind(MOMENT_NONE);
    }
    Moment moment = moment_of_kind(index < MOMENT_KIND_COUNT ? index : MOMENT_MESSAGE);
    moment.message = MAX(index - MOMENT_KIND_COUNT, 0);
    const Given given = gather(reader, moment_syntax(moment.kind, moment.message), node, head);
    moment.task.stage = read_stage(reader, scope, given.of[KEY_STAGE]);
    moment.task.partition = read_partition(reader, scope, moment.task.stage, given.of[KEY_PARTITION]);
    moment.task.attempt = read_attempt(reader, given.of[KEY_ATTEMPT]);
    moment.executor = read_executor(reader, scope, given.of[KEY_EXECUTOR]);
    moment.job = read_job(reader, scope, given.of[KEY_JOB]);
    moment.point = read_point(reader, given.of[KEY_POINT], &moment.record);
    moment.nth = read_count(reader, given.of[KEY_NTH], 1, INT32_MAX, 1);
    return moment;
}

static Moment read_moment(Reader *reader, const Scope *scope, const Node *entry, bool may_be_never) {
    const Node *node = only_item(entry);
    if (node && node->kind == NODE_MAP) {
        return read_named_moment(reader, scope, node);
    }
    if (node && may_be_never && g_strcmp0(node->place.text, MOMENT_NAMES[MOMENT_NEVER]) == 0) {
        return moment_of_kind(MOMENT_NEVER);
    }
    if (node) {
        reader_fail_kind(reader, entry,
                         may_be_never ? "never, or one moment such as {stage_done: pairs}"
                                      : "one moment, such as {stage_done: pairs}");
    }
    return moment_of_kind(MOMENT_NONE);
}

// `count` is NONE where it is not known how many partitions `owner` has.
static PartitionSet read_partition_set(Reader *reader, const Node *node, const char *owner, int32_t count) {
    const Nodes items = read_items(reader, node);
    if (node && !items.count) {
        reader_fail(reader, &node->key, "'%s' is empty; leave it out to mean all of them", node->key.text);
    }
    int32_t *partitions = ARENA_NEW(reader->arena, int32_t, items.count);
    for (int32_t i = 0; i < items.count; i++) {
        partitions[i] = count == NONE ? read_count(reader, items.nodes[i], 0, INT32_MAX - 1, NONE)
                                      : read_index(reader, items.nodes[i], owner, "partition", count);
    }
    if (!items.count || reader->error) {
        return (PartitionSet){0};
    }
    sort_indexes(partitions, items.count);
    for (int32_t i = 1; i < items.count; i++) {
        if (partitions[i] == partitions[i - 1]) {
            reader_fail(reader, &node->place, "partition %d is listed twice; 'times' repeats a fault",
                        partitions[i]);
        }
    }
    return (PartitionSet){partitions, items.count};
}

static int32_t count_reducers(const Graph *graph, int32_t stage) {
    const GraphDataset *dataset = shuffle_reader(graph, stage);
    return dataset ? dataset->partitions : NONE;
}

static void read_tasks(Reader *reader, const Scope *scope, const Given *given, Fault *fault) {
    fault->stage = read_stage(reader, scope, given->of[KEY_STAGE]);
    fault->attempt = read_attempt(reader, given->of[KEY_ATTEMPT]);
    if (fault->stage == NONE) {
        read_partition(reader, scope, NONE, given->of[KEY_PARTITIONS]);
        read_partition(reader, scope, NONE, given->of[KEY_REDUCERS]);
        return;
    }
    if (FAULT_KINDS[fault->kind].target == TARGET_OUTPUT) {
        require_map_stage(reader, scope, fault->stage, given->of[KEY_STAGE], FAULT_NAMES[fault->kind]);
    }
    const Graph *graph = scope->scenario ? &scope->scenario->setup.graph : NULL;
    const char *name = graph ? graph->stages[fault->stage].name : "";
    fault->partitions =
        read_partition_set(reader, given->of[KEY_PARTITIONS], arena_printf(reader->arena, "stage '%s'", name),
                           graph ? graph->stages[fault->stage].partitions : NONE);
    if (given->of[KEY_REDUCERS]) {
        fault->reducers = read_partition_set(reader, given->of[KEY_REDUCERS],
                                             arena_printf(reader->arena, "the reduce side of '%s'", name),
                                             graph ? count_reducers(graph, fault->stage) : NONE);
    }
}

static void read_cache_blocks(Reader *reader, const Scope *scope, const Given *given, Fault *fault) {
    const Located name = read_text(reader, given->of[KEY_DATASET]);
    if (!scope->scenario) {
        fault->dataset = read_stage(reader, scope, given->of[KEY_DATASET]);
        fault->partitions = read_partition_set(reader, given->of[KEY_PARTITIONS], NULL, NONE);
        return;
    }
    fault->dataset = reader->error ? NONE : plan_find_dataset(scope->scenario->plan, &name, &reader->error);
    if (fault->dataset == NONE) {
        return;
    }
    const GraphDataset *dataset = &scope->scenario->setup.graph.datasets[fault->dataset];
    if (!dataset->cached) {
        reader_fail(reader, &name,
                    "dataset '%s' is not cached, so nothing can be evicted; add 'cache: true' to it",
                    name.text);
    }
    fault->partitions =
        read_partition_set(reader, given->of[KEY_PARTITIONS],
                           arena_printf(reader->arena, "dataset '%s'", name.text), dataset->partitions);
}

static int32_t read_times(Reader *reader, const Node *node) {
    const char *text = node ? only_item(node)->place.text : NULL;
    if (text && !g_ascii_isdigit(*text)) {
        if (strcmp(text, "always") != 0) {
            reader_fail_kind(reader, node, "a whole number from 1, or 'always'");
        }
        return TIMES_ALWAYS;
    }
    return read_count(reader, node, 1, INT32_MAX, 1);
}

static void check_aim(Reader *reader, const Scope *scope, const Node *head, const Fault *fault) {
    const char *name = FAULT_NAMES[fault->kind];
    const Setup *setup = scope->scenario ? &scope->scenario->setup : NULL;
    if (!setup || !fault_is_aimed(fault)) {
        return;
    }
    if (setup->policy.remote_shuffle && FAULT_KINDS[fault->kind].trigger == TRIGGER_FETCH) {
        reader_fail(
            reader, &head->key,
            "%s cannot name an executor or a host: with shuffle_service: remote, none serves any block",
            name);
    } else if (fault->executor != NONE && fault->host != NONE &&
               cluster_host_of(&setup->cluster, fault->executor) != fault->host) {
        reader_fail(reader, &head->key, "executor %d is not on host %d", fault->executor, fault->host);
    }
}

static Fault read_fault(Reader *reader, const Scope *scope, const Node *node) {
    const Node *head = NULL;
    const int32_t kind = read_leading_key(reader, node, "fault", FAULT_NAMES, FAULT_KIND_COUNT,
                                          NAMES("at", "until", "optional", "times"), &head);
    if (kind == NONE) {
        return (Fault){0};
    }
    Fault fault = fault_of_kind((FaultKind)kind);
    fault.place = arena_printf(reader->arena, "%s:%d:%d", head->key.file, head->key.line, head->key.column);
    // Which keys a `hold` takes depends on its message, which is itself one of them.
    Given given = gather(reader, fault_syntax(fault.kind, MESSAGE_COUNT), node, head);
    fault.message = read_choice(reader, given.of[KEY_MESSAGE], "message", MESSAGE_NAMES, MESSAGE_COUNT, 0);
    given = gather(reader, fault_syntax(fault.kind, fault.message), node, head);
    if (FAULT_KINDS[kind].main == KEY_STAGE && !given.of[KEY_STAGE] && !given.of[KEY_EXECUTOR] &&
        !given.of[KEY_HOST]) {
        reader_fail(reader, &head->key, "%s needs 'stage', 'executor' or 'host'", FAULT_NAMES[kind]);
    }
    if (reader->error) {
        return fault;
    }
    (FAULT_KINDS[kind].target == TARGET_CACHE ? read_cache_blocks : read_tasks)(reader, scope, &given,
                                                                                &fault);
    fault.executor = read_executor(reader, scope, given.of[KEY_EXECUTOR]);
    fault.host = read_host(reader, scope, given.of[KEY_HOST]);
    fault.job = read_job(reader, scope, given.of[KEY_JOB]);
    fault.record = read_integer(reader, given.of[KEY_EVERY], 1, INT64_MAX, 0);
    fault.point = read_point(reader, given.of[KEY_POINT], &fault.record);
    fault.files = read_choice(reader, given.of[KEY_FILE], "file", DAMAGED_FILES_NAMES,
                              G_N_ELEMENTS(DAMAGED_FILES_NAMES), FILES_BOTH);
    fault.times = read_times(reader, given.of[KEY_TIMES]);
    fault.restart = read_bool(reader, given.of[KEY_RESTART], true);
    fault.from =
        read_choice(reader, given.of[KEY_FROM], "from", ISOLATION_NAMES, ISOLATION_COUNT, FROM_PEERS);
    fault.migrate = read_bool(reader, given.of[KEY_MIGRATE], true);
    fault.optional = read_bool(reader, given.of[KEY_OPTIONAL], false);
    fault.at = read_moment(reader, scope, given.of[KEY_AT], false);
    fault.until = read_moment(reader, scope, given.of[KEY_UNTIL], true);
    if (FAULT_KINDS[kind].trigger == TRIGGER_MOMENT && !given.of[KEY_AT]) {
        reader_fail(reader, &head->key, "%s strikes once, so it needs 'at', such as at: {stage_done: pairs}",
                    FAULT_NAMES[kind]);
    }
    check_aim(reader, scope, head, &fault);
    return fault;
}

FaultList read_faults(Reader *reader, const Scope *scope, const Node *list) {
    const Nodes items = read_items(reader, list);
    if (items.count > MAX_FAULTS) {
        reader_fail(reader, &list->place, "there are %d faults; the limit is %d", items.count, MAX_FAULTS);
        return (FaultList){0};
    }
    Fault *faults = ARENA_NEW(reader->arena, Fault, items.count);
    for (int32_t i = 0; i < items.count && !reader->error; i++) {
        faults[i] = read_fault(reader, scope, items.nodes[i]);
    }
    return (FaultList){faults, items.count};
}

bool faults_load(const char *path, StageFinder find_stage, void *context, Arena *arena, FaultList *faults,
                 bool *verify_setup, GError **error) {
    Reader reader = {.arena = arena};
    const Node *list = read_with_includes(&reader, path);
    *verify_setup = false;
    if (list && list->kind != NODE_LIST) {
        allow_keys(&reader, list, "fault file", NAMES("faults", "name", "description", "include", "setup"));
        *verify_setup =
            read_choice(&reader, node_get(list, "setup"), "setup", NAMES("verify"), 1, NONE) != NONE;
        list = require_key(&reader, list, "a fault file", "faults");
    }
    *faults = read_faults(&reader, &(Scope){.find_stage = find_stage, .context = context}, list);
    return reader_finish(&reader, error);
}
