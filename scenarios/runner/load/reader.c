#include "scenarios/runner/load/reader.h"

#include "engine/base/names.h"
#include "engine/model/graph.h"

#include <inttypes.h>
#include <string.h>

enum {
    SHOWN_CHARACTERS = 60
};

void reader_fail(Reader *reader, const Located *place, const char *format, ...) {
    if (reader->error) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    located_fail(&reader->error, place, "%s%s", cause,
                 strstr(cause, NO_BREAK_SPACE) ? NO_BREAK_SPACE_ADVICE : "");
}

bool reader_finish(Reader *reader, GError **error) {
    if (!reader->error) {
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&reader->error));
    return false;
}

static const char *shortened(Arena *arena, const char *text) {
    if (g_utf8_strlen(text, -1) <= SHOWN_CHARACTERS) {
        return text;
    }
    return arena_printf(arena, "%.*s...", (int)(g_utf8_offset_to_pointer(text, SHOWN_CHARACTERS) - text),
                        text);
}

void reader_fail_kind(Reader *reader, const Node *node, const char *wanted) {
    if (reader->error) {
        return;
    }
    Arena *arena = reader->arena;
    const char *subject = node->key.text ? arena_printf(arena, "'%s'", node->key.text) : "this";
    if (node->kind == NODE_SCALAR && !node->quoted && !*node->place.text) {
        reader_fail(reader, node->key.text ? &node->key : &node->place, "%s has no value; it must be %s",
                    subject, wanted);
        return;
    }
    const char *found = node->kind == NODE_MAP ? "a map"
                        : node->kind == NODE_LIST
                            ? "a list"
                            : arena_printf(arena, "'%s'", shortened(arena, node->place.text));
    reader_fail(reader, &node->place, "%s must be %s, not %s", subject, wanted, found);
}

void reader_fail_unknown(Reader *reader, const Located *name, const char *what, Names known, size_t count) {
    if (reader->error) {
        return;
    }
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if (known[i]) {
            g_string_append_printf(all, "%s%s", all->len ? ", " : "", known[i]);
        }
    }
    reader_fail(reader, name, "unknown %s '%s'; did you mean '%s'? (known: %s)", what,
                shortened(reader->arena, name->text), nearest_name(name->text, known, count), all->str);
}

size_t count_names(Names names) {
    return g_strv_length((char **)names);
}

const Node *only_item(const Node *node) {
    return node && node->kind == NODE_LIST && node->children.count == 1 ? node->children.items[0] : node;
}

Nodes read_entries(Reader *reader, const Node *map) {
    if (!map || node_is_null(map)) {
        return (Nodes){0};
    }
    if (map->kind != NODE_MAP && (map->kind != NODE_LIST || map->children.count)) {
        reader_fail_kind(reader, map, "a map of 'key: value' entries");
        return (Nodes){0};
    }
    return (Nodes){map->children.items, map->children.count};
}

Nodes read_items(Reader *reader, const Node *list) {
    if (!list || node_is_null(list)) {
        return (Nodes){0};
    }
    if (list->kind == NODE_LIST) {
        return (Nodes){list->children.items, list->children.count};
    }
    return (Nodes){arena_copy(reader->arena, &list, sizeof(Node *)), 1};
}

// In {key: f(a, b)}, YAML ends the value at the comma and takes "b)" for a key.
static void explain_stray_key(Reader *reader, const Node *entry) {
    const char *key = entry->key.text;
    if (entry->kind != NODE_SCALAR || entry->quoted || *entry->place.text) {
        return;
    }
    if (strchr(key, ':')) {
        reader_fail(reader, &entry->key, "unknown key '%s'; put a space after the colon", key);
    } else {
        reader_fail(reader, &entry->key,
                    "'%s' is a key with no value; if it is part of an expression with a "
                    "comma in it, put quotes around the expression",
                    key);
    }
}

void allow_keys(Reader *reader, const Node *map, const char *owner, Names keys) {
    const Nodes entries = read_entries(reader, map);
    const size_t count = count_names(keys);
    for (int32_t i = 0; i < entries.count && !reader->error; i++) {
        const Node *entry = entries.nodes[i];
        if (find_name(entry->key.text, keys, count) == NONE) {
            if (!g_ascii_isalpha(*entry->key.text) || strpbrk(entry->key.text, ":() ")) {
                explain_stray_key(reader, entry);
            }
            reader_fail_unknown(reader, &entry->key, arena_printf(reader->arena, "%s key", owner), keys,
                                count);
        }
    }
}

const Node *require_key(Reader *reader, const Node *map, const char *owner, const char *key) {
    const Node *entry = node_get(map, key);
    if (!entry) {
        reader_fail(reader, &map->place, "%s needs '%s'", owner, key);
    }
    return entry;
}

int32_t read_leading_key(Reader *reader, const Node *map, const char *what, Names names, size_t count,
                         Names others, const Node **entry) {
    const Nodes entries = read_entries(reader, map);
    const Node *stranger = NULL;
    int32_t found = NONE;
    for (int32_t i = 0; i < entries.count; i++) {
        const Node *candidate = entries.nodes[i];
        const int32_t index = find_name(candidate->key.text, names, count);
        if (index != NONE && found != NONE) {
            reader_fail(reader, &candidate->key, "only one %s fits here, but there are '%s' and '%s'", what,
                        names[found], names[index]);
        } else if (index != NONE) {
            found = index;
            *entry = candidate;
        } else if (!stranger && find_name(candidate->key.text, others, count_names(others)) == NONE) {
            stranger = candidate;
        }
    }
    if (found == NONE && stranger) {
        reader_fail_unknown(reader, &stranger->key, what, names, count);
    } else if (found == NONE) {
        reader_fail(reader, &map->place, "no %s is named here", what);
    }
    return reader->error ? NONE : found;
}

// The scalar that a node stands for, or NULL if it was left out or is a mistake.
static const Node *read_one(Reader *reader, const Node *node, const char *wanted) {
    const Node *scalar = only_item(node);
    if (scalar && (scalar->kind != NODE_SCALAR || (!scalar->quoted && !*scalar->place.text))) {
        reader_fail_kind(reader, node, wanted);
        return NULL;
    }
    return scalar;
}

Located read_text(Reader *reader, const Node *node) {
    const Node *scalar = read_one(reader, node, "one piece of text");
    if (scalar && !*scalar->place.text) {
        reader_fail_kind(reader, node, "some text");
    }
    return scalar ? scalar->place : (Located){0};
}

Located read_expression(Reader *reader, const Node *node) {
    if (node && (node->kind != NODE_SCALAR || !*node->place.text)) {
        reader_fail_kind(reader, node, "an expression, such as \"value + 1\" or \"array(1, 2)\"");
    }
    return node ? node->place : (Located){0};
}

bool read_bool(Reader *reader, const Node *node, bool fallback) {
    return read_flag(reader, node, "true or false", fallback);
}

bool read_flag(Reader *reader, const Node *node, const char *wanted, bool fallback) {
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on"};
    const Node *scalar = read_one(reader, node, wanted);
    for (size_t i = 0; scalar && i < G_N_ELEMENTS(WORDS); i++) {
        if (g_ascii_strcasecmp(scalar->place.text, WORDS[i]) == 0) {
            return i % 2;
        }
    }
    if (scalar) {
        reader_fail_kind(reader, node, wanted);
    }
    return fallback;
}

// Quotes are ignored, and so are the underscores of 1_000_000.
static bool parse_integer(const Node *node, int64_t *integer) {
    if (node->kind != NODE_SCALAR) {
        return false;
    }
    g_autoptr(GString) digits = g_string_new(NULL);
    for (const char *at = node->place.text; *at; at++) {
        if (*at != '_' || !digits->len) {
            g_string_append_c(digits, *at);
        }
    }
    const Node plain = {.kind = NODE_SCALAR, .place.text = digits->str};
    Value value;
    const bool whole = node_scalar_value(&plain, &value) && value.kind == VALUE_INT;
    *integer = whole ? value.integer : 0;
    return whole;
}

int64_t read_integer(Reader *reader, const Node *node, int64_t least, int64_t most, int64_t fallback) {
    int64_t integer = 0;
    if (!node || reader->error) {
        return fallback;
    }
    const bool whole = parse_integer(only_item(node), &integer);
    if (whole && integer >= least && integer <= most) {
        return integer;
    }
    reader_fail_kind(reader, node,
                     arena_printf(reader->arena, "a whole number from %" PRId64 " to %s%" PRId64, least,
                                  whole && integer > most ? "the limit of " : "", most));
    return fallback;
}

int32_t read_count(Reader *reader, const Node *node, int32_t least, int32_t most, int32_t fallback) {
    return (int32_t)read_integer(reader, node, least, most, fallback);
}

// As in Spark's settings, every unit is a power of 1024.
static double unit_bytes(const char *unit) {
    static const char PREFIXES[] = "kmgt";
    const char *prefix = *unit ? strchr(PREFIXES, g_ascii_tolower(*unit)) : NULL;
    const char *rest = prefix ? unit + 1 + (g_ascii_tolower(unit[1]) == 'i') : unit;
    if (*rest && g_ascii_strcasecmp(rest, "b") != 0) {
        return 0;
    }
    return prefix ? (double)(1LL << (10 * (prefix - PREFIXES + 1))) : 1;
}

int64_t read_bytes(Reader *reader, const Node *node, int64_t least, int64_t fallback) {
    const Node *scalar = read_one(reader, node, "a size such as 256MiB");
    if (!scalar) {
        return fallback;
    }
    char *unit = NULL;
    const double number = g_ascii_strtod(scalar->place.text, &unit);
    const double bytes = number * unit_bytes(unit + strspn(unit, " "));
    if (bytes >= (double)least && bytes <= 0x1p50) {
        return (int64_t)bytes;
    }
    reader_fail_kind(
        reader, node,
        arena_printf(reader->arena, "a size such as 256MiB, from %" PRId64 "B to 1024TiB", least));
    return fallback;
}

int32_t read_choice(Reader *reader, const Node *node, const char *what, Names names, size_t count,
                    int32_t fallback) {
    const Located name = read_text(reader, node);
    const int32_t index = name.text ? find_name(name.text, names, count) : fallback;
    if (name.text && index == NONE) {
        reader_fail_unknown(reader, &name, what, names, count);
        return fallback;
    }
    return index;
}

int32_t read_index(Reader *reader, const Node *node, const char *owner, const char *what, int32_t count) {
    int64_t index = 0;
    if (!node || reader->error) {
        return NONE;
    }
    if (!parse_integer(only_item(node), &index)) {
        reader_fail_kind(reader, node, arena_printf(reader->arena, "one %s number", what));
    } else if (index < 0 || index >= count) {
        reader_fail(reader, &only_item(node)->place, "%s has no %s %" PRId64 "; it has %d, numbered 0 to %d",
                    owner, what, index, count, count - 1);
    }
    return reader->error ? NONE : (int32_t)index;
}

Value read_scalar(Reader *reader, const Node *node) {
    Value value = {.kind = VALUE_NULL};
    if (node && node->kind != NODE_SCALAR) {
        reader_fail_kind(reader, node, "a number, a string, true, false or null");
    } else if (node && !node_scalar_value(node, &value)) {
        reader_fail_kind(reader, node, "an integer that fits in 64 bits");
    }
    return value;
}
