#include "scenarios/runner/load/document.h"

#include "scenarios/runner/load/globs.h"
#include "scenarios/runner/load/scenario_limits.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static Node *node_new(Arena *arena, NodeKind kind, const char *text) {
    Node *node = ARENA_NEW(arena, Node, 1);
    node->kind = kind;
    node->place = (Located){.text = text, .file = "(generated)", .line = 1, .column = 1};
    return node;
}

Node *node_new_string(Arena *arena, const char *text) {
    Node *node = node_new(arena, NODE_SCALAR, arena_strdup(arena, text));
    Value value;
    node->quoted = !node_scalar_value(node, &value) || value.kind != VALUE_STRING;
    return node;
}

Node *node_new_integer(Arena *arena, int64_t value) {
    return node_new(arena, NODE_SCALAR, arena_printf(arena, "%" PRId64, value));
}

Node *node_new_bool(Arena *arena, bool value) {
    return node_new(arena, NODE_SCALAR, value ? "true" : "false");
}

Node *node_new_list(Arena *arena) {
    return node_new(arena, NODE_LIST, NULL);
}

Node *node_new_integers(Arena *arena, const int32_t *values, int32_t count) {
    Node *list = node_new_list(arena);
    for (int32_t i = 0; i < count; i++) {
        node_append(arena, list, node_new_integer(arena, values[i]));
    }
    return list;
}

Node *node_new_map(Arena *arena) {
    return node_new(arena, NODE_MAP, NULL);
}

// The copy's nodes share one copy of a file's name for as long as they follow each other.
static Located located_copy(Arena *arena, Located from, const char **last_file) {
    if (from.file && (!*last_file || strcmp(*last_file, from.file) != 0)) {
        *last_file = arena_strdup(arena, from.file);
    }
    from.file = from.file ? *last_file : NULL;
    from.text = arena_strdup(arena, from.text);
    return from;
}

static Node *copy_tree(Arena *arena, const Node *node, const char **last_file) {
    Node *copy = arena_copy(arena, node, sizeof *node);
    copy->place = located_copy(arena, node->place, last_file);
    copy->key = located_copy(arena, node->key, last_file);
    copy->children.capacity = node->children.count;
    copy->children.items = node->children.count ? ARENA_NEW(arena, Node *, node->children.count) : NULL;
    for (int32_t i = 0; i < node->children.count; i++) {
        copy->children.items[i] = copy_tree(arena, node->children.items[i], last_file);
    }
    return copy;
}

Node *node_copy(Arena *arena, const Node *node) {
    const char *last_file = NULL;
    return copy_tree(arena, node, &last_file);
}

static Node **find_entry(const Node *map, const char *key) {
    for (int32_t i = 0; map && map->kind == NODE_MAP && i < map->children.count; i++) {
        if (strcmp(map->children.items[i]->key.text, key) == 0) {
            return &map->children.items[i];
        }
    }
    return NULL;
}

Node *node_get(const Node *map, const char *key) {
    Node **entry = find_entry(map, key);
    return entry ? *entry : NULL;
}

Node *node_append(Arena *arena, Node *list, Node *value) {
    *ARENA_PUSH(arena, list->children) = value;
    return value;
}

Node *node_add(Arena *arena, Node *map, const char *key, Node *value) {
    value->key = value->place;
    value->key.text = arena_strdup(arena, key);
    return node_append(arena, map, value);
}

Node *node_set(Arena *arena, Node *map, const char *key, Node *value) {
    Node **entry = find_entry(map, key);
    if (!entry) {
        return node_add(arena, map, key, value);
    }
    value->key = (*entry)->key;
    *entry = value;
    return value;
}

void node_remove(Node *map, const char *key) {
    Node **entry = find_entry(map, key);
    if (entry) {
        map->children.count--;
        memmove(entry, entry + 1,
                (size_t)(map->children.items + map->children.count - entry) * sizeof *entry);
    }
}

static bool is_one_of(const char *text, const char *first, const char *second, const char *third) {
    return strcmp(text, first) == 0 || strcmp(text, second) == 0 || strcmp(text, third) == 0;
}

static bool consists_of(const char *text, const char *characters) {
    return *text && text[strspn(text, characters)] == '\0';
}

bool node_is_null(const Node *node) {
    const char *text = node->place.text;
    return node->kind == NODE_SCALAR && !node->quoted &&
           (!*text || strcmp(text, "~") == 0 || is_one_of(text, "null", "Null", "NULL"));
}

static bool integer_value(const char *digits, unsigned base, Value *value) {
    errno = 0;
    *value = (Value){.kind = VALUE_INT, .integer = g_ascii_strtoll(digits, NULL, base)};
    return errno == 0;
}

bool node_scalar_value(const Node *scalar, Value *value) {
    const char *text = scalar->place.text;
    const char *magnitude = text + (*text == '-' || *text == '+');
    *value = (Value){.kind = VALUE_STRING, .length = strlen(text), .string = text};
    if (scalar->quoted) {
        return true;
    }
    if (consists_of(magnitude, "0123456789")) {
        return integer_value(text, 10, value);
    }
    if (g_str_has_prefix(text, "0x") && consists_of(text + 2, "0123456789abcdefABCDEF")) {
        return integer_value(text, 16, value);
    }
    if (g_str_has_prefix(text, "0o") && consists_of(text + 2, "01234567")) {
        return integer_value(text + 2, 8, value);
    }
    if (node_is_null(scalar)) {
        *value = (Value){.kind = VALUE_NULL};
    } else if (is_one_of(text, "true", "True", "TRUE") || is_one_of(text, "false", "False", "FALSE")) {
        *value = (Value){.kind = VALUE_BOOL, .boolean = g_ascii_tolower(*text) == 't'};
    } else if (is_one_of(magnitude, ".inf", ".Inf", ".INF")) {
        *value = (Value){.kind = VALUE_DOUBLE, .real = *text == '-' ? -INFINITY : INFINITY};
    } else if (is_one_of(text, ".nan", ".NaN", ".NAN")) {
        *value = (Value){.kind = VALUE_DOUBLE, .real = NAN};
    } else if (consists_of(text, "0123456789.eE+-")) {
        char *end = NULL;
        const double real = g_ascii_strtod(text, &end);
        if (!*end) {
            *value = (Value){.kind = VALUE_DOUBLE, .real = real};
        }
    }
    return true;
}

NodeSize node_size(const Node *node) {
    NodeSize size = {.nodes = 1, .bytes = node->place.text ? (int64_t)strlen(node->place.text) : 0};
    for (int32_t i = 0; i < node->children.count; i++) {
        const Node *child = node->children.items[i];
        const NodeSize part = node_size(child);
        size.nodes += part.nodes;
        size.bytes += part.bytes + (node->kind == NODE_MAP ? (int64_t)strlen(child->key.text) : 0);
        size.depth = MAX(size.depth, part.depth + 1);
    }
    return size;
}

static bool check_own_keys(const Node *map, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int32_t i = 0; i < map->children.count; i++) {
        Located *key = &map->children.items[i]->key;
        if (strlen(key->text) > MAX_KEY_BYTES) {
            return located_fail(error, key, "this key is longer than the limit of %d bytes", MAX_KEY_BYTES);
        }
        const Located *first = g_hash_table_lookup(seen, key->text);
        if (first) {
            return located_fail(error, key, "duplicate key '%s': it is already on line %d", key->text,
                                first->line);
        }
        g_hash_table_insert(seen, (char *)key->text, key);
    }
    return true;
}

bool node_check_keys(const Node *node, GError **error) {
    if (node->kind == NODE_MAP && !check_own_keys(node, error)) {
        return false;
    }
    for (int32_t i = 0; i < node->children.count; i++) {
        if (!node_check_keys(node->children.items[i], error)) {
            return false;
        }
    }
    return true;
}

// Whether the path, commas and all, leads anywhere from `home`.
static bool is_one_path(const char *path, const char *home) {
    g_autofree char *whole = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(home, path, NULL);
    glob_t matches = {0};
    const bool found =
        g_file_test(whole, G_FILE_TEST_EXISTS) || glob(whole, GLOB_NOSORT, NULL, &matches) == 0;
    globfree(&matches);
    return found;
}

static const char *rebase_path(Arena *arena, const char *written, const char *home, const char *folder) {
    g_auto(GStrv) paths = strchr(written, ',') && !is_one_path(written, home)
                              ? glob_split_paths(written)
                              : g_strdupv((char *[]){(char *)written, NULL});
    for (char **path = paths; *path; path++) {
        if (**path && !g_path_is_absolute(glob_without_scheme(*path))) {
            g_autofree char *relative = *path;
            *path = g_build_filename(folder, relative, NULL);
        }
    }
    g_autofree char *joined = g_strjoinv(",", paths);
    return arena_strdup(arena, joined);
}

static void rebase_paths(Arena *arena, Node *paths, const char *home, const char *folder) {
    if (paths->kind == NODE_SCALAR) {
        paths->place.text = rebase_path(arena, paths->place.text, home, folder);
    }
    for (int32_t i = 0; i < paths->children.count; i++) {
        rebase_paths(arena, paths->children.items[i], home, folder);
    }
}

void document_rebase_inputs(Arena *arena, Node *root, const char *home, const char *folder) {
    const Node *datasets = node_get(root, "datasets");
    for (int32_t i = 0; datasets && i < datasets->children.count; i++) {
        Node *paths = node_get(datasets->children.items[i], "textFile");
        if (paths && strcmp(folder, ".") != 0) {
            rebase_paths(arena, paths, home, folder);
        }
    }
}
