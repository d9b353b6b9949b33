// Everything that later code takes on trust when it indexes by what a setup names.
#include "engine/model/bounds.h"
#include "engine/model/setup.h"

static bool check_writer(const Graph *graph, int32_t stage, StageKind kind, int32_t dataset, GError **error) {
    return validate_index("stage", stage, graph->stage_count, error) &&
           ((graph->stages[stage].kind == kind && graph->stages[stage].dataset == dataset) ||
            fail_input(error, "%s is not a %s stage of %s", graph->stages[stage].name, STAGE_KIND_NAMES[kind],
                       graph->datasets[dataset].name));
}

static bool check_dependency(const Graph *graph, int32_t child, const Dependency *dependency,
                             GError **error) {
    if (dependency->parent < 0 || dependency->parent >= child) {
        return fail_input(error, "its parents must be listed before it");
    }
    const GraphDataset *parent = &graph->datasets[dependency->parent];
    switch (dependency->kind) {
    case DEPENDENCY_ONE_TO_ONE:
        return parent->partitions == graph->datasets[child].partitions ||
               fail_input(error, "it reads %s one to one, so it must have %d partitions", parent->name,
                          parent->partitions);
    case DEPENDENCY_RANGE:
        return validate_count("an offset", dependency->offset, 0, error);
    case DEPENDENCY_SHUFFLE:
        return check_writer(graph, dependency->stage, STAGE_MAP, dependency->parent, error);
    case DEPENDENCY_COALESCE:
        break;
    }
    return true;
}

// `last_read` becomes, for each dataset, the highest map stage that computing it reads.
static bool check_dataset(const Graph *graph, int32_t index, int32_t *last_read, GError **error) {
    const GraphDataset *dataset = &graph->datasets[index];
    last_read[index] = NONE;
    for (int32_t i = 0; i < dataset->dependency_count; i++) {
        const Dependency *dependency = &dataset->dependencies[i];
        if (!check_dependency(graph, index, dependency, error)) {
            return false;
        }
        const int32_t read =
            dependency->kind == DEPENDENCY_SHUFFLE ? dependency->stage : last_read[dependency->parent];
        last_read[index] = MAX(last_read[index], read);
    }
    return validate_count("its number of partitions", dataset->partitions, 0, error) &&
           (dataset->checkpoint_stage == NONE ||
            check_writer(graph, dataset->checkpoint_stage, STAGE_CHECKPOINT, index, error));
}

static bool check_stage(const Graph *graph, int32_t index, const int32_t *last_read, GError **error) {
    const GraphStage *stage = &graph->stages[index];
    if (!validate_index("dataset", stage->dataset, graph->dataset_count, error)) {
        return false;
    }
    const GraphDataset *dataset = &graph->datasets[stage->dataset];
    if (stage->partitions != dataset->partitions) {
        return fail_input(error, "it must have the %d partitions of %s", dataset->partitions, dataset->name);
    }
    return last_read[stage->dataset] < index ||
           fail_input(error, "it must be listed after %s, which it reads",
                      graph->stages[last_read[stage->dataset]].name);
}

static bool check_graph(const Graph *graph, GError **error) {
    g_autofree int32_t *last_read = g_new(int32_t, graph->dataset_count);
    int64_t tracked = 0;
    for (int32_t i = 0; i < graph->dataset_count; i++) {
        const GraphDataset *dataset = &graph->datasets[i];
        if (!check_dataset(graph, i, last_read, error)) {
            g_prefix_error(error, "dataset %s: ", dataset->name);
            return false;
        }
        if (dataset->partitions > SETUP_MAX_PARTITIONS) {
            return fail_input(error, "%s has more than %d partitions", dataset->name, SETUP_MAX_PARTITIONS);
        }
        tracked += dataset->cached ? dataset->partitions : 0;
    }
    for (int32_t i = 0; i < graph->stage_count; i++) {
        if (!check_stage(graph, i, last_read, error)) {
            g_prefix_error(error, "stage %s: ", graph->stages[i].name);
            return false;
        }
        tracked += graph->stages[i].partitions;
    }
    return tracked <= SETUP_MAX_PARTITIONS ||
           fail_input(error, "the stages and cached datasets have more than %d partitions in all",
                      SETUP_MAX_PARTITIONS);
}

static bool check_cluster(const Setup *setup, GError **error) {
    const Cluster *cluster = &setup->cluster;
    if (cluster->executors > SETUP_MAX_EXECUTORS || cluster->hosts > SETUP_MAX_EXECUTORS) {
        return fail_input(error, "there are more than %d executors or hosts", SETUP_MAX_EXECUTORS);
    }
    bool sound = validate_count("executors", cluster->executors, 0, error) &&
                 validate_count("hosts", cluster->hosts, cluster->executors > 0, error);
    for (int32_t i = 0; sound && cluster->executor_hosts && i < cluster->executors; i++) {
        sound = validate_index("host", cluster->executor_hosts[i], cluster->hosts, error);
    }
    for (int32_t i = 0; sound && i < cluster->pin_count; i++) {
        const Pin *pin = &cluster->pins[i];
        sound = validate_stage_partition(&setup->graph, pin->stage, pin->partition, error);
        for (int32_t launch = 0; sound && launch < pin->count; launch++) {
            sound = validate_index("executor", pin->executors[launch], cluster->executors, error);
        }
    }
    return sound;
}

bool setup_validate(const Setup *setup, GError **error) {
    return check_graph(&setup->graph, error) && check_cluster(setup, error);
}
