// Every stored or fetched byte is in a frame: a msgpack header of checksum and length, then the payload.
// A block is a run of frames. The checksum also covers which block a frame belongs to and where in it, and a
// frame is checked before any of it is used.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// A record is a msgpack array of fixed-width numbers, so that its size is known before it is read.
#define RECORD_SIZE(fields) (1 + 9 * (size_t)(fields))
void record_append(GString *out, const uint64_t *fields, size_t count);
bool record_parse(const char *bytes, uint64_t *fields, size_t count);

typedef enum {
    FRAME_CHECKSUM,
    FRAME_LENGTH,
    FRAME_HEADER_FIELDS
} FrameHeaderField;

#define FRAME_HEADER_SIZE RECORD_SIZE(FRAME_HEADER_FIELDS)

// The payload is what is appended between the two calls. `position` is the frame's offset in its block.
size_t frame_begin(GString *out);
void frame_end(GString *out, size_t begin, uint64_t block_seed, int64_t position);

typedef enum {
    READ_OK,
    READ_NO_INDEX,
    READ_NO_DATA,
    READ_UNREADABLE, // the machine failed, as by running out of descriptors: nothing is known to be lost
    READ_CUT_SHORT,
    READ_DAMAGED,
    READ_DISCONNECTED,
    READ_TIMED_OUT,

    READ_STATUS_COUNT
} ReadStatus;

const char *read_status_text(ReadStatus status);

// Checks a whole frame that is already in memory.
ReadStatus frame_check(const char *frame, size_t size, uint64_t block_seed, int64_t position);

// Reads exactly `length` bytes, the next ones of a block.
typedef ReadStatus (*ReadFunction)(void *source, char *to, size_t length);

// All zeros is a reader with nothing to read.
typedef struct {
    ReadFunction read;
    void *source;
    uint64_t block_seed;
    int64_t position; // of the next frame: all before it has been checked
    int64_t size;     // of the block
    GString *buffer;
    size_t used;
    size_t payload_length; // of the frame last handed out
} FrameReader;

void frame_reader_start(FrameReader *reader, ReadFunction read, void *source, uint64_t block_seed,
                        int64_t position, int64_t size);
void frame_reader_free(FrameReader *reader);

static inline bool frame_reader_at_end(const FrameReader *reader) {
    return reader->position >= reader->size;
}

// The payload lasts until the next call.
ReadStatus frame_reader_next(FrameReader *reader, const char **payload);

ReadStatus read_file_range(int file, char *to, size_t length, int64_t offset);
