// The framings that Spark writes event logs in, and those that people pack them in. A file's first bytes say
// which it has.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct {
    ssize_t (*read)(void *source, void *into, size_t room); // 0 at the end, negative on failure
    void *source;
    bool (*write)(void *sink, const char *bytes, size_t length); // false: stop
    void *sink;
} ByteStreams;

typedef enum {
    DECODE_WHOLE,
    DECODE_CUT_OFF, // it ends inside a frame
    DECODE_DAMAGED,
    DECODE_STOPPED, // by the sink
} DecodeResult;

// Writes all that can be decoded, up to the end or the first damage.
DecodeResult decode_stream(const ByteStreams *streams);
