#include "faults/spark/log/indexes.h"
#include "faults/spark/log/reader.h"

#include <inttypes.h>
#include <string.h>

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

// Files are named after the application, so warnings number them instead.
static const char *part_label(const Reader *reader, int32_t part) {
    const int64_t index = reader->parts->parts.items[part].index;
    return index > 0 ? arena_printf(reader->line_arena, "events_%" PRId64, index) : "the log";
}

static void skip_damaged_line(Reader *reader, const LogLine *line) {
    const bool is_last = line->unfinished && line->part == reader->parts->parts.count - 1;
    reader->log->has_gaps |= !is_last;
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
                          reader->parts->path);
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
    if (*line.bytes == '{' &&
        fields_parse(line.bytes, line.length, FIELD_ROOT, reader->line_arena, reader->scratch,
                     &reader->fields) &&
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
    const LogPart *parts = reader->parts->parts.items;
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
    reader->log->has_gaps |= gap || (result != DECODE_WHOLE && part < reader->parts->parts.count - 1);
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
    if (reader->parts->has_other_logs) {
        spark_log_warn(
            log, "the zip holds several logs, and only the last by name was read; unpack it for the others");
    }
    if (!log->version) {
        spark_log_warn(log, "the start of the log is missing, so Spark's default settings are assumed");
    }
    if (reader->unmatched_events > 0) {
        spark_log_warn(
            log, "events are missing: %" PRId64 " belong to a task, stage or job that the log never starts",
            reader->unmatched_events);
    }
    log->has_gaps |= !log->version || reader->unmatched_events > 0;
}

SparkLog *spark_log_read(const char *path, bool redact, GError **error) {
    g_autoptr(LogParts) parts = log_parts_open(path, error);
    if (!parts) {
        return NULL;
    }
    g_autoptr(SparkLog) log = g_new(SparkLog, 1);
    *log = (SparkLog){.arena = arena_new(), .policy = default_policy(), .task_indexes = indexes_new()};
    g_autoptr(Arena) line_arena = arena_new();
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GHashTable) stage_indexes = indexes_new();
    g_autoptr(GHashTable) set_indexes = indexes_new();
    g_autoptr(GHashTable) job_indexes = indexes_new();
    g_autoptr(GHashTable) executor_indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.log = log,
                     .parts = parts,
                     .redact = redact,
                     .line_arena = line_arena,
                     .scratch = scratch,
                     .stage_indexes = stage_indexes,
                     .set_indexes = set_indexes,
                     .job_indexes = job_indexes,
                     .executor_indexes = executor_indexes,
                     .hosts = hosts};
    const bool whole =
        log_lines_read(parts, &(LineHandler){read_line, end_part, is_query_event, &reader}, error);
    g_clear_pointer(&reader.credentials, g_regex_unref);
    if (!whole) {
        return NULL;
    }
    if (reader.event_count == 0) {
        fail_input(error, "%s holds no Spark event: %s", path,
                   log->warnings.count > 0 ? log->warnings.items[0] : "it is empty");
        return NULL;
    }
    warn_of_omissions(&reader);
    return g_steal_pointer(&log);
}

void spark_log_free(SparkLog *log) {
    g_hash_table_unref(log->task_indexes);
    arena_free(log->arena);
    g_free(log);
}
