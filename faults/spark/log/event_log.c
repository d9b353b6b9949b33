#include "faults/spark/log/indexes.h"
#include "faults/spark/log/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_NAMED_LINES = 10
};

int32_t spark_log_find_task(const SparkLog *log, int64_t id) {
    return indexes_find(log->task_indexes, id);
}

void spark_log_warn(SparkLog *log, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    *ARENA_PUSH(log->arena, log->warnings) = arena_strdup(log->arena, warning);
}

void spark_log_note_gap(SparkLog *log, int32_t record) {
    log->has_gaps = true;
    log->whole_until = MIN(log->whole_until, record);
}

bool spark_log_is_from(const SparkLog *log, const char *release) {
    return log->version && strverscmp(log->version, release) >= 0;
}

// Files are named after the application, so warnings number them instead.
static const char *part_label(const Reader *reader, int32_t part) {
    const int64_t index = log_source_part(reader->source, part)->index;
    if (index == 0 && reader->source->parts->len > 1) {
        return arena_printf(reader->line_arena, "file %d of the log", part + 1);
    }
    return index > 0 ? arena_printf(reader->line_arena, "events_%" PRId64, index) : "the log";
}

static void skip_damaged_line(Reader *reader, const LogLine *line) {
    const bool is_last = line->unfinished && line->part == (int32_t)reader->source->parts->len - 1;
    reader->log->cut_off |= is_last;
    if (!is_last) {
        spark_log_note_gap(reader->log, reader->log->records.count);
    }
    if (is_last || ++reader->damaged_lines <= MAX_NAMED_LINES) {
        spark_log_warn(reader->log, "line %" PRId64 " of %s is %s, and was skipped", line->number,
                       part_label(reader, line->part), is_last ? "cut off" : "damaged");
    }
}

static bool read_line(void *context, const LogLine *whole, GError **error) {
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    Reader *reader = context;
    LogLine line = *whole;
    if (line.number == 1 && line.length >= 2 &&
        (!memcmp(line.bytes, "\xff\xfe", 2) || !memcmp(line.bytes, "\xfe\xff", 2))) {
        return fail_input(error, "%s is in UTF-16; Spark writes UTF-8, so convert it back",
                          reader->source->path);
    }
    if (line.number == 1 && is_tar(line.bytes, line.length)) {
        return fail_input(error, "%s is a tar archive, which cannot be read from a pipe or under this name",
                          reader->source->path);
    }
    while (line.length > 0 && (g_ascii_isspace(*line.bytes) || memchr(BYTE_ORDER_MARK, *line.bytes, 3))) {
        line.bytes++;
        line.length--;
    }
    if (line.length == 0) {
        return true;
    }
    arena_reset(reader->line_arena);
    reader->line = &line;
    if (fields_parse(line.bytes, line.length, FIELD_ROOT, reader->line_arena, &reader->fields) &&
        read_event(reader)) {
        reader->event_count++;
    } else {
        skip_damaged_line(reader, &line);
    }
    reader->line = NULL;
    return true;
}

static void end_part(void *context, int32_t part, DecodeResult result) {
    Reader *reader = context;
    const LogPart *parts = log_source_part(reader->source, 0);
    const char *label = part_label(reader, part);
    bool gap = true;
    if (parts[part].compacted) {
        spark_log_warn(reader->log, "%s is compacted: Spark has removed its finished jobs", label);
    } else if (parts[part].index > (part > 0 ? parts[part - 1].index + 1 : 1)) {
        spark_log_warn(reader->log, "the file before %s is missing", label);
    } else {
        gap = false;
    }
    if (result == DECODE_DAMAGED) {
        spark_log_warn(reader->log,
                       "%s is damaged or unreadable from some point on; the rest of it was skipped", label);
    } else if (result == DECODE_CUT_OFF) {
        spark_log_warn(reader->log, "%s is cut off inside a compressed block", label);
    }
    const bool is_last = part == (int32_t)reader->source->parts->len - 1;
    reader->log->cut_off |= is_last && result != DECODE_WHOLE;
    if (gap || (result != DECODE_WHOLE && !is_last)) {
        spark_log_note_gap(reader->log, gap ? 0 : reader->log->records.count);
    }
}

// Query plans can run to hundreds of megabytes.
static bool is_query_event(const char *start, size_t length) {
    enum {
        SEARCHED_BYTES = 64
    };
    return g_strstr_len(start, (gssize)MIN(length, SEARCHED_BYTES), "\"org.apache.spark.sql.") != NULL;
}

static void warn_of_omissions(const Reader *reader) {
    SparkLog *log = reader->log;
    if (reader->damaged_lines > MAX_NAMED_LINES) {
        spark_log_warn(log, "%" PRId64 " more damaged lines were skipped",
                       reader->damaged_lines - MAX_NAMED_LINES);
    }
    if (reader->source->has_earlier_attempts) {
        spark_log_warn(log, "the archive holds several logs, and only the last attempt was read; audit its "
                            "folder for them all");
    }
    if (!log->version) {
        spark_log_warn(log, "the start of the log is missing, so Spark's default settings are assumed");
    }
    if (reader->unmatched_events > 0) {
        spark_log_warn(
            log, "events are missing: %" PRId64 " belong to a task, stage or job that the log never starts",
            reader->unmatched_events);
    }
    // What else went missing with an event is not known, nor when, unless a damaged line accounts for it.
    if (!log->version || (reader->unmatched_events > 0 && !log->has_gaps)) {
        spark_log_note_gap(log, 0);
    }
}

static bool check_readable(const LogSource *source, GError **error) {
    if (source->error) {
        g_propagate_error(error, g_error_copy(source->error));
        return false;
    }
    const LogPart *part = log_source_part(source, 0);
    return part->archive || source->parts->len > 1 || access(part->path, R_OK) == 0 ||
           fail_input(error, "cannot read %s: %s", part->path, g_strerror(errno));
}

SparkLog *spark_log_read(const LogSource *source, LogOptions options, GError **error) {
    if (!check_readable(source, error)) {
        return NULL;
    }
    g_autoptr(SparkLog) log = g_new(SparkLog, 1);
    *log = (SparkLog){.arena = arena_new(),
                      .application = {"", "", "", NONE},
                      .policy = default_policy(),
                      .whole_until = INT32_MAX,
                      .task_indexes = indexes_new()};
    g_autoptr(Arena) line_arena = arena_new();
    g_autoptr(GHashTable) stage_indexes = indexes_new();
    g_autoptr(GHashTable) set_indexes = indexes_new();
    g_autoptr(GHashTable) job_indexes = indexes_new();
    g_autoptr(GHashTable) executor_indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) messages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) queries = queries_new();
    g_autoptr(GHashTable) words = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {.log = log,
                     .source = source,
                     .redact = options.redact,
                     .line_arena = line_arena,
                     .stage_indexes = stage_indexes,
                     .set_indexes = set_indexes,
                     .job_indexes = job_indexes,
                     .executor_indexes = executor_indexes,
                     .hosts = hosts,
                     .messages = messages,
                     .queries = queries,
                     .words = words};
    const bool whole = log_lines_read(source, !options.one_thread,
                                      &(LineHandler){read_line, end_part, is_query_event, &reader}, error);
    g_clear_pointer(&reader.names, g_regex_unref);
    if (!whole) {
        return NULL;
    }
    if (reader.event_count == 0) {
        fail_input(error, "%s holds no Spark event: %s", source->path,
                   log->warnings.count > 0 ? log->warnings.items[0] : "it is empty");
        return NULL;
    }
    end_queries(&reader);
    warn_of_omissions(&reader);
    return g_steal_pointer(&log);
}

void spark_log_free(SparkLog *log) {
    g_hash_table_unref(log->task_indexes);
    arena_free(log->arena);
    g_free(log);
}
