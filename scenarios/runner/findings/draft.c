#include "scenarios/runner/findings/draft.h"

#include "scenarios/runner/load/faults.h"

#include <string.h>

static bool results_may_differ(const Scenario *scenario) {
    bool may_differ = !scenario->expect.same_result;
    for (int32_t i = 0; i < scenario->setup.graph.dataset_count; i++) {
        may_differ |= scenario->setup.graph.datasets[i].indeterminate;
    }
    return may_differ;
}

Node *draft_section(Node *draft, const char *key, Arena *arena) {
    Node *section = node_get(draft, key);
    return section && section->kind == NODE_MAP ? section : node_set(arena, draft, key, node_new_map(arena));
}

// A file may have one item for a list of one, and the reverse.
static void use_plain_forms(Node *draft, Arena *arena) {
    static const char *const MAPS[] = {"cluster", "datasets"};
    for (size_t i = 0; i < G_N_ELEMENTS(MAPS); i++) {
        const Node *section = node_get(draft, MAPS[i]);
        if (section && section->kind == NODE_LIST && section->children.count == 1) {
            node_set(arena, draft, MAPS[i], node_copy(arena, section->children.items[0]));
        }
    }
    const Node *jobs = node_get(draft, "jobs");
    if (jobs->kind != NODE_LIST) {
        Node *job = node_copy(arena, jobs);
        node_append(arena, node_set(arena, draft, "jobs", node_new_list(arena)), job);
    }
}

Node *draft_of(const Scenario *scenario, Arena *arena, GError **error) {
    Node *draft = document_parse(scenario->text, strlen(scenario->text), scenario->path, arena, error);
    if (!draft) {
        return NULL;
    }
    node_remove(draft, "faults");
    node_remove(draft, "expect");
    use_plain_forms(draft, arena);
    if (node_get(node_get(draft, "cluster"), "order")) {
        node_remove(node_get(draft, "cluster"), "order");
    }
    if (results_may_differ(scenario)) {
        node_set(arena, draft_section(draft, "expect", arena), "same_result", node_new_bool(arena, false));
    }
    return draft;
}

void draft_set_faults(Node *draft, Schedule schedule, const Graph *graph, Arena *arena) {
    Node *expect = node_get(draft, "expect");
    node_remove(draft, "faults");
    node_remove(draft, "expect");
    if (schedule.count > 0) {
        node_add(arena, draft, "faults", faults_to_node(arena, schedule.faults, schedule.count, graph));
    }
    if (expect) {
        node_add(arena, draft, "expect", expect);
    }
}

Scenario *draft_load(const Node *draft, const Scenario *origin, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    document_write(text, draft);
    return scenario_parse(text->str, origin->path, origin->folder, false, error);
}

Scenario *scenario_with_schedule(const Scenario *scenario, Schedule schedule, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Node *draft = draft_of(scenario, arena, error);
    if (!draft) {
        return NULL;
    }
    draft_set_faults(draft, schedule, &scenario->setup.graph, arena);
    return draft_load(draft, scenario, error);
}

Schedule scenario_schedule(const Scenario *scenario, Arena *arena) {
    return schedule_copy(arena, (Schedule){(Fault *)scenario->faults, scenario->fault_count}, 0);
}
