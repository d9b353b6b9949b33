// Where a stage's records end up. A failure stops the task, and then making a sink gives NULL.
#pragma once

#include "engine/task/stream.h"

typedef struct Sink Sink;

typedef struct {
    size_t size; // of the struct that begins with the Sink
    void (*add)(Sink *sink, const Batch *batch);
    void (*finish)(Sink *sink);  // writes the rest
    bool (*commit)(Sink *sink);  // optional; says why it failed through errno
    void (*release)(Sink *sink); // optional
} SinkClass;

struct Sink {
    const SinkClass *class;
    Task *task;
    Arena *arena;      // for the batch at hand
    ScratchFile *file; // the one that a full disk fails
    ScratchFile own_file;
    int64_t part_size;
    bool full; // it wants no more records
};

// The rest of the struct is zeroed.
void *sink_new(const SinkClass *class, Task *task);
// A sink that writes one file; frees the path.
void *sink_with_file(const SinkClass *class, Task *task, char *path);
void sink_free(Sink *sink);

// For a sink whose file is the task's part.
void sink_write_part(Sink *sink, const Batch *batch);
void sink_flush(Sink *sink);

Sink *map_output_sink(const Stream *records, int64_t memory);
int64_t map_output_buffer_size(int32_t reducers); // more memory than this does not help it
Sink *checkpoint_sink(Task *task);
Sink *sample_sink(const Stream *records);
Sink *action_sink(Task *task);
