#include "faults/spark/log/codecs.h"

#include "engine/codec/decompressor.h"

#include <glib.h>
#include <lz4.h>
#include <lzf.h>
#include <snappy-c.h>
#include <stdint.h>
#include <string.h>
#include <xxhash.h>

enum {
    PIECE_BYTES = 128 * 1024,
    MAX_BLOCK_BYTES = 64 * 1024 * 1024, // twice the largest block that lz4-java can write
};

typedef struct {
    const ByteStreams *streams;
    GByteArray *input;
    size_t taken; // from the front of `input`
    GByteArray *output;
    bool read_failed;
} Decoder;

static const uint8_t *unread(const Decoder *decoder) {
    return decoder->input->data + decoder->taken;
}

static size_t unread_length(const Decoder *decoder) {
    return decoder->input->len - decoder->taken;
}

// Whether `length` unread bytes are there, after reading on if need be.
static bool have(Decoder *decoder, size_t length) {
    GByteArray *input = decoder->input;
    while (unread_length(decoder) < length) {
        g_byte_array_remove_range(input, 0, decoder->taken);
        decoder->taken = 0;
        const guint kept = input->len;
        g_byte_array_set_size(input, kept + PIECE_BYTES);
        const ssize_t got = decoder->streams->read(decoder->streams->source, input->data + kept, PIECE_BYTES);
        g_byte_array_set_size(input, kept + MAX(got, 0));
        if (got <= 0) {
            decoder->read_failed |= got < 0;
            return false;
        }
    }
    return true;
}

static bool starts_with(Decoder *decoder, const char *magic) {
    return have(decoder, strlen(magic)) && memcmp(unread(decoder), magic, strlen(magic)) == 0;
}

static char *output_room(Decoder *decoder, size_t length) {
    return (char *)g_byte_array_set_size(decoder->output, MAX(length, 1))->data;
}

static DecodeResult emit(const Decoder *decoder, const void *bytes, size_t length) {
    return decoder->streams->write(decoder->streams->sink, bytes, length) ? DECODE_WHOLE : DECODE_STOPPED;
}

static uint32_t big_endian(const uint8_t *bytes, int width) {
    uint32_t value = 0;
    for (int i = 0; i < width; i++) {
        value = value << 8U | bytes[i];
    }
    return value;
}

static uint32_t little_endian(const uint8_t *bytes) {
    return GUINT32_SWAP_LE_BE(big_endian(bytes, 4));
}

static DecodeResult plain_piece(Decoder *decoder) {
    const DecodeResult result = emit(decoder, unread(decoder), unread_length(decoder));
    decoder->taken = decoder->input->len;
    return result;
}

// lz4-java's own blocks: the magic, a token, two lengths and a checksum.
static DecodeResult lz4_block(Decoder *decoder) {
    enum {
        HEADER = 21,
        METHOD_STORED = 0x10
    };
    static const uint32_t CHECKSUM_SEED = 0x9747b28cU;
    static const uint32_t CHECKSUM_BITS = 0x0fffffffU;
    if (!have(decoder, HEADER)) {
        return DECODE_CUT_OFF;
    }
    const bool stored = (unread(decoder)[8] & 0xf0U) == METHOD_STORED;
    const uint32_t packed = little_endian(unread(decoder) + 9);
    const uint32_t length = little_endian(unread(decoder) + 13);
    const uint32_t checksum = little_endian(unread(decoder) + 17);
    if (!starts_with(decoder, "LZ4Block") || MAX(packed, length) > MAX_BLOCK_BYTES ||
        (stored && packed != length)) {
        return DECODE_DAMAGED;
    }
    if (!have(decoder, HEADER + packed)) {
        return DECODE_CUT_OFF;
    }
    const char *bytes = (const char *)unread(decoder) + HEADER;
    decoder->taken += HEADER + packed;
    if (!stored) {
        char *room = output_room(decoder, length);
        if (LZ4_decompress_safe(bytes, room, (int)packed, (int)length) != (int)length) {
            return DECODE_DAMAGED;
        }
        bytes = room;
    }
    if (length > 0 && (XXH32(bytes, length, CHECKSUM_SEED) & CHECKSUM_BITS) != checksum) {
        return DECODE_DAMAGED;
    }
    return emit(decoder, bytes, length);
}

#define SNAPPY_MAGIC "\x82SNA"

// snappy-java's stream: a header, which may come again, and chunks with a length in front.
static DecodeResult snappy_chunk(Decoder *decoder) {
    enum {
        STREAM_HEADER = 16,
        HEADER = 4
    };
    if (!have(decoder, HEADER)) {
        return DECODE_CUT_OFF;
    }
    const bool is_header = starts_with(decoder, SNAPPY_MAGIC);
    const uint32_t packed = is_header ? STREAM_HEADER - HEADER : big_endian(unread(decoder), HEADER);
    if (packed > MAX_BLOCK_BYTES) {
        return DECODE_DAMAGED;
    }
    if (!have(decoder, HEADER + packed)) {
        return DECODE_CUT_OFF;
    }
    const char *bytes = (const char *)unread(decoder) + HEADER;
    decoder->taken += HEADER + packed;
    if (is_header) {
        return DECODE_WHOLE;
    }
    size_t length = 0;
    if (snappy_uncompressed_length(bytes, packed, &length) != SNAPPY_OK || length > MAX_BLOCK_BYTES ||
        snappy_uncompress(bytes, packed, output_room(decoder, length), &length) != SNAPPY_OK) {
        return DECODE_DAMAGED;
    }
    return emit(decoder, decoder->output->data, length);
}

// "ZV", whether it is compressed, its length, and if compressed the length that it expands to.
static DecodeResult lzf_chunk(Decoder *decoder) {
    enum {
        STORED_HEADER = 5,
        PACKED_HEADER = 7
    };
    if (!have(decoder, STORED_HEADER)) {
        return DECODE_CUT_OFF;
    }
    if (!starts_with(decoder, "ZV")) {
        return DECODE_DAMAGED;
    }
    const bool stored = unread(decoder)[2] == 0;
    const size_t header = stored ? STORED_HEADER : PACKED_HEADER;
    const uint32_t packed = big_endian(unread(decoder) + 3, 2);
    if (!have(decoder, header + packed)) {
        return DECODE_CUT_OFF;
    }
    const uint8_t *bytes = unread(decoder) + header;
    decoder->taken += header + packed;
    if (stored) {
        return emit(decoder, bytes, packed);
    }
    const uint32_t length = big_endian(bytes - 2, 2);
    if (packed == 0 || lzf_decompress(bytes, packed, output_room(decoder, length), length) != length) {
        return DECODE_DAMAGED;
    }
    return emit(decoder, decoder->output->data, length);
}

static DecodeResult decode_pieces(Decoder *decoder, DecodeResult (*piece)(Decoder *)) {
    DecodeResult result = DECODE_WHOLE;
    while (result == DECODE_WHOLE && have(decoder, 1)) {
        result = piece(decoder);
    }
    return result;
}

static DecodeResult decode_frames(Decoder *decoder, Compression compression) {
    g_autoptr(Decompressor) decompressor = decompressor_new(compression);
    DecodeResult result = DECODE_WHOLE;
    DecompressStep step = {0};
    while (result == DECODE_WHOLE &&
           (have(decoder, 1) || (step.out_length == PIECE_BYTES && !step.ends_frame))) {
        step = (DecompressStep){unread(decoder), unread_length(decoder),
                                (uint8_t *)output_room(decoder, PIECE_BYTES), PIECE_BYTES, false};
        const bool sound = decompressor_step(decompressor, &step);
        decoder->taken += step.in_length;
        result = emit(decoder, step.out, step.out_length);
        result = result == DECODE_WHOLE && !sound ? DECODE_DAMAGED : result;
    }
    return result == DECODE_WHOLE && !step.ends_frame ? DECODE_CUT_OFF : result;
}

static DecodeResult decode(Decoder *decoder) {
    static const struct {
        const char *magic;
        Compression compression;
    } FRAMINGS[] = {{"\x28\xb5\x2f\xfd", COMPRESSION_ZSTD}, {"\x1f\x8b", COMPRESSION_DEFLATE},
                    {"\x78\x9c", COMPRESSION_DEFLATE},      {"BZh", COMPRESSION_BZIP2},
                    {"\xfd\x37zXZ", COMPRESSION_XZ},        {"\x04\x22\x4d\x18", COMPRESSION_LZ4_FRAMES}};
    for (size_t i = 0; i < G_N_ELEMENTS(FRAMINGS); i++) {
        if (starts_with(decoder, FRAMINGS[i].magic)) {
            return decode_frames(decoder, FRAMINGS[i].compression);
        }
    }
    if (starts_with(decoder, "LZ4Block")) {
        return decode_pieces(decoder, lz4_block);
    }
    if (starts_with(decoder, SNAPPY_MAGIC)) {
        return decode_pieces(decoder, snappy_chunk);
    }
    return decode_pieces(decoder, starts_with(decoder, "ZV") ? lzf_chunk : plain_piece);
}

DecodeResult decode_stream(const ByteStreams *streams) {
    g_autoptr(GByteArray) input = g_byte_array_sized_new(PIECE_BYTES);
    g_autoptr(GByteArray) output = g_byte_array_new();
    Decoder decoder = {.streams = streams, .input = input, .output = output};
    const DecodeResult result = decode(&decoder);
    return decoder.read_failed ? DECODE_DAMAGED : result;
}
