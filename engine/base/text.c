#include "engine/base/text.h"

#include <stdbool.h>
#include <string.h>

static bool is_shown(gunichar character) {
    // The two non-characters are left out because XML forbids them.
    return g_unichar_validate(character) && character != 0xfffe && character != 0xffff &&
           (character == '\n' || !g_unichar_iscntrl(character));
}

char *visible_text(const char *text) {
    GString *shown = g_string_sized_new(strlen(text));
    for (const char *at = text; *at;) {
        const gunichar character = g_utf8_get_char_validated(at, -1);
        if (is_shown(character)) {
            g_string_append_unichar(shown, character);
            at = g_utf8_next_char(at);
        } else {
            g_string_append_printf(shown, "\\x%02x", (unsigned char)*at++);
        }
    }
    return g_string_free(shown, false);
}

void print_text(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = visible_text(text);
    fputs(shown, stream);
}

const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

// Only a prefix is compared, which bounds the cost of a huge name.
enum {
    COMPARED_BYTES = 64
};

static size_t edit_distance(const char *from, const char *to) {
    const size_t from_length = strnlen(from, COMPARED_BYTES);
    const size_t to_length = strnlen(to, COMPARED_BYTES);
    size_t row[COMPARED_BYTES + 1];
    for (size_t j = 0; j <= to_length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; i < from_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < to_length; j++) {
            const bool differs = g_ascii_tolower(from[i]) != g_ascii_tolower(to[j]);
            const size_t best = MIN(diagonal + differs, MIN(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    return row[to_length];
}

const char *nearest_name(const char *name, const char *const *known, size_t count) {
    const char *nearest = NULL;
    size_t least = G_MAXSIZE;
    for (size_t i = 0; i < count; i++) {
        const size_t distance = known[i] ? edit_distance(name, known[i]) : G_MAXSIZE;
        if (distance < least) {
            least = distance;
            nearest = known[i];
        }
    }
    return nearest;
}
