#include "faults/spark/log/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <unzip.h>

static const char *base_name(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

// A rolling log's files are events_INDEX_APPLICATION, with the codec and ".compact" as suffixes.
static LogPart part_named(Arena *arena, const char *name) {
    static const char PREFIX[] = "events_";
    LogPart part = {.name = arena_strdup(arena, name), .compacted = g_str_has_suffix(name, ".compact")};
    if (g_str_has_prefix(base_name(name), PREFIX)) {
        part.index = CLAMP(g_ascii_strtoll(base_name(name) + strlen(PREFIX), NULL, 10), 0, INT32_MAX);
    }
    return part;
}

static bool list_folder(LogParts *parts, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) folder = g_dir_open(parts->path, 0, &cause);
    if (!folder) {
        return fail_input(error, "%s", cause->message);
    }
    for (const char *name; (name = g_dir_read_name(folder));) {
        const LogPart part = part_named(parts->arena, name);
        if (part.index > 0) {
            *ARENA_PUSH(parts->arena, parts->parts) = part;
        }
    }
    return parts->parts.count > 0 ||
           fail_input(
               error,
               "%s holds no events_N_* files; name one application's log file or its eventlog_v2_* folder",
               parts->path);
}

static bool list_zip(LogParts *parts, GError **error) {
    parts->zip = unzOpen64(parts->path);
    if (!parts->zip) {
        return fail_input(error, "%s: the zip is damaged or cut off", parts->path);
    }
    for (int status = unzGoToFirstFile(parts->zip); status == UNZ_OK; status = unzGoToNextFile(parts->zip)) {
        char name[PATH_MAX] = {0};
        unz64_file_pos position = {0};
        unzGetCurrentFileInfo64(parts->zip, NULL, name, sizeof name - 1, NULL, 0, NULL, 0);
        unzGetFilePos64(parts->zip, &position);
        const char *base = base_name(name);
        if (*base && *base != '.' && !g_str_has_prefix(base, "appstatus_")) {
            LogPart part = part_named(parts->arena, name);
            part.zip_offset = position.pos_in_zip_directory;
            part.zip_number = position.num_of_file;
            *ARENA_PUSH(parts->arena, parts->parts) = part;
        }
    }
    return parts->parts.count > 0 || fail_input(error, "%s: the zip holds no event log", parts->path);
}

static bool list_file(LogParts *parts, GError **error) {
    static const char ZIP_MAGIC[] = {'P', 'K'};
    // A pipe can be opened only once, and cannot be a zip that we could seek in.
    if (g_file_test(parts->path, G_FILE_TEST_IS_REGULAR)) {
        char start[sizeof ZIP_MAGIC] = {0};
        const int file = open(parts->path, O_RDONLY | O_CLOEXEC);
        const bool is_zip =
            file >= 0 && read(file, start, sizeof start) > 0 && memcmp(start, ZIP_MAGIC, sizeof start) == 0;
        if (file >= 0) {
            close(file);
        }
        if (is_zip) {
            return list_zip(parts, error);
        }
    }
    *ARENA_PUSH(parts->arena, parts->parts) = part_named(parts->arena, parts->path);
    return true;
}

static bool in_same_log(const LogPart *a, const LogPart *b) {
    const ptrdiff_t folder = base_name(a->name) - a->name;
    return a->index > 0 && b->index > 0 && base_name(b->name) - b->name == folder &&
           strncmp(a->name, b->name, folder) == 0;
}

static int compare_parts(const void *left, const void *right) {
    return strverscmp(((const LogPart *)left)->name, ((const LogPart *)right)->name);
}

// Keeps the last log, from its last compacted file on: that one stands for all before it.
static void keep_current_parts(LogParts *parts) {
    LogPart *items = parts->parts.items;
    qsort(items, parts->parts.count, sizeof *items, compare_parts);
    const LogPart *last = &items[parts->parts.count - 1];
    int32_t first = parts->parts.count - 1;
    while (first > 0 && !items[first].compacted && in_same_log(&items[first - 1], last)) {
        first--;
    }
    parts->has_other_logs = first > 0 && !in_same_log(&items[0], last);
    parts->parts.items += first;
    parts->parts.count -= first;
}

LogParts *log_parts_open(const char *path, GError **error) {
    if (access(path, R_OK) != 0) {
        fail_input(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(LogParts) parts = g_new0(LogParts, 1);
    parts->arena = arena_new();
    parts->path = path;
    parts->is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (!(parts->is_folder ? list_folder(parts, error) : list_file(parts, error))) {
        return NULL;
    }
    keep_current_parts(parts);
    return g_steal_pointer(&parts);
}

void log_parts_free(LogParts *parts) {
    if (parts->zip) {
        unzClose(parts->zip);
    }
    arena_free(parts->arena);
    g_free(parts);
}

static ssize_t read_file(void *file, void *into, size_t room) {
    return TEMP_FAILURE_RETRY(read(*(const int *)file, into, room));
}

static ssize_t read_zip_entry(void *zip, void *into, size_t room) {
    return unzReadCurrentFile(zip, into, room);
}

static DecodeResult decode_zip_entry(unzFile zip, const LogPart *part, ByteStreams streams) {
    const unz64_file_pos position = {part->zip_offset, part->zip_number};
    if (unzGoToFilePos64(zip, &position) != UNZ_OK || unzOpenCurrentFile(zip) != UNZ_OK) {
        return DECODE_DAMAGED;
    }
    streams.read = read_zip_entry;
    streams.source = zip;
    const DecodeResult result = decode_stream(&streams);
    return unzCloseCurrentFile(zip) == UNZ_OK ? result : DECODE_DAMAGED;
}

DecodeResult log_part_decode(const LogParts *parts, int32_t part, ByteStreams streams) {
    const LogPart *chosen = &parts->parts.items[part];
    if (parts->zip) {
        return decode_zip_entry(parts->zip, chosen, streams);
    }
    g_autofree char *path = g_build_filename(parts->path, parts->is_folder ? chosen->name : NULL, NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return DECODE_DAMAGED;
    }
    streams.read = read_file;
    streams.source = &file;
    const DecodeResult result = decode_stream(&streams);
    close(file);
    return result;
}
