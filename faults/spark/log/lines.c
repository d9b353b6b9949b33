#include "faults/spark/log/lines.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

enum {
    CHUNK_BYTES = 512 * 1024,
    CHUNK_COUNT = 4,
    VERY_LONG_LINE_BYTES = 16 * 1024 * 1024,
};

typedef struct {
    size_t length;
    bool ends_part;
    DecodeResult result; // of the part that it ends
    char bytes[CHUNK_BYTES];
} Chunk;

// Chunks circle between the two threads, so the decoder is never far ahead.
typedef struct {
    const LogSource *source;
    GAsyncQueue *empty, *filled;
    Chunk *filling; // the decoder's own
    atomic_bool stopped;
} Pipeline;

static void hand_over(Pipeline *pipeline) {
    g_async_queue_push(pipeline->filled, pipeline->filling);
    pipeline->filling = g_async_queue_pop(pipeline->empty);
    pipeline->filling->length = 0;
    pipeline->filling->ends_part = false;
}

static bool write_chunks(void *sink, const char *bytes, size_t length) {
    Pipeline *pipeline = sink;
    while (length > 0) {
        Chunk *chunk = pipeline->filling;
        const size_t piece = MIN(length, CHUNK_BYTES - chunk->length);
        memcpy(chunk->bytes + chunk->length, bytes, piece);
        chunk->length += piece;
        bytes += piece;
        length -= piece;
        if (chunk->length == CHUNK_BYTES) {
            hand_over(pipeline);
        }
    }
    return !atomic_load(&pipeline->stopped);
}

static void *decode_parts(void *argument) {
    Pipeline *pipeline = argument;
    for (int32_t part = 0; part < (int32_t)pipeline->source->parts->len; part++) {
        const DecodeResult result = log_part_decode(log_source_part(pipeline->source, part),
                                                    (ByteStreams){.write = write_chunks, .sink = pipeline});
        pipeline->filling->ends_part = true;
        pipeline->filling->result = result;
        hand_over(pipeline);
    }
    return NULL;
}

typedef struct {
    const LogSource *source;
    GError **error;
    const LineHandler *handler;
    LogLine line;
    GString *carried; // the start of a line that goes on in the next chunk
    bool passing_over, stopped;
} Splitter;

static bool carry(Splitter *splitter, const char *bytes, size_t length) {
    GString *carried = splitter->carried;
    splitter->passing_over |=
        carried->len >= VERY_LONG_LINE_BYTES && splitter->handler->is_unwanted(carried->str, carried->len);
    if (splitter->passing_over) {
        return true;
    }
    if (carried->len + length > MAX_LINE_BYTES) {
        splitter->stopped = true;
        return fail_input(splitter->error, "%s:%" PRId64 ": the line is longer than the limit of %d MiB",
                          log_source_part(splitter->source, splitter->line.part)->path,
                          splitter->line.number + 1, MAX_LINE_BYTES / (1024 * 1024));
    }
    g_string_append_len(carried, bytes, (gssize)length);
    return true;
}

static bool end_line(Splitter *splitter, const char *bytes, size_t length) {
    if (splitter->carried->len > 0) {
        if (!carry(splitter, bytes, length)) {
            return false;
        }
        bytes = splitter->carried->str;
        length = splitter->carried->len;
    }
    splitter->line.bytes = bytes;
    splitter->line.length = length;
    splitter->line.number++;
    const bool handled = splitter->passing_over || splitter->handler->line(splitter->handler->context,
                                                                           &splitter->line, splitter->error);
    splitter->stopped = !handled;
    splitter->passing_over = false;
    g_string_truncate(splitter->carried, 0);
    return handled;
}

static bool split(void *sink, const char *bytes, size_t length) {
    Splitter *splitter = sink;
    const char *end = bytes + length;
    for (const char *newline; (newline = memchr(bytes, '\n', end - bytes)); bytes = newline + 1) {
        if (!end_line(splitter, bytes, newline - bytes)) {
            return false;
        }
    }
    return carry(splitter, bytes, end - bytes);
}

static bool end_part(Splitter *splitter, DecodeResult result) {
    splitter->line.unfinished = true;
    if (!end_line(splitter, "", 0)) {
        return false;
    }
    splitter->handler->part_ended(splitter->handler->context, splitter->line.part, result);
    splitter->line = (LogLine){.part = splitter->line.part + 1};
    return true;
}

static bool read_in_turn(Splitter *splitter) {
    bool going = true;
    while (going && splitter->line.part < (int32_t)splitter->source->parts->len) {
        const DecodeResult result = log_part_decode(log_source_part(splitter->source, splitter->line.part),
                                                    (ByteStreams){.write = split, .sink = splitter});
        going = !splitter->stopped && end_part(splitter, result);
    }
    return going;
}

static bool read_behind_decoder(Splitter *splitter) {
    g_autofree Chunk *chunks = g_new0(Chunk, CHUNK_COUNT);
    g_autoptr(GAsyncQueue) empty = g_async_queue_new();
    g_autoptr(GAsyncQueue) filled = g_async_queue_new();
    for (int i = 1; i < CHUNK_COUNT; i++) {
        g_async_queue_push(empty, &chunks[i]);
    }
    Pipeline pipeline = {.source = splitter->source, .empty = empty, .filled = filled, .filling = chunks};
    GThread *decoder = g_thread_try_new("decode", decode_parts, &pipeline, splitter->error);
    if (!decoder) {
        return false;
    }
    bool going = true;
    // After a failure the chunks still have to go round, or the decoder would wait for ever.
    for (guint ended = 0; ended < splitter->source->parts->len;) {
        Chunk *chunk = g_async_queue_pop(filled);
        going = going && split(splitter, chunk->bytes, chunk->length) &&
                (!chunk->ends_part || end_part(splitter, chunk->result));
        atomic_store(&pipeline.stopped, !going);
        ended += chunk->ends_part;
        g_async_queue_push(empty, chunk);
    }
    g_thread_join(decoder);
    return going;
}

bool log_lines_read(const LogSource *source, bool decodes_ahead, const LineHandler *handler, GError **error) {
    g_autoptr(GString) carried = g_string_new(NULL);
    Splitter splitter = {.source = source, .error = error, .handler = handler, .carried = carried};
    return decodes_ahead ? read_behind_decoder(&splitter) : read_in_turn(&splitter);
}
