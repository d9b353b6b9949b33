#include "engine/codec/decompressor.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    GZIP_OR_ZLIB = 32 + MAX_WBITS,
    MAX_XZ_MEMORY_BYTES = 256 * 1024 * 1024, // four times what `xz -9` needs
};

struct Decompressor {
    Compression compression;
    bool in_frame;
    z_stream zlib;
    bz_stream bzip2;
    lzma_stream xz;
    ZSTD_DCtx *zstd;
    LZ4F_dctx *lz4;
};

Decompressor *decompressor_new(Compression compression) {
    Decompressor *decompressor = g_new0(Decompressor, 1);
    decompressor->compression = compression;
    return decompressor;
}

// Each library takes a state that was never started.
void decompressor_free(Decompressor *decompressor) {
    if (decompressor) {
        inflateEnd(&decompressor->zlib);
        BZ2_bzDecompressEnd(&decompressor->bzip2);
        lzma_end(&decompressor->xz);
        ZSTD_freeDCtx(decompressor->zstd);
        LZ4F_freeDecompressionContext(decompressor->lz4);
        g_free(decompressor);
    }
}

static bool start_frame(Decompressor *decompressor) {
    switch (decompressor->compression) {
    case COMPRESSION_DEFLATE:
        return (decompressor->zlib.state ? inflateReset(&decompressor->zlib)
                                         : inflateInit2(&decompressor->zlib, GZIP_OR_ZLIB)) == Z_OK;
    case COMPRESSION_BZIP2:
        BZ2_bzDecompressEnd(&decompressor->bzip2);
        return BZ2_bzDecompressInit(&decompressor->bzip2, 0, 0) == BZ_OK;
    case COMPRESSION_XZ:
        return lzma_stream_decoder(&decompressor->xz, MAX_XZ_MEMORY_BYTES, 0) == LZMA_OK;
    case COMPRESSION_ZSTD:
        return decompressor->zstd || (decompressor->zstd = ZSTD_createDCtx());
    case COMPRESSION_LZ4_FRAMES:
        return decompressor->lz4 ||
               !LZ4F_isError(LZ4F_createDecompressionContext(&decompressor->lz4, LZ4F_VERSION));
    }
    g_assert_not_reached();
}

static bool zlib_step(z_stream *stream, DecompressStep *step) {
    stream->next_in = step->in;
    stream->avail_in = step->in_length;
    stream->next_out = step->out;
    stream->avail_out = step->out_length;
    const int status = inflate(stream, Z_NO_FLUSH);
    step->in_length -= stream->avail_in;
    step->out_length -= stream->avail_out;
    step->ends_frame = status == Z_STREAM_END;
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
}

static bool bzip2_step(bz_stream *stream, DecompressStep *step) {
    stream->next_in = (char *)step->in;
    stream->avail_in = step->in_length;
    stream->next_out = (char *)step->out;
    stream->avail_out = step->out_length;
    const int status = BZ2_bzDecompress(stream);
    step->in_length -= stream->avail_in;
    step->out_length -= stream->avail_out;
    step->ends_frame = status == BZ_STREAM_END;
    return status == BZ_OK || status == BZ_STREAM_END;
}

static bool xz_step(lzma_stream *stream, DecompressStep *step) {
    stream->next_in = step->in;
    stream->avail_in = step->in_length;
    stream->next_out = step->out;
    stream->avail_out = step->out_length;
    const lzma_ret status = lzma_code(stream, LZMA_RUN);
    step->in_length -= stream->avail_in;
    step->out_length -= stream->avail_out;
    step->ends_frame = status == LZMA_STREAM_END;
    return status == LZMA_OK || status == LZMA_STREAM_END;
}

static bool zstd_step(ZSTD_DCtx *context, DecompressStep *step) {
    ZSTD_inBuffer in = {step->in, step->in_length, 0};
    ZSTD_outBuffer out = {step->out, step->out_length, 0};
    const size_t pending = ZSTD_decompressStream(context, &out, &in);
    *step = (DecompressStep){step->in, in.pos, step->out, out.pos, pending == 0};
    return !ZSTD_isError(pending);
}

static bool lz4_step(LZ4F_dctx *context, DecompressStep *step) {
    const size_t pending =
        LZ4F_decompress(context, step->out, &step->out_length, step->in, &step->in_length, NULL);
    step->ends_frame = pending == 0;
    return !LZ4F_isError(pending);
}

static bool continue_frame(Decompressor *decompressor, DecompressStep *step) {
    switch (decompressor->compression) {
    case COMPRESSION_DEFLATE:
        return zlib_step(&decompressor->zlib, step);
    case COMPRESSION_BZIP2:
        return bzip2_step(&decompressor->bzip2, step);
    case COMPRESSION_XZ:
        return xz_step(&decompressor->xz, step);
    case COMPRESSION_ZSTD:
        return zstd_step(decompressor->zstd, step);
    case COMPRESSION_LZ4_FRAMES:
        return lz4_step(decompressor->lz4, step);
    }
    g_assert_not_reached();
}

bool decompressor_step(Decompressor *decompressor, DecompressStep *step) {
    if (!decompressor->in_frame && !start_frame(decompressor)) {
        *step = (DecompressStep){.in = step->in, .out = step->out};
        return false;
    }
    const bool sound = continue_frame(decompressor, step);
    decompressor->in_frame = !step->ends_frame;
    return sound;
}
