#include "scenarios/runner/load/sections.h"

int32_t read_stage(Reader *reader, const Scope *scope, const Node *node) {
    const Located name = read_text(reader, node);
    if (!name.text || reader->error) {
        return NONE;
    }
    return scope->scenario ? plan_find_stage(scope->scenario->plan, &name, &reader->error)
                           : scope->find_stage(scope->context, &name, &reader->error);
}

static int32_t read_any_number(Reader *reader, const Node *node) {
    return read_count(reader, node, 0, INT32_MAX - 1, NONE);
}

int32_t read_partition(Reader *reader, const Scope *scope, int32_t stage, const Node *node) {
    if (node && stage == NONE) {
        reader_fail(reader, &node->place, "a partition needs a 'stage' beside it");
        return NONE;
    }
    if (!node || !scope->scenario) {
        return read_any_number(reader, node);
    }
    const GraphStage *named = &scope->scenario->setup.graph.stages[stage];
    g_autofree char *owner = g_strconcat("stage '", named->name, "'", NULL);
    return read_index(reader, node, owner, "partition", named->partitions);
}

int32_t read_executor(Reader *reader, const Scope *scope, const Node *node) {
    return scope->scenario
               ? read_index(reader, node, "the cluster", "executor", scope->scenario->setup.cluster.executors)
               : read_any_number(reader, node);
}

int32_t read_host(Reader *reader, const Scope *scope, const Node *node) {
    return scope->scenario
               ? read_index(reader, node, "the cluster", "host", scope->scenario->setup.cluster.hosts)
               : read_any_number(reader, node);
}

int32_t read_job(Reader *reader, const Scope *scope, const Node *node) {
    return scope->scenario
               ? read_index(reader, node, "the scenario", "job", scope->scenario->setup.graph.job_count)
               : read_any_number(reader, node);
}

const Node *key_as_node(Reader *reader, const Node *entry) {
    const Node key = {.kind = NODE_SCALAR, .place = entry->key};
    return arena_copy(reader->arena, &key, sizeof key);
}

void require_map_stage(Reader *reader, const Scope *scope, int32_t stage, const Node *node,
                       const char *user) {
    const GraphStage *named =
        scope->scenario && stage != NONE ? &scope->scenario->setup.graph.stages[stage] : NULL;
    if (named && named->kind != STAGE_MAP) {
        reader_fail(
            reader, &node->place,
            "%s takes a stage that writes a shuffle, but '%s' is a ResultStage and has no map outputs", user,
            named->name);
    }
}
