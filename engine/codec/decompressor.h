// The streaming decoders of several libraries, behind one call. Frames may follow one another.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    COMPRESSION_DEFLATE, // in gzip's wrapping or zlib's
    COMPRESSION_BZIP2,
    COMPRESSION_ZSTD,
    COMPRESSION_XZ,
    COMPRESSION_LZ4_FRAMES, // what the lz4 command writes, which is neither Spark's form nor Hadoop's
} Compression;

typedef struct Decompressor Decompressor;

Decompressor *decompressor_new(Compression compression);
void decompressor_free(Decompressor *decompressor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decompressor, decompressor_free)

typedef struct {
    const uint8_t *in;
    size_t in_length;
    uint8_t *out;
    size_t out_length;
    bool ends_frame;
} DecompressStep;

// Sets both lengths to what it used, and `ends_frame`. False on damage.
bool decompressor_step(Decompressor *decompressor, DecompressStep *step);
