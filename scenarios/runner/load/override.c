#include "scenarios/runner/load/compose.h"

#include <string.h>

// A key that is there may itself hold dots, as the stage `sorted.sample` does.
static size_t key_length(const Node *map, const char *path) {
    size_t length = strcspn(path, ".");
    for (int32_t i = 0; i < map->children.count; i++) {
        const char *key = map->children.items[i]->key.text;
        const size_t candidate = strlen(key);
        if (candidate > length && strncmp(path, key, candidate) == 0 && strchr(".", path[candidate])) {
            length = candidate;
        }
    }
    return length;
}

// The child that the first part of `*path` names, made null if it is new. Moves `*path` past that part.
static Node *step_into(Reader *reader, Node *parent, const char **path, const Located *place) {
    if (node_is_null(parent)) {
        parent->kind = NODE_MAP;
        parent->place.text = NULL;
    }
    const size_t length = parent->kind == NODE_MAP ? key_length(parent, *path) : strcspn(*path, ".");
    g_autofree char *part = g_strndup(*path, length);
    *path += length;
    guint64 index = 0;
    if (parent->kind == NODE_LIST && parent->children.count &&
        g_ascii_string_to_unsigned(part, 10, 0, (guint64)parent->children.count - 1, &index, NULL)) {
        return parent->children.items[index];
    }
    if (parent->kind != NODE_MAP || !length) {
        reader_fail(reader, place, "there is no '%s' to set: %s", part,
                    !length ? "the path has an empty part"
                    : parent->kind == NODE_LIST
                        ? arena_printf(reader->arena, "it is in a list of %d, numbered from 0",
                                       parent->children.count)
                        : "what comes before it is a single value");
        return NULL;
    }
    Node *child = node_get(parent, part);
    if (!child) {
        const Node blank = {.kind = NODE_SCALAR, .place = {"", place->file, place->line, place->column}};
        child = node_add(reader->arena, parent, part, node_copy(reader->arena, &blank));
    }
    return child;
}

void apply_override(Reader *reader, Node *root, const char *assignment) {
    const char *equals = strchr(assignment, '=');
    if (!equals || !equals[1] || !g_utf8_validate(assignment, -1, NULL)) {
        fail_input(&reader->error, "--set takes KEY=VALUE, such as cluster.recovery=executor, not '%s'",
                   assignment);
        return;
    }
    g_autofree char *whole_path = g_strndup(assignment, (gsize)(equals - assignment));
    const Located place = {
        .file = arena_printf(reader->arena, "--set %s", whole_path), .line = 1, .column = 1};
    const Node *value =
        document_parse(equals + 1, strlen(equals + 1), place.file, reader->arena, &reader->error);
    if (!value) {
        return;
    }
    NodeSize size = node_size(value);
    Node *target = root;
    for (const char *path = whole_path; target; path++) {
        charge_size(reader, &place, &(NodeSize){0}, (NodeSize){.depth = ++size.depth}, "with this --set");
        target = reader->error ? NULL : step_into(reader, target, &path, &place);
        if (target && !*path) {
            const Located key = target->key;
            *target = *value;
            target->key = key;
            return;
        }
    }
}
