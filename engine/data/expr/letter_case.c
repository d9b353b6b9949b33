#include "engine/data/expr/letter_case.h"

#include "engine/data/expr/text.h"

enum {
    MOST_CASE_GROWTH = 3, // in bytes: two may become six
    SHARP_S = 0xDF,
    DOTTED_CAPITAL_I = 0x130,
    IOTA_SUBSCRIPT = 0x345,
    CAPITAL_IOTA = 0x399,
    CAPITAL_SIGMA = 0x3A3,
};

// Roman numerals and circled letters have two cases, but GLib changes only letters. The small ones follow
// the capitals.
typedef struct {
    gunichar first, count;
} Capitals;

static const Capitals SYMBOL_CAPITALS[] = {{0x2160, 16}, {0x24B6, 26}};

static gunichar other_case(gunichar character, bool upper) {
    for (size_t i = 0; i < G_N_ELEMENTS(SYMBOL_CAPITALS); i++) {
        const gunichar count = SYMBOL_CAPITALS[i].count;
        if (character - SYMBOL_CAPITALS[i].first - (upper ? count : 0) < count) {
            return upper ? character - count : character + count;
        }
    }
    if (upper && character == IOTA_SUBSCRIPT) {
        return CAPITAL_IOTA;
    }
    return upper ? g_unichar_toupper(character) : g_unichar_tolower(character);
}

// Unicode's Case_Ignorable: marks, modifiers, and the punctuation that may stand inside a word.
static bool is_case_ignorable(gunichar character) {
    static const char INSIDE_WORDS[] = "'.:\u00B7\u0387\u055F\u05F4\u2018\u2019\u2024\u2027\uFE13\uFE52\uFE55"
                                       "\uFF07\uFF0E\uFF1A";
    const GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_NON_SPACING_MARK || type == G_UNICODE_ENCLOSING_MARK ||
           type == G_UNICODE_FORMAT || type == G_UNICODE_MODIFIER_LETTER ||
           type == G_UNICODE_MODIFIER_SYMBOL || g_utf8_strchr(INSIDE_WORDS, -1, character);
}

static bool is_cased(gunichar character) {
    const bool is_ordinal_indicator = character == 0xAA || character == 0xBA;
    return g_unichar_islower(character) || is_ordinal_indicator || g_unichar_isupper(character) ||
           other_case(character, true) != other_case(character, false);
}

// A capital sigma has one small form at the end of a word, and another anywhere else, also when alone.
static bool ends_word(const char *start, const char *at, const char *end) {
    const char *after = g_utf8_next_char(at);
    while (after < end && is_case_ignorable(g_utf8_get_char(after))) {
        after = g_utf8_next_char(after);
    }
    while (at > start && is_case_ignorable(g_utf8_get_char(g_utf8_prev_char(at)))) {
        at = g_utf8_prev_char(at);
    }
    return at > start && is_cased(g_utf8_get_char(g_utf8_prev_char(at))) &&
           (after == end || !is_cased(g_utf8_get_char(after)));
}

static char *put_character(char *out, gunichar character) {
    return out + g_unichar_to_utf8(character, out);
}

static char *lower_unicode(const char *start, const char *end, char *out) {
    for (const char *at = start; at < end;) {
        if ((unsigned char)*at < 0x80) {
            *out++ = (char)(*at + (g_ascii_isupper(*at) ? 'a' - 'A' : 0));
            at++;
            continue;
        }
        const gunichar character = g_utf8_get_char(at);
        if (character == CAPITAL_SIGMA && ends_word(start, at, end)) {
            out = stpcpy(out, "ς");
        } else {
            out = character == DOTTED_CAPITAL_I ? stpcpy(out, "i\u0307")
                                                : put_character(out, other_case(character, false));
        }
        at = g_utf8_next_char(at);
    }
    return out;
}

// Whether its capital may be several characters.
static bool has_special_capital(gunichar character) {
    return character == 0x149 || character == 0x1F0 || character == 0x390 || character == 0x3B0 ||
           character == 0x587 || (character >= 0x1E96 && character <= 0x1E9A) ||
           (character >= 0x1F50 && character <= 0x1FFF) || (character >= 0xFB00 && character <= 0xFB17);
}

static char *upper_unicode(const char *start, const char *end, char *out) {
    for (const char *at = start; at < end;) {
        if ((unsigned char)*at < 0x80) {
            *out++ = (char)(*at - (g_ascii_islower(*at) ? 'a' - 'A' : 0));
            at++;
            continue;
        }
        const gunichar character = g_utf8_get_char(at);
        const char *next = g_utf8_next_char(at);
        if (has_special_capital(character)) { // g_utf8_strup knows them, but is several times slower
            g_autofree char *capital = g_utf8_strup(at, next - at);
            out = stpcpy(out, capital);
        } else {
            out = character == SHARP_S ? stpcpy(out, "SS") : put_character(out, other_case(character, true));
        }
        at = next;
    }
    return out;
}

void change_unicode_case(Text text, bool upper, GString *out) {
    char *at = g_string_set_size(out, MOST_CASE_GROWTH * text.length)->str;
    while (text.length > 0) {
        const char *valid_end = NULL;
        g_utf8_validate_len(text.bytes, text.length, &valid_end);
        at = upper ? upper_unicode(text.bytes, valid_end, at) : lower_unicode(text.bytes, valid_end, at);
        if (valid_end < text_end(text)) {
            *at++ = *valid_end++;
        }
        text = text_between(valid_end, text_end(text));
    }
    g_string_truncate(out, (size_t)(at - out->str));
}
