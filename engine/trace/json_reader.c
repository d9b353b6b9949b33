#include "engine/trace/json_reader.h"

#include "engine/base/names.h"

#include <string.h>
#include <yajl/yajl_parse.h>

enum {
    MAX_DEPTH = 16,
    HEXADECIMAL = 16,
};

typedef struct {
    Arena *arena;
    JsonNode root;
    JsonNode *open[MAX_DEPTH + 1];
    JsonNode **tail[MAX_DEPTH + 1];
    int depth;
    const char *key;
} Builder;

static JsonNode *add_node(Builder *builder, JsonNodeKind kind, int64_t integer) {
    JsonNode *parent = builder->open[builder->depth];
    JsonNode *node = arena_take(builder->arena, sizeof *node);
    *node = (JsonNode){
        .kind = kind, .integer = integer, .key = parent->kind == JSON_OBJECT ? builder->key : parent->key};
    parent->integer++;
    *builder->tail[builder->depth] = node;
    builder->tail[builder->depth] = &node->next;
    return node;
}

static const char *keep_text(Builder *builder, const unsigned char *bytes, size_t length) {
    char *text = arena_take(builder->arena, length + 1);
    text[length] = '\0';
    return memcpy(text, bytes, length);
}

static int on_null(void *builder) {
    return add_node(builder, JSON_NULL, 0) != NULL;
}

static int on_bool(void *builder, int value) {
    return add_node(builder, JSON_BOOL, value) != NULL;
}

static int on_integer(void *builder, long long value) {
    return add_node(builder, JSON_INTEGER, value) != NULL;
}

static int on_fraction(void *builder, double value G_GNUC_UNUSED) {
    return add_node(builder, JSON_FRACTION, 0) != NULL;
}

static int on_string(void *builder, const unsigned char *bytes, size_t length) {
    add_node(builder, JSON_STRING, 0)->text = keep_text(builder, bytes, length);
    return true;
}

static int on_key(void *builder, const unsigned char *bytes, size_t length) {
    ((Builder *)builder)->key = keep_text(builder, bytes, length);
    return true;
}

static int open_node(Builder *builder, JsonNodeKind kind) {
    if (builder->depth == MAX_DEPTH) {
        return false;
    }
    JsonNode *node = add_node(builder, kind, 0);
    builder->depth++;
    builder->open[builder->depth] = node;
    builder->tail[builder->depth] = &node->first;
    return true;
}

static int on_object(void *builder) {
    return open_node(builder, JSON_OBJECT);
}

static int on_array(void *builder) {
    return open_node(builder, JSON_ARRAY);
}

static int on_close(void *builder) {
    ((Builder *)builder)->depth--;
    return true;
}

static const yajl_callbacks CALLBACKS = {on_null,   on_bool, on_integer, on_fraction, NULL,    on_string,
                                         on_object, on_key,  on_close,   on_array,    on_close};

// A parser is made for each line, so its memory comes from the scratch arena. A block starts with its size.
static void *take_block(void *arena, size_t size) {
    size_t *block = arena_take(arena, sizeof *block + size);
    *block = size;
    return block + 1;
}

static void *resize_block(void *arena, void *old, size_t size) {
    void *block = take_block(arena, size);
    return old ? memcpy(block, old, MIN(size, ((size_t *)old)[-1])) : block;
}

static void leave_block(void *arena G_GNUC_UNUSED, void *block G_GNUC_UNUSED) {}

JsonNode *json_reader_parse(JsonReader *reader, const char *line, size_t length) {
    arena_reset(reader->scratch);
    Builder builder = {.arena = reader->scratch, .root = {.key = "the line"}};
    builder.open[0] = &builder.root;
    builder.tail[0] = &builder.root.first;
    yajl_alloc_funcs memory = {take_block, resize_block, leave_block, reader->scratch};
    yajl_handle parser = yajl_alloc(&CALLBACKS, &memory, &builder);
    yajl_status status = yajl_parse(parser, (const unsigned char *)line, length);
    const size_t column = yajl_get_bytes_consumed(parser);
    status = status == yajl_status_ok ? yajl_complete_parse(parser) : status;
    if (status == yajl_status_client_canceled) {
        json_reader_fail(reader, "JSON nested more than %d deep", MAX_DEPTH);
    } else if (status != yajl_status_ok) {
        unsigned char *message = yajl_get_error(parser, 0, NULL, 0);
        json_reader_fail(reader, "not one whole JSON value, at column %zu: %s", column,
                         g_strchomp((char *)message));
    }
    return status == yajl_status_ok ? json_node_of_kind(reader, builder.root.first, JSON_OBJECT) : NULL;
}

void json_reader_fail(JsonReader *reader, const char *format, ...) {
    if (!reader->error) {
        va_list arguments;
        va_start(arguments, format);
        reader->error = g_error_new_valist(RESTAGE_ERROR, ERROR_INPUT, format, arguments);
        va_end(arguments);
    }
}

bool json_reader_succeeded(JsonReader *reader, GError **error) {
    if (!reader->error) {
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&reader->error));
    return false;
}

JsonNode *json_node_member(JsonNode *object, const char *key) {
    FOR_EACH_NODE (member, object) {
        if (!member->read && member->key[0] == key[0] && strcmp(member->key, key) == 0) {
            member->read = true;
            return member->kind == JSON_NULL ? NULL : member;
        }
    }
    return NULL;
}

JsonNode *json_node_required(JsonReader *reader, JsonNode *object, const char *key) {
    JsonNode *member = json_node_member(object, key);
    if (!member) {
        json_reader_fail(reader, "'%s' is missing", key);
    }
    return member;
}

void json_node_finish(JsonReader *reader, const JsonNode *object, const char *what) {
    FOR_EACH_NODE (member, object) {
        if (!member->read && member->key[0] != '_') {
            json_reader_fail(reader, "unknown or repeated key '%.80s' in %s", member->key, what);
        }
    }
}

JsonNode *json_node_of_kind(JsonReader *reader, JsonNode *node, JsonNodeKind kind) {
    static const char *const KINDS[] = {"null",     "true or false", "a whole number", "a fraction",
                                        "a string", "an array",      "an object"};
    if (node && node->kind != kind) {
        json_reader_fail(reader, "expected %s for '%s', not %s", KINDS[kind], node->key, KINDS[node->kind]);
        return NULL;
    }
    return node;
}

bool json_node_bool(JsonReader *reader, JsonNode *node, bool absent) {
    return json_node_of_kind(reader, node, JSON_BOOL) ? node->integer != 0 : absent;
}

int64_t json_node_int64(JsonReader *reader, JsonNode *node, int64_t absent) {
    return json_node_of_kind(reader, node, JSON_INTEGER) ? node->integer : absent;
}

int32_t json_node_int32(JsonReader *reader, JsonNode *node, int32_t absent) {
    const int64_t number = json_node_int64(reader, node, absent);
    if (number < NONE || number > INT32_MAX) {
        json_reader_fail(reader, "'%s' cannot be %" PRId64, node->key, number);
        return absent;
    }
    return (int32_t)number;
}

uint64_t json_node_digest(JsonReader *reader, JsonNode *node) {
    guint64 digest = 0;
    if (json_node_of_kind(reader, node, JSON_STRING) &&
        !g_ascii_string_to_unsigned(node->text, HEXADECIMAL, 0, G_MAXUINT64, &digest, NULL)) {
        json_reader_fail(reader, "'%s' must be up to 16 hexadecimal digits", node->key);
    }
    return digest;
}

const char *json_node_text(JsonReader *reader, JsonNode *node) {
    return json_node_of_kind(reader, node, JSON_STRING) ? arena_strdup(reader->arena, node->text) : NULL;
}

static void fail_unknown(JsonReader *reader, const char *what, const char *name, const char *const *known,
                         int32_t count) {
    const char *nearest = nearest_name(name, known, (size_t)count);
    if (nearest) {
        json_reader_fail(reader, "unknown %s '%.80s'; did you mean '%s'?", what, name, nearest);
    } else {
        json_reader_fail(reader, "unknown %s '%.80s'", what, name);
    }
}

int32_t json_node_choice(JsonReader *reader, JsonNode *node, const char *const *names, int32_t count,
                         int32_t absent) {
    if (!json_node_of_kind(reader, node, JSON_STRING)) {
        return absent;
    }
    const int32_t index = find_name(node->text, names, (size_t)count);
    if (index == NONE) {
        fail_unknown(reader, node->key, node->text, names, count);
        return absent;
    }
    return index;
}

static const char *name_at(const Graph *graph, bool stage, int32_t index) {
    return stage ? graph->stages[index].name : graph->datasets[index].name;
}

static int32_t find_named(JsonReader *reader, JsonNode *node, bool stage) {
    if (reader->error || !json_node_of_kind(reader, node, JSON_STRING)) {
        return NONE;
    }
    GHashTable *table = stage ? reader->stages : reader->datasets;
    const int32_t count = stage ? reader->graph->stage_count : reader->graph->dataset_count;
    int32_t found = table ? GPOINTER_TO_INT(g_hash_table_lookup(table, node->text)) - 1 : NONE;
    for (int32_t i = 0; !table && found == NONE && i < count; i++) {
        found = strcmp(name_at(reader->graph, stage, i), node->text) == 0 ? i : NONE;
    }
    if (found == NONE) {
        const char **known = ARENA_NEW(reader->scratch, const char *, count);
        for (int32_t i = 0; i < count; i++) {
            known[i] = name_at(reader->graph, stage, i);
        }
        fail_unknown(reader, stage ? "stage" : "dataset", node->text, known, count);
    }
    return found;
}

int32_t json_node_stage(JsonReader *reader, JsonNode *node) {
    return find_named(reader, node, true);
}

int32_t json_node_dataset(JsonReader *reader, JsonNode *node) {
    return find_named(reader, node, false);
}

void *json_node_items(JsonReader *reader, JsonNode *array, size_t item_size, int32_t *count) {
    *count =
        array && (json_node_of_kind(reader, array, JSON_ARRAY) || array->first) ? (int32_t)array->integer : 0;
    return *count ? arena_alloc(reader->arena, (size_t)*count * item_size) : NULL;
}

const int32_t *json_node_int32s(JsonReader *reader, JsonNode *array, int32_t *count) {
    int32_t *numbers = json_node_items(reader, array, sizeof *numbers, count);
    int32_t *next = numbers;
    FOR_EACH_NODE (item, array) {
        *next++ = json_node_int32(reader, item, 0);
    }
    return numbers;
}

void json_digest(Json *json, const char *key, uint64_t digest) {
    char digits[2 * sizeof digest + 1];
    g_snprintf(digits, sizeof digits, "%016" PRIx64, digest);
    json_string(json, key, digits);
}
