// A pipeline is opened and read by recursion, so the stack that a task needs grows with its depth.
#pragma once

#include "engine/base/error.h"

#include <pthread.h>
#include <stdint.h>

typedef void *ThreadFunction(void *context);

// Starts a thread with room for a pipeline that is `depth` datasets deep; 0 stands for a shallow one.
bool start_task_thread(pthread_t *thread, int32_t depth, ThreadFunction *function, void *context,
                       GError **error);

// Calls the function at once if the pipeline is shallow, and else on a thread of its own, which it waits for.
bool call_with_stack_for(int32_t depth, ThreadFunction *function, void *context, GError **error);
