// Resolves names, and visits the datasets parents first. The walk keeps its own stack, since a chain of
// datasets can be any length.
#include "engine/base/text.h"
#include "engine/plan/builder.h"

enum {
    UNVISITED = -1,
    VISITING = -2,
};

typedef struct {
    int32_t dataset;
    Node node;
    int32_t inputs_done;
} Visit;

Node node_new(Plan *plan, const DatasetSpec *spec) {
    return (Node){
        .dataset = {.spec = spec, .op = &OPERATORS[spec->op], .partitioner.sample_stage = NONE},
        .graph = {.name = spec->name.text,
                  .dependency_count = spec->input_count,
                  .cached = spec->cache,
                  .barrier = spec->barrier,
                  .checkpoint_stage = NONE},
        .edges = ARENA_NEW(plan->arena, Edge, spec->input_count),
        .name = &spec->name,
    };
}

int32_t plan_add_node(Plan *plan, const Node *node) {
    *ARENA_PUSH(plan->arena, plan->nodes) = *node;
    return plan->nodes.count - 1;
}

static bool check_input_count(const DatasetSpec *spec, GError **error) {
    const char *name = OPERATOR_NAMES[spec->op];
    if (OPERATORS[spec->op].input == READS_DATASET_LIST) {
        return spec->input_count > 0 || located_fail(error, &spec->name, "%s needs an input", name);
    }
    const int32_t wanted = operator_input_count(spec->op);
    return spec->input_count == wanted || located_fail(error, &spec->name, "%s takes %d input%s, not %d",
                                                       name, wanted, plural(wanted), spec->input_count);
}

static bool start_visit(Plan *plan, GArray *stack, int32_t dataset, GError **error) {
    const DatasetSpec *spec = &plan->spec->datasets[dataset];
    const Visit visit = {.dataset = dataset, .node = node_new(plan, spec)};
    g_array_append_val(stack, visit);
    plan->node_of[dataset] = VISITING;
    return check_input_count(spec, error);
}

static bool fail_cycle(const GArray *stack, int32_t dataset, const Located *input, GError **error) {
    enum {
        MOST_SHOWN = 8
    };
    guint first = 0;
    while (g_array_index(stack, Visit, first).dataset != dataset) {
        first++;
    }
    g_autoptr(GString) path = g_string_new(NULL);
    for (guint i = first; i < stack->len && i <= first + MOST_SHOWN; i++) {
        const char *name = i < first + MOST_SHOWN ? g_array_index(stack, Visit, i).node.graph.name : "...";
        g_string_append_printf(path, "%s reads ", name);
    }
    return located_fail(error, input, "the datasets form a cycle: %s%s", path->str, input->text);
}

static bool take_next_input(Plan *plan, GArray *stack, Visit *visit, GError **error) {
    const Located *name = &visit->node.dataset.spec->inputs[visit->inputs_done];
    const int32_t input = name_index_find(&plan->dataset_names, name, "dataset", error);
    if (input == NONE) {
        return false;
    }
    if (plan->node_of[input] == VISITING) {
        return fail_cycle(stack, input, name, error);
    }
    if (plan->node_of[input] == UNVISITED) {
        return start_visit(plan, stack, input, error);
    }
    visit->node.edges[visit->inputs_done++].dependency =
        (Dependency){.kind = DEPENDENCY_ONE_TO_ONE, .parent = plan->node_of[input], .stage = NONE};
    return true;
}

static bool add_lineage(Plan *plan, int32_t dataset, GError **error) {
    if (plan->node_of[dataset] != UNVISITED) {
        return true;
    }
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(Visit));
    bool ok = start_visit(plan, stack, dataset, error);
    while (ok && stack->len > 0) {
        Visit *visit = &g_array_index(stack, Visit, stack->len - 1);
        if (visit->inputs_done < visit->node.graph.dependency_count) {
            ok = take_next_input(plan, stack, visit, error);
            continue;
        }
        ok = node_infer_types(plan, &visit->node, error) &&
             node_choose_partitioning(plan, &visit->node, error);
        ok = ok && node_follow_order(plan, &visit->node, error);
        plan->node_of[visit->dataset] = plan_add_node(plan, &visit->node);
        g_array_set_size(stack, stack->len - 1);
    }
    return ok;
}

static bool add_job(Plan *plan, int32_t index, GError **error) {
    const JobSpec *spec = &plan->spec->jobs[index];
    const int32_t dataset = name_index_find(&plan->dataset_names, &spec->dataset, "dataset", error);
    if (dataset == NONE || !add_lineage(plan, dataset, error)) {
        return false;
    }
    plan->jobs[index] = (PlanJob){.spec = spec, .dataset = plan->node_of[dataset]};
    return job_infer_types(plan, &plan->jobs[index], error);
}

static bool index_datasets(Plan *plan, GError **error) {
    for (int32_t i = 0; i < plan->spec->dataset_count; i++) {
        *ARENA_PUSH(plan->arena, plan->dataset_names) = (NameEntry){plan->spec->datasets[i].name, i};
        plan->node_of[i] = UNVISITED;
    }
    const NameEntry *twin = name_index_sort(&plan->dataset_names);
    return !twin || located_fail(error, &twin->name, "there are two datasets named '%s'", twin->name.text);
}

const Plan *plan_build(const PlanSpec *spec, Arena *arena, GError **error) {
    Plan *plan = ARENA_NEW(arena, Plan, 1);
    *plan = (Plan){.arena = arena,
                   .spec = spec,
                   .jobs = ARENA_NEW(arena, PlanJob, spec->job_count),
                   .node_of = ARENA_NEW(arena, int32_t, spec->dataset_count)};
    bool ok = index_datasets(plan, error);
    for (int32_t job = 0; ok && job < spec->job_count; job++) {
        ok = add_job(plan, job, error);
    }
    // Datasets that no job needs stay out of the graph, but their mistakes are still mistakes.
    const int32_t needed = plan->nodes.count;
    for (int32_t dataset = 0; ok && dataset < spec->dataset_count; dataset++) {
        ok = add_lineage(plan, dataset, error);
    }
    return ok && plan_cut_stages(plan, needed, error) ? plan : NULL;
}

const PlanSpec *plan_spec(const Plan *plan) {
    return plan->spec;
}

const Graph *plan_graph(const Plan *plan) {
    return &plan->graph;
}

const PlanDataset *plan_dataset(const Plan *plan, int32_t dataset) {
    return &plan->nodes.items[dataset].dataset;
}

const PlanStage *plan_stage(const Plan *plan, int32_t stage) {
    return &plan->stages.items[stage];
}

const PlanJob *plan_job(const Plan *plan, int32_t job) {
    return &plan->jobs[job];
}

const char *plan_dependency_reason(const Plan *plan, int32_t dataset, int32_t dependency) {
    return plan->nodes.items[dataset].edges[dependency].reason;
}

bool plan_dataset_is_internal(const Plan *plan, int32_t dataset) {
    const Node *node = &plan->nodes.items[dataset];
    return node->name != &node->dataset.spec->name;
}

int32_t plan_find_dataset(const Plan *plan, const Located *name, GError **error) {
    const int32_t dataset = name_index_find(&plan->dataset_names, name, "dataset", error);
    if (dataset != NONE && plan->node_of[dataset] >= plan->graph.dataset_count) {
        located_fail(error, name, "no job uses the dataset '%s'", name->text);
        return NONE;
    }
    return dataset == NONE ? NONE : plan->node_of[dataset];
}

// Users often name a dataset for its stage, so this says which stages compute it.
static void explain_dataset_as_stage(const Plan *plan, int32_t dataset, const Located *name, GError **error) {
    enum {
        MOST_SHOWN = 6
    };
    g_autofree bool *computes = g_new0(bool, (size_t)plan->graph.dataset_count);
    for (int32_t i = dataset; i < plan->graph.dataset_count; i++) {
        const GraphDataset *reader = &plan->graph.datasets[i];
        computes[i] = i == dataset;
        for (int32_t j = 0; j < reader->dependency_count; j++) {
            const Dependency *dependency = &reader->dependencies[j];
            computes[i] |= dependency->kind != DEPENDENCY_SHUFFLE && computes[dependency->parent];
        }
    }
    g_autoptr(GString) stages = g_string_new(NULL);
    for (int32_t i = 0, shown = 0; i < plan->graph.stage_count && shown < MOST_SHOWN; i++) {
        if (computes[plan->graph.stages[i].dataset]) {
            g_string_append_printf(stages, "%s'%s'", shown++ ? " or " : "", plan->graph.stages[i].name);
        }
    }
    located_fail(error, name, "unknown stage '%s', which is a dataset; did you mean %s?", name->text,
                 stages->str);
}

int32_t plan_find_stage(const Plan *plan, const Located *name, GError **error) {
    g_autoptr(GError) unknown = NULL;
    const int32_t stage = name_index_find(&plan->stage_names, name, "stage", &unknown);
    const int32_t dataset = stage == NONE ? plan_find_dataset(plan, name, NULL) : NONE;
    if (dataset != NONE) {
        explain_dataset_as_stage(plan, dataset, name, error);
    } else if (unknown) {
        g_propagate_error(error, g_steal_pointer(&unknown));
    }
    return stage;
}
