// Everything that later code takes on trust when it indexes by what a setup or an event names.
#include "engine/trace/fields.h"
#include "engine/trace/trace.h"

static bool check_index(const char *what, int64_t index, int32_t count, GError **error) {
    return (index >= 0 && index < count) ||
           fail_input(error, "there is no %s %" PRId64 ": there are %d, numbered from 0", what, index, count);
}

static bool check_partition(const char *owner, int32_t partitions, int32_t partition, GError **error) {
    return (partition >= 0 && partition < partitions) ||
           fail_input(error, "%s has no partition %d: it has %d, numbered from 0", owner, partition,
                      partitions);
}

static bool check_stage_partition(const Graph *graph, int32_t stage, int32_t partition, GError **error) {
    return check_index("stage", stage, graph->stage_count, error) &&
           check_partition(graph->stages[stage].name, graph->stages[stage].partitions, partition, error);
}

static bool check_count(const char *what, int32_t number, int32_t least, GError **error) {
    return (number >= least && number < INT32_MAX) || fail_input(error, "%s cannot be %d", what, number);
}

static bool check_copy(const Graph *graph, TaskId copy, GError **error) {
    return check_stage_partition(graph, copy.stage, copy.partition, error) &&
           check_count("a copy's attempt", copy.attempt, NONE, error);
}

static bool check_block(const Setup *setup, BlockId block, GError **error) {
    const GraphDataset *datasets = setup->graph.datasets;
    return check_index("dataset", block.dataset, setup->graph.dataset_count, error) &&
           check_partition(datasets[block.dataset].name, datasets[block.dataset].partitions, block.partition,
                           error) &&
           (block.executor == NONE ||
            check_index("executor", block.executor, setup->cluster.executors, error));
}

static bool check_list(const Setup *setup, const Event *event, Field field, GError **error) {
    bool sound = check_count("a list's length", event->count, 0, error);
    for (int32_t i = 0; sound && i < event->count; i++) {
        if (field == FIELD_PARTITIONS) {
            sound = check_stage_partition(&setup->graph, event->task.stage, event->partitions[i], error);
        } else if (field == FIELD_BLOCKS) {
            sound = check_block(setup, event->blocks[i], error);
        } else {
            sound = check_copy(&setup->graph, event->copies[i], error);
        }
    }
    return sound;
}

static bool check_field(const Setup *setup, const Event *event, Field field, GError **error) {
    switch (field) {
    case FIELD_STAGE:
        return check_index("stage", event->task.stage, setup->graph.stage_count, error);
    case FIELD_PARTITION:
        return check_stage_partition(&setup->graph, event->task.stage, event->task.partition, error);
    case FIELD_ATTEMPT:
        return check_count("an attempt", event->task.attempt, 0, error);
    case FIELD_EXECUTOR:
        return (event->type == EVENT_SPECULATE && event->executor == NONE) ||
               check_index("executor", event->executor, setup->cluster.executors, error);
    case FIELD_INCARNATION:
        return check_count("an incarnation", event->incarnation, 0, error);
    case FIELD_POINT:
        return check_index("point", event->point, POINT_COUNT, error);
    case FIELD_REASON:
        return check_index("reason", event->reason, REASON_COUNT, error);
    case FIELD_COPY:
        return check_copy(&setup->graph, event->copy, error);
    default:
        return FIELDS[field].shape != SHAPE_LIST || check_list(setup, event, field, error);
    }
}

bool event_validate(const Setup *setup, const Event *event, GError **error) {
    if (!check_index("event type", event->type, EVENT_TYPE_COUNT, error)) {
        return false;
    }
    FOR_EACH_FIELD (field, event) {
        if (!check_field(setup, event, field, error)) {
            g_prefix_error(error, "%s: ", EVENT_TYPE_NAMES[event->type]);
            return false;
        }
    }
    return true;
}

static bool check_writer(const Graph *graph, int32_t stage, StageKind kind, int32_t dataset, GError **error) {
    return check_index("stage", stage, graph->stage_count, error) &&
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
        return check_count("an offset", dependency->offset, 0, error);
    case DEPENDENCY_SHUFFLE:
        return check_writer(graph, dependency->stage, STAGE_MAP, dependency->parent, error);
    default:
        return true;
    }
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
    return check_count("its number of partitions", dataset->partitions, 0, error) &&
           (dataset->checkpoint_stage == NONE ||
            check_writer(graph, dataset->checkpoint_stage, STAGE_CHECKPOINT, index, error));
}

static bool check_stage(const Graph *graph, int32_t index, const int32_t *last_read, GError **error) {
    const GraphStage *stage = &graph->stages[index];
    if (!check_index("dataset", stage->dataset, graph->dataset_count, error)) {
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
        if (dataset->partitions > TRACE_MAX_PARTITIONS) {
            return fail_input(error, "%s has more than %d partitions", dataset->name, TRACE_MAX_PARTITIONS);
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
    return tracked <= TRACE_MAX_PARTITIONS ||
           fail_input(error, "the stages and cached datasets have more than %d partitions in all",
                      TRACE_MAX_PARTITIONS);
}

static bool check_cluster(const Setup *setup, GError **error) {
    const Cluster *cluster = &setup->cluster;
    if (cluster->executors > TRACE_MAX_EXECUTORS || cluster->hosts > TRACE_MAX_EXECUTORS) {
        return fail_input(error, "there are more than %d executors or hosts", TRACE_MAX_EXECUTORS);
    }
    bool sound = check_count("executors", cluster->executors, 0, error) &&
                 check_count("hosts", cluster->hosts, cluster->executors > 0, error);
    for (int32_t i = 0; sound && cluster->executor_hosts && i < cluster->executors; i++) {
        sound = check_index("host", cluster->executor_hosts[i], cluster->hosts, error);
    }
    for (int32_t i = 0; sound && i < cluster->pin_count; i++) {
        const Pin *pin = &cluster->pins[i];
        sound = check_stage_partition(&setup->graph, pin->stage, pin->partition, error);
        for (int32_t launch = 0; sound && launch < pin->count; launch++) {
            sound = check_index("executor", pin->executors[launch], cluster->executors, error);
        }
    }
    return sound;
}

bool setup_validate(const Setup *setup, GError **error) {
    return check_graph(&setup->graph, error) && check_cluster(setup, error);
}
