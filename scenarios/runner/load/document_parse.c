#include "scenarios/runner/load/document.h"
#include "scenarios/runner/load/scenario_limits.h"

#include <errno.h>
#include <string.h>
#include <yaml.h>

typedef struct {
    Arena *arena;
    const char *label;
    const GString *source;
    yaml_parser_t yaml;
    yaml_event_t event; // the one being looked at
    GHashTable *anchors;
    NodeSize total;
    size_t line_offset;   // in the source, where the last block scalar starts
    int32_t lines_passed; // before that offset
    GError **error;
} Parser;

typedef struct {
    const char *open;
    const char *close;
} Braces;

// Inside [...] and {...}, YAML would end a plain scalar at the brace of ${name}. While libyaml reads, those
// braces are swapped for two Unicode noncharacters, which keeps every column in place.
static const Braces REAL_BRACES = {"${", "}"};
static const Braces HIDDEN_BRACES = {"$\xef\xb7\x90", "\xef\xb7\x91"};

static GString *swap_braces(const char *text, Braces from, Braces to) {
    GString *out = g_string_new(NULL);
    for (const char *open = strstr(text, from.open); open; open = strstr(text, from.open)) {
        const char *name = open + strlen(from.open);
        const char *end = name;
        while (*end && strncmp(end, from.close, strlen(from.close)) != 0 &&
               !strchr("${}[],:\"'\\ \t\r\n", *end)) {
            end++;
        }
        const bool closed = strncmp(end, from.close, strlen(from.close)) == 0;
        g_string_append_len(out, text, open - text);
        g_string_append(out, closed ? to.open : from.open);
        g_string_append_len(out, name, end - name);
        g_string_append(out, closed ? to.close : "");
        text = closed ? end + strlen(from.close) : end;
    }
    return g_string_append(out, text);
}

static Located place_of_mark(const Parser *parser, yaml_mark_t mark) {
    return (Located){
        .file = parser->label, .line = (int32_t)mark.line + 1, .column = (int32_t)mark.column + 1};
}

static Located place_of_offset(const char *label, const char *text, size_t offset) {
    Located place = {.file = label, .line = 1, .column = 1};
    for (size_t i = 0; i < offset; i++) {
        const bool starts_character = ((unsigned char)text[i] & 0xc0U) != 0x80U;
        place.line += text[i] == '\n';
        place.column = text[i] == '\n' ? 1 : place.column + starts_character;
    }
    return place;
}

static const char *syntax_advice(const Parser *parser) {
    const yaml_parser_t *yaml = &parser->yaml;
    if (yaml->buffer.pointer && *yaml->buffer.pointer == '\t') {
        return "; indent with spaces, not tabs";
    }
    if (yaml->buffer.pointer && *yaml->buffer.pointer == '`') {
        return "; remove the ``` lines of a Markdown code block";
    }
    if (strstr(parser->source->str, NO_BREAK_SPACE)) {
        return NO_BREAK_SPACE_ADVICE;
    }
    if (yaml->context && strstr(yaml->context, "flow")) {
        return "; close every bracket, and quote text that holds a comma, colon or bracket";
    }
    return "";
}

static bool next_event(Parser *parser) {
    yaml_event_delete(&parser->event);
    if (yaml_parser_parse(&parser->yaml, &parser->event)) {
        return true;
    }
    const yaml_parser_t *yaml = &parser->yaml;
    const Located place = yaml->error == YAML_READER_ERROR
                              ? place_of_offset(parser->label, parser->source->str, yaml->problem_offset)
                              : place_of_mark(parser, yaml->problem_mark);
    g_autofree char *context = yaml->context ? g_strdup_printf(" %s that starts on line %zu", yaml->context,
                                                               yaml->context_mark.line + 1)
                                             : g_strdup("");
    return located_fail(parser->error, &place, "not valid YAML: %s%s%s",
                        yaml->problem ? yaml->problem : "out of memory", context, syntax_advice(parser));
}

static bool charge(Parser *parser, const Located *place, NodeSize size) {
    parser->total.nodes += size.nodes;
    parser->total.bytes += size.bytes;
    if (size.depth > MAX_DOCUMENT_DEPTH) {
        return located_fail(parser->error, place, "nesting is deeper than the limit of %d levels",
                            MAX_DOCUMENT_DEPTH);
    }
    if (parser->total.nodes > MAX_DOCUMENT_NODES || parser->total.bytes > MAX_DOCUMENT_BYTES) {
        return located_fail(parser->error, place,
                            "with aliases expanded, the file is past the limit of %d values or %d MiB",
                            MAX_DOCUMENT_NODES, MAX_DOCUMENT_BYTES >> 20);
    }
    return true;
}

// The text of a "|" or ">" scalar starts on the next line, past its indentation.
static void move_to_block_text(Parser *parser, Located *place) {
    const GString *source = parser->source;
    while (parser->lines_passed < place->line && parser->line_offset < source->len) {
        parser->lines_passed += source->str[parser->line_offset++] == '\n';
    }
    place->line++;
    place->column = (int32_t)strspn(source->str + parser->line_offset, " ") + 1;
}

static bool fill_scalar(Parser *parser, Node *node) {
    const char *text = (const char *)parser->event.data.scalar.value;
    const char *tag = (const char *)parser->event.data.scalar.tag;
    const yaml_scalar_style_t style = parser->event.data.scalar.style;
    node->kind = NODE_SCALAR;
    node->quoted = style != YAML_PLAIN_SCALAR_STYLE || tag;
    node->place.column +=
        style == YAML_SINGLE_QUOTED_SCALAR_STYLE || style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (*text && (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE)) {
        move_to_block_text(parser, &node->place);
    }
    if (tag && strcmp(tag, YAML_STR_TAG) != 0) {
        return located_fail(parser->error, &node->place,
                            "the YAML tag '%s' is not supported; quote text that starts with '!'", tag);
    }
    if (strlen(text) != parser->event.data.scalar.length) {
        return located_fail(parser->error, &node->place, "text cannot hold a NUL character");
    }
    g_autoptr(GString) restored = strchr(text, '$') ? swap_braces(text, HIDDEN_BRACES, REAL_BRACES) : NULL;
    node->place.text = arena_strdup(parser->arena, restored ? restored->str : text);
    return charge(parser, &node->place, (NodeSize){.bytes = (int64_t)strlen(node->place.text)});
}

static Node *parse_node(Parser *parser, int32_t depth);

static bool fill_list(Parser *parser, Node *list, int32_t depth) {
    list->kind = NODE_LIST;
    while (next_event(parser)) {
        if (parser->event.type == YAML_SEQUENCE_END_EVENT) {
            return true;
        }
        Node *item = parse_node(parser, depth + 1);
        if (!item) {
            return false;
        }
        node_append(parser->arena, list, item);
    }
    return false;
}

static bool merge_entries(Parser *parser, Node *map, const Node *source, GHashTable *taken) {
    if (source->kind == NODE_SCALAR) {
        return located_fail(parser->error, &source->place, "'<<' merges a map, or a list of maps");
    }
    for (int32_t i = 0; i < source->children.count; i++) {
        Node *child = source->children.items[i];
        if (source->kind == NODE_LIST) {
            if (!merge_entries(parser, map, child, taken)) {
                return false;
            }
        } else if (g_hash_table_add(taken, (char *)child->key.text)) {
            node_append(parser->arena, map, child);
        }
    }
    return true;
}

static bool apply_merge_keys(Parser *parser, Node *map, const Node *sources) {
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (int32_t i = 0; i < map->children.count; i++) {
        g_hash_table_add(taken, (char *)map->children.items[i]->key.text);
    }
    return node_check_keys(sources, parser->error) && merge_entries(parser, map, sources, taken);
}

static bool fill_map(Parser *parser, Node *map, int32_t depth) {
    map->kind = NODE_MAP;
    Node merged = {.kind = NODE_LIST};
    while (next_event(parser)) {
        if (parser->event.type == YAML_MAPPING_END_EVENT) {
            return !merged.children.count || apply_merge_keys(parser, map, &merged);
        }
        const Node *key = parse_node(parser, depth + 1);
        if (key && key->kind != NODE_SCALAR) {
            return located_fail(parser->error, &key->place, "a key must be a name, not a list or a map");
        }
        Node *value = key && next_event(parser) ? parse_node(parser, depth + 1) : NULL;
        if (!value) {
            return false;
        }
        parser->total.nodes--; // a key is part of its value's node
        value->key = key->place;
        node_append(parser->arena, !key->quoted && strcmp(key->place.text, "<<") == 0 ? &merged : map, value);
    }
    return false;
}

static Node *expand_alias(Parser *parser, const Located *place, int32_t depth) {
    const char *name = (const char *)parser->event.data.alias.anchor;
    const Node *anchored = g_hash_table_lookup(parser->anchors, name);
    if (!anchored) {
        located_fail(parser->error, place,
                     "the alias '*%s' has no complete anchor before it; quote text that starts with '*'",
                     name);
        return NULL;
    }
    NodeSize size = node_size(anchored);
    size.depth += depth;
    return charge(parser, place, size) ? node_copy(parser->arena, anchored) : NULL;
}

static Node *parse_node(Parser *parser, int32_t depth) {
    const yaml_event_t *event = &parser->event;
    const Located place = place_of_mark(parser, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT) {
        return expand_alias(parser, &place, depth);
    }
    if (!charge(parser, &place, (NodeSize){.nodes = 1, .depth = depth})) {
        return NULL;
    }
    const bool scalar = event->type == YAML_SCALAR_EVENT;
    const bool list = event->type == YAML_SEQUENCE_START_EVENT;
    char *anchor = arena_strdup(parser->arena, (const char *)(scalar ? event->data.scalar.anchor
                                                              : list ? event->data.sequence_start.anchor
                                                                     : event->data.mapping_start.anchor));
    Node *node = ARENA_NEW(parser->arena, Node, 1);
    node->place = place;
    if (!(scalar ? fill_scalar(parser, node)
          : list ? fill_list(parser, node, depth)
                 : fill_map(parser, node, depth))) {
        return NULL;
    }
    if (anchor) {
        g_hash_table_insert(parser->anchors, anchor, node);
    }
    return node;
}

// Empty documents, such as a trailing "---", do not count.
static Node *parse_stream(Parser *parser) {
    Node *root = NULL;
    while (next_event(parser)) {
        if (parser->event.type == YAML_STREAM_END_EVENT) {
            if (!root) {
                fail_input(parser->error, "%s:1:1: the file is empty", parser->label);
            }
            return root;
        }
        if (parser->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        Node *node = next_event(parser) ? parse_node(parser, 0) : NULL;
        if (!node) {
            return NULL;
        }
        if (node->kind == NODE_SCALAR && !node->quoted && !*node->place.text) {
            continue;
        }
        if (root) {
            located_fail(parser->error, &node->place, "a second YAML document starts here; a file holds one");
            return NULL;
        }
        root = node;
    }
    return NULL;
}

// libyaml takes quadratic time over these, before it gives a single event, and scenarios use no tags.
static const char *find_tag_directive(const char *text) {
    for (const char *at = strstr(text, "%TAG"); at; at = strstr(at + 1, "%TAG")) {
        if ((at == text || !g_ascii_isprint(at[-1])) && g_ascii_isspace(at[4])) {
            return at;
        }
    }
    return NULL;
}

// libyaml reads UTF-16 itself, but the braces must be swapped first.
static GString *prepare_source(const char *bytes, size_t length, const char *label, GError **error) {
    const bool utf16 =
        length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    g_autofree char *text = utf16 ? g_convert(bytes, (gssize)length, "UTF-8", "UTF-16", NULL, &length, NULL)
                                  : g_strndup(bytes, length);
    if (!text) {
        fail_input(error, "%s:1:1: the file starts as UTF-16 but is not valid UTF-16; save it as UTF-8",
                   label);
        return NULL;
    }
    const char *end = NULL;
    if (!g_utf8_validate_len(text, length, &end)) {
        const Located place = place_of_offset(label, text, (size_t)(end - text));
        located_fail(error, &place, "byte 0x%02x is not UTF-8 text; save the file with the UTF-8 encoding",
                     (unsigned char)*end);
        return NULL;
    }
    const char *directive = find_tag_directive(text);
    if (directive) {
        const Located place = place_of_offset(label, text, (size_t)(directive - text));
        located_fail(error, &place, "%%TAG directives are not supported");
        return NULL;
    }
    return swap_braces(text, REAL_BRACES, HIDDEN_BRACES);
}

Node *document_parse(const char *bytes, size_t length, const char *label, Arena *arena, GError **error) {
    if (length > MAX_DOCUMENT_BYTES) {
        fail_input(error, "%s:1:1: the file is larger than the limit of %d MiB", label,
                   MAX_DOCUMENT_BYTES >> 20);
        return NULL;
    }
    g_autoptr(GString) source = prepare_source(bytes, length, label, error);
    if (!source) {
        return NULL;
    }
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    Parser parser = {.arena = arena,
                     .label = arena_strdup(arena, label),
                     .source = source,
                     .anchors = anchors,
                     .error = error};
    yaml_parser_initialize(&parser.yaml);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)source->str, source->len);
    Node *root = parse_stream(&parser);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    return root && node_check_keys(root, error) ? root : NULL;
}

Node *document_read(const char *path, Arena *arena, GError **error) {
    FILE *file = fopen(path, "re");
    // Pages that are never read into cost nothing, and a pipe has no size to ask for.
    g_autofree char *bytes = file ? g_malloc(MAX_DOCUMENT_BYTES + 1) : NULL;
    const size_t length = file ? fread(bytes, 1, MAX_DOCUMENT_BYTES + 1, file) : 0;
    const int cause = !file || ferror(file) ? errno : 0;
    if (file) {
        fclose(file);
    }
    if (cause) {
        fail_input(error, "cannot read %s: %s", path, g_strerror(cause));
        return NULL;
    }
    return document_parse(bytes, length, path, arena, error);
}
