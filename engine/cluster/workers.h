// An executor's task threads. The scheduler decides how many tasks run at once; each gets a thread.
#pragma once

#include "engine/task/task.h"

typedef struct Workers Workers;

// Called on a task's thread with each park and each report.
typedef void (*TellFunction)(int32_t id, const Event *event, int64_t kept_bytes, void *context);

Workers *workers_new(const TaskSettings *settings, TellFunction tell, void *context);

// Takes over `arena`, which holds what the launch points to.
bool workers_launch(Workers *pool, int32_t id, const Launch *launch, Arena *arena, GError **error);
void workers_resume(Workers *pool, int32_t id, Resume resume);

// Cancels the parked tasks and waits for the others.
void workers_free(Workers *pool);
