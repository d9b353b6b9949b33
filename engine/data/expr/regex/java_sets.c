// Translates whatever matches one character. PCRE2 has no classes within classes, so their unions,
// intersections and complements become alternatives and lookaheads.
#include "engine/data/expr/regex/java_syntax.h"

#include <string.h>

enum {
    MOST_DEPTH = 50, // each level may become several of the 250 that PCRE2 takes
    FIRST_HIGH_SURROGATE = 0xD800,
    FIRST_LOW_SURROGATE = 0xDC00,
    LAST_SURROGATE = 0xDFFF,
    LAST_CHARACTER = 0x10FFFF,
    DOTTED_CAPITAL_I = 0x130,
    DOTLESS_SMALL_I = 0x131,
};

static const gunichar A_SET = (gunichar)-1; // in place of a character

typedef struct {
    GString *members; // the inside of a class
    GString *others;  // each with a bar in front
} Union;

static Union union_new(void) {
    return (Union){g_string_new(NULL), g_string_new(NULL)};
}

static void union_clear(Union *set) {
    g_string_free(set->members, true);
    g_string_free(set->others, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Union, union_clear)

static bool union_is_empty(const Union *set) {
    return set->members->len == 0 && set->others->len == 0;
}

// Atomic, or a character that is in two of its parts would double the work of backtracking.
static void write_union(const Union *set, GString *out) {
    if (set->others->len == 0) {
        g_string_append_printf(out, "[%s]", set->members->str);
    } else if (set->members->len == 0) {
        g_string_append_printf(out, "(?>%s)", set->others->str + 1);
    } else {
        g_string_append_printf(out, "(?>[%s]%s)", set->members->str, set->others->str);
    }
}

void regex_fail(RegexReader *reader, const char *mistake) {
    reader->mistake = reader->mistake ? reader->mistake : mistake;
    reader->at = "";
}

bool regex_accept(RegexReader *reader, const char *text) {
    const bool found = strncmp(reader->at, text, strlen(text)) == 0;
    reader->at += found ? strlen(text) : 0;
    return found;
}

static bool ends_comment(const RegexReader *reader) {
    const gunichar next = g_utf8_get_char(reader->at);
    return !next || next == '\n' ||
           (!(reader->flags & FLAG_UNIX_LINES) &&
            (next == '\r' || next == 0x85 || next == 0x2028 || next == 0x2029));
}

char regex_peek(RegexReader *reader) {
    while ((reader->flags & FLAG_COMMENTS) && *reader->at && strchr(" \t\n\v\f\r#", *reader->at)) {
        for (const bool comment = *reader->at++ == '#'; comment && !ends_comment(reader);) {
            reader->at = g_utf8_next_char(reader->at);
        }
    }
    return *reader->at;
}

void regex_descend(RegexReader *reader) {
    if (++reader->depth > MOST_DEPTH) {
        regex_fail(reader, "it is past the limit of 50 levels of nesting");
    }
}

static gunichar take_character(RegexReader *reader) {
    const gunichar character = g_utf8_get_char(reader->at);
    if (character) {
        reader->at = g_utf8_next_char(reader->at);
    } else {
        regex_fail(reader, "it ends inside an escape or a class");
    }
    return character;
}

static gunichar take_digits(RegexReader *reader, int base, int least, int most) {
    gunichar number = 0;
    int count = 0;
    for (; count < most && g_ascii_isxdigit(*reader->at) && g_ascii_xdigit_value(*reader->at) < base;
         count++) {
        number = MIN(number * base + g_ascii_xdigit_value(*reader->at), LAST_CHARACTER + 1);
        reader->at++;
    }
    if (count < least || number > LAST_CHARACTER) {
        regex_fail(reader, "an escape lacks the digits of a character");
    }
    return number;
}

static gunichar take_hexadecimal(RegexReader *reader) {
    if (!regex_accept(reader, "{")) {
        return take_digits(reader, 16, 2, 2);
    }
    const gunichar character = take_digits(reader, 16, 1, INT_MAX);
    if (!regex_accept(reader, "}")) {
        regex_fail(reader, "\\x{ is not closed");
    }
    return character;
}

static gunichar take_utf16(RegexReader *reader) {
    const gunichar high = take_digits(reader, 16, 4, 4);
    RegexReader ahead = *reader;
    if (high >= FIRST_HIGH_SURROGATE && high < FIRST_LOW_SURROGATE && regex_accept(&ahead, "\\u")) {
        const gunichar low = take_digits(&ahead, 16, 4, 4);
        if (low >= FIRST_LOW_SURROGATE && low <= LAST_SURROGATE) {
            *reader = ahead;
            return 0x10000 + ((high - FIRST_HIGH_SURROGATE) << 10U) + low - FIRST_LOW_SURROGATE;
        }
    }
    return high;
}

static void add_property(RegexReader *reader, const char *name, bool negated, Union *set) {
    g_autofree char *members = java_property_members(name, reader->flags);
    if (!members) {
        regex_fail(reader, "\\p names a property that is unknown or not supported");
    } else if (negated) {
        g_string_append_printf(set->others, "|[^%s]", members);
    } else {
        g_string_append(set->members, members);
    }
}

static void take_property(RegexReader *reader, bool negated, Union *set) {
    const bool braced = regex_accept(reader, "{");
    size_t length = 0;
    while ((braced || length < 1) &&
           (g_ascii_isalnum(reader->at[length]) || reader->at[length] == '_' || reader->at[length] == '=')) {
        length++;
    }
    g_autofree char *name = g_strndup(reader->at, length);
    reader->at += length;
    add_property(reader, !braced || regex_accept(reader, "}") ? name : "", negated, set);
}

// Without Unicode's properties, these mean in PCRE2 what they do in Java. But PCRE2 10.42 gets a complement
// wrong beside a property, so those are written out.
static void add_shorthand(RegexReader *reader, char letter, Union *set) {
    const char small = g_ascii_tolower(letter);
    if ((reader->flags & FLAG_UNICODE_CLASSES) && strchr("dsw", small)) {
        const char *name = small == 'd' ? "IsDigit" : small == 's' ? "IsSpace" : "IsWord";
        add_property(reader, name, letter != small, set);
    } else if (strchr("DSW", letter)) {
        const char *start = letter == 'D'   ? "\\x00-/:"
                            : letter == 'S' ? "\\x00-\\x08\\x0E-\\x1F!"
                                            : "\\x00-/:-@\\[-\\^`{";
        g_string_append_printf(set->members, "%s-\\x{10FFFF}", start);
    } else {
        g_string_append_printf(set->members, "\\%c", letter);
    }
}

// Gives the next character, or adds the set that an escape stands for.
static gunichar take_member(RegexReader *reader, Union *set) {
    static const char LETTERS[] = "aefnrt";
    static const char MEANINGS[] = "\a\033\f\n\r\t";
    if (!regex_accept(reader, "\\")) {
        return take_character(reader);
    }
    const gunichar character = take_character(reader);
    const char letter = (char)(character < 0x80 ? character : 0);
    if (!g_ascii_isalnum(letter)) {
        return character;
    }
    if (strchr(LETTERS, letter)) {
        return (gunichar)MEANINGS[strchr(LETTERS, letter) - LETTERS];
    }
    switch (letter) {
    case '0':
        return take_digits(reader, 8, 1, *reader->at <= '3' ? 3 : 2);
    case 'x':
        return take_hexadecimal(reader);
    case 'u':
        return take_utf16(reader);
    case 'c':
        return take_character(reader) ^ 0x40U;
    case 'p':
    case 'P':
        take_property(reader, letter == 'P', set);
        return A_SET;
    default:
        if (strchr("dDsSwWhHvV", letter)) {
            add_shorthand(reader, letter, set);
        } else {
            regex_fail(reader, "it has an escape that is unknown or not supported there");
        }
        return A_SET;
    }
}

static void write_range(GString *out, gunichar first, gunichar last) {
    if (first <= last) {
        g_string_append_printf(out, first < last ? "\\x{%X}-\\x{%X}" : "\\x{%X}", first, last);
    }
}

// Java compares capitals and then their small letters, which brings in Turkish's two further kinds of i.
static const char *turkish_twins(gunichar first, gunichar last) {
    const bool small = first <= 'i' && last >= 'i';
    const bool capital = first <= 'I' && last >= 'I';
    if (first == last && (capital || first == DOTTED_CAPITAL_I || first == DOTLESS_SMALL_I)) {
        return "i\\x{130}\\x{131}";
    }
    return small ? "\\x{130}\\x{131}" : capital ? "\\x{131}" : "";
}

// No text has half of a surrogate pair, and PCRE2 refuses to look for one.
static void add_range(const RegexReader *reader, gunichar first, gunichar last, Union *set) {
    first = first >= FIRST_HIGH_SURROGATE && first <= LAST_SURROGATE ? LAST_SURROGATE + 1 : first;
    last = last >= FIRST_HIGH_SURROGATE && last <= LAST_SURROGATE ? FIRST_HIGH_SURROGATE - 1 : last;
    if (first > last) {
        g_string_append(set->members, "\\p{Cs}");
    } else if ((reader->flags & FLAG_IGNORE_CASE) && (reader->flags & FLAG_UNICODE_CASE)) {
        write_range(g_string_append(set->others, "|(?i:["), first, last);
        g_string_append_printf(set->others, "%s])", turkish_twins(first, last));
    } else {
        write_range(set->members, first, last);
        if (reader->flags & FLAG_IGNORE_CASE) {
            write_range(set->members, MAX(first, 'A') + ('a' - 'A'), MIN(last, 'Z') + ('a' - 'A'));
            write_range(set->members, MAX(first, 'a') - ('a' - 'A'), MAX(MIN(last, 'z'), ' ') - ('a' - 'A'));
        }
    }
}

// A hyphen makes a range only between two characters: in [\w-.] and in [a-] it is itself.
static void take_range(RegexReader *reader, Union *set) {
    const gunichar first =
        g_str_has_prefix(reader->at, "\\v-") && regex_accept(reader, "\\v") ? '\v' : take_member(reader, set);
    gunichar last = first;
    if (first == A_SET) {
        return;
    }
    if (regex_peek(reader) == '-' && reader->at[1] != '[' && reader->at[1] != ']') {
        reader->at++;
        regex_peek(reader);
        last = take_member(reader, set);
    }
    if (last == A_SET || last < first) {
        regex_fail(reader, "a range in a class does not go up from one character to another");
    } else {
        add_range(reader, first, last, set);
    }
}

static void take_class(RegexReader *reader, GString *out);

// Up to the end of the class, or to &&.
static void take_operand(RegexReader *reader, bool first, Union *set) {
    while (!reader->mistake && (regex_peek(reader) != ']' || (first && union_is_empty(set))) &&
           !g_str_has_prefix(reader->at, "&&")) {
        if (*reader->at == '&' && (!first || (reader->flags & FLAG_COMMENTS))) {
            regex_fail(reader, "this & in a class needs a backslash");
        } else if (regex_accept(reader, "[")) {
            take_class(reader, g_string_append_c(set->others, '|'));
        } else {
            take_range(reader, set);
        }
    }
    if (union_is_empty(set)) {
        regex_fail(reader, "&& in a class needs members on both sides");
    }
}

// A ^ takes the complement of the whole class, as from Java 9 on.
static void take_class(RegexReader *reader, GString *out) {
    regex_descend(reader);
    const bool negated = regex_accept(reader, "^");
    g_auto(Union) set = union_new();
    take_operand(reader, true, &set);
    if (set.others->len == 0 && *reader->at == ']') {
        g_string_append_printf(out, "[%s%s]", negated ? "^" : "", set.members->str);
    } else {
        g_string_append(out, negated ? "(?:(?!(?=" : "(?:(?=");
        write_union(&set, out);
        while (regex_accept(reader, "&&")) {
            g_auto(Union) operand = union_new();
            take_operand(reader, false, &operand);
            write_union(&operand, g_string_append(out, ")(?="));
        }
        g_string_append(out, negated ? "))(?s:.))" : ")(?s:.))");
    }
    regex_accept(reader, "]");
    reader->depth--;
}

void translate_character_set(RegexReader *reader, GString *out) {
    if (regex_accept(reader, "[")) {
        take_class(reader, out);
        return;
    }
    g_auto(Union) set = union_new();
    const gunichar character = take_member(reader, &set);
    if (character != A_SET) {
        add_range(reader, character, character, &set);
    }
    write_union(&set, out);
}
