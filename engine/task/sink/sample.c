// An even sample of a partition's keys, of the size that Spark's RangePartitioner takes.
#include "engine/data/buffer.h"
#include "engine/plan/dataset.h"
#include "engine/task/part.h"
#include "engine/task/sink/sink.h"

#include <math.h>

enum {
    KEYS_PER_RANGE = 20,
    MOST_KEYS = 1000000,
    OVERSAMPLING = 3,
};

// A reservoir that works out how many records to skip (Li's algorithm L), so most cost nothing.
typedef struct {
    Sink sink;
    ColumnBuffer *keys;
    int32_t capacity;
    int64_t next_pick; // a record's number
    double threshold;
    Random random;
} Sampler;

static double uniform(Random *random) {
    return ((double)(random_next(random) >> 12U) + 0.5) * 0x1p-52;
}

static void skip_to_next_pick(Sampler *self) {
    self->threshold *= exp(log(uniform(&self->random)) / self->capacity);
    const double skipped = floor(log(uniform(&self->random)) / log1p(-self->threshold));
    self->next_pick += 1 + (int64_t)fmin(skipped, 0x1p60);
}

static void add_sampled(Sink *sink, const Batch *batch) {
    Sampler *self = (Sampler *)sink;
    arena_reset(sink->arena);
    const int64_t first = sink->task->metrics.records;
    const Column filling =
        column_slice(sink->arena, &batch->key, 0, CLAMP(self->capacity - first, 0, batch->key.count));
    column_buffer_append(self->keys, &filling);
    sink->task->metrics.records += batch->key.count;
    for (; self->next_pick < sink->task->metrics.records; skip_to_next_pick(self)) {
        const Column picked = column_slice(sink->arena, &batch->key, self->next_pick - first, 1);
        column_buffer_replace(self->keys, NONE, &(int32_t){random_below(&self->random, self->capacity)},
                              &picked);
    }
}

static void finish_sample(Sink *sink) {
    const Column *keys = column_buffer_view(((Sampler *)sink)->keys);
    const Column weights = column_new(sink->arena, type_scalar(TYPE_DOUBLE), keys->count);
    for (int64_t i = 0; i < keys->count; i++) {
        weights.reals[i] = (float)((double)sink->task->metrics.records / (double)keys->count);
    }
    sink_write_part(sink, &(Batch){*keys, weights});
    sink_flush(sink);
}

static void release_sampler(Sink *sink) {
    column_buffer_free(((Sampler *)sink)->keys);
}

Sink *sample_sink(const Stream *records) {
    static const SinkClass CLASS = {sizeof(Sampler), add_sampled, finish_sample, NULL, release_sampler};
    Task *task = records->task;
    const TaskId id = task->launch->task;
    Sampler *self = sink_with_file(&CLASS, task, part_path(task->settings, id));
    if (!self) {
        return NULL;
    }
    const int64_t ranges =
        task->graph->datasets[plan_stage(task->settings->plan, id.stage)->reader].partitions;
    const int64_t parts = task->graph->stages[id.stage].partitions;
    self->keys = column_buffer_new(records->key_type);
    self->capacity = (int32_t)((OVERSAMPLING * MIN(KEYS_PER_RANGE * ranges, MOST_KEYS) + parts - 1) / parts);
    // Not seeded by the attempt, so that a retry leaves the bounds as they would have been.
    self->random.state = random_mix(task->settings->seed + 1) + (uint64_t)id.partition;
    self->threshold = 1;
    self->next_pick = self->capacity - 1;
    skip_to_next_pick(self);
    return &self->sink;
}
