// Normally a launch is only noted, and its task runs on the caller's thread when it is waited for.
//
// - A disk cannot be made, or a task misses a file, which no fault here explains: the world keeps the error,
//   and every later wait returns NULL.
#include "engine/cluster/inline_world.h"

#include "engine/base/files.h"

typedef struct {
    World world;
    Arena *arena;
    Results *results;
    TaskRunner *runner;
    ARENA_LIST(const Launch *) launches;
} Inline;

static void start(World *world, int32_t id, const Launch *launch) {
    Inline *self = (Inline *)world;
    g_assert(id == self->launches.count); // no launch can fail here
    *ARENA_PUSH(self->arena, self->launches) = launch;
}

// Nothing is armed, so this is a commit request, and with no twins there is nobody to lose it to.
static Resume grant_commit(void *context G_GNUC_UNUSED, const Event *event G_GNUC_UNUSED) {
    return RESUME_CONTINUE;
}

static const Event *wait_for(World *world, int32_t id) {
    Inline *self = (Inline *)world;
    if (world->error) {
        return NULL;
    }
    g_autoptr(Arena) arena = arena_new();
    const Event report = task_run(self->runner, self->launches.items[id], grant_commit, NULL, arena);
    if (report.type != EVENT_TASK_SUCCEEDED && report.type != EVENT_TASK_FAILED) {
        fail_testbed(&world->error, "the run without faults lost a file: %s",
                     report.text ? report.text : "a cache block");
        return NULL;
    }
    world_check_report(world, &report, RESUME_CONTINUE);
    Event *kept = ARENA_NEW(self->arena, Event, 1);
    *kept = event_clone(self->arena, &report);
    return world->error ? NULL : kept;
}

static const char *finish_stage(World *world, int32_t stage, const TaskId *parts, int32_t count) {
    return results_finish_stage(((Inline *)world)->results, world, stage, parts, count);
}

// In the fixed order and with no faults, the sequencer calls nothing else.
static const WorldMethods METHODS = {.start = start, .wait_for = wait_for, .finish_stage = finish_stage};

World *inline_world_new(const Setup *setup, Results *results) {
    Arena *arena = arena_new();
    Inline *self = ARENA_NEW(arena, Inline, 1);
    *self = (Inline){{&METHODS, NULL}, arena, results, task_runner_new(&results->settings), {0}};
    for (int32_t e = 0; e < setup->cluster.executors && !self->world.error; e++) {
        g_autofree char *disk = store_disk_path(results->settings.folder, e, 0);
        make_folder(disk, &self->world.error);
    }
    return &self->world;
}

void inline_world_free(World *world) {
    Inline *self = (Inline *)world;
    g_clear_error(&world->error);
    task_runner_free(self->runner);
    arena_free(self->arena);
}
