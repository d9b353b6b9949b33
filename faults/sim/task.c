// A simulated attempt: it parks and reports wherever engine/task would.
#include "engine/model/narrow.h"
#include "faults/sim/state.h"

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
        if (same_cached_partition(launch->blocks[i].block, block)) {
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
    const DependencyRange read = dependencies_of_partition(dataset, partition);
    for (int32_t i = read.first; i < read.end; i++) {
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

Event *sim_task_report(SimWorld *world, SimTask *task, EventType type) {
    task->step = STEP_ENDED;
    return announce(world, task, type);
}

void sim_task_fail(SimWorld *world, SimTask *task, Reason reason, const char *text) {
    Event *event = sim_task_report(world, task, EVENT_TASK_FAILED);
    event->reason = reason;
    event->text = text;
}

Event *sim_task_park(SimWorld *world, SimTask *task, Point point) {
    Event *event = announce(world, task, EVENT_TASK_AT);
    event->point = point;
    return event;
}

static void pass_point(SimWorld *world, SimTask *task, Point point, Step next) {
    task->step = next;
    if (task->launch->arming.points & (1U << (unsigned)point)) {
        sim_task_park(world, task, point);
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
        sim_task_fail(world, task, partition->failure, partition->failure_text);
    } else if (task->next_record < launch->arming.record_count &&
               reaches_record(partition, launch->arming.records[task->next_record])) {
        sim_task_park(world, task, POINT_RECORD)->number = launch->arming.records[task->next_record++];
    } else {
        task->step = STEP_WRITE;
    }
}

static void succeed(SimWorld *world, SimTask *task) {
    Event *event = sim_task_report(world, task, EVENT_TASK_SUCCEEDED);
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

static bool is_pushed(const SimWorld *world, int32_t stage) {
    return world->setup->policy.remote_shuffle && world->setup->graph.stages[stage].kind == STAGE_MAP;
}

static void take_step(SimWorld *world, SimTask *task) {
    const int32_t stage = task->launch->task.stage;
    switch (task->step) {
    case STEP_START:
        pass_point(world, task, POINT_START, STEP_READ_CACHE);
        break;
    case STEP_READ_CACHE:
        sim_read_cache(world, task);
        break;
    case STEP_FETCH:
        sim_fetch(world, task);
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
        if (is_pushed(world, stage) && world->executors[task->launch->executor].cut_off) {
            sim_task_fail(world, task, REASON_ERROR, CUT_OFF_FROM_PEERS);
            break;
        }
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
        sim_task_fail(world, task, REASON_KILLED, "the task was killed");
    } else if (resume == RESUME_CANCEL) {
        sim_task_fail(world, task, REASON_CANCELLED, "the task was cancelled");
    } else if (resume == RESUME_DENY_COMMIT) {
        sim_task_fail(world, task, REASON_COMMIT_DENIED, "the commit was denied");
    } else if (resume == RESUME_DISK_FULL) {
        sim_task_fail(world, task, REASON_DISK_FULL, "No space left on device");
    } else if (task->step == STEP_FETCH) {
        sim_try_armed_fetch(world, task, resume != RESUME_CONTINUE);
    }
    run(world, task);
}
