// The log does not say how narrow dependencies map partitions, so each stage becomes one dataset that reads
// its shuffles. Those that a cache or a checkpoint may spare it are read through a second, cached one; and so
// is one that a cache holds rows of.
#include "faults/spark/audit/tracker.h"
#include "faults/spark/log/indexes.h"

typedef struct {
    int32_t parent;
    int32_t direct_sightings;
    bool in_cache;
} Read;

typedef struct {
    int32_t sightings;
    ARENA_LIST(Read) reads;
} Reads;

static Read *read_of(const Tracker *tracker, Reads *all, GHashTable *positions, int32_t child,
                     int32_t parent) {
    if (indexes_find(positions, pair_key(child, parent)) == NONE) {
        indexes_set(positions, pair_key(child, parent), all[child].reads.count);
        *ARENA_PUSH(tracker->arena, all[child].reads) = (Read){.parent = parent};
    }
    return &all[child].reads.items[indexes_find(positions, pair_key(child, parent))];
}

static Reads *gather_reads(const Tracker *tracker) {
    const SparkLog *log = tracker->log;
    Reads *all = ARENA_NEW(tracker->arena, Reads, tracker->stages.count);
    g_autoptr(GHashTable) positions = indexes_new();
    for (int32_t i = 0; i < log->stages.count; i++) {
        const int32_t child = tracker->audit->graph_stages[i];
        all[child].sightings++;
        for (int32_t j = 0; j < log->stages.items[i].parents.count; j++) {
            const ParentLink *link = &log->stages.items[i].parents.items[j];
            const int32_t named = tracker->audit->graph_stages[link->stage];
            int32_t parent = named;
            // Of shuffles that look alike it may read any, and is sure to read none.
            do {
                if (parent < child) {
                    Read *read = read_of(tracker, all, positions, child, parent);
                    read->direct_sightings +=
                        link->behind == NONE && !link->guessed && !has_lookalikes(tracker, parent);
                    read->in_cache |= link->in_cache;
                }
                parent = tracker->stages.items[parent].lookalike;
            } while (parent != named);
        }
    }
    return all;
}

typedef struct {
    Arena *arena;
    GraphStage *stages;
    ARENA_LIST(GraphDataset) datasets;
} Builder;

// Has room for one more dependency.
static GraphDataset dataset_reading(const Builder *builder, const GraphStage *stage, const Reads *reads,
                                    bool direct) {
    Dependency *dependencies = ARENA_NEW(builder->arena, Dependency, reads->reads.count + 1);
    int32_t count = 0;
    for (int32_t i = 0; i < reads->reads.count; i++) {
        const Read *read = &reads->reads.items[i];
        const bool is_direct = read->direct_sightings >= reads->sightings;
        if (direct ? is_direct : !is_direct || read->in_cache) {
            dependencies[count++] =
                (Dependency){DEPENDENCY_SHUFFLE, builder->stages[read->parent].dataset, 0, read->parent};
        }
    }
    return (GraphDataset){.name =
                              direct ? stage->name : arena_printf(builder->arena, "%s.cached", stage->name),
                          .partitions = stage->partitions,
                          .dependencies = dependencies,
                          .dependency_count = count,
                          .cached = !direct,
                          .checkpoint_stage = NONE};
}

static void add_datasets(Builder *builder, GraphStage *stage, const Reads *reads, bool indeterminate,
                         bool rolls_back) {
    GraphDataset own = dataset_reading(builder, stage, reads, true);
    own.indeterminate = indeterminate;
    own.declared_indeterminate = rolls_back;
    const GraphDataset cached = dataset_reading(builder, stage, reads, false);
    if (cached.dependency_count > 0) {
        ((Dependency *)own.dependencies)[own.dependency_count++] =
            (Dependency){DEPENDENCY_ONE_TO_ONE, builder->datasets.count, 0, NONE};
        *ARENA_PUSH(builder->arena, builder->datasets) = cached;
    }
    stage->dataset = builder->datasets.count;
    *ARENA_PUSH(builder->arena, builder->datasets) = own;
}

// The jobs of a sample share the name that the plugin gives, and a trace's names must differ.
static const char *stage_name(Arena *arena, const LogStage *stage, GHashTable *taken) {
    const char *name = stage->name ? stage->name : arena_printf(arena, "stage%d", stage->id);
    return g_hash_table_add(taken, (void *)name) ? name : arena_printf(arena, "%s#%d", name, stage->id);
}

Graph build_graph(const Tracker *tracker) {
    Arena *arena = tracker->audit->trace->arena;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    const Reads *reads = gather_reads(tracker);
    Builder builder = {arena, ARENA_NEW(arena, GraphStage, tracker->stages.count), {0}};
    for (int32_t i = 0; i < tracker->stages.count; i++) {
        const TrackedStage *tracked = &tracker->stages.items[i];
        const LogStage *logged = &tracker->log->stages.items[tracker->audit->log_stages[i]];
        builder.stages[i] = (GraphStage){.name = stage_name(arena, logged, names),
                                         .kind = tracked->is_map ? STAGE_MAP : STAGE_RESULT,
                                         .partitions = tracked->partitions};
        add_datasets(&builder, &builder.stages[i], &reads[i], logged->indeterminate, tracked->rolls_back);
    }
    return (Graph){.datasets = builder.datasets.items,
                   .dataset_count = builder.datasets.count,
                   .stages = builder.stages,
                   .stage_count = tracker->stages.count};
}
