// Every thread waits at a barrier. A round of work lets them all through, each takes the next item until none
// is left, and they meet at the barrier again. If an item fails, the items that nobody has taken are dropped.
// A round with no work ends the threads.
#include "faults/explore/thread_pool.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    ThreadPool *pool;
    pthread_t thread;
    Arena *scratch;
} PoolThread;

struct ThreadPool {
    PoolThread *threads;
    int32_t size;
    pthread_barrier_t barrier; // passed once before and once after each round
    PoolWork work;             // NULL: the threads end
    void *context;
    int64_t count;
    atomic_int_fast64_t next;
};

static void take_items(PoolThread *own) {
    ThreadPool *pool = own->pool;
    for (int64_t item = atomic_fetch_add(&pool->next, 1); item < pool->count;
         item = atomic_fetch_add(&pool->next, 1)) {
        arena_reset(own->scratch);
        if (!pool->work(pool->context, (int32_t)(own - pool->threads), item, own->scratch)) {
            atomic_store(&pool->next, pool->count);
        }
    }
}

static void synchronize(ThreadPool *pool) {
    if (pool->size > 1) {
        pthread_barrier_wait(&pool->barrier);
    }
}

static void *serve(void *argument) {
    PoolThread *own = argument;
    for (synchronize(own->pool); own->pool->work; synchronize(own->pool)) {
        take_items(own);
        synchronize(own->pool);
    }
    return NULL;
}

ThreadPool *thread_pool_new(int32_t size) {
    ThreadPool *pool = g_new0(ThreadPool, 1);
    pool->threads = g_new0(PoolThread, size);
    pool->size = size;
    pthread_barrier_init(&pool->barrier, NULL, (unsigned)size);
    for (int32_t i = 0; i < size; i++) {
        PoolThread *own = &pool->threads[i];
        *own = (PoolThread){.pool = pool, .scratch = arena_new()};
        const int failure = i > 0 ? pthread_create(&own->thread, NULL, serve, own) : 0;
        if (failure) {
            g_error("cannot start a thread: %s", g_strerror(failure));
        }
    }
    return pool;
}

void thread_pool_free(ThreadPool *pool) {
    pool->work = NULL;
    synchronize(pool);
    for (int32_t i = 0; i < pool->size; i++) {
        if (i > 0) {
            pthread_join(pool->threads[i].thread, NULL);
        }
        arena_free(pool->threads[i].scratch);
    }
    pthread_barrier_destroy(&pool->barrier);
    g_free(pool->threads);
    g_free(pool);
}

int32_t thread_pool_size(const ThreadPool *pool) {
    return pool->size;
}

void thread_pool_run(ThreadPool *pool, int64_t count, PoolWork work, void *context) {
    pool->work = work;
    pool->context = context;
    pool->count = count;
    atomic_store(&pool->next, 0);
    synchronize(pool);
    take_items(&pool->threads[0]);
    synchronize(pool);
}
