// The files that make up one application's log: a single file, a rolling folder, or either of them in a zip.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"
#include "faults/spark/log/codecs.h"

typedef struct {
    char *name;    // in its folder or zip; for a single file, its path
    int64_t index; // in a rolling log, from 1; otherwise 0
    bool compacted;
    uint64_t zip_offset, zip_number;
} LogPart;

typedef struct {
    Arena *arena;
    const char *path;
    void *zip; // or NULL
    bool is_folder;
    ARENA_LIST(LogPart) parts; // in reading order
    bool has_other_logs;       // a zip also holds earlier attempts of the application, which are left out
} LogParts;

LogParts *log_parts_open(const char *path, GError **error);
void log_parts_free(LogParts *parts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogParts, log_parts_free)

// Decodes one part into the sink of `streams`.
DecodeResult log_part_decode(const LogParts *parts, int32_t part, ByteStreams streams);
