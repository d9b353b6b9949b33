#include "engine/task/source/lines.h"

#include "engine/base/utf8.h"
#include "engine/task/source/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    READ_BYTES = 128 * 1024, // small enough to still be in the cache when expressions get to it
    LEAST_READ_BYTES = 4096,
    BLOCK = 64,
    LONGEST_LINE_MIB = 256,
};

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

struct LineReader {
    const InputFile *file;
    int descriptor;
    Unpacker *unpacker; // if it is compressed
    int64_t end;        // no line of ours starts here or later
    int64_t offset;     // of the buffer in the text
    char *buffer;
    size_t capacity, filled, line_start;
    uint32_t *breaks; // where CRs and LFs are in what was read last
    size_t break_count, next_break;
    bool skipping; // the line in hand belongs to an earlier range
    bool after_return;
    bool exhausted;
    bool beyond_ascii; // in what has been read so far
    Arena *repaired;   // the lines in hand that were not UTF-8
};

static bool fail_file(const LineReader *reader, const char *cause, GError **error) {
    g_autofree char *name = g_path_get_basename(reader->file->path);
    return fail_input(error, "cannot read %s: %s", name, cause);
}

static bool begins_with(const char *bytes, size_t length, const char *prefix) {
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static bool start_reading(LineReader *reader, int64_t start, GError **error) {
    if (reader->descriptor < 0) {
        return fail_file(reader, g_strerror(errno), error);
    }
    const TextCodec *codec = text_codec_of(reader->file->path, reader->descriptor);
    if (!codec) {
        // The byte before tells whether a line starts with our first.
        reader->skipping = start > 0;
        reader->offset = start - reader->skipping;
    } else if (start > 0) {
        reader->end = 0;
    } else {
        reader->end = INT64_MAX;
        reader->unpacker = unpacker_new(codec, reader->descriptor);
    }
    return true;
}

LineReader *line_reader_open(const InputFile *file, int64_t start, int64_t end, GError **error) {
    LineReader *reader = g_new(LineReader, 1);
    *reader = (LineReader){.file = file,
                           .descriptor = open(file->path, O_RDONLY | O_CLOEXEC),
                           .end = end,
                           .breaks = g_new(uint32_t, READ_BYTES + 1),
                           .repaired = arena_new()};
    if (!start_reading(reader, start, error)) {
        g_clear_pointer(&reader, line_reader_free);
    }
    return reader;
}

void line_reader_free(LineReader *reader) {
    if (!reader) {
        return;
    }
    unpacker_free(reader->unpacker);
    if (reader->descriptor >= 0) {
        close(reader->descriptor);
    }
    g_free(reader->buffer);
    g_free(reader->breaks);
    arena_free(reader->repaired);
    g_free(reader);
}

// A bit for each byte of a block that is a CR or an LF. `high` gets some bit if a byte is not ASCII.
static uint64_t find_breaks_in_block(const char *block, unsigned *high) {
    uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (unsigned at = 0; at < BLOCK; at += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const void *)(block + at));
        const __m128i hits = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')),
                                          _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\r')));
        bits |= (uint64_t)(unsigned)_mm_movemask_epi8(hits) << at;
        *high |= (unsigned)_mm_movemask_epi8(bytes);
    }
#else
    for (unsigned at = 0; at < BLOCK; at++) {
        bits |= (uint64_t)(block[at] == '\n' || block[at] == '\r') << at;
        *high |= (unsigned char)block[at] >> 7U;
    }
#endif
    return bits;
}

// Whether a block has a break is a coin toss, so the first is stored either way and counted only if real.
static void find_breaks(LineReader *reader, size_t from) {
    const char *buffer = reader->buffer;
    uint32_t *restrict breaks = reader->breaks;
    size_t count = 0;
    unsigned high = 0;
    for (size_t block = from, end = reader->filled; block < end; block += BLOCK) {
        uint64_t bits = find_breaks_in_block(buffer + block, &high);
        do {
            breaks[count] = (uint32_t)block + (uint32_t)__builtin_ctzll(bits | 1ULL << 63U);
            count += bits != 0;
            bits &= bits - 1;
        } while (bits);
    }
    reader->next_break = 0;
    reader->break_count = count;
    reader->beyond_ascii |= high != 0;
}

// Returns how many bytes it read: 0 at the end, and less on a failure.
static ssize_t read_more(LineReader *reader, GError **error) {
    char *to = reader->buffer + reader->filled;
    if (reader->unpacker) {
        g_autoptr(GError) failure = NULL;
        const ssize_t length = unpacker_read(reader->unpacker, to, READ_BYTES, &failure);
        return length >= 0 || fail_file(reader, failure->message, error) ? length : -1;
    }
    const int64_t position = reader->offset + (int64_t)reader->filled;
    const int64_t wanted = MIN(CLAMP(llabs(reader->end - position), LEAST_READ_BYTES, READ_BYTES),
                               reader->file->size - position);
    const ssize_t length = TEMP_FAILURE_RETRY(pread(reader->descriptor, to, (size_t)wanted, position));
    if (length < 0 || (length == 0 && wanted > 0)) {
        fail_file(reader, length < 0 ? g_strerror(errno) : "it has shrunk since the run began", error);
        return -1;
    }
    return length;
}

static bool refill(LineReader *reader, GError **error) {
    const size_t dropped = reader->skipping ? reader->filled : reader->line_start;
    reader->offset += (int64_t)dropped;
    reader->filled -= dropped;
    reader->line_start = 0;
    if (reader->filled > (size_t)LONGEST_LINE_MIB << 20U) {
        g_autofree char *cause = g_strdup_printf("a line is past the limit of %d MiB", LONGEST_LINE_MIB);
        return fail_file(reader, cause, error);
    }
    if (dropped > 0) {
        memmove(reader->buffer, reader->buffer + dropped, reader->filled);
    }
    if (reader->capacity < reader->filled + READ_BYTES + BLOCK) {
        reader->capacity = 2 * reader->filled + READ_BYTES + LEAST_READ_BYTES;
        reader->buffer = g_realloc(reader->buffer, reader->capacity);
    }
    const ssize_t length = read_more(reader, error);
    if (length < 0) {
        return false;
    }
    const size_t from = reader->filled;
    reader->filled += (size_t)length;
    reader->exhausted = length == 0;
    memset(reader->buffer + reader->filled, 0, BLOCK);
    find_breaks(reader, from);
    return true;
}

static bool range_is_done(const LineReader *reader) {
    return reader->offset + (int64_t)reader->line_start >= reader->end;
}

static int64_t take_lines(LineReader *shared, Text *restrict lines) {
    LineReader reader = *shared; // in registers
    int64_t count = 0;
    while (count < BATCH_ROWS && reader.next_break < reader.break_count && !range_is_done(&reader)) {
        const size_t at = reader.breaks[reader.next_break++];
        const bool is_return = reader.buffer[at] == '\r';
        if (!reader.after_return || is_return || at > reader.line_start) {
            lines[count] = (Text){reader.buffer + reader.line_start, at - reader.line_start};
            count += !reader.skipping;
            reader.skipping = false;
        }
        reader.after_return = is_return;
        reader.line_start = at + 1;
    }
    *shared = reader;
    return count;
}

static void drop_byte_order_mark(const LineReader *reader, Text *line) {
    if (reader->offset == 0 && line->bytes == reader->buffer &&
        begins_with(line->bytes, line->length, BYTE_ORDER_MARK)) {
        *line = (Text){line->bytes + strlen(BYTE_ORDER_MARK), line->length - strlen(BYTE_ORDER_MARK)};
    }
}

static bool next_raw_lines(LineReader *reader, Text *lines, int64_t *count, GError **error) {
    while ((*count = take_lines(reader, lines)) == 0) {
        if (range_is_done(reader) || reader->exhausted) {
            return true;
        }
        if (!refill(reader, error)) {
            return false;
        }
        if (reader->exhausted) { // what is left is a last line with no end
            lines[0] = (Text){reader->buffer, reader->filled};
            drop_byte_order_mark(reader, &lines[0]);
            *count = lines[0].length > 0;
            return true;
        }
    }
    drop_byte_order_mark(reader, &lines[0]);
    return true;
}

static void repair_lines(const LineReader *reader, Text *lines, int64_t count) {
    const Text last = lines[count - 1];
    if (utf8_is_valid(lines[0].bytes, (size_t)(last.bytes + last.length - lines[0].bytes))) {
        return;
    }
    arena_reset(reader->repaired);
    for (Text *line = lines; line < lines + count; line++) {
        if (!utf8_is_valid(line->bytes, line->length)) {
            g_autoptr(GString) valid = utf8_repair(line->bytes, line->length);
            *line = (Text){arena_copy(reader->repaired, valid->str, valid->len), valid->len};
        }
    }
}

bool line_reader_next(LineReader *reader, Text *lines, int64_t *count, GError **error) {
    if (!next_raw_lines(reader, lines, count, error)) {
        return false;
    }
    if (*count > 0 && reader->beyond_ascii) {
        repair_lines(reader, lines, *count);
    }
    return true;
}
