// A log's lines, which a second thread may decode ahead.
#pragma once

#include "faults/spark/log/sources.h"

enum {
    MAX_LINE_BYTES = 128 * 1024 * 1024
};

typedef struct {
    const char *bytes; // without the newline; valid during the call
    size_t length;
    int32_t part;
    int64_t number;  // in its part, from 1
    bool unfinished; // the part ended before a newline did
} LogLine;

typedef struct {
    bool (*line)(void *context, const LogLine *line, GError **error);
    void (*part_ended)(void *context, int32_t part, DecodeResult result);
    // Given the start of a very long line, whether to pass over it without keeping it.
    bool (*is_unwanted)(const char *start, size_t length);
    void *context;
} LineHandler;

bool log_lines_read(const LogSource *source, bool decodes_ahead, const LineHandler *handler, GError **error);
