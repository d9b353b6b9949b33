// A simulated attempt: it parks and reports wherever engine/task would.
#include "engine/model/narrow.h"
#include "faults/sim/state.h"

static bool same_partition(BlockId a, BlockId b) {
    return a.dataset == b.dataset && a.partition == b.partition;
}

static bool first_visit(SimWorld *world, int32_t dataset, int32_t partition) {
    if (!world->model->shared[dataset]) {
        return true;
    }
    if (!world->visits[dataset]) {
        world->visits[dataset] =
            ARENA_NEW(world->arena, int32_t, world->setup->graph.datasets[dataset].partitions);
    }
    const bool first = world->visits[dataset][partition] != world->walks;
    world->visits[dataset][partition] = world->walks;
    return first;
}

static bool is_given(const Launch *launch, const GraphDataset *dataset, BlockId block) {
    if (dataset->checkpoint_stage != NONE && launch->inputs[dataset->checkpoint_stage]) {
        return true;
    }
    for (int32_t i = 0; dataset->cached && i < launch->block_count; i++) {
        if (same_partition(launch->blocks[i].block, block)) {
            return true;
        }
    }
    return false;
}

// Lists the shuffles that computing a partition reads, and the cache blocks that it stores.
static void walk_lineage(SimWorld *world, SimTask *task, int32_t index, int32_t partition) {
    const Graph *graph = &world->setup->graph;
    const GraphDataset *dataset = &graph->datasets[index];
    const BlockId block = {index, partition, task->launch->executor};
    if (!first_visit(world, index, partition) || is_given(task->launch, dataset, block)) {
        return;
    }
    for (int32_t i = 0; i < dataset->dependency_count; i++) {
        const Dependency *dependency = &dataset->dependencies[i];
        if (dependency->kind == DEPENDENCY_SHUFFLE) {
            *ARENA_PUSH(world->arena, task->reads) = (ShuffleRead){dependency->stage, partition};
            continue;
        }
        const PartitionRange parents = narrow_parents(graph, dataset, dependency, partition);
        for (int32_t parent = parents.first; parent < parents.end; parent++) {
            walk_lineage(world, task, dependency->parent, parent);
        }
    }
    if (dataset->cached) {
        *ARENA_PUSH(world->arena, task->stores) = block;
    }
}

static Event *announce(SimWorld *world, SimTask *task, EventType type) {
    Event *event = ARENA_NEW(world->arena, Event, 1);
    event->type = type;
    event->task = task->launch->task;
    event->executor = task->launch->executor;
    event->incarnation = task->launch->incarnation;
    task->unheard = event;
    return event;
}

static Event *report(SimWorld *world, SimTask *task, EventType type) {
    task->step = STEP_ENDED;
    return announce(world, task, type);
}

static void fail(SimWorld *world, SimTask *task, Reason reason, const char *text) {
    Event *event = report(world, task, EVENT_TASK_FAILED);
    event->reason = reason;
    event->text = text;
}

static Event *park(SimWorld *world, SimTask *task, Point point) {
    Event *event = announce(world, task, EVENT_TASK_AT);
    event->point = point;
    return event;
}

static void pass_point(SimWorld *world, SimTask *task, Point point, Step next) {
    task->step = next;
    if (task->launch->arming.points & (1U << (unsigned)point)) {
        park(world, task, point);
    }
}

static bool block_is_readable(const SimWorld *world, const Launch *launch, const CachedCopy *copy) {
    const SimTask *writer = copy->writer.attempt == NONE ? NULL : sim_find_task(world, copy->writer);
    if (!writer) {
        return false;
    }
    for (int32_t i = 0; i < writer->evicted.count; i++) {
        if (same_partition(writer->evicted.items[i], copy->block)) {
            return false;
        }
    }
    const SimExecutor *holder = &world->executors[copy->block.executor];
    const bool local = copy->block.executor == launch->executor && copy->incarnation == launch->incarnation;
    const bool served = copy->incarnation >= holder->first_with_process && !holder->stopped;
    return copy->incarnation >= holder->first_with_disk && (local || served);
}

static void read_cache(SimWorld *world, SimTask *task) {
    const Launch *launch = task->launch;
    ARENA_LIST(BlockId) gone = {0};
    for (int32_t i = 0; i < launch->block_count; i++) {
        if (!block_is_readable(world, launch, &launch->blocks[i])) {
            *ARENA_PUSH(world->arena, gone) = launch->blocks[i].block;
        }
    }
    task->step = STEP_FETCH;
    if (gone.count > 0) {
        Event *event = report(world, task, EVENT_CACHE_MISSED);
        event->blocks = gone.items;
        event->count = gone.count;
    }
}

// The lowest map partition from `from` on whose copy cannot be read, or the number of partitions.
static int32_t next_unreadable(SimWorld *world, const Snapshot *snapshot, int32_t from) {
    Unreadable *scan = &world->stages[snapshot->stage].unreadable;
    if (scan->snapshot != snapshot || scan->losses != world->losses) {
        scan->snapshot = snapshot;
        scan->losses = world->losses;
        scan->maps.count = 0;
        for (int32_t map = 0; map < snapshot->partitions; map++) {
            if (!sim_copy_is_readable(world, snapshot->stage, map, snapshot->copies[map])) {
                *ARENA_PUSH(world->arena, scan->maps) = map;
            }
        }
    }
    int32_t low = 0;
    int32_t high = scan->maps.count;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if (scan->maps.items[middle] < from) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < scan->maps.count ? scan->maps.items[low] : snapshot->partitions;
}

static int32_t next_armed(const Arming *arming, const Snapshot *snapshot, int32_t from) {
    int32_t lowest = snapshot->partitions;
    for (int32_t i = 0; i < arming->fetch_count; i++) {
        const int32_t map = arming->fetches[i].partition == NONE ? from : arming->fetches[i].partition;
        if (arming->fetches[i].stage == snapshot->stage && map >= from) {
            lowest = MIN(lowest, map);
        }
    }
    return lowest;
}

static TaskId wanted_copy(const SimTask *task) {
    const int32_t stage = task->reads.items[task->read].stage;
    const Snapshot *snapshot = task->launch->inputs[stage];
    return (TaskId){stage, task->map, snapshot ? snapshot->copies[task->map].attempt : NONE};
}

static void fail_fetch(SimWorld *world, SimTask *task) {
    Event *event = report(world, task, EVENT_FETCH_FAILED);
    event->copy = wanted_copy(task);
    event->text = event->copy.attempt == NONE ? "no output is registered" : "the block could not be read";
}

// Passes over every block whose fetch succeeds unseen, so a task costs its faults and not its maps.
static void fetch(SimWorld *world, SimTask *task) {
    for (; task->read < task->reads.count; task->read++, task->map = 0) {
        const ShuffleRead read = task->reads.items[task->read];
        const Snapshot *snapshot = task->launch->inputs[read.stage];
        if (!snapshot) {
            fail_fetch(world, task);
            return;
        }
        for (;; task->map++) {
            const int32_t armed = next_armed(&task->launch->arming, snapshot, task->map);
            const int32_t unreadable = next_unreadable(world, snapshot, task->map);
            task->map = MIN(armed, unreadable);
            if (task->map == snapshot->partitions) {
                break;
            }
            const bool registered = snapshot->copies[task->map].attempt != NONE;
            if (registered && sim_block_is_empty(world->model, read.stage, task->map, read.reducer)) {
                continue;
            }
            if (registered && task->map == armed) {
                Event *parked = park(world, task, POINT_FETCH);
                parked->copy = wanted_copy(task);
                parked->number = read.reducer;
            } else {
                fail_fetch(world, task);
            }
            return;
        }
    }
    task->step = STEP_AFTER_FETCH;
}

static void try_armed_fetch(SimWorld *world, SimTask *task, bool spoiled) {
    const int32_t stage = task->reads.items[task->read].stage;
    if (!spoiled &&
        sim_copy_is_readable(world, stage, task->map, task->launch->inputs[stage]->copies[task->map])) {
        task->map++;
        task->tries = 0;
    } else if (task->tries++ == world->setup->policy.fetch_retries) {
        fail_fetch(world, task);
    }
}

static bool reaches_record(const PartitionModel *partition, int64_t record) {
    return !partition->measured || partition->usage.records_computed >= record;
}

static void compute(SimWorld *world, SimTask *task) {
    const Launch *launch = task->launch;
    const PartitionModel *partition =
        sim_model_partition(world->model, launch->task.stage, launch->task.partition);
    if (partition->failure != REASON_NONE) {
        fail(world, task, partition->failure, partition->failure_text);
    } else if (task->next_record < launch->arming.record_count &&
               reaches_record(partition, launch->arming.records[task->next_record])) {
        park(world, task, POINT_RECORD)->number = launch->arming.records[task->next_record++];
    } else {
        task->step = STEP_WRITE;
    }
}

static void succeed(SimWorld *world, SimTask *task) {
    Event *event = report(world, task, EVENT_TASK_SUCCEEDED);
    event->blocks = task->stores.items;
    event->count = task->stores.count;
    if (world->setup->policy.checksums && world->setup->graph.stages[event->task.stage].kind == STAGE_MAP) {
        event->digest = task->digest = sim_output_digest(world, task->launch);
    }
    const PartitionModel *partition =
        sim_model_partition(world->model, event->task.stage, event->task.partition);
    event->metrics = &partition->metrics;
    const int64_t every = task->launch->arming.spill_every;
    if (every > 0) {
        TaskMetrics *metrics = arena_copy(world->arena, event->metrics, sizeof *metrics);
        metrics->spills += partition->measured ? partition->usage.most_records_held / every : 1;
        event->metrics = metrics;
    }
}

static void take_step(SimWorld *world, SimTask *task) {
    const int32_t stage = task->launch->task.stage;
    switch (task->step) {
    case STEP_START:
        pass_point(world, task, POINT_START, STEP_READ_CACHE);
        break;
    case STEP_READ_CACHE:
        read_cache(world, task);
        break;
    case STEP_FETCH:
        fetch(world, task);
        break;
    case STEP_AFTER_FETCH:
        pass_point(world, task, POINT_AFTER_FETCH, STEP_RECORDS);
        break;
    case STEP_RECORDS:
        compute(world, task);
        break;
    case STEP_WRITE:
        pass_point(world, task, POINT_WRITE, STEP_BEFORE_COMMIT);
        break;
    case STEP_BEFORE_COMMIT:
        pass_point(world, task, POINT_BEFORE_COMMIT, STEP_ASK_TO_COMMIT);
        break;
    case STEP_ASK_TO_COMMIT:
        task->step = STEP_COMMIT;
        if (world->setup->graph.stages[stage].commits) {
            announce(world, task, EVENT_COMMIT_REQUESTED);
        }
        break;
    case STEP_COMMIT:
        task->committed = true;
        // A faulty scheduler may have handed this copy out before it was written.
        world->stages[stage].unreadable.snapshot = NULL;
        pass_point(world, task, POINT_AFTER_COMMIT, STEP_REPORT);
        break;
    case STEP_REPORT:
        succeed(world, task);
        break;
    case STEP_ENDED:
        g_assert_not_reached();
    }
}

static void run(SimWorld *world, SimTask *task) {
    while (!task->unheard) {
        take_step(world, task);
    }
}

void sim_task_start(SimWorld *world, SimTask *task) {
    const TaskId id = task->launch->task;
    world->walks++;
    walk_lineage(world, task, world->setup->graph.stages[id.stage].dataset, id.partition);
    run(world, task);
}

void sim_task_resume(SimWorld *world, SimTask *task, Resume resume) {
    if (resume == RESUME_DIE) {
        fail(world, task, REASON_KILLED, "the task was killed");
    } else if (resume == RESUME_CANCEL) {
        fail(world, task, REASON_CANCELLED, "the task was cancelled");
    } else if (resume == RESUME_DENY_COMMIT) {
        fail(world, task, REASON_COMMIT_DENIED, "the commit was denied");
    } else if (resume == RESUME_DISK_FULL) {
        fail(world, task, REASON_DISK_FULL, "No space left on device");
    } else if (task->step == STEP_FETCH) {
        try_armed_fetch(world, task, resume != RESUME_CONTINUE);
    }
    run(world, task);
}
