#include "faults/spark/log/reader.h"

#include <string.h>

enum {
    MAX_MESSAGE_CHARACTERS = 240,
    MAX_SEARCHED_BYTES = 2048,
    MAX_WORD_BYTES = 100,
};

#define WORD_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-$"

// Stack traces, launch commands and quoted queries all come after a message's first line.
const char *scrub_message(Reader *reader, const char *text) {
    if (reader->redact) {
        return "";
    }
    if (!reader->credentials) {
        reader->credentials =
            g_regex_new("(?:(?:secret|passw(?:or)?d|pwd|token|credential|key|sig)\\w*[\"']?\\s*[=:]"
                        "|\\bbearer |\\s-(?=-\\w|D[\\w.]+=)|\\bSQL ==)\\K.*|://\\K[^/\\s]+(?=@)",
                        G_REGEX_CASELESS, 0, NULL);
    }
    text += strspn(text, " \t\r\n");
    g_autofree char *line = g_utf8_make_valid(text, (gssize)MIN(strcspn(text, "\r\n"), MAX_SEARCHED_BYTES));
    g_autofree char *hidden = g_regex_replace_literal(reader->credentials, line, -1, 0, "***", 0, NULL);
    return arena_printf(reader->log->arena, "%.*s",
                        (int)(g_utf8_strlen(hidden, -1) > MAX_MESSAGE_CHARACTERS
                                  ? g_utf8_offset_to_pointer(hidden, MAX_MESSAGE_CHARACTERS) - hidden
                                  : MAX_SEARCHED_BYTES),
                        hidden);
}

// Applications may set any text as a call site, and Spark Connect puts the query there.
const char *scrub_call_site(Reader *reader, const char *text) {
    static const char AT[] = " at ";
    const size_t operator_length = strspn(text, WORD_BYTES);
    if (!g_str_has_prefix(text + operator_length, AT)) {
        return NULL;
    }
    const char *file = text + operator_length + strlen(AT);
    const char *slash = strrchr(file, '/');
    file = slash ? slash + 1 : file;
    const char *colon = file + strcspn(file, ": \n");
    if (*colon != ':' || colon[1 + strspn(colon + 1, G_CSET_DIGITS)] != '\0' ||
        operator_length + strlen(file) > MAX_MESSAGE_CHARACTERS || !g_utf8_validate(file, -1, NULL)) {
        return NULL;
    }
    return arena_printf(reader->log->arena, "%.*s at %s", (int)operator_length, text, file);
}

const char *scrub_word(Reader *reader, const char *text) {
    return arena_printf(reader->log->arena, "%.*s", (int)MIN(strspn(text, WORD_BYTES ":[]/"), MAX_WORD_BYTES),
                        text);
}

// Equal hosts give the same pointer.
const char *scrub_host(Reader *reader, const char *text) {
    const char *shown = g_hash_table_lookup(reader->hosts, text);
    if (!shown) {
        shown = reader->redact ? arena_printf(reader->log->arena, "host-%u", g_hash_table_size(reader->hosts))
                               : scrub_word(reader, text);
        g_hash_table_insert(reader->hosts, g_strdup(text), (void *)shown);
    }
    return shown;
}
