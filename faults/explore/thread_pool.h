// Threads that outlive the searches they serve, as a scheduler process that one of them started must.
#pragma once

#include "engine/base/arena.h"

#include <stdbool.h>

typedef struct ThreadPool ThreadPool;

// The caller is thread 0, so a pool of one starts nothing.
ThreadPool *thread_pool_new(int32_t size);
void thread_pool_free(ThreadPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThreadPool, thread_pool_free)

int32_t thread_pool_size(const ThreadPool *pool);

// Calls `work` once for each item below `count`, starting them in order, and returns when all are done.
// After a call has returned false, no more are started. `scratch` is the thread's own, and is empty.
typedef bool (*PoolWork)(void *context, int32_t thread, int64_t item, Arena *scratch);
void thread_pool_run(ThreadPool *pool, int64_t count, PoolWork work, void *context);
