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
