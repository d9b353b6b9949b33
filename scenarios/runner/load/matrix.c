#include "engine/base/names.h"
#include "engine/model/graph.h"
#include "scenarios/runner/load/compose.h"
#include "scenarios/runner/load/scenario_limits.h"

#include <string.h>

typedef struct {
    Reader *reader;
    const char *names[MAX_MATRIX_VARIABLES];
    const Node *values[MAX_MATRIX_VARIABLES];
    size_t count;
    NodeSize added;
} Combination;

int32_t matrix_count(Reader *reader, const Node *matrix) {
    const Nodes variables = read_entries(reader, matrix);
    int64_t count = 1;
    for (int32_t i = 0; i < variables.count && !reader->error; i++) {
        const Node *variable = variables.nodes[i];
        count *= read_items(reader, variable).count;
        if (!count) {
            reader_fail(reader, &variable->key, "the matrix gives '%s' no values", variable->key.text);
        } else if (count > MAX_COMBINATIONS || i == MAX_MATRIX_VARIABLES) {
            reader_fail(reader, &variable->key,
                        "the matrix is past the limit of %d combinations or %d variables", MAX_COMBINATIONS,
                        MAX_MATRIX_VARIABLES);
        }
    }
    return reader->error ? 0 : (int32_t)count;
}

// The value of the ${name} that spans `open` to `close`.
static const Node *look_up(Combination *combination, const Located *place, const char *open,
                           const char *close) {
    g_autofree char *name = g_strndup(open + 2, (gsize)(close - open - 2));
    const int32_t index = find_name(name, combination->names, combination->count);
    if (index == NONE) {
        const Located unknown = {name, place->file, place->line, place->column};
        reader_fail_unknown(combination->reader, &unknown, "matrix variable", combination->names,
                            combination->count);
        return NULL;
    }
    const Node *value = combination->values[index];
    charge_size(combination->reader, place, &combination->added, node_size(value),
                "with its matrix filled in");
    return combination->reader->error ? NULL : value;
}

static void substitute_in_text(Combination *combination, Located *text) {
    if (!text->text || !strstr(text->text, "${")) {
        return;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    const char *rest = text->text;
    for (const char *open = strstr(rest, "${"); open && strchr(open, '}'); open = strstr(rest, "${")) {
        const char *close = strchr(open, '}');
        const Node *value = look_up(combination, text, open, close);
        if (!value) {
            return;
        }
        g_string_append_len(out, rest, open - rest);
        if (value->kind == NODE_SCALAR) {
            g_string_append(out, value->place.text);
        } else {
            node_write(out, value);
        }
        rest = close + 1;
    }
    text->text = arena_strdup(combination->reader->arena, g_string_append(out, rest)->str);
}

// A scalar that is nothing but ${name} takes the value as it is, be it a number, a list or a map.
static void substitute(Combination *combination, Node *node) {
    substitute_in_text(combination, &node->key);
    const char *text = node->place.text;
    const char *close = text && g_str_has_prefix(text, "${") ? strchr(text, '}') : NULL;
    if (close && !close[1]) {
        const Node *value = look_up(combination, &node->place, text, close);
        if (value) {
            const Located key = node->key;
            *node = *node_copy(combination->reader->arena, value);
            node->key = key;
        }
        return;
    }
    substitute_in_text(combination, &node->place);
    for (int32_t i = 0; i < node->children.count && !combination->reader->error; i++) {
        substitute(combination, node->children.items[i]);
    }
}

static void extend_name(const Combination *combination, Node *root) {
    g_autoptr(GString) name = g_string_new(read_text(combination->reader, node_get(root, "name")).text);
    for (size_t i = 0; i < combination->count; i++) {
        g_string_append_printf(name, "%s%s=", i ? ", " : " (", combination->names[i]);
        node_write(name, combination->values[i]);
    }
    g_string_append_c(name, ')');
    node_set(combination->reader->arena, root, "name",
             node_new_string(combination->reader->arena, name->str));
}

void matrix_apply(Reader *reader, const Node *matrix, int32_t combination, Node *root) {
    const Nodes variables = read_entries(reader, matrix);
    if (!variables.count) {
        return;
    }
    Combination chosen = {.reader = reader, .count = (size_t)variables.count};
    // The last variable changes fastest.
    for (int32_t i = variables.count - 1; i >= 0; i--) {
        const Nodes values = read_items(reader, variables.nodes[i]);
        chosen.names[i] = variables.nodes[i]->key.text;
        chosen.values[i] = values.nodes[combination % values.count];
        combination /= values.count;
    }
    substitute(&chosen, root);
    extend_name(&chosen, root);
}
