// A run is one block of batches in a file without an index: a spill, or a ResultStage's part.
#pragma once

#include "engine/shuffle/layout.h"
#include "engine/task/stream.h"

// All zeros is a closed one. It must not move while it is open.
typedef struct {
    int descriptor;
    int64_t offset;
    FrameReader frames;
} RunReader;

// The frames were sealed with the run's offset as their seed. The descriptor stays the caller's.
void run_reader_open(RunReader *reader, int descriptor, Extent run);
void run_reader_close(RunReader *reader);

// A batch of no rows is the end.
ReadStatus run_reader_next(RunReader *reader, Arena *arena, const Type *key, const Type *value, Batch *batch);

// Writes the rest of `input` to the end of a temporary file, which it creates if need be.
bool write_run(ScratchFile *file, Stream *input, Extent *run, int64_t *largest_batch);

// Reads a run back, with the types of `like`. The file must outlive the stream.
Stream *run_stream(const Stream *like, const ScratchFile *file, Extent run);

// Computes all of `input` into a temporary file at once, and gives it back from there.
Stream *spooled_stream(Stream *input);
