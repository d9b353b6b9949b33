// One file of a log: on disk, or inside an archive.
#pragma once

#include "engine/base/error.h"
#include "faults/spark/log/codecs.h"

#include <stdint.h>

// A zip or a tar, shared by the parts in it. It is a g_atomic_rc_box.
typedef struct {
    char *zip_path; // NULL for a tar
    int tar;        // an open file, not compressed
} LogArchive;

typedef struct {
    char *path;          // in an archive: the archive's, and then its own
    LogArchive *archive; // or NULL
    uint64_t offset;     // in a tar, of its bytes; in a zip, of its entry in the directory
    uint64_t extent;     // in a tar, its length; in a zip, its entry's number
    int64_t index;       // in a rolling log of Spark's, from 1; otherwise 0
    bool compacted;
} LogPart;

// An array that owns its parts.
GArray *log_parts_new(void);

// Decodes it into the sink of `streams`.
DecodeResult log_part_decode(const LogPart *part, ByteStreams streams);

enum {
    PEEK_BYTES = 4096
};

// The start of what it decodes to. `bytes` has a NUL after them.
typedef struct {
    char bytes[PEEK_BYTES + 1];
    size_t length;
    DecodeResult result;
} Peek;

void log_part_peek(const LogPart *part, Peek *peek);

// archives.c
bool is_zip(const Peek *peek);
bool is_tar(const char *start, size_t length);
bool list_archive(const LogPart *file, GArray *parts, GError **error);
void log_archive_release(LogArchive *archive);

// A temporary file with no name, so nothing is left of it however the process ends. Negative on failure.
int open_nameless_file(GError **error);
