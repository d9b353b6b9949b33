// libyaml's emitter cannot indent a list under its key, so the layout of hand-written files is made here.
#include "scenarios/runner/load/document.h"

#include <string.h>

static bool is_plain_character(gunichar character) {
    return character < 0x80 ? g_ascii_isalnum(character) || strchr(" _-+./~>#*()=", (int)character)
                            : g_unichar_isalnum(character) || g_unichar_ismark(character);
}

// Errs towards quotes. Every number, boolean and null passes, so quoting never changes what a scalar means.
static bool can_be_plain(const char *text) {
    if (!*text || strchr(" >#*", *text) || g_str_has_suffix(text, " ") || strstr(text, " #") ||
        strcmp(text, "-") == 0 || g_str_has_prefix(text, "- ") || g_str_has_prefix(text, "---") ||
        g_str_has_prefix(text, "...")) {
        return false;
    }
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (!is_plain_character(g_utf8_get_char(at))) {
            return false;
        }
    }
    return true;
}

static void write_quoted(GString *out, const char *text) {
    g_string_append_c(out, '"');
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        if (character == '"' || character == '\\') {
            g_string_append_printf(out, "\\%c", *at);
        } else if (character == '\n' || character == '\t') {
            g_string_append(out, character == '\n' ? "\\n" : "\\t");
        } else if (character == ' ' || (g_unichar_isprint(character) && !g_unichar_isspace(character))) {
            g_string_append_unichar(out, character);
        } else if (character <= 0xff) {
            g_string_append_printf(out, "\\x%02x", character);
        } else {
            g_string_append_printf(out, character <= 0xffff ? "\\u%04x" : "\\U%08x", character);
        }
    }
    g_string_append_c(out, '"');
}

static void write_text(GString *out, const char *text, bool quoted) {
    // Names that come from files or logs need not be UTF-8.
    g_autofree char *repaired = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    text = repaired ? repaired : text;
    if (!quoted && can_be_plain(text)) {
        g_string_append(out, text);
    } else {
        write_quoted(out, text);
    }
}

static void write_entry(GString *out, const Node *entry) {
    write_text(out, entry->key.text, false);
    g_string_append(out, ": ");
    node_write(out, entry);
}

void node_write(GString *out, const Node *node) {
    if (node->kind == NODE_SCALAR) {
        write_text(out, node->quoted || *node->place.text ? node->place.text : "null", node->quoted);
        return;
    }
    const bool map = node->kind == NODE_MAP;
    g_string_append_c(out, map ? '{' : '[');
    for (int32_t i = 0; i < node->children.count; i++) {
        g_string_append(out, i ? ", " : "");
        (map ? write_entry : node_write)(out, node->children.items[i]);
    }
    g_string_append_c(out, map ? '}' : ']');
}

static void write_item_lines(GString *out, const Node *item, const char *indent) {
    g_string_append_printf(out, "%s- ", indent);
    if (item->kind != NODE_MAP || !item->children.count) {
        node_write(out, item);
        g_string_append_c(out, '\n');
        return;
    }
    for (int32_t i = 0; i < item->children.count; i++) {
        if (i) {
            g_string_append_printf(out, "%s  ", indent);
        }
        write_entry(out, item->children.items[i]);
        g_string_append_c(out, '\n');
    }
}

static void write_lines(GString *out, const Node *node, const char *indent) {
    for (int32_t i = 0; i < node->children.count; i++) {
        const Node *child = node->children.items[i];
        if (node->kind == NODE_LIST) {
            write_item_lines(out, child, indent);
        } else if (!*indent && node_size(child).depth > 1) {
            write_text(out, child->key.text, false);
            g_string_append(out, ":\n");
            write_lines(out, child, "  ");
        } else {
            g_string_append(out, indent);
            write_entry(out, child);
            g_string_append_c(out, '\n');
        }
    }
}

void document_write(GString *out, const Node *root) {
    if (root->children.count) {
        write_lines(out, root, "");
    } else {
        node_write(out, root);
        g_string_append_c(out, '\n');
    }
}
