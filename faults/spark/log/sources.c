// A folder's files are sorted into logs by name, and Databricks' by their first line. Folders are followed
// through links, but not round a loop. What cannot be listed or opened becomes a source with an error, so
// that it stops nothing else.
#include "faults/spark/log/sources.h"

#include "engine/base/compare.h"
#include "faults/spark/log/fields.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_FOLDER_DEPTH = 64
};

static const char IN_PROGRESS[] = ".inprogress";

void log_source_free(LogSource *source) {
    g_free(source->path);
    g_array_unref(source->parts);
    g_clear_error(&source->error);
    g_free(source);
}

static GPtrArray *sources_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)log_source_free);
}

static LogSource *add_source(GPtrArray *sources, const char *path) {
    LogSource *source = g_new(LogSource, 1);
    *source = (LogSource){.path = g_strdup(path), .parts = log_parts_new()};
    g_ptr_array_add(sources, source);
    return source;
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// What Hadoop, Spark and desktops keep beside logs, a compaction that is under way included.
static bool is_bookkeeping(const char *path) {
    const char *name = base_name(path);
    return *name == '.' || g_str_has_prefix(name, "appstatus_") || g_str_has_suffix(name, ".crc") ||
           g_str_has_suffix(name, ".compact.inprogress");
}

typedef struct {
    LogPart *part;
    char *log;     // the same for all the files of one
    int64_t order; // among them
    bool rolls;
} Member;

// Databricks starts each file with an event that has its number, and the id of its SparkContext.
static bool join_databricks_log(Member *member, int folder_length) {
    Peek peek;
    log_part_peek(member->part, &peek);
    g_autoptr(Arena) arena = arena_new();
    const char *line = peek.bytes + strcspn(peek.bytes, "{");
    const char *context = strstr(line, "\"SparkContext Id\"");
    Fields fields;
    if (!fields_parse(line, strcspn(line, "\n"), FIELD_ROOT, arena, &fields) ||
        field_number(&fields, FIELD_ROLLOVER) == NONE) {
        return false;
    }
    member->log = g_strdup_printf("%.*s/%.*s", folder_length, member->part->path,
                                  context ? (int)strcspn(context, ",}") : 0, context ? context : "");
    member->order = field_number(&fields, FIELD_ROLLOVER);
    member->rolls = true;
    return true;
}

// Spark's rolling files are events_INDEX_APPLICATION, with the codec and ".compact" as suffixes.
static Member member_for(LogPart *part, bool may_peek) {
    static const char PREFIX[] = "events_";
    Member member = {.part = part};
    const char *name = base_name(part->path);
    const int folder_length = (int)(name - part->path);
    char *application = NULL;
    const int64_t index =
        g_str_has_prefix(name, PREFIX) ? g_ascii_strtoll(name + strlen(PREFIX), &application, 10) : 0;
    part->compacted = g_str_has_suffix(name, ".compact");
    if (index > 0 && *application == '_') {
        part->index = MIN(index, INT32_MAX);
        member.log = g_strdup_printf("%.*s/%.*s", folder_length, part->path, (int)strcspn(application, "."),
                                     application);
        member.order = part->index * 2 + part->compacted;
        member.rolls = true;
    } else if (!may_peek || !g_str_has_prefix(name, "eventlog") ||
               !join_databricks_log(&member, folder_length)) {
        // A copy of a folder can have a log both as it was while it ran, and finished.
        const bool is_running = g_str_has_suffix(name, IN_PROGRESS);
        member.log = g_strndup(part->path, strlen(part->path) - (is_running ? strlen(IN_PROGRESS) : 0));
        member.order = !is_running;
    }
    return member;
}

static int compare_members(const void *left, const void *right) {
    const Member *a = left;
    const Member *b = right;
    const int by_log = strverscmp(a->log, b->log);
    if (by_log != 0 || a->order != b->order) {
        return by_log != 0 ? by_log : COMPARE(a->order, b->order);
    }
    return strcmp(a->part->path, b->part->path);
}

// A compacted file stands for all before it. Of two files with one number, one is the other, unpacked.
static LogSource *add_log(GPtrArray *sources, const Member *members, guint count) {
    guint first = count - 1;
    while (first > 0 && members[first].rolls && !members[first].part->compacted) {
        first--;
    }
    const char *path = members[first].part->path;
    g_autofree char *folder = g_path_get_dirname(path);
    LogSource *source = add_source(sources, members[first].rolls ? folder : path);
    for (guint i = first; i < count; i++) {
        if (i == first || members[i].order != members[i - 1].order) {
            g_array_append_val(source->parts, *members[i].part);
            *members[i].part = (LogPart){0};
        }
    }
    return source;
}

// Takes the parts that it uses out of the array.
static void sort_into_logs(GArray *parts, bool are_named, GPtrArray *sources) {
    g_autofree Member *members = g_new(Member, parts->len + 1);
    guint count = 0;
    const bool is_alone = are_named && parts->len == 1;
    for (guint i = 0; i < parts->len; i++) {
        LogPart *part = &g_array_index(parts, LogPart, i);
        if (is_alone || !is_bookkeeping(part->path)) {
            members[count++] = member_for(
                part, !are_named || (!is_alone && g_file_test(part->path, G_FILE_TEST_IS_REGULAR)));
        }
    }
    qsort(members, count, sizeof *members, compare_members);
    for (guint first = 0, end = 0; first < count; first = end) {
        while (end < count && g_str_equal(members[end].log, members[first].log)) {
            end++;
        }
        members[first].rolls &= !is_alone;
        add_log(sources, &members[first], end - first)->is_named = are_named;
    }
    for (guint i = 0; i < count; i++) {
        g_free(members[i].log);
    }
}

typedef struct Folder {
    const struct Folder *parent;
    struct stat status;
} Folder;

static void add_unreadable(GPtrArray *sources, const char *path) {
    const int cause = errno;
    fail_input(&add_source(sources, path)->error, "cannot read %s: %s", path, g_strerror(cause));
}

static void add_file(GArray *parts, const char *path) {
    const LogPart part = {.path = g_strdup(path)};
    g_array_append_val(parts, part);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_FOLDER_DEPTH
static void walk_folder(const char *path, const Folder *folder, GPtrArray *sources) {
    int depth = 0;
    for (const Folder *above = folder->parent; above; above = above->parent, depth++) {
        if (above->status.st_dev == folder->status.st_dev && above->status.st_ino == folder->status.st_ino) {
            return;
        }
    }
    if (depth >= MAX_FOLDER_DEPTH) {
        fail_input(&add_source(sources, path)->error, "%s: folders nest deeper than the limit of %d", path,
                   MAX_FOLDER_DEPTH);
        return;
    }
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    if (!listing) {
        add_unreadable(sources, path);
        return;
    }
    g_autoptr(GArray) parts = log_parts_new();
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        Folder inner = {.parent = folder};
        if (is_bookkeeping(name)) {
            continue;
        }
        if (stat(child, &inner.status) != 0) {
            add_unreadable(sources, child);
        } else if (S_ISDIR(inner.status.st_mode)) {
            walk_folder(child, &inner, sources);
        } else if (S_ISREG(inner.status.st_mode)) {
            add_file(parts, child);
        }
    }
    sort_into_logs(parts, false, sources);
}

// Paths that overlap give each log once.
static void drop_repeats(GPtrArray *sources) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = sources->len; i > 0; i--) {
        const LogSource *source = sources->pdata[i - 1];
        const char *path = source->error ? source->path : log_source_part(source, 0)->path;
        if (!g_hash_table_add(seen, g_canonicalize_filename(path, NULL))) {
            g_ptr_array_remove_index_fast(sources, i - 1);
        }
    }
}

GPtrArray *log_sources_find(const char *const *paths) {
    GPtrArray *sources = sources_new();
    g_autoptr(GArray) files = log_parts_new();
    for (const char *const *path = paths; *path; path++) {
        Folder folder = {0};
        const guint before = sources->len;
        if (stat(*path, &folder.status) != 0) {
            add_unreadable(sources, *path);
        } else if (S_ISDIR(folder.status.st_mode)) {
            walk_folder(*path, &folder, sources);
        } else {
            add_file(files, *path);
        }
        if (S_ISDIR(folder.status.st_mode) && sources->len == before && !paths[1]) {
            fail_input(&add_source(sources, *path)->error, "%s holds no event log", *path);
        }
    }
    sort_into_logs(files, true, sources);
    if (paths[1]) {
        drop_repeats(sources);
    }
    return sources;
}

static bool has_suffix_of_spark(const char *name) {
    static const char *const SUFFIXES[] = {".zstd", ".lz4", ".snappy", ".lzf", IN_PROGRESS};
    bool has_one = false;
    for (size_t i = 0; i < G_N_ELEMENTS(SUFFIXES); i++) {
        has_one |= g_str_has_suffix(name, SUFFIXES[i]);
    }
    return has_one && !strstr(name, ".tar.");
}

// Cluster managers name applications so, and Spark names the log after the application.
static bool is_named_like_a_log(const char *name) {
    static const char *const PREFIXES[] = {"app-", "application_", "local-", "spark-application-", "spark-"};
    enum {
        LEAST_ID_BYTES = 10
    };
    bool has_one = false;
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++) {
        has_one |= g_str_has_prefix(name, PREFIXES[i]) &&
                   strspn(name + strlen(PREFIXES[i]), G_CSET_DIGITS "abcdef_-") >= LEAST_ID_BYTES;
    }
    return has_one;
}

SourceKind log_source_kind(const LogSource *source) {
    if (source->error || source->parts->len > 1) {
        return SOURCE_IS_LOG;
    }
    const LogPart *part = log_source_part(source, 0);
    const char *name = base_name(part->path);
    const bool may_be_running =
        !source->is_named && (part->index == 1 || g_str_has_suffix(name, IN_PROGRESS));
    // A pipe can be read only once.
    if ((has_suffix_of_spark(name) && !may_be_running) ||
        (!part->archive && !g_file_test(part->path, G_FILE_TEST_IS_REGULAR))) {
        return SOURCE_IS_LOG;
    }
    Peek peek;
    log_part_peek(part, &peek);
    if (is_zip(&peek) || is_tar(peek.bytes, peek.length)) {
        return SOURCE_IS_ARCHIVE;
    }
    if (may_be_running && peek.result != DECODE_DAMAGED && peek.length < PEEK_BYTES &&
        !strchr(peek.bytes, '\n')) {
        return SOURCE_IS_UNSTARTED;
    }
    const bool may_be_log = source->is_named || may_be_running || part->index > 0 ||
                            (peek.length == 0 && peek.result != DECODE_WHOLE) ||
                            memmem(peek.bytes, peek.length, "\"Event\"", strlen("\"Event\"")) ||
                            is_named_like_a_log(name);
    return may_be_log ? SOURCE_IS_LOG : SOURCE_IS_STRAY;
}

GPtrArray *log_sources_unpack(const LogSource *archive) {
    GPtrArray *sources = sources_new();
    g_autoptr(GArray) parts = log_parts_new();
    GError *error = NULL;
    if (!list_archive(log_source_part(archive, 0), parts, &error)) {
        add_source(sources, archive->path)->error = error;
    }
    sort_into_logs(parts, false, sources);
    if (sources->len == 0 && archive->is_named) {
        fail_input(&add_source(sources, archive->path)->error, "%s: the archive holds no event log",
                   archive->path);
    }
    return sources;
}

// "application_17_0001_2.zstd" is the second attempt of application_17_0001, which itself ends in a number.
static char *application_of(const LogSource *source) {
    const char *name = base_name(source->path);
    char *stem = g_strndup(source->path, name + strcspn(name, ".") - source->path);
    char *mark = strrchr(stem, '_');
    if (mark && mark[1] != '0' && mark[1 + strspn(mark + 1, G_CSET_DIGITS)] == '\0' && strlen(mark) <= 3) {
        *mark = '\0';
    }
    return stem;
}

GPtrArray *log_sources_at(const char *path) {
    g_autoptr(GPtrArray) found = log_sources_find((const char *const[]){path, NULL});
    const LogSource *only = found->pdata[0];
    if (found->len > 1 || !only->is_named || log_source_kind(only) != SOURCE_IS_ARCHIVE) {
        return g_steal_pointer(&found);
    }
    GPtrArray *held = log_sources_unpack(only);
    LogSource *last = held->pdata[held->len - 1];
    g_autofree char *application = application_of(last);
    for (guint i = 0; i < held->len; i++) {
        const LogSource *source = held->pdata[i];
        g_autofree char *other = application_of(source);
        if (source->error || !g_str_equal(other, application)) {
            return held;
        }
    }
    last->has_earlier_attempts = held->len > 1;
    last->is_named = true;
    g_free(last->path);
    last->path = g_strdup(path);
    g_ptr_array_remove_range(held, 0, held->len - 1);
    return held;
}
