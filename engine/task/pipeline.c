#include "engine/task/pipeline.h"

#include "engine/model/narrow.h"
#include "engine/plan/dataset.h"
#include "engine/task/cache_writer.h"
#include "engine/task/keyed/keyed.h"
#include "engine/task/narrow.h"
#include "engine/task/stored.h"

// The partitions that a range of dependencies give a partition, one after the other. Each is opened only when
// the one before it has been read and closed.
typedef struct {
    Stream stream;
    const GraphDataset *child;
    int32_t partition;
    int32_t dependency, end_dependency;
    int32_t opened; // of this dependency's partitions
} Inputs;

static bool open_next_input(Inputs *self) {
    Task *task = self->stream.task;
    for (; self->dependency < self->end_dependency; self->dependency++, self->opened = 0) {
        const Dependency *dependency = &self->child->dependencies[self->dependency];
        const PartitionRange parents = narrow_parents(task->graph, self->child, dependency, self->partition);
        if (parents.first + self->opened < parents.end) {
            self->stream.input = pipeline_open(task, dependency->parent, parents.first + self->opened++);
            return true;
        }
    }
    return false;
}

static bool next_from_inputs(Stream *stream, Batch *batch) {
    while (!stream->input || !stream_next(stream->input, batch)) {
        g_clear_pointer(&stream->input, stream_close);
        if (stream->task->stopped || !open_next_input((Inputs *)stream)) {
            return false;
        }
    }
    return true;
}

static Stream *open_inputs(Task *task, int32_t dataset, int32_t partition, int32_t first, int32_t count) {
    static const StreamClass CLASS = {sizeof(Inputs), next_from_inputs, NULL};
    const GraphDataset *child = &task->graph->datasets[dataset];
    const Dependency *dependency = &child->dependencies[first];
    if (dependency->kind == DEPENDENCY_SHUFFLE) {
        return shuffle_stream(task, dependency->stage, partition);
    }
    const PlanDataset *parent = plan_dataset(task->settings->plan, dependency->parent);
    Inputs *self = stream_new(&CLASS, task, parent->key_type, parent->value_type);
    self->child = child;
    self->partition = partition;
    self->dependency = first;
    self->end_dependency = first + count;
    return &self->stream;
}

Stream *pipeline_open_input(Task *task, int32_t dataset, int32_t partition) {
    return open_inputs(task, dataset, partition, 0, 1);
}

bool pipeline_reads_accumulators(const Task *task, int32_t dataset) {
    const Dependency *dependency = &task->graph->datasets[dataset].dependencies[0];
    return dependency->kind == DEPENDENCY_SHUFFLE &&
           plan_stage(task->settings->plan, dependency->stage)->map_side_combine;
}

static Stream *open_operator(Task *task, int32_t dataset, int32_t partition) {
    const GraphDataset *node = &task->graph->datasets[dataset];
    const PlanDataset *planned = plan_dataset(task->settings->plan, dataset);
    if (node->dependency_count == 0) {
        return source_stream(task, dataset, partition);
    }
    const Evaluator evaluator = evaluator_new(task, dataset, partition);
    Stream *input = open_inputs(task, dataset, partition, 0,
                                planned->op->input == READS_DATASET_LIST ? node->dependency_count : 1);
    switch (planned->op->computation) {
    case COMPUTE_MAP:
        return map_stream(input, evaluator);
    case COMPUTE_FILTER:
        return filter_stream(input, evaluator);
    case COMPUTE_FLAT_MAP:
        return flat_map_stream(input, evaluator);
    case COMPUTE_MAP_PARTITIONS:
        return map_partitions_stream(input, evaluator);
    case COMPUTE_COMBINE:
    case COMPUTE_DISTINCT:
        return combine_stream(input, evaluator,
                              pipeline_reads_accumulators(task, dataset) ? COMBINE_ACCUMULATORS
                                                                         : COMBINE_VALUES);
    case COMPUTE_GROUP:
        return group_stream(input, dataset);
    case COMPUTE_SORT:
        return sort_stream(input, planned->partitioner.descending);
    case COMPUTE_COGROUP:
        return cogroup_stream(input, open_inputs(task, dataset, partition, 1, 1), dataset);
    case COMPUTE_JOIN:
        return join_stream(input, open_inputs(task, dataset, partition, 1, 1), dataset);
    case COMPUTE_IDENTITY:
    case COMPUTE_CONCATENATE:
        return input;
    case COMPUTE_SOURCE:
        break;
    }
    g_assert_not_reached();
}

Stream *pipeline_open(Task *task, int32_t dataset, int32_t partition) {
    Stream *stream = stored_partition_stream(task, dataset, partition);
    if (stream) {
        return stream;
    }
    stream = open_operator(task, dataset, partition);
    return task->graph->datasets[dataset].cached ? caching_stream(stream, dataset, partition) : stream;
}

// Grouping takes a share to sort in and one for the group at hand, and a join only sorts its left side.
static int32_t memory_shares(Computation computation) {
    switch (computation) {
    case COMPUTE_SOURCE:
    case COMPUTE_IDENTITY:
    case COMPUTE_CONCATENATE:
    case COMPUTE_MAP:
    case COMPUTE_FILTER:
    case COMPUTE_FLAT_MAP:
        return 0;
    case COMPUTE_MAP_PARTITIONS:
    case COMPUTE_COMBINE:
    case COMPUTE_DISTINCT:
    case COMPUTE_SORT:
        return 1;
    case COMPUTE_GROUP:
        return 2;
    case COMPUTE_JOIN:
        return 3;
    case COMPUTE_COGROUP:
        return 4;
    }
    g_assert_not_reached();
}

PipelineNeeds *pipeline_needs(const Plan *plan) {
    const Graph *graph = plan_graph(plan);
    PipelineNeeds *all = g_new0(PipelineNeeds, graph->dataset_count);
    for (int32_t dataset = 0; dataset < graph->dataset_count; dataset++) {
        const GraphDataset *node = &graph->datasets[dataset];
        PipelineNeeds *needs = &all[dataset];
        needs->stores_or_fetches = node->cached || node->checkpoint_stage != NONE;
        for (int32_t i = 0; i < node->dependency_count; i++) {
            const PipelineNeeds parent = node->dependencies[i].kind == DEPENDENCY_SHUFFLE
                                             ? (PipelineNeeds){.stores_or_fetches = true}
                                             : all[node->dependencies[i].parent];
            needs->shares = MAX(needs->shares, parent.shares);
            needs->depth = MAX(needs->depth, parent.depth);
            needs->stores_or_fetches |= parent.stores_or_fetches;
        }
        needs->depth++;
        needs->shares += memory_shares(plan_dataset(plan, dataset)->op->computation);
    }
    return all;
}
