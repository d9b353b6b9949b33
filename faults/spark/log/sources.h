// Finds the logs in files, folders and archives, as a history server or a download leaves them.
#pragma once

#include "faults/spark/log/parts.h"

// The files of one attempt of one application; or a file that has yet to be looked into.
typedef struct {
    char *path;                // of its file, or of its folder if it rolls
    GArray *parts;             // in reading order
    GError *error;             // why it cannot be read, if that is known already; it then has no parts
    bool is_named;             // by the user, and not just found
    bool has_earlier_attempts; // in the same archive, which are left out
} LogSource;

void log_source_free(LogSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogSource, log_source_free)

static inline const LogPart *log_source_part(const LogSource *source, int32_t part) {
    return &g_array_index(source->parts, LogPart, part);
}

// The array owns them. It goes through folders and not yet through archives.
GPtrArray *log_sources_find(const char *const *paths);

typedef enum {
    SOURCE_IS_LOG,
    SOURCE_IS_ARCHIVE,
    SOURCE_IS_STRAY,
    SOURCE_IS_UNSTARTED, // an application that runs has yet to write its first event
} SourceKind;

SourceKind log_source_kind(const LogSource *source);

// What an archive holds; and, if it is damaged, a source with the error.
GPtrArray *log_sources_unpack(const LogSource *archive);

// The sources at one path. If that is an archive it is unpacked, and if all that it holds is attempts of one
// application, as the History Server's zip does, only the last is kept.
GPtrArray *log_sources_at(const char *path);
