// Normally a library decodes a stream of frames, or Hadoop's blocks are unpacked a chunk at a time, up to the
// end of the file. Files that were joined with `cat` read as one.
//
// - The data is damaged, or ends inside a frame or a block: the read fails, and names the codec.
// - Zeros follow the last frame, as tape blocks and some uploaders leave them: they are passed over.
#include "engine/task/source/unpack.h"

#include "engine/codec/decompressor.h"

#include <errno.h>
#include <lz4.h>
#include <snappy-c.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 * 1024,
    HEAD_BYTES = 10,
    LENGTH_BYTES = 4,
    MOST_CHUNK_BYTES = 64 * 1024 * 1024, // Hadoop's have 256 KiB unless it is told otherwise
};

// Gives the length of a chunk's text, or less than 0 if it is damaged or needs more than `room`.
typedef int ChunkFunction(const char *packed, char *text, int packed_length, int room);

struct TextCodec {
    const char *extension, *name;
    bool (*starts)(const uint8_t *head, size_t length);
    Compression stream;
    ChunkFunction *unpack_chunk; // for Hadoop's blocks, in place of `stream`
};

struct Unpacker {
    const TextCodec *codec;
    int descriptor;
    int64_t position; // in the file, of the end of `input`
    int read_errno;
    GByteArray *input;
    size_t taken; // from the front of `input`

    Decompressor *decompressor;
    bool in_frame;

    uint32_t block_left; // text that the chunks of this block have yet to give
    GByteArray *chunk;
    size_t given; // from the front of `chunk`
};

static uint32_t big_endian(const uint8_t *bytes) {
    uint32_t number = 0;
    memcpy(&number, bytes, sizeof number);
    return GUINT32_FROM_BE(number);
}

static bool starts_gzip(const uint8_t *head, size_t length) {
    return length >= 2 && memcmp(head, "\x1F\x8B", 2) == 0;
}

static bool starts_zlib(const uint8_t *head, size_t length) {
    return length >= 2 && (head[0] & 0x8FU) == 8 && !(head[1] & 0x20U) && (head[0] * 256 + head[1]) % 31 == 0;
}

static bool starts_bzip2(const uint8_t *head, size_t length) {
    return length >= 4 && memcmp(head, "BZh", 3) == 0 && g_ascii_isdigit(head[3]);
}

// The second kind is a frame to be skipped, with which pzstd starts.
static bool starts_zstd(const uint8_t *head, size_t length) {
    return length >= 4 &&
           (big_endian(head) == 0x28B52FFDU || (big_endian(head) & 0xF0FFFFFFU) == 0x502A4D18U);
}

// A block is the length of its text, then chunks that each have their packed length in front. An empty file
// is a lone zero.
static bool starts_blocks(const uint8_t *head, size_t length) {
    if (length == LENGTH_BYTES) {
        return big_endian(head) == 0;
    }
    return length > LENGTH_BYTES && head[0] < '\t' && head[LENGTH_BYTES] < '\t';
}

static int unpack_snappy(const char *packed, char *text, int packed_length, int room) {
    size_t length = (size_t)room;
    return snappy_uncompress(packed, (size_t)packed_length, text, &length) == SNAPPY_OK ? (int)length : -1;
}

static const TextCodec GZIP = {".gz", "gzip", starts_gzip, .stream = COMPRESSION_DEFLATE};
static const TextCodec CODECS[] = {
    {".deflate", "deflate", starts_zlib, .stream = COMPRESSION_DEFLATE},
    {".bz2", "bzip2", starts_bzip2, .stream = COMPRESSION_BZIP2},
    {".zst", "zstd", starts_zstd, .stream = COMPRESSION_ZSTD},
    {".snappy", "Snappy", starts_blocks, .unpack_chunk = unpack_snappy},
    {".lz4", "LZ4", starts_blocks, .unpack_chunk = LZ4_decompress_safe},
};

static const TextCodec *codec_named_by(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < G_N_ELEMENTS(CODECS); i++) {
        if (g_ascii_strcasecmp(extension, CODECS[i].extension) == 0) {
            return &CODECS[i];
        }
    }
    return NULL;
}

const char *text_codec_claimed(const char *path) {
    const TextCodec *codec = codec_named_by(path);
    return codec ? codec->name : NULL;
}

const TextCodec *text_codec_of(const char *path, int descriptor) {
    uint8_t head[HEAD_BYTES];
    const ssize_t length = pread(descriptor, head, sizeof head, 0);
    const TextCodec *codec = codec_named_by(path);
    if (codec && length > 0 && codec->starts(head, (size_t)length)) {
        return codec;
    }
    return length > 0 && GZIP.starts(head, (size_t)length) ? &GZIP : NULL;
}

Unpacker *unpacker_new(const TextCodec *codec, int descriptor) {
    Unpacker *unpacker = g_new(Unpacker, 1);
    *unpacker = (Unpacker){.codec = codec,
                           .descriptor = descriptor,
                           .input = g_byte_array_sized_new(READ_BYTES),
                           .decompressor = codec->unpack_chunk ? NULL : decompressor_new(codec->stream),
                           .chunk = g_byte_array_new()};
    return unpacker;
}

void unpacker_free(Unpacker *unpacker) {
    if (unpacker) {
        g_byte_array_unref(unpacker->input);
        g_byte_array_unref(unpacker->chunk);
        decompressor_free(unpacker->decompressor);
        g_free(unpacker);
    }
}

static const uint8_t *unread(const Unpacker *unpacker) {
    return unpacker->input->data + unpacker->taken;
}

static size_t unread_length(const Unpacker *unpacker) {
    return unpacker->input->len - unpacker->taken;
}

// Whether `length` unread bytes are there, after reading on if need be.
static bool have(Unpacker *unpacker, size_t length) {
    GByteArray *input = unpacker->input;
    while (unread_length(unpacker) < length) {
        g_byte_array_remove_range(input, 0, unpacker->taken);
        unpacker->taken = 0;
        const guint kept = input->len;
        g_byte_array_set_size(input, kept + READ_BYTES);
        const ssize_t got = TEMP_FAILURE_RETRY(
            pread(unpacker->descriptor, input->data + kept, READ_BYTES, unpacker->position));
        unpacker->read_errno = got < 0 ? errno : unpacker->read_errno;
        g_byte_array_set_size(input, kept + MAX(got, 0));
        if (got <= 0) {
            return false;
        }
        unpacker->position += got;
    }
    return true;
}

static ssize_t read_frames(Unpacker *unpacker, char *to, size_t room) {
    for (;;) {
        const bool more = have(unpacker, 1);
        if (!unpacker->in_frame && !more) {
            return 0;
        }
        if (!unpacker->in_frame && *unread(unpacker) == 0) {
            unpacker->taken++;
            continue;
        }
        DecompressStep step = {unread(unpacker), unread_length(unpacker), (uint8_t *)to, room, false};
        if (!decompressor_step(unpacker->decompressor, &step) ||
            (step.in_length == 0 && step.out_length == 0 && !step.ends_frame)) {
            return -1;
        }
        unpacker->taken += step.in_length;
        unpacker->in_frame = !step.ends_frame;
        if (step.out_length > 0) {
            return (ssize_t)step.out_length;
        }
    }
}

static bool take_length(Unpacker *unpacker, uint32_t *length) {
    if (!have(unpacker, LENGTH_BYTES)) {
        return false;
    }
    *length = big_endian(unread(unpacker));
    unpacker->taken += LENGTH_BYTES;
    return true;
}

static bool unpack_next_chunk(Unpacker *unpacker) {
    uint32_t packed = 0;
    if (!take_length(unpacker, &packed) || packed > MOST_CHUNK_BYTES || !have(unpacker, packed)) {
        return false;
    }
    const uint32_t room = MIN(unpacker->block_left, MOST_CHUNK_BYTES);
    char *text = (char *)g_byte_array_set_size(unpacker->chunk, room)->data;
    const int length =
        unpacker->codec->unpack_chunk((const char *)unread(unpacker), text, (int)packed, (int)room);
    g_byte_array_set_size(unpacker->chunk, MAX(length, 0));
    unpacker->given = 0;
    unpacker->taken += packed;
    unpacker->block_left -= unpacker->chunk->len;
    return length > 0;
}

static ssize_t read_blocks(Unpacker *unpacker, char *to, size_t room) {
    while (unpacker->given == unpacker->chunk->len) {
        if (unpacker->block_left == 0 && !have(unpacker, 1)) {
            return 0;
        }
        if (!(unpacker->block_left ? unpack_next_chunk(unpacker)
                                   : take_length(unpacker, &unpacker->block_left))) {
            return -1;
        }
    }
    const size_t length = MIN(room, unpacker->chunk->len - unpacker->given);
    memcpy(to, unpacker->chunk->data + unpacker->given, length);
    unpacker->given += length;
    return (ssize_t)length;
}

ssize_t unpacker_read(Unpacker *unpacker, char *to, size_t room, GError **error) {
    size_t filled = 0;
    ssize_t length = 0;
    do {
        length = (unpacker->decompressor ? read_frames : read_blocks)(unpacker, to + filled, room - filled);
        filled += (size_t)MAX(length, 0);
    } while (length > 0 && filled < room);
    if (unpacker->read_errno) {
        fail_input(error, "%s", g_strerror(unpacker->read_errno));
    } else if (length < 0) {
        fail_input(error, "its %s data is damaged or cut short", unpacker->codec->name);
    } else {
        return (ssize_t)filled;
    }
    return -1;
}
