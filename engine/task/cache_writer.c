#include "engine/task/cache_writer.h"

#include "engine/shuffle/output.h"

typedef struct {
    Stream stream;
    BlockId block;
    OutputWriter *output;
} CacheWriter;

static bool next_to_cache(Stream *stream, Batch *batch) {
    CacheWriter *self = (CacheWriter *)stream;
    Task *task = stream->task;
    const bool more = stream_next(stream->input, batch);
    if (task->stopped) {
        return false;
    }
    if (!self->output) {
        self->output =
            output_writer_new(task->disk, output_of_cache(self->block, task->launch->task), 1, task->quota);
    }
    if (!self->output || !(more ? output_writer_add(self->output, 0, batch)
                                : output_writer_finish(self->output) && output_writer_commit(self->output))) {
        return task_fail_to_write(task);
    }
    if (!more) {
        *ARENA_PUSH(task->arena, task->cached) = self->block;
    }
    return more;
}

static void release_cache_writer(Stream *stream) {
    output_writer_free(((CacheWriter *)stream)->output);
}

Stream *caching_stream(Stream *input, int32_t dataset, int32_t partition) {
    static const StreamClass CLASS = {sizeof(CacheWriter), next_to_cache, release_cache_writer};
    CacheWriter *self = stream_over(&CLASS, input);
    self->block = (BlockId){dataset, partition, input->task->launch->executor};
    return &self->stream;
}
