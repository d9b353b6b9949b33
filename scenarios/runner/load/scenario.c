#include "scenarios/runner/load/compose.h"
#include "scenarios/runner/load/scenario_limits.h"
#include "scenarios/runner/load/sections.h"

#include <inttypes.h>
#include <string.h>

void scenario_free(Scenario *scenario) {
    if (scenario) {
        arena_free(scenario->arena);
    }
}

static Scenario *scenario_new(const char *path, const char *folder) {
    Arena *arena = arena_new();
    Scenario *scenario = ARENA_NEW(arena, Scenario, 1);
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *absolute = real ? g_strdup(real) : g_canonicalize_filename(folder, NULL);
    scenario->arena = arena;
    scenario->path = arena_strdup(arena, path);
    scenario->folder = arena_strdup(arena, absolute);
    return scenario;
}

static void keep_distinct_inputs(Scenario *scenario, const InputFinder *finder) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    ScenarioInput *inputs = finder->found.items;
    for (int32_t i = 0; i < finder->found.count; i++) {
        if (g_hash_table_add(seen, (char *)inputs[i].recorded.path)) {
            inputs[scenario->input_count++] = inputs[i];
        }
    }
    scenario->inputs = inputs;
}

static void check_graph_size(Reader *reader, const Node *datasets, const Graph *graph) {
    int64_t partitions = 0;
    for (int32_t i = 0; i < graph->dataset_count; i++) {
        partitions += graph->datasets[i].partitions;
    }
    int64_t tasks = 0;
    for (int32_t i = 0; i < graph->stage_count; i++) {
        tasks += graph->stages[i].partitions;
    }
    if (tasks > MAX_TOTAL_TASKS) {
        reader_fail(reader, &datasets->key, "the stages have %" PRId64 " tasks in all; the limit is %d",
                    tasks, MAX_TOTAL_TASKS);
    } else if (partitions > MAX_TOTAL_PARTITIONS) {
        reader_fail(reader, &datasets->key,
                    "the datasets have %" PRId64 " partitions in all; the limit is %d", partitions,
                    MAX_TOTAL_PARTITIONS);
    }
}

static void read_plan(Reader *reader, const Node *root, bool confined, Scenario *scenario) {
    const Node *datasets = only_item(require_key(reader, root, "a scenario", "datasets"));
    const Node *jobs = require_key(reader, root, "a scenario", "jobs");
    if (reader->error) {
        return;
    }
    PlanSpec *spec = ARENA_NEW(reader->arena, PlanSpec, 1);
    InputFinder finder = {.folder = scenario->folder, .confined = confined};
    read_datasets(reader, &finder, datasets, spec);
    read_jobs(reader, jobs, spec);
    spec->seeded_fetch_order = read_fetch_order(reader, node_get(root, "cluster"));
    keep_distinct_inputs(scenario, &finder);
    scenario->plan = reader->error ? NULL : plan_build(spec, reader->arena, &reader->error);
    if (scenario->plan) {
        scenario->setup.graph = *plan_graph(scenario->plan);
        check_graph_size(reader, datasets, &scenario->setup.graph);
    }
}

static uint64_t read_seed(Reader *reader, const Node *node) {
    const char *text = node ? only_item(node)->place.text : NULL;
    guint64 seed = 0;
    return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &seed, NULL)
               ? seed
               : (uint64_t)read_integer(reader, node, INT64_MIN, INT64_MAX, 0);
}

static void check_sections(Reader *reader, const Node *root) {
    if (root->kind != NODE_MAP) {
        reader_fail_kind(reader, root, "a scenario: a map with 'datasets' and 'jobs'");
    }
    allow_keys(reader, root, "scenario",
               NAMES("name", "description", "seed", "cluster", "datasets", "jobs", "faults", "expect",
                     "include", "matrix"));
}

static void name_by_default(Arena *arena, Node *root, const char *path) {
    if (!node_get(root, "name")) {
        g_autofree char *file = g_path_get_basename(path);
        g_autofree char *name = g_utf8_make_valid(file, -1);
        node_add(arena, root, "name", node_new_string(arena, name));
    }
}

static const char *write_resolved(Reader *reader, Node *root) {
    for (int32_t i = root->children.count - 1; i > 0; i--) {
        Node **entries = root->children.items;
        if (strcmp(entries[i]->key.text, "name") == 0) { // it reads best first
            Node *name = entries[i];
            entries[i] = entries[i - 1];
            entries[i - 1] = name;
        }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    document_write(text, root);
    NodeSize size = node_size(root);
    size.bytes = (int64_t)text->len;
    charge_size(reader, &root->place, &(NodeSize){0}, size, "written out in full");
    return arena_strdup(reader->arena, text->str);
}

// `root` is in the scenario's arena, has a name, and has nothing left to compose.
static void read_scenario(Reader *reader, Node *root, bool confined, Scenario *scenario) {
    check_sections(reader, root);
    for (Names key = NAMES("include", "matrix"); *key; key++) {
        if (node_get(root, *key)) {
            reader_fail(reader, &node_get(root, *key)->key, "'%s' works only when written in a scenario file",
                        *key);
        }
    }
    scenario->name = read_text(reader, node_get(root, "name")).text;
    read_text(reader, node_get(root, "description"));
    scenario->seed = read_seed(reader, node_get(root, "seed"));
    read_plan(reader, root, confined, scenario);
    if (reader->error) {
        return;
    }
    read_cluster(reader, node_get(root, "cluster"), scenario);
    const FaultList faults = read_faults(reader, &(Scope){.scenario = scenario}, node_get(root, "faults"));
    scenario->faults = faults.items;
    scenario->fault_count = faults.count;
    read_expectations(reader, node_get(root, "expect"), scenario);
    scenario->text = write_resolved(reader, root);
}

static Scenario *parse(const char *text, const char *label, const char *folder, bool confined,
                       const char *const *overrides, GError **error) {
    g_autoptr(Scenario) scenario = scenario_new(label, folder);
    Reader reader = {.arena = scenario->arena};
    Node *root = document_parse(text, strlen(text), label, reader.arena, &reader.error);
    if (root) {
        check_sections(&reader, root);
    }
    for (; overrides && *overrides && !reader.error; overrides++) {
        apply_override(&reader, root, *overrides);
    }
    if (!reader.error) {
        name_by_default(reader.arena, root, label);
        read_scenario(&reader, root, confined, scenario);
    }
    return reader_finish(&reader, error) ? g_steal_pointer(&scenario) : NULL;
}

Scenario *scenario_parse(const char *text, const char *label, const char *folder, bool confined,
                         GError **error) {
    return parse(text, label, folder, confined, NULL, error);
}

Scenario *scenario_parse_with_overrides(const char *text, const char *label, const char *const *overrides,
                                        GError **error) {
    return parse(text, label, ".", false, overrides, error);
}

// A file with its includes and overrides in place, and its matrix set apart.
typedef struct {
    const char *path;
    Node *root;
    const Node *matrix;
    bool order_overridden;
    NodeSize total; // of the combinations so far
} Template;

static const char *order_named(const Node *root) {
    const Node *order = only_item(node_get(only_item(node_get(root, "cluster")), "order"));
    return order && order->place.text ? order->place.text : "fixed";
}

static void read_template(Reader *reader, const char *const *overrides, Template *template) {
    Node *root = template->root = read_with_includes(reader, template->path);
    if (root) {
        check_sections(reader, root);
    }
    if (reader->error) {
        return;
    }
    // Every override brings its own copy of the text, so a changed pointer means that one has set it.
    const char *written_order = order_named(root);
    for (; overrides && *overrides && !reader->error; overrides++) {
        apply_override(reader, root, *overrides);
    }
    const char *order = order_named(root);
    template->order_overridden =
        order != written_order && (strcmp(order, "fixed") != 0 || strcmp(written_order, "fixed") != 0);
    name_by_default(reader->arena, root, template->path);
    template->matrix = only_item(node_get(root, "matrix"));
    node_remove(root, "matrix");
}

static Scenario *load_combination(Template *template, int32_t combination, GError **error) {
    g_autofree char *folder = g_path_get_dirname(template->path);
    g_autoptr(Scenario) scenario = scenario_new(template->path, folder);
    scenario->order_overridden = template->order_overridden;
    Reader reader = {.arena = scenario->arena};
    Node *root = node_copy(reader.arena, template->root);
    matrix_apply(&reader, template->matrix, combination, root);
    charge_size(&reader, &root->place, &template->total, node_size(root),
                "over all combinations of its matrix");
    if (!reader.error && node_check_keys(root, &reader.error)) {
        read_scenario(&reader, root, false, scenario);
    }
    return reader_finish(&reader, error) ? g_steal_pointer(&scenario) : NULL;
}

GPtrArray *scenarios_load(const char *path, const char *const *overrides, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Reader reader = {.arena = arena};
    Template template = {.path = path};
    read_template(&reader, overrides, &template);
    const int32_t count = matrix_count(&reader, template.matrix);
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    for (int32_t i = 0; i < count && !reader.error; i++) {
        g_ptr_array_add(scenarios, load_combination(&template, i, &reader.error));
    }
    return reader_finish(&reader, error) ? g_steal_pointer(&scenarios) : NULL;
}
