// A model has no records to hash, so a digest stands for a version: two outputs of a partition have the same
// one if the same attempts computed all that is indeterminate in them.
#include "engine/base/random.h"
#include "engine/model/narrow.h"
#include "faults/sim/state.h"

typedef struct {
    const SimWorld *world;
    const Launch *launch;
    GHashTable *known; // the versions of partitions that several narrow paths reach; NULL until there is one
} Walk;

static uint64_t version_of(Walk *walk, DatasetPartition at);

static uint64_t chain(uint64_t version, uint64_t next) {
    return random_mix(random_mix(version + 1) + next);
}

static uint64_t version_in(const SimWorld *world, const Launch *launch, DatasetPartition at) {
    Walk walk = {.world = world, .launch = launch};
    const uint64_t version = version_of(&walk, at);
    g_clear_pointer(&walk.known, g_hash_table_unref);
    return version;
}

// Whoever stored the partition that the launch is given, as a checkpoint or a cache block; or NULL.
static const SimTask *stored_by(const Walk *walk, DatasetPartition at) {
    const Launch *launch = walk->launch;
    const int32_t checkpoint = walk->world->setup->graph.datasets[at.dataset].checkpoint_stage;
    if (checkpoint != NONE && launch->inputs[checkpoint]) {
        const int32_t attempt = launch->inputs[checkpoint]->copies[at.partition].attempt;
        return sim_find_task(walk->world, (TaskId){checkpoint, at.partition, attempt});
    }
    for (int32_t i = 0; i < launch->block_count; i++) {
        const CachedCopy *copy = &launch->blocks[i];
        if (copy->block.dataset == at.dataset && copy->block.partition == at.partition) {
            return sim_find_task(walk->world, copy->writer);
        }
    }
    return NULL;
}

static uint64_t version_of_shuffle(const Walk *walk, int32_t stage) {
    const Snapshot *snapshot = walk->launch->inputs[stage];
    uint64_t version = 0;
    for (int32_t map = 0; map < snapshot->partitions; map++) {
        const SimTask *writer =
            sim_find_task(walk->world, (TaskId){stage, map, snapshot->copies[map].attempt});
        version = chain(version, writer ? writer->digest : 0);
    }
    return version;
}

static uint64_t version_as_computed(Walk *walk, DatasetPartition at) {
    const Graph *graph = &walk->world->setup->graph;
    const GraphDataset *dataset = &graph->datasets[at.dataset];
    const TaskId task = walk->launch->task;
    uint64_t version = chain((uint64_t)at.dataset, (uint64_t)at.partition);
    if (dataset->indeterminate) {
        version = chain(chain(chain(version, (uint64_t)task.stage), (uint64_t)task.partition),
                        (uint64_t)task.attempt);
    }
    for (int32_t i = 0; i < dataset->dependency_count; i++) {
        const Dependency *dependency = &dataset->dependencies[i];
        if (dependency->kind == DEPENDENCY_SHUFFLE) {
            version = chain(version, version_of_shuffle(walk, dependency->stage));
            continue;
        }
        const PartitionRange parents = narrow_parents(graph, dataset, dependency, at.partition);
        for (int32_t parent = parents.first; parent < parents.end; parent++) {
            version = chain(version, version_of(walk, (DatasetPartition){dependency->parent, parent}));
        }
    }
    return version;
}

static uint64_t version_of(Walk *walk, DatasetPartition at) {
    const SimTask *writer = stored_by(walk, at);
    if (writer) {
        return version_in(walk->world, writer->launch, at);
    }
    if (!walk->world->model->shared[at.dataset]) {
        return version_as_computed(walk, at);
    }
    walk->known = walk->known ? walk->known : g_hash_table_new(NULL, NULL);
    void *key = GSIZE_TO_POINTER((gsize)at.dataset * SETUP_MAX_PARTITIONS + (gsize)at.partition);
    void *version = NULL;
    if (!g_hash_table_lookup_extended(walk->known, key, NULL, &version)) {
        version = GSIZE_TO_POINTER(version_as_computed(walk, at));
        g_hash_table_insert(walk->known, key, version);
    }
    return GPOINTER_TO_SIZE(version);
}

uint64_t sim_output_digest(const SimWorld *world, const Launch *launch) {
    const int32_t dataset = world->setup->graph.stages[launch->task.stage].dataset;
    return version_in(world, launch, (DatasetPartition){dataset, launch->task.partition}) | 1U;
}
