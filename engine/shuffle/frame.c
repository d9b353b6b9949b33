#include "engine/shuffle/frame.h"

#include "engine/base/random.h"

#include <msgpack.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    SMALLEST_READ = 4096,
    LARGEST_READ = 16 * 1024 * 1024,
    ZONE_SIZE = 512,
};

static int write_at_cursor(void *cursor, const char *bytes, size_t length) {
    char **next = cursor;
    *next = mempcpy(*next, bytes, length);
    return 0;
}

static void record_write(char *to, const uint64_t *fields, size_t count) {
    msgpack_packer packer;
    msgpack_packer_init(&packer, &to, write_at_cursor);
    msgpack_pack_array(&packer, count);
    for (size_t i = 0; i < count; i++) {
        msgpack_pack_fix_uint64(&packer, fields[i]);
    }
}

void record_append(GString *out, const uint64_t *fields, size_t count) {
    const size_t start = out->len;
    record_write(g_string_set_size(out, start + RECORD_SIZE(count))->str + start, fields, count);
}

bool record_parse(const char *bytes, uint64_t *fields, size_t count) {
    // The markers are checked first, since msgpack-c allocates whatever a damaged one asks for.
    bool valid = (uint8_t)bytes[0] == (0x90U | count);
    for (size_t i = 0; valid && i < count; i++) {
        valid = (uint8_t)bytes[RECORD_SIZE(i)] == 0xCFU;
    }
    msgpack_zone zone;
    if (!valid || !msgpack_zone_init(&zone, ZONE_SIZE)) {
        return false;
    }
    msgpack_object record;
    valid = msgpack_unpack(bytes, RECORD_SIZE(count), NULL, &zone, &record) == MSGPACK_UNPACK_SUCCESS;
    for (size_t i = 0; valid && i < count; i++) {
        fields[i] = record.via.array.ptr[i].via.u64;
    }
    msgpack_zone_destroy(&zone);
    return valid;
}

static uint64_t checksum(const char *payload, size_t length, uint64_t block_seed, int64_t position) {
    return XXH3_64bits(payload, length) ^ random_mix(block_seed + (uint64_t)position);
}

size_t frame_begin(GString *out) {
    const size_t begin = out->len;
    g_string_set_size(out, begin + FRAME_HEADER_SIZE);
    return begin;
}

void frame_end(GString *out, size_t begin, uint64_t block_seed, int64_t position) {
    const size_t length = out->len - begin - FRAME_HEADER_SIZE;
    const uint64_t header[FRAME_HEADER_FIELDS] = {
        checksum(out->str + begin + FRAME_HEADER_SIZE, length, block_seed, position), length};
    record_write(out->str + begin, header, FRAME_HEADER_FIELDS);
}

const char *read_status_text(ReadStatus status) {
    static const char *const TEXTS[READ_STATUS_COUNT] = {
        [READ_OK] = "no error",
        [READ_NO_INDEX] = "its index file is missing",
        [READ_NO_DATA] = "its data file is missing",
        [READ_UNREADABLE] = "a system call failed; is the limit on open files too low?",
        [READ_CUT_SHORT] = "a file is cut short",
        [READ_DAMAGED] = "a checksum does not match",
        [READ_DISCONNECTED] = "the connection was lost",
        [READ_TIMED_OUT] = "the server did not answer",
    };
    return TEXTS[status];
}

static ReadStatus check_payload(const char *frame, const uint64_t *header, uint64_t block_seed,
                                int64_t position) {
    const uint64_t actual = checksum(frame + FRAME_HEADER_SIZE, header[FRAME_LENGTH], block_seed, position);
    return actual == header[FRAME_CHECKSUM] ? READ_OK : READ_DAMAGED;
}

ReadStatus frame_check(const char *frame, size_t size, uint64_t block_seed, int64_t position) {
    uint64_t header[FRAME_HEADER_FIELDS];
    if (!record_parse(frame, header, FRAME_HEADER_FIELDS) ||
        header[FRAME_LENGTH] != size - FRAME_HEADER_SIZE) {
        return READ_DAMAGED;
    }
    return check_payload(frame, header, block_seed, position);
}

void frame_reader_start(FrameReader *reader, ReadFunction read, void *source, uint64_t block_seed,
                        int64_t position, int64_t size) {
    GString *buffer = reader->buffer ? g_string_truncate(reader->buffer, 0) : g_string_new(NULL);
    *reader = (FrameReader){read, source, block_seed, position, size, buffer, 0, 0};
}

void frame_reader_free(FrameReader *reader) {
    if (reader->buffer) {
        g_string_free(reader->buffer, TRUE);
    }
    *reader = (FrameReader){0};
}

// Has at least `wanted` unused bytes in the buffer, reading ahead to the next header but not past the block.
static ReadStatus fill(FrameReader *reader, size_t wanted) {
    const size_t left = (size_t)(reader->size - reader->position);
    const size_t held = reader->buffer->len - reader->used;
    if (held >= wanted) {
        return READ_OK;
    }
    if (wanted > left) {
        return READ_DAMAGED;
    }
    const size_t target = MIN(left, MAX(wanted + FRAME_HEADER_SIZE, SMALLEST_READ));
    memmove(reader->buffer->str, reader->buffer->str + reader->used, held);
    reader->used = 0;
    ReadStatus status = READ_OK;
    // In steps, so that memory follows the bytes that arrive and not a length that is only claimed.
    for (size_t done = held; status == READ_OK && done < target; done = reader->buffer->len) {
        const size_t step = MIN(target - done, LARGEST_READ);
        status =
            reader->read(reader->source, g_string_set_size(reader->buffer, done + step)->str + done, step);
    }
    return status;
}

ReadStatus frame_reader_next(FrameReader *reader, const char **payload) {
    ReadStatus status = fill(reader, FRAME_HEADER_SIZE);
    if (status != READ_OK) {
        return status;
    }
    uint64_t header[FRAME_HEADER_FIELDS];
    if (!record_parse(reader->buffer->str + reader->used, header, FRAME_HEADER_FIELDS) ||
        header[FRAME_LENGTH] > (uint64_t)reader->size) {
        return READ_DAMAGED;
    }
    const size_t size = FRAME_HEADER_SIZE + header[FRAME_LENGTH];
    status = fill(reader, size);
    const char *frame = reader->buffer->str + reader->used;
    if (status == READ_OK) {
        status = check_payload(frame, header, reader->block_seed, reader->position);
    }
    if (status == READ_OK) {
        *payload = frame + FRAME_HEADER_SIZE;
        reader->payload_length = header[FRAME_LENGTH];
        reader->used += size;
        reader->position += (int64_t)size;
    }
    return status;
}

ReadStatus read_file_range(int file, char *to, size_t length, int64_t offset) {
    for (size_t done = 0; done < length;) {
        const ssize_t got = pread(file, to + done, length - done, offset + (int64_t)done);
        if (got <= 0) {
            return got == 0 ? READ_CUT_SHORT : READ_UNREADABLE;
        }
        done += (size_t)got;
    }
    return READ_OK;
}
