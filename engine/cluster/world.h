// What the sequencer acts on: real processes, the in-process reference run, or a model.
//
// Only `start`, `resume` and the two waits are called while a task is moving. Everything else happens once
// all tasks have settled, and is complete when it returns. A world that breaks sets `error`, and from then
// on its waits return nothing.
#pragma once

#include "engine/shuffle/push.h"
#include "engine/shuffle/store.h"
#include "engine/task/launch.h"

typedef struct World World;

typedef struct {
    // `id` counts launches from 0. The launch outlives the task.
    void (*start)(World *world, int32_t id, const Launch *launch);
    void (*resume)(World *world, int32_t id, Resume resume);
    // Blocks until a moving task parks (task_at, commit_requested) or reports. Each such event is returned
    // once, and lives as long as the world.
    const Event *(*wait_for)(World *world, int32_t id);
    const Event *(*wait_for_any)(World *world, int32_t *id);

    // Its tasks are never heard of again. Without a shuffle service its disk goes too.
    void (*kill_executor)(World *world, int32_t executor);
    // Kills the host's shuffle service, if any, and deletes the disks of all its executors' incarnations.
    void (*kill_host)(World *world, int32_t host, bool restart);
    void (*stop_executor)(World *world, int32_t executor);
    void (*continue_executor)(World *world, int32_t executor);
    // Replaces a dead executor, or lets a continued one rejoin with its old tasks and files still in place.
    void (*add_executor)(World *world, int32_t executor, int32_t incarnation);
    // While it is cut, no fetch or push to or from it succeeds. It is mended before it is killed.
    void (*cut_executor)(World *world, int32_t executor, bool cut);
    // One executor sends another an intact output or cache block, and keeps its own files.
    void (*transfer)(World *world, const Transfer *transfer);

    void (*damage_output)(World *world, TaskId task, Copy copy, Reason damage, OutputFiles files);
    void (*evict_block)(World *world, const CachedCopy *block);
    // Asks whoever serves each registered copy. `bad` comes in true where that process cannot answer.
    void (*check_outputs)(World *world, const Snapshot *snapshot, bool *bad);

    // A ResultStage's job has succeeded with these parts. Returns NULL, or why the job aborts after all.
    // A take's stage is finished once, after its last round.
    const char *(*finish_stage)(World *world, int32_t stage, const TaskId *parts, int32_t count);
} WorldMethods;

struct World {
    const WorldMethods *methods;
    GError *error;
};

// A task that the machine let down says nothing about recovery, so it fails the world and is never judged.
void world_check_report(World *world, const Event *report, Resume last_answer);
