#include "engine/task/keyed/held_records.h"

#include "engine/data/cells.h"
#include "engine/data/sort/order.h"
#include "engine/task/keyed/packed_records.h"
#include "engine/task/keyed/ranked_records.h"

typedef struct {
    Stream stream;
    Batch records;
    int32_t *order; // NULL for the order that they are in
    int64_t given;
} Records;

static bool next_records(Stream *stream, Batch *batch) {
    Records *self = (Records *)stream;
    const int64_t count = MIN(self->records.key.count - self->given, BATCH_ROWS);
    if (count == 0) {
        return false;
    }
    *batch = self->order ? batch_gather(stream->arena, &self->records, self->order + self->given, count)
                         : batch_slice(stream->arena, &self->records, self->given, count);
    self->given += count;
    if (self->order && stream->key_type->kind == TYPE_STRING) { // whoever compares them would wait for each
        texts_move_to(stream->arena, batch->key.texts, count);
    }
    return true;
}

static void release_records(Stream *stream) {
    g_free(((Records *)stream)->order);
}

Stream *records_stream(Task *task, Batch records) {
    static const StreamClass CLASS = {sizeof(Records), next_records, release_records};
    Records *self = stream_new(&CLASS, task, records.key.type, records.value.type);
    self->records = records;
    return &self->stream;
}

Stream *sorted_records_stream(Task *task, Batch records, bool descending) {
    Stream *stream = packed_records_stream(task, records, descending);
    stream = stream ? stream : ranked_records_stream(task, records, descending);
    if (stream) {
        return stream;
    }
    stream = records_stream(task, records);
    ((Records *)stream)->order = sorted_order(&records.key, descending);
    return stream;
}
