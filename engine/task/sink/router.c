#include "engine/task/sink/router.h"

#include "engine/plan/partition.h"
#include "engine/task/sink/bounds.h"

// The other side of a join may bring the partitioner, and with it keys of a wider or a narrower type.
static ColumnBuffer *load_bounds(Task *task, int32_t sample_stage, const Type *keys) {
    if (sample_stage != NONE) {
        const PlanDataset *sampled =
            plan_dataset(task->settings->plan, task->graph->stages[sample_stage].dataset);
        keys = type_common(task->arena, keys, sampled->key_type);
    }
    g_autoptr(GError) error = NULL;
    ColumnBuffer *bounds = bounds_load(task->settings, sample_stage, keys, &error);
    if (!bounds) {
        task_fail_with(task, error);
    }
    return bounds;
}

Router router_open(const Stream *records) {
    Task *task = records->task;
    Router router = {.partitioner = plan_stage(task->settings->plan, task->launch->task.stage)->partitioner,
                     .map = task->launch->task.partition};
    if (router.partitioner.kind == PARTITIONER_RANGE) {
        router.bounds = load_bounds(task, router.partitioner.sample_stage, records->key_type);
    }
    return router;
}

void router_close(Router *router) {
    g_clear_pointer(&router->bounds, column_buffer_free);
}

void router_route(Router *router, Arena *scratch, const Batch *batch, int32_t *out) {
    const int32_t reducers = router->partitioner.partitions;
    if (router->partitioner.kind == PARTITIONER_RANGE) {
        const Column *bounds = column_buffer_view(router->bounds);
        const Column keys = column_widen(scratch, &batch->key, bounds->type);
        range_partitions(scratch, bounds, router->partitioner.descending, &keys, out);
    } else if (router->partitioner.kind == PARTITIONER_RECORD_HASH) {
        hash_record_partitions(&batch->key, &batch->value, reducers, out);
    } else if (router->partitioner.kind == PARTITIONER_ROUND_ROBIN) {
        int32_t reducer = (int32_t)((round_robin_start(router->map, reducers) + router->routed) % reducers);
        for (int64_t row = 0; row < batch->key.count; row++) {
            out[row] = reducer = reducer + 1 == reducers ? 0 : reducer + 1;
        }
    } else {
        hash_partitions(&batch->key, reducers, out);
    }
    router->routed += batch->key.count;
}
