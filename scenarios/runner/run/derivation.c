#include "scenarios/runner/run/derivation.h"

#include "engine/model/narrow.h"
#include "engine/plan/dataset.h"

#include <string.h>

// A key of both tables below; what a use leaves out is 0.
typedef struct {
    int32_t numbers[4];
} Key;

typedef struct {
    Derivation derivation;
    const Results *run;
    const Plan *plan;
    const Graph *graph;
    Arena *arena;
    GHashTable *tasks;   // by stage, partition and attempt: one more than the index
    GHashTable *counted; // by stage and partition: one more than the first task that counts
    GHashTable *visited; // task, dataset, partition and role
    // By Snapshot, and by role: whether any of its copies skipped combining.
    GHashTable *read[ROLE_COUNTS + 1];
} Walker;

static guint hash_key(const void *key) {
    guint hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(((const Key *)key)->numbers); i++) {
        hash = hash * 1000003U + (guint)((const Key *)key)->numbers[i];
    }
    return hash;
}

static gboolean keys_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Key)) == 0;
}

static int32_t look_up(GHashTable *table, Key key) {
    return GPOINTER_TO_INT(g_hash_table_lookup(table, &key)) - 1;
}

static bool insert(Walker *walker, GHashTable *table, Key key, int32_t task) {
    return g_hash_table_insert(table, arena_copy(walker->arena, &key, sizeof key), GINT_TO_POINTER(task + 1));
}

// Only what has succeeded can be registered, cached or read.
static int32_t find_task(const Walker *walker, TaskId id) {
    const int32_t task = look_up(walker->tasks, (Key){{id.stage, id.partition, id.attempt}});
    g_assert(task != NONE);
    return task;
}

static const Launch *launch_of(const Walker *walker, int32_t task) {
    return walker->run->tasks.items[task].launch;
}

static void walk_partition(Walker *walker, int32_t task, DatasetPartition at, Role role);
static void walk_task(Walker *walker, int32_t task, Role role);

static void walk_parts(Walker *walker, int32_t stage, Role role) {
    for (int32_t i = 0; i < walker->run->parts[stage].count; i++) {
        walk_task(walker, find_task(walker, walker->run->parts[stage].items[i]), role);
    }
}

static void note_map_output(Walker *walker, int32_t task) {
    const TaskId id = launch_of(walker, task)->task;
    const PlanStage *stage = plan_stage(walker->plan, id.stage);
    const Key partition = {{id.stage, id.partition}};
    const int32_t first = look_up(walker->counted, partition);
    if (first == NONE) {
        insert(walker, walker->counted, partition, task);
    } else {
        *ARENA_PUSH(walker->arena, walker->derivation.mixed) = (MixedCopies){first, task};
    }
    if (stage->map_side_combine && plan_dataset(walker->plan, stage->reader)->combine.with) {
        *ARENA_PUSH(walker->arena, walker->derivation.folds) =
            (DerivedFold){task, {stage->reader, id.partition, true}, false};
    }
}

static void walk_task(Walker *walker, int32_t task, Role role) {
    if (!insert(walker, walker->visited, (Key){{task, NONE, NONE, role}}, task)) {
        return;
    }
    const TaskId id = launch_of(walker, task)->task;
    const GraphStage *stage = &walker->graph->stages[id.stage];
    Role *known = &walker->derivation.roles[task];
    *known = *known == ROLE_COUNTS ? ROLE_COUNTS : role;
    walk_partition(walker, task, (DatasetPartition){stage->dataset, id.partition}, role);
    if (stage->kind != STAGE_MAP) {
        return;
    }
    const Partitioner *partitioner = &plan_stage(walker->plan, id.stage)->partitioner;
    if (partitioner->kind == PARTITIONER_RANGE && partitioner->sample_stage != NONE &&
        insert(walker, walker->visited, (Key){{NONE, partitioner->sample_stage}}, task)) {
        walk_parts(walker, partitioner->sample_stage, ROLE_SUPPORTS);
    }
    if (role == ROLE_COUNTS) {
        note_map_output(walker, task);
    }
}

// Returns whether any of the copies skipped combining.
static bool walk_shuffle(Walker *walker, const Snapshot *snapshot, Role role) {
    void *uncombined = NULL;
    if (!snapshot || g_hash_table_lookup_extended(walker->read[role], snapshot, NULL, &uncombined)) {
        return uncombined != NULL;
    }
    bool skipped = false;
    for (int32_t map = 0; map < snapshot->partitions; map++) {
        if (snapshot->copies[map].attempt != NONE) {
            const int32_t writer =
                find_task(walker, (TaskId){snapshot->stage, map, snapshot->copies[map].attempt});
            skipped |= launch_of(walker, writer)->arming.skip_combine;
            walk_task(walker, writer, role);
        }
    }
    g_hash_table_insert(walker->read[role], (void *)snapshot, GINT_TO_POINTER(skipped));
    return skipped;
}

// The task that wrote the checkpoint or the cache block which a launch reads in place of a partition, or
// NONE.
static int32_t find_writer(const Walker *walker, const Launch *launch, DatasetPartition at) {
    const int32_t stage = walker->graph->datasets[at.dataset].checkpoint_stage;
    if (stage != NONE && launch->inputs[stage]) {
        return find_task(walker,
                         (TaskId){stage, at.partition, launch->inputs[stage]->copies[at.partition].attempt});
    }
    for (int32_t i = 0; i < launch->block_count; i++) {
        const CachedCopy *copy = &launch->blocks[i];
        if (copy->block.dataset == at.dataset && copy->block.partition == at.partition) {
            return find_task(walker, copy->writer);
        }
    }
    return NONE;
}

static bool walk_inputs(Walker *walker, int32_t task, DatasetPartition at, Role role) {
    const GraphDataset *dataset = &walker->graph->datasets[at.dataset];
    bool uncombined = false;
    for (int32_t i = 0; i < dataset->dependency_count; i++) {
        const Dependency *dependency = &dataset->dependencies[i];
        if (dependency->kind == DEPENDENCY_SHUFFLE) {
            uncombined |= walk_shuffle(walker, launch_of(walker, task)->inputs[dependency->stage], role);
            continue;
        }
        const PartitionRange parents = narrow_parents(walker->graph, dataset, dependency, at.partition);
        for (int32_t parent = parents.first; parent < parents.end; parent++) {
            walk_partition(walker, task, (DatasetPartition){dependency->parent, parent}, role);
        }
    }
    return uncombined;
}

static void walk_partition(Walker *walker, int32_t task, DatasetPartition at, Role role) {
    if (!insert(walker, walker->visited, (Key){{task, at.dataset, at.partition, role}}, task)) {
        return;
    }
    const int32_t writer = find_writer(walker, launch_of(walker, task), at);
    if (writer != NONE) {
        walk_task(walker, writer, ROLE_SUPPORTS); // the rest of what it computed is beside the point
        walk_partition(walker, writer, at, role);
        return;
    }
    const bool uncombined = walk_inputs(walker, task, at, role);
    if (role != ROLE_COUNTS) {
        return;
    }
    walker->derivation.roles[task] = ROLE_COUNTS;
    if (walker->graph->datasets[at.dataset].indeterminate) {
        *ARENA_PUSH(walker->arena, walker->derivation.draws) = (Draw){task, at};
    }
    if (plan_dataset(walker->plan, at.dataset)->combine.with) {
        *ARENA_PUSH(walker->arena, walker->derivation.folds) =
            (DerivedFold){task, {at.dataset, at.partition, false}, uncombined};
    }
}

Derivation derivation_of(const Results *run, int32_t stage, Arena *arena) {
    g_autoptr(GHashTable) tasks = g_hash_table_new(hash_key, keys_equal);
    g_autoptr(GHashTable) counted = g_hash_table_new(hash_key, keys_equal);
    g_autoptr(GHashTable) visited = g_hash_table_new(hash_key, keys_equal);
    g_autoptr(GHashTable) read_in_support = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) read_for_result = g_hash_table_new(NULL, NULL);
    Walker walker = {.derivation = {.roles = ARENA_NEW(arena, Role, run->tasks.count)},
                     .run = run,
                     .plan = run->settings.plan,
                     .graph = plan_graph(run->settings.plan),
                     .arena = arena,
                     .tasks = tasks,
                     .counted = counted,
                     .visited = visited,
                     .read = {[ROLE_SUPPORTS] = read_in_support, [ROLE_COUNTS] = read_for_result}};
    for (int32_t task = 0; task < run->tasks.count; task++) {
        const Launch *launch = launch_of(&walker, task);
        if (launch) {
            insert(&walker, tasks, (Key){{launch->task.stage, launch->task.partition, launch->task.attempt}},
                   task);
        }
    }
    walk_parts(&walker, stage, ROLE_COUNTS);
    return walker.derivation;
}
