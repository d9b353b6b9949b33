// One line of JSON, parsed, and the typed reading of it. The first mistake is kept and later reads give
// defaults, so a caller checks once, at the end.
#pragma once

#include "engine/trace/trace.h"

typedef enum {
    JSON_NULL,
    JSON_BOOL,
    JSON_INTEGER,
    JSON_FRACTION,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
} JsonNodeKind;

typedef struct JsonNode {
    JsonNodeKind kind;
    bool read;
    const char *key; // an array's items have the array's
    int64_t integer; // also a boolean, or the number of children
    const char *text;
    struct JsonNode *first, *next;
} JsonNode;

typedef struct {
    Arena *arena;   // for what is kept
    Arena *scratch; // for the nodes; reset by each parse
    const Graph *graph;
    GHashTable *stages, *datasets; // name to index + 1; without them, names are searched for in the graph
    GError *error;
} JsonReader;

#define FOR_EACH_NODE(node, parent) \
    for (JsonNode *node = (parent) ? (parent)->first : NULL; (node); (node) = (node)->next)

// Returns the line's object, or NULL.
JsonNode *json_reader_parse(JsonReader *reader, const char *line, size_t length);
void json_reader_fail(JsonReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Hands over the mistake, if there was one.
bool json_reader_succeeded(JsonReader *reader, GError **error);

// NULL for a member that is absent or null. Each can be asked for once.
JsonNode *json_node_member(JsonNode *object, const char *key);
JsonNode *json_node_required(JsonReader *reader, JsonNode *object, const char *key);
// Fails on a member that nothing asked for, unless its key starts with an underscore.
void json_node_finish(JsonReader *reader, const JsonNode *object, const char *what);

// Each takes NULL, and then gives `absent`, NULL or NONE.
JsonNode *json_node_of_kind(JsonReader *reader, JsonNode *node, JsonNodeKind kind);
bool json_node_bool(JsonReader *reader, JsonNode *node, bool absent);
int64_t json_node_int64(JsonReader *reader, JsonNode *node, int64_t absent);
int32_t json_node_int32(JsonReader *reader, JsonNode *node, int32_t absent);
uint64_t json_node_digest(JsonReader *reader, JsonNode *node);
const char *json_node_text(JsonReader *reader, JsonNode *node); // copied to the arena
int32_t json_node_choice(JsonReader *reader, JsonNode *node, const char *const *names, int32_t count,
                         int32_t absent);
Design json_node_design(JsonReader *reader, JsonNode *array);
int32_t json_node_stage(JsonReader *reader, JsonNode *node);
int32_t json_node_dataset(JsonReader *reader, JsonNode *node);

// Zeroed room in the arena for the items of an array.
void *json_node_items(JsonReader *reader, JsonNode *array, size_t item_size, int32_t *count);
const int32_t *json_node_int32s(JsonReader *reader, JsonNode *array, int32_t *count);

// Both leave any mistake in the reader. The header also fills its two tables of names.
void header_from_node(JsonReader *reader, JsonNode *object, TraceHeader *header);
void event_from_node(JsonReader *reader, JsonNode *object, const Setup *setup, Event *event);

// What both writers need.
void json_digest(Json *json, const char *key, uint64_t digest);
