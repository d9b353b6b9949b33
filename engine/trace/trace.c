// Trace files. The binary form opens with two msgpack strings: a magic, then the header as JSON, so one
// reader of headers, and one format number, serve both forms.
#include "engine/base/files.h"
#include "engine/base/packed_scan.h"
#include "engine/trace/json_reader.h"

#include <errno.h>
#include <string.h>

#define MAGIC "restage"
#define PACKED_MAGIC "\xa7" MAGIC
#define UTF8_BOM "\xef\xbb\xbf"

enum {
    READ_SIZE = 256 * 1024,
    MEBIBYTE = 1024 * 1024,
};

Trace *trace_new(const TraceHeader *header) {
    Arena *arena = arena_new();
    Trace *trace = ARENA_NEW(arena, Trace, 1);
    trace->arena = arena;
    trace->header = *header;
    return trace;
}

void trace_free(Trace *trace) {
    if (trace) {
        g_free(trace->read_events);
        arena_free(trace->arena);
    }
}

void trace_pack_header(msgpack_packer *packer, const TraceHeader *header) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Json) json = json_new(text);
    trace_header_to_json(json, header);
    msgpack_pack_str_with_body(packer, MAGIC, strlen(MAGIC));
    msgpack_pack_str_with_body(packer, text->str, text->len);
}

static int write_bytes(void *file, const char *bytes, size_t length) {
    return fwrite_unlocked(bytes, 1, length, file) == length ? 0 : -1;
}

bool trace_write(const Trace *trace, const char *path, GError **error) {
    FILE *file = fopen(path, "we");
    if (!file) {
        return fail_errno(error, "cannot create %s", path);
    }
    msgpack_packer packer;
    msgpack_packer_init(&packer, file, write_bytes);
    trace_pack_header(&packer, &trace->header);
    for (int32_t i = 0; i < trace->events.count; i++) {
        event_pack(&packer, &trace->events.items[i]);
    }
    return close_written_file(file, path, error);
}

typedef struct {
    Trace *trace;
    JsonReader json;
    msgpack_zone *zone;
    GString *buffer;
    size_t consumed; // of the buffer
    bool at_end;
    bool binary;
    bool has_header;
    int64_t line;
} Reader;

// The list is grown in place, as copying millions of events through an arena would cost more than reading.
static void add_event(Reader *reader, const Event *event) {
    EventList *events = &reader->trace->events;
    if (events->count == TRACE_MAX_EVENTS) {
        json_reader_fail(&reader->json, "there are more than %d events", TRACE_MAX_EVENTS);
        return;
    }
    if (events->count == events->capacity) {
        events->capacity = MAX(2 * events->capacity, 256);
        events->items = reader->trace->read_events = g_renew(Event, events->items, events->capacity);
    }
    events->items[events->count++] = *event;
}

static void read_object(Reader *reader, JsonNode *object) {
    Event event;
    if (reader->has_header) {
        event_from_node(&reader->json, object, &reader->trace->header.setup, &event);
    } else {
        header_from_node(&reader->json, object, &reader->trace->header);
    }
    if (reader->has_header && !reader->json.error) {
        add_event(reader, &event);
    }
    reader->has_header |= !reader->json.error;
}

static bool is_blank(const char *line, size_t length) {
    while (length > 0 && g_ascii_isspace(line[length - 1])) {
        length--;
    }
    return length == 0;
}

// This and read_packed take one record, or return false if the buffer does not hold a whole one.
static bool read_line(Reader *reader) {
    const char *line = reader->buffer->str + reader->consumed;
    const size_t left = reader->buffer->len - reader->consumed;
    const char *newline = memchr(line, '\n', left);
    if (!newline && !reader->at_end) {
        return false;
    }
    const size_t length = newline ? (size_t)(newline - line) : left;
    if (!is_blank(line, length)) {
        JsonNode *object = json_reader_parse(&reader->json, line, length);
        if (!object && !newline && reader->has_header) {
            g_clear_error(&reader->json.error);
            return false;
        }
        read_object(reader, object);
    }
    reader->consumed += length + (newline != NULL);
    reader->line += !reader->json.error;
    return true;
}

static bool read_packed(Reader *reader) {
    size_t offset = reader->consumed;
    if (!packed_scan(&(PackedScan){0}, reader->buffer->str + offset, reader->buffer->len - offset)) {
        return false;
    }
    msgpack_object packed;
    msgpack_zone_clear(reader->zone);
    const msgpack_unpack_return status =
        msgpack_unpack(reader->buffer->str, reader->buffer->len, &offset, reader->zone, &packed);
    reader->consumed = offset;
    Event event;
    if (status <= 0 || (!reader->has_header && packed.type != MSGPACK_OBJECT_STR)) {
        json_reader_fail(&reader->json, "the file is damaged here");
    } else if (!reader->has_header) {
        read_object(reader, json_reader_parse(&reader->json, packed.via.str.ptr, packed.via.str.size));
    } else if (event_unpack(&packed, &reader->trace->header.setup, reader->trace->arena, &event,
                            &reader->json.error)) {
        add_event(reader, &event);
    }
    return true;
}

static void refill(Reader *reader, FILE *file) {
    GString *buffer = g_string_erase(reader->buffer, 0, (gssize)reader->consumed);
    reader->consumed = 0;
    const size_t kept = buffer->len;
    if (kept >= TRACE_MAX_RECORD_BYTES) {
        json_reader_fail(&reader->json, "one record is longer than %d MiB",
                         TRACE_MAX_RECORD_BYTES / MEBIBYTE);
        return;
    }
    const size_t wanted = MIN(MAX(kept, READ_SIZE), TRACE_MAX_RECORD_BYTES - kept);
    g_string_set_size(buffer, kept + wanted);
    const size_t got = fread(buffer->str + kept, 1, wanted, file);
    if (ferror(file)) {
        json_reader_fail(&reader->json, "cannot read it: %s", g_strerror(errno));
    }
    g_string_truncate(buffer, kept + got);
    reader->at_end = got < wanted;
}

static void recognise_form(Reader *reader) {
    const char *start = reader->buffer->str;
    g_assert(start); // or GCC 13 follows the null test in GLib's g_str_has_prefix, and warns
    if (g_str_has_prefix(start, PACKED_MAGIC)) {
        reader->binary = true;
        reader->consumed = strlen(PACKED_MAGIC);
        return;
    }
    reader->consumed = g_str_has_prefix(start, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
    const size_t first = reader->consumed + strspn(start + reader->consumed, " \t\r\n");
    if (g_str_has_prefix(start, "\xff\xfe") || g_str_has_prefix(start, "\xfe\xff")) {
        json_reader_fail(&reader->json, "the file is UTF-16; save it as UTF-8");
    } else if (first < reader->buffer->len && start[first] != '{') {
        json_reader_fail(&reader->json,
                         "this is not a trace: it is neither restage's binary form nor JSON Lines");
    }
}

static void read_records(Reader *reader, FILE *file) {
    refill(reader, file);
    recognise_form(reader);
    while (!reader->json.error) {
        const bool any_left = reader->consumed < reader->buffer->len;
        if (any_left && (reader->binary ? read_packed(reader) : read_line(reader))) {
            continue;
        }
        if (reader->at_end) {
            reader->trace->cut_short = any_left;
            break;
        }
        refill(reader, file);
    }
    if (!reader->has_header) {
        json_reader_fail(&reader->json, "the file ends before its header does");
    }
}

Trace *trace_read_stream(FILE *file, const char *name, GError **error) {
    g_autoptr(Trace) trace = trace_new(&(TraceHeader){0});
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GHashTable) stages = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) datasets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) buffer = g_string_new(NULL);
    Reader reader = {
        .trace = trace,
        .json = {.arena = trace->arena, .scratch = scratch, .stages = stages, .datasets = datasets},
        .zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE),
        .buffer = buffer,
        .line = 1,
    };
    read_records(&reader, file);
    msgpack_zone_free(reader.zone);
    if (json_reader_succeeded(&reader.json, error)) {
        return g_steal_pointer(&trace);
    }
    if (!reader.binary) {
        g_prefix_error(error, "%s:%" PRId64 ": ", name, reader.line);
    } else if (reader.has_header) {
        g_prefix_error(error, "%s: event #%d: ", name, trace->events.count);
    } else {
        g_prefix_error(error, "%s: header: ", name);
    }
    return NULL;
}

Trace *trace_read(const char *path, GError **error) {
    FILE *file = fopen(path, "re");
    if (!file) {
        fail_input(error, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    Trace *trace = trace_read_stream(file, path, error);
    fclose(file);
    return trace;
}

TraceHeader trace_header_as_declared(const Setup *setup, Arena *arena) {
    TraceHeader header = {.setup = *setup};
    Graph *graph = &header.setup.graph;
    GraphDataset *datasets =
        arena_copy(arena, graph->datasets, sizeof *datasets * (size_t)graph->dataset_count);
    for (int32_t i = 0; i < graph->dataset_count; i++) {
        datasets[i].indeterminate = datasets[i].declared_indeterminate;
    }
    graph->datasets = datasets;
    return header;
}
