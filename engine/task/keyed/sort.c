#include "engine/data/buffer.h"
#include "engine/data/cells.h"
#include "engine/data/sort/order.h"
#include "engine/task/keyed/held_records.h"
#include "engine/task/keyed/keyed.h"
#include "engine/task/keyed/spill.h"

typedef struct {
    Stream stream;
    bool descending;
    BatchBuffer records;
    int64_t held;
    Spills *spills;
    Stream *sorted;
} Sorter;

static void read_input(Sorter *self) {
    Task *task = self->stream.task;
    int64_t seen = 0;
    Batch batch;
    while (stream_next(self->stream.input, &batch)) {
        batch_buffer_append(&self->records, &batch);
        seen += batch.key.count;
        const Batch all = batch_buffer_view(&self->records);
        task_hold(task, &self->held, batch_buffer_size(&self->records) + all.key.count * ORDER_BYTES_PER_ROW);
        if (self->held > task->share || spill_is_forced(task, seen)) {
            spills_add(self->spills, task, all);
            batch_buffer_clear(&self->records);
        }
    }
    g_clear_pointer(&self->stream.input, stream_close);
}

static bool next_sorted(Stream *stream, Batch *batch) {
    Sorter *self = (Sorter *)stream;
    Task *task = stream->task;
    if (!self->sorted) {
        read_input(self);
        if (task->stopped) {
            return false;
        }
        if (spills_are_empty(self->spills)) {
            self->sorted = sorted_records_stream(task, batch_buffer_view(&self->records), self->descending);
        } else {
            spills_add(self->spills, task, batch_buffer_view(&self->records));
            batch_buffer_free(&self->records);
            task_hold(task, &self->held, 0);
            self->sorted = spills_merge(self->spills, stream);
        }
    }
    const bool more = stream_next(self->sorted, batch);
    if (more) {
        column_prefetch_texts(&batch->value);
    }
    return more;
}

static void release_sorter(Stream *stream) {
    Sorter *self = (Sorter *)stream;
    stream_close(self->sorted);
    spills_free(self->spills);
    batch_buffer_free(&self->records);
    task_hold(stream->task, &self->held, 0);
}

Stream *sort_stream(Stream *input, bool descending) {
    static const StreamClass CLASS = {sizeof(Sorter), next_sorted, release_sorter};
    Sorter *self = stream_over(&CLASS, stream_in_pieces(input));
    self->descending = descending;
    self->records = batch_buffer_new(input->key_type, input->value_type);
    self->spills = spills_new(descending);
    return stream_in_pieces(&self->stream);
}
