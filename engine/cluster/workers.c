// Normally a launch goes to an idle thread, or to a new one. The task runs, parks whenever it needs the
// driver's word, and goes on when resumed. The thread then becomes idle, and sends the task's report.
//
// - A resume comes before the thread has begun to wait: it is kept for it.
// - A resume names no running task: it is ignored.
// - No thread can be started: the launch fails.
// - The pool closes: each task is cancelled where it is parked, or where it next parks.
#include "engine/cluster/workers.h"

#include "engine/task/stack.h"

#include <pthread.h>

typedef struct {
    Workers *pool;
    pthread_t thread;
    pthread_cond_t wake;
    int32_t id; // of its task, or NONE when it is idle
    Launch launch;
    Arena *arena;
    bool answered;
    Resume resume;
} Worker;

struct Workers {
    TaskRunner *runner;
    TellFunction tell;
    void *context;
    pthread_mutex_t lock; // guards `closing` and each worker's task and answer
    GPtrArray *all;
    int32_t stage_count;
    Snapshot **inputs;   // by stage: the last that a launch brought
    GPtrArray *replaced; // earlier ones, which running tasks still read
    bool closing;
};

Workers *workers_new(const TaskSettings *settings, TellFunction tell, void *context) {
    Workers *pool = g_new0(Workers, 1);
    pool->runner = task_runner_new(settings);
    pool->tell = tell;
    pool->context = context;
    pool->all = g_ptr_array_new_with_free_func(g_free);
    pool->stage_count = plan_graph(settings->plan)->stage_count;
    pool->inputs = g_new0(Snapshot *, pool->stage_count);
    pool->replaced = g_ptr_array_new_with_free_func(g_free);
    pthread_mutex_init(&pool->lock, NULL);
    return pool;
}

static Resume park(void *context, const Event *event) {
    Worker *worker = context;
    Workers *pool = worker->pool;
    pool->tell(worker->id, event, 0, pool->context);
    pthread_mutex_lock(&pool->lock);
    while (!worker->answered && !pool->closing) {
        pthread_cond_wait(&worker->wake, &pool->lock);
    }
    const Resume resume = worker->answered ? worker->resume : RESUME_CANCEL;
    worker->answered = false;
    pthread_mutex_unlock(&pool->lock);
    return resume;
}

static bool wait_for_task(Worker *worker) {
    Workers *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    while (worker->id == NONE && !pool->closing) {
        pthread_cond_wait(&worker->wake, &pool->lock);
    }
    const bool given = worker->id != NONE;
    pthread_mutex_unlock(&pool->lock);
    return given;
}

static void *work(void *context) {
    Worker *worker = context;
    Workers *pool = worker->pool;
    while (wait_for_task(worker)) {
        const int32_t id = worker->id;
        g_autoptr(Arena) arena = worker->arena;
        TaskUsage usage;
        const Event report = task_run(pool->runner, &worker->launch, park, worker, &usage, arena);
        // Idle before it reports, so that the launch which the report leads to finds this thread.
        pthread_mutex_lock(&pool->lock);
        worker->id = NONE;
        worker->arena = NULL;
        pthread_mutex_unlock(&pool->lock);
        pool->tell(id, &report, usage.kept_bytes, pool->context);
    }
    return NULL;
}

static Worker *find_worker(const Workers *pool, int32_t id) {
    for (guint i = 0; i < pool->all->len; i++) {
        Worker *worker = pool->all->pdata[i];
        if (worker->id == id) {
            return worker;
        }
    }
    return NULL;
}

static Worker *add_worker(Workers *pool, GError **error) {
    Worker *worker = g_new0(Worker, 1);
    worker->pool = pool;
    worker->id = NONE;
    pthread_cond_init(&worker->wake, NULL);
    if (!start_task_thread(&worker->thread, 0, work, worker, error)) {
        g_free(worker);
        return NULL;
    }
    g_ptr_array_add(pool->all, worker);
    return worker;
}

static bool is_being_read(const Workers *pool, const Snapshot *snapshot) {
    for (guint i = 0; i < pool->all->len; i++) {
        const Worker *worker = pool->all->pdata[i];
        if (worker->id != NONE && worker->launch.inputs[snapshot->stage] == snapshot) {
            return true;
        }
    }
    return false;
}

// Keeps the inputs that a launch brings, and returns them together with those that came before.
static const Snapshot *const *merge_inputs(Workers *pool, const Snapshot *const *news, Arena *arena) {
    for (int32_t s = 0; s < pool->stage_count; s++) {
        if (news[s] && pool->inputs[s]) {
            g_ptr_array_add(pool->replaced, pool->inputs[s]);
        }
        if (news[s]) {
            pool->inputs[s] = g_memdup2(news[s], snapshot_size(news[s]->partitions));
        }
    }
    for (guint i = pool->replaced->len; i-- > 0;) {
        if (!is_being_read(pool, pool->replaced->pdata[i])) {
            g_ptr_array_remove_index_fast(pool->replaced, i);
        }
    }
    return arena_copy(arena, (const void *)pool->inputs, sizeof(Snapshot *) * (size_t)pool->stage_count);
}

bool workers_launch(Workers *pool, int32_t id, const Launch *launch, Arena *arena, GError **error) {
    pthread_mutex_lock(&pool->lock);
    Worker *worker = find_worker(pool, NONE);
    worker = worker ? worker : add_worker(pool, error);
    if (worker) {
        worker->launch = *launch;
        worker->launch.inputs = merge_inputs(pool, launch->inputs, arena);
        worker->id = id;
        worker->arena = g_steal_pointer(&arena);
    }
    pthread_mutex_unlock(&pool->lock);
    if (worker) {
        pthread_cond_signal(&worker->wake);
    }
    arena_free(arena);
    return worker != NULL;
}

void workers_resume(Workers *pool, int32_t id, Resume resume) {
    pthread_mutex_lock(&pool->lock);
    Worker *worker = find_worker(pool, id);
    if (worker) {
        worker->answered = true;
        worker->resume = resume;
        pthread_cond_signal(&worker->wake);
    }
    pthread_mutex_unlock(&pool->lock);
}

void workers_free(Workers *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    for (guint i = 0; i < pool->all->len; i++) {
        Worker *worker = pool->all->pdata[i];
        pthread_cond_signal(&worker->wake);
        pthread_join(worker->thread, NULL);
        pthread_cond_destroy(&worker->wake);
    }
    g_ptr_array_unref(pool->all);
    for (int32_t s = 0; s < pool->stage_count; s++) {
        g_free(pool->inputs[s]);
    }
    g_free((void *)pool->inputs);
    g_ptr_array_unref(pool->replaced);
    pthread_mutex_destroy(&pool->lock);
    task_runner_free(pool->runner);
    g_free(pool);
}
