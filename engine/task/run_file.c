#include "engine/task/run_file.h"

#include "engine/shuffle/codec.h"

enum {
    RUN_BATCH_BYTES = 64 * 1024 // a merge holds a batch of each run
};

static ReadStatus read_run(void *source, char *to, size_t length) {
    RunReader *reader = source;
    reader->offset += (int64_t)length;
    return read_file_range(reader->descriptor, to, length, reader->offset - (int64_t)length);
}

void run_reader_open(RunReader *reader, int descriptor, Extent run) {
    *reader = (RunReader){.descriptor = descriptor, .offset = run.offset};
    frame_reader_start(&reader->frames, read_run, reader, (uint64_t)run.offset, 0, run.length);
}

void run_reader_close(RunReader *reader) {
    frame_reader_free(&reader->frames);
}

ReadStatus run_reader_next(RunReader *reader, Arena *arena, const Type *key, const Type *value,
                           Batch *batch) {
    *batch = (Batch){{.type = key}, {.type = value}};
    if (frame_reader_at_end(&reader->frames)) {
        return READ_OK;
    }
    const char *payload = NULL;
    const ReadStatus status = frame_reader_next(&reader->frames, &payload);
    if (status == READ_OK &&
        !batch_decode(arena, (Text){payload, reader->frames.payload_length}, key, value, batch)) {
        return READ_DAMAGED;
    }
    return status;
}

bool write_run(ScratchFile *file, Stream *input, Extent *run, int64_t *largest_batch) {
    Task *task = input->task;
    if (!file->pending && !scratch_file_create_temporary(file, task->disk, task->quota)) {
        return task_fail_to_write(task);
    }
    *run = (Extent){scratch_file_size(file), 0};
    g_autoptr(Arena) scratch = arena_new();
    Batch batch;
    while (stream_next(input, &batch)) {
        for (int64_t start = 0; start < batch.key.count;) {
            arena_reset(scratch);
            const Batch piece = batch_slice(scratch, &batch, start,
                                            batch_rows_within(&batch, start, BATCH_ROWS, RUN_BATCH_BYTES));
            const int64_t size = batch_size(&piece);
            *largest_batch = MAX(*largest_batch, size);
            if (!scratch_file_add_batch(file, scratch, &piece, (uint64_t)run->offset, &run->length)) {
                return task_fail_to_write(task);
            }
            start += piece.key.count;
        }
    }
    return !task->stopped && (scratch_file_flush(file) || task_fail_to_write(task));
}

typedef struct {
    Stream stream;
    RunReader reader;
    ScratchFile own_file;
} RunStream;

static bool next_from_run(Stream *stream, Batch *batch) {
    const ReadStatus status = run_reader_next(&((RunStream *)stream)->reader, stream->arena, stream->key_type,
                                              stream->value_type, batch);
    if (status != READ_OK) {
        return task_fail(stream->task, REASON_TESTBED, "cannot read a spill back: %s",
                         read_status_text(status));
    }
    return batch->key.count > 0;
}

static void release_run(Stream *stream) {
    RunStream *self = (RunStream *)stream;
    run_reader_close(&self->reader);
    scratch_file_discard(&self->own_file);
}

Stream *run_stream(const Stream *like, const ScratchFile *file, Extent run) {
    static const StreamClass CLASS = {sizeof(RunStream), next_from_run, release_run};
    RunStream *self = stream_new(&CLASS, like->task, like->key_type, like->value_type);
    run_reader_open(&self->reader, file->descriptor, run);
    return &self->stream;
}

Stream *spooled_stream(Stream *input) {
    ScratchFile file = {0};
    Extent run = {0};
    int64_t largest_batch = 0;
    write_run(&file, input, &run, &largest_batch);
    Stream *stream = run_stream(input, &file, run);
    ((RunStream *)stream)->own_file = file;
    stream_close(input);
    return stream;
}
