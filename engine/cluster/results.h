// What the user's jobs returned, for a world that runs real tasks.
#pragma once

#include "engine/cluster/world.h"
#include "engine/task/result.h"

typedef struct {
    TaskSettings settings;
    JobResult **by_job; // NULL for a job that has not succeeded
    char *last_failure;
} Results;

// Also makes the settings' folder and the shared folder inside it.
bool results_init(Results *results, const TaskSettings *settings, GError **error);
void results_clear(Results *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, results_clear)

// WorldMethods.finish_stage.
const char *results_finish_stage(Results *results, World *world, int32_t stage, const TaskId *parts,
                                 int32_t count);

// Call when the run is over. A job can still abort or hang after its action, in a checkpoint.
void results_keep_succeeded(Results *results, const EventList *events);
