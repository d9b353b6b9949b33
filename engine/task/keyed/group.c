// groupByKey's accumulator is the list of a key's values, so it needs no table: sorting lines the lists up.
#include "engine/data/buffer.h"
#include "engine/data/cells.h"
#include "engine/data/format.h"
#include "engine/task/keyed/compare_keys.h"
#include "engine/task/keyed/keyed.h"

enum {
    LONGEST_KEY_SHOWN = 100
};

bool fail_for_large_key(Task *task, int32_t dataset, const Column *keys, int64_t row) {
    g_autoptr(GString) key = g_string_new(NULL);
    column_format(key, keys, row);
    g_autofree char *shown = g_utf8_make_valid(key->str, (gssize)MIN(key->len, LONGEST_KEY_SHOWN));
    g_autofree char *limit = g_format_size_full((guint64)task_whole_limit(task), G_FORMAT_SIZE_IEC_UNITS);
    return task_fail(task, REASON_ERROR,
                     "the group of key %s%s in %s does not fit in its %s of memory; combine the values with "
                     "reduceByKey or aggregateByKey, salt the key, or raise cluster.memory",
                     shown, key->len > LONGEST_KEY_SHOWN ? "..." : "", task->graph->datasets[dataset].name,
                     limit);
}

typedef struct {
    Stream stream;
    int32_t dataset;
    BatchBuffer groups; // a key for each group, and all their values; the last group may go on
    BatchBuffer spare;
    int64_t last_start; // of the last group's values
    int64_t held;
} Grouper;

// Lists the rows whose key differs from the one before. Returns how many.
static int64_t find_starts(const Column *keys, const Column *earlier, int32_t *starts) {
    starts[0] = 0;
    int64_t count = earlier->count == 0 || column_compare(earlier, earlier->count - 1, keys, 0) != 0;
    const TypeKind plain = plain_kind(keys, keys);
    for (int32_t row = 1; row < keys->count; row++) {
        starts[count] = row;
        count += compare_keys(plain, keys, row, keys, row - 1) != 0;
    }
    return count;
}

static void drop_finished_groups(Grouper *self) {
    const Batch old = batch_buffer_view(&self->groups);
    if (old.key.count > 1) {
        Arena *arena = self->stream.arena;
        const Batch last = {
            column_slice(arena, &old.key, old.key.count - 1, 1),
            column_slice(arena, &old.value, self->last_start, old.value.count - self->last_start)};
        const BatchBuffer kept = self->spare;
        self->spare = self->groups;
        self->groups = kept;
        batch_buffer_append(&self->groups, &last);
        batch_buffer_clear(&self->spare);
    }
}

// Adds a batch, if there is one, and returns the span of each group now held.
static Span *add_groups(Grouper *self, const Batch *batch) {
    const Batch before = batch_buffer_view(&self->groups);
    int32_t *starts = ARENA_TAKE(self->stream.arena, int32_t, batch ? batch->key.count : 0);
    const int64_t added = batch ? find_starts(&batch->key, &before.key, starts) : 0;
    Span *spans = ARENA_TAKE(self->stream.arena, Span, before.key.count + added);
    int64_t end = before.value.count + (batch ? batch->key.count : 0);
    self->last_start = added ? before.value.count + starts[added - 1] : 0;
    for (int64_t i = added - 1; i >= 0; i--) {
        const int64_t start = before.value.count + starts[i];
        spans[before.key.count + i] = (Span){start, end - start};
        end = start;
    }
    if (before.key.count > 0) {
        spans[0] = (Span){0, end};
    }
    if (batch) {
        column_buffer_append_rows(self->groups.keys, &batch->key, starts, added);
        column_buffer_append(self->groups.values, &batch->value);
    }
    return spans;
}

static bool next_groups(Stream *stream, Batch *batch) {
    Grouper *self = (Grouper *)stream;
    Task *task = stream->task;
    if (stream->input->ended) {
        return false;
    }
    drop_finished_groups(self);
    Batch sorted;
    const bool more = stream_next(stream->input, &sorted);
    Span *spans = add_groups(self, more ? &sorted : NULL);
    const Batch held = batch_buffer_view(&self->groups);
    task_hold(task, &self->held, batch_buffer_size(&self->groups));
    const int64_t limit = task_whole_limit(task);
    for (int64_t i = 0; self->held > limit && i < held.key.count; i++) {
        if (column_range_size(&held.value, spans[i].start, spans[i].length) > limit) {
            return fail_for_large_key(task, self->dataset, &held.key, i);
        }
    }
    const int64_t finished = held.key.count - more;
    batch->key = column_slice(stream->arena, &held.key, 0, finished);
    batch->value = (Column){.type = stream->value_type,
                            .count = finished,
                            .spans = spans,
                            .children = arena_copy(stream->arena, &held.value, sizeof held.value)};
    return true;
}

static void release_grouper(Stream *stream) {
    Grouper *self = (Grouper *)stream;
    batch_buffer_free(&self->groups);
    batch_buffer_free(&self->spare);
    task_hold(stream->task, &self->held, 0);
}

Stream *group_stream(Stream *input, int32_t dataset) {
    static const StreamClass CLASS = {sizeof(Grouper), next_groups, release_grouper};
    Grouper *self = stream_over(&CLASS, sort_stream(input, false));
    self->stream.value_type = type_array(input->task->arena, input->value_type);
    self->dataset = dataset;
    self->groups = batch_buffer_new(input->key_type, input->value_type);
    self->spare = batch_buffer_new(input->key_type, input->value_type);
    return &self->stream;
}
