#include "engine/task/sink/bounds.h"

#include "engine/data/sort/order.h"
#include "engine/plan/dataset.h"
#include "engine/shuffle/scratch_file.h"
#include "engine/task/part.h"
#include "engine/task/result.h"

#include <errno.h>
#include <unistd.h>

// The bounds are kept as one more part of the sample stage.
static TaskId bounds_part(int32_t sample_stage) {
    return (TaskId){sample_stage, NONE, NONE};
}

static bool append_part(BatchBuffer *sample, const TaskSettings *settings, TaskId part, GError **error) {
    g_autoptr(PartReader) reader = part_open(settings, part, error);
    g_autoptr(Arena) arena = arena_new();
    Batch batch;
    while (reader && part_next(reader, arena, &batch, error)) {
        if (batch.key.count == 0) {
            return true;
        }
        batch.key = column_widen(arena, &batch.key, column_buffer_view(sample->keys)->type);
        batch_buffer_append(sample, &batch);
    }
    return false;
}

// As Spark does: a bound wherever the weight so far reaches the next equal share, but no key twice.
static Batch pick_bounds(Arena *arena, const Batch *sample, int32_t partitions) {
    g_autofree int32_t *order = sorted_order(&sample->key, false);
    double step = 0;
    for (int64_t i = 0; i < sample->key.count; i++) {
        step += sample->value.reals[order[i]];
    }
    step /= partitions;
    double weight = 0;
    double target = step;
    int64_t picked = 0;
    for (int64_t i = 0; i < sample->key.count && picked < partitions - 1; i++) {
        weight += sample->value.reals[order[i]];
        if (weight >= target &&
            (picked == 0 || column_compare(&sample->key, order[i], &sample->key, order[picked - 1]) > 0)) {
            order[picked++] = order[i];
            target += step;
        }
    }
    return batch_gather(arena, sample, order, picked);
}

static bool store_bounds(const TaskSettings *settings, int32_t stage, const Batch *sample, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    const int32_t sort = plan_stage(settings->plan, stage)->reader;
    const Batch bounds = pick_bounds(arena, sample, plan_graph(settings->plan)->datasets[sort].partitions);
    g_autofree char *path = part_path(settings, bounds_part(stage));
    unlink(path); // a broken scheduler may finish the job twice
    Quota unlimited = {.limit = INT64_MAX};
    ScratchFile file = {0};
    int64_t size = 0;
    const bool stored = scratch_file_create(&file, path, &unlimited) &&
                        scratch_file_add_batch(&file, arena, &bounds, 0, &size) && scratch_file_flush(&file);
    scratch_file_close(&file);
    return stored || fail_errno(error, "cannot write %s", path);
}

bool sample_finish(const TaskSettings *settings, const TaskId *parts, int32_t count, GError **error) {
    if (count == 0) {
        return true;
    }
    const int32_t stage = parts[0].stage;
    const PlanDataset *sampled =
        plan_dataset(settings->plan, plan_graph(settings->plan)->stages[stage].dataset);
    BatchBuffer sample = batch_buffer_new(sampled->key_type, type_scalar(TYPE_DOUBLE));
    bool done = true;
    for (int32_t i = 0; done && i < count; i++) {
        done = append_part(&sample, settings, parts[i], error);
    }
    const Batch all = batch_buffer_view(&sample);
    done = done && store_bounds(settings, stage, &all, error);
    batch_buffer_free(&sample);
    return done;
}

ColumnBuffer *bounds_load(const TaskSettings *settings, int32_t sample_stage, const Type *type,
                          GError **error) {
    g_autofree char *path = part_path(settings, bounds_part(sample_stage));
    if (sample_stage != NONE && access(path, F_OK) != 0 && errno == ENOENT) {
        fail_input(error, "it was launched before %s had picked the key ranges",
                   plan_graph(settings->plan)->stages[sample_stage].name);
        return NULL;
    }
    BatchBuffer bounds = batch_buffer_new(type, type_scalar(TYPE_DOUBLE));
    const bool loaded =
        sample_stage == NONE || append_part(&bounds, settings, bounds_part(sample_stage), error);
    ColumnBuffer *keys = loaded ? g_steal_pointer(&bounds.keys) : NULL;
    batch_buffer_free(&bounds);
    return keys;
}

// Counts the bounds below each key, by a binary search that takes one step for all the keys at a time.
void range_partitions(Arena *scratch, const Column *bounds, bool descending, const Column *keys,
                      int32_t *out) {
    const int64_t count = keys->count;
    memset(out, 0, sizeof *out * (size_t)count);
    const bool plain_integers = keys->type->kind == TYPE_INT && !keys->nulls && !bounds->nulls;
    const uint64_t *bound_words =
        plain_integers || bounds->count > count ? NULL : leading_words(scratch, bounds);
    const uint64_t *words = bound_words ? leading_words(scratch, keys) : NULL;
    for (int32_t choices = (int32_t)bounds->count + 1; choices > 1; choices -= choices / 2) {
        const int32_t half = choices / 2;
        for (int64_t row = 0; plain_integers && row < count; row++) {
            out[row] += half * (keys->ints[row] > bounds->ints[out[row] + half - 1]);
        }
        for (int64_t row = 0; !plain_integers && row < count; row++) {
            const int32_t bound = out[row] + half - 1;
            const bool words_tell = words && words[row] != bound_words[bound];
            out[row] += half * (G_LIKELY(words_tell) ? words[row] > bound_words[bound]
                                                     : column_compare(keys, row, bounds, bound) > 0);
        }
    }
    for (int64_t row = 0; descending && row < count; row++) {
        out[row] = (int32_t)bounds->count - out[row];
    }
}
