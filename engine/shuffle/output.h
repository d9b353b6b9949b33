// Writes an output's data and index files. These functions say why they failed through errno.
#pragma once

#include "engine/shuffle/layout.h"
#include "engine/shuffle/scratch_file.h"

typedef struct OutputWriter OutputWriter;

OutputWriter *output_writer_new(const char *folder, OutputName name, int32_t blocks, Quota *quota);
void output_writer_free(OutputWriter *writer); // leaves what it wrote
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputWriter, output_writer_free)

// Blocks may be added to in any order.
bool output_writer_add(OutputWriter *writer, int32_t block, const Batch *batch);

// Writes both files in full, the index under a name that no reader looks for.
bool output_writer_finish(OutputWriter *writer);
// One rename makes the output exist.
bool output_writer_commit(const OutputWriter *writer);

// The blocks that are not empty; in order, once it is finished.
int32_t output_writer_filled_count(const OutputWriter *writer);
int32_t output_writer_filled_block(const OutputWriter *writer, int32_t index);

int64_t output_writer_size(const OutputWriter *writer); // of all its blocks
ScratchFile *output_writer_data_file(OutputWriter *writer);
