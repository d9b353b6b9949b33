#include "faults/sim/state.h"

static SimWorld *sim_of(World *world) {
    return (SimWorld *)world;
}

SimTask *sim_find_task(const SimWorld *world, TaskId id) {
    SimTask *const *latest = world->stages[id.stage].latest;
    SimTask *task = latest ? latest[id.partition] : NULL;
    while (task && task->launch->task.attempt != id.attempt) {
        task = task->earlier;
    }
    return task;
}

bool sim_copy_is_readable(const SimWorld *world, int32_t stage, int32_t partition, Copy copy) {
    const SimTask *writer = sim_find_task(world, (TaskId){stage, partition, copy.attempt});
    return writer && writer->committed && !writer->damaged &&
           (world->setup->policy.remote_shuffle ||
            copy.incarnation >= world->executors[copy.executor].first_with_disk);
}

static void start(World *world, int32_t id, const Launch *launch) {
    SimWorld *sim = sim_of(world);
    SimStage *stage = &sim->stages[launch->task.stage];
    if (!stage->latest) {
        stage->latest =
            ARENA_NEW(sim->arena, SimTask *, sim->setup->graph.stages[launch->task.stage].partitions);
    }
    SimTask *task = ARENA_NEW(sim->arena, SimTask, 1);
    task->launch = launch;
    task->earlier = stage->latest[launch->task.partition];
    stage->latest[launch->task.partition] = task;
    // A launch on a dead executor takes a number and is never started.
    while (sim->tasks.count <= id) {
        *ARENA_PUSH(sim->arena, sim->tasks) = NULL;
    }
    sim->tasks.items[id] = task;
    sim->first_unheard = MIN(sim->first_unheard, id);
    sim_task_start(sim, task);
}

static void resume(World *world, int32_t id, Resume answer) {
    SimWorld *sim = sim_of(world);
    sim->first_unheard = MIN(sim->first_unheard, id);
    sim_task_resume(sim, sim->tasks.items[id], answer);
}

static const Event *wait_for(World *world, int32_t id) {
    SimTask *task = sim_of(world)->tasks.items[id];
    g_assert(task->unheard);
    return g_steal_pointer(&task->unheard);
}

static const Event *wait_for_any(World *world, int32_t *id) {
    SimWorld *sim = sim_of(world);
    for (;; sim->first_unheard++) {
        g_assert(sim->first_unheard < sim->tasks.count);
        const SimTask *task = sim->tasks.items[sim->first_unheard];
        if (task && task->unheard) {
            *id = sim->first_unheard;
            return wait_for(world, *id);
        }
    }
}

static void kill_executor(World *world, int32_t number) {
    SimWorld *sim = sim_of(world);
    SimExecutor *executor = &sim->executors[number];
    executor->stopped = false;
    executor->first_with_process = executor->incarnation + 1;
    if (!sim->setup->policy.shuffle_service) {
        executor->first_with_disk = executor->incarnation + 1;
    }
    sim->losses++;
}

static void kill_host(World *world, int32_t host, bool restart G_GNUC_UNUSED) {
    SimWorld *sim = sim_of(world);
    for (int32_t number = 0; number < sim->setup->cluster.executors; number++) {
        if (cluster_host_of(&sim->setup->cluster, number) == host) {
            sim->executors[number].first_with_disk = sim->executors[number].incarnation + 1;
        }
    }
    sim->losses++;
}

static void stop_executor(World *world, int32_t number) {
    sim_of(world)->executors[number].stopped = true;
}

static void continue_executor(World *world, int32_t number) {
    sim_of(world)->executors[number].stopped = false;
}

static void add_executor(World *world, int32_t number, int32_t incarnation) {
    sim_of(world)->executors[number].incarnation = incarnation;
}

static void cut_executor(World *world, int32_t number, bool cut) {
    sim_of(world)->executors[number].cut_off = cut;
    sim_of(world)->losses++;
}

// A copy is at every address that a launch is given for it, for as long as that disk lasts.
static void transfer(World *world G_GNUC_UNUSED, const Transfer *move G_GNUC_UNUSED) {}

static void damage_output(World *world, TaskId id, Copy copy, Reason damage G_GNUC_UNUSED,
                          OutputFiles files G_GNUC_UNUSED) {
    SimWorld *sim = sim_of(world);
    SimTask *writer = sim_find_task(sim, (TaskId){id.stage, id.partition, copy.attempt});
    if (writer && writer->committed) {
        writer->damaged = true;
        sim->losses++;
    }
}

static void evict_block(World *world, const CachedCopy *block) {
    SimWorld *sim = sim_of(world);
    SimTask *writer = block->writer.attempt == NONE ? NULL : sim_find_task(sim, block->writer);
    if (writer) {
        *ARENA_PUSH(sim->arena, writer->evicted) = block->block;
    }
}

static void check_outputs(World *world, const Snapshot *snapshot, bool *bad) {
    for (int32_t map = 0; map < snapshot->partitions; map++) {
        const Copy copy = snapshot->copies[map];
        if (copy.attempt != NONE && !sim_copy_is_readable(sim_of(world), snapshot->stage, map, copy)) {
            bad[map] = true;
        }
    }
}

static const char *finish_stage(World *world G_GNUC_UNUSED, int32_t stage G_GNUC_UNUSED,
                                const TaskId *parts G_GNUC_UNUSED, int32_t count G_GNUC_UNUSED) {
    return NULL;
}

static const WorldMethods METHODS = {
    .start = start,
    .resume = resume,
    .wait_for = wait_for,
    .wait_for_any = wait_for_any,
    .kill_executor = kill_executor,
    .kill_host = kill_host,
    .stop_executor = stop_executor,
    .continue_executor = continue_executor,
    .add_executor = add_executor,
    .cut_executor = cut_executor,
    .transfer = transfer,
    .damage_output = damage_output,
    .evict_block = evict_block,
    .check_outputs = check_outputs,
    .finish_stage = finish_stage,
};

World *sim_world_new(const SimModel *model, Arena *arena) {
    const Setup *setup = model->setup;
    SimWorld *sim = ARENA_NEW(arena, SimWorld, 1);
    sim->world.methods = &METHODS;
    sim->model = model;
    sim->setup = setup;
    sim->arena = arena;
    sim->executors = ARENA_NEW(arena, SimExecutor, setup->cluster.executors);
    sim->stages = ARENA_NEW(arena, SimStage, setup->graph.stage_count);
    sim->visits = ARENA_NEW(arena, int32_t *, setup->graph.dataset_count);
    return &sim->world;
}
