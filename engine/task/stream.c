#include "engine/task/stream.h"

enum {
    PIECE_BYTES = 512 * 1024
};

void *stream_new(const StreamClass *class, Task *task, const Type *key_type, const Type *value_type) {
    Stream *stream = g_malloc0(class->size);
    *stream = (Stream){
        .class = class, .task = task, .key_type = key_type, .value_type = value_type, .arena = arena_new()};
    return stream;
}

void *stream_over(const StreamClass *class, Stream *input) {
    Stream *stream = stream_new(class, input->task, input->key_type, input->value_type);
    stream->input = input;
    return stream;
}

void stream_close(Stream *stream) {
    while (stream) {
        if (stream->class->release) {
            stream->class->release(stream);
        }
        Stream *input = stream->input;
        arena_free(stream->arena);
        g_free(stream);
        stream = input;
    }
}

static bool may_go_on(Task *task) {
    const GiveUp *give_up = &task->settings->give_up;
    if (give_up->now && give_up->now(give_up->context)) {
        task_fail(task, REASON_TESTBED, "the run was given up");
    }
    return !task->stopped;
}

bool stream_next(Stream *stream, Batch *batch) {
    while (!stream->ended && may_go_on(stream->task)) {
        arena_reset(stream->arena);
        stream->ended = !stream->class->next(stream, batch);
        if (!stream->ended && !stream->task->stopped && batch->key.count > 0) {
            return true;
        }
    }
    return false;
}

typedef struct {
    Stream stream;
    Batch whole;
    int64_t taken;  // of `whole`
    int64_t passed; // in all
    int32_t next_point;
} Slicer;

static bool next_slice(Slicer *slicer, int64_t most_rows, Batch *batch) {
    if (slicer->taken == slicer->whole.key.count) {
        slicer->taken = 0;
        if (!stream_next(slicer->stream.input, &slicer->whole)) {
            return false;
        }
    }
    const int64_t rows = batch_rows_within(&slicer->whole, slicer->taken, most_rows, PIECE_BYTES);
    *batch = batch_slice(slicer->stream.arena, &slicer->whole, slicer->taken, rows);
    slicer->taken += rows;
    slicer->passed += rows;
    return true;
}

static bool next_piece(Stream *stream, Batch *batch) {
    Slicer *slicer = (Slicer *)stream;
    const int64_t every = stream->task->launch->arming.spill_every;
    return next_slice(slicer, every > 0 ? every - slicer->passed % every : INT64_MAX, batch);
}

Stream *stream_in_pieces(Stream *input) {
    static const StreamClass CLASS = {sizeof(Slicer), next_piece, NULL};
    return stream_over(&CLASS, input);
}

static bool next_counted(Stream *stream, Batch *batch) {
    const bool more = stream_next(stream->input, batch);
    stream->task->usage.records_computed += more ? batch->key.count : 0;
    return more;
}

Stream *stream_counted(Stream *input) {
    static const StreamClass CLASS = {sizeof(Stream), next_counted, NULL};
    return stream_over(&CLASS, input);
}

static bool next_up_to_point(Stream *stream, Batch *batch) {
    Slicer *slicer = (Slicer *)stream;
    const Arming *arming = &stream->task->launch->arming;
    int64_t most_rows = INT64_MAX;
    for (; slicer->next_point < arming->record_count && !stream->task->stopped; slicer->next_point++) {
        if (arming->records[slicer->next_point] > slicer->passed) {
            most_rows = arming->records[slicer->next_point] - slicer->passed;
            break;
        }
        Event event = task_event(stream->task, EVENT_TASK_AT);
        event.point = POINT_RECORD;
        event.number = slicer->passed;
        task_park(stream->task, event);
    }
    return !stream->task->stopped && next_slice(slicer, most_rows, batch);
}

Stream *stream_with_record_points(Stream *input) {
    static const StreamClass CLASS = {sizeof(Slicer), next_up_to_point, NULL};
    return stream_over(&CLASS, input);
}
