// The names that Java takes in \p{...}.
#include "engine/data/expr/regex/java_syntax.h"

#include <string.h>

#define CASED "\\p{Lowercase}\\p{Uppercase}\\p{Lt}"
#define VISIBLE "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}"
#define HEX_DIGITS "\\p{Nd}\\p{Hex_Digit}"
#define WORD "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}"

typedef struct {
    const char *name, *members;
    const char *ignoring_case; // if that changes them
} Property;

// Written as they stand here.
static const Property PLAIN[] = {
    {"Lower", "a-z", "a-zA-Z"},
    {"Upper", "A-Z", "a-zA-Z"},
    {"ASCII", "\\x00-\\x7F", NULL},
    {"Alpha", "a-zA-Z", NULL},
    {"Digit", "0-9", NULL},
    {"Alnum", "a-zA-Z0-9", NULL},
    {"Punct", "!-/:-@\\[-`{-~", NULL},
    {"Graph", "!-~", NULL},
    {"Print", " -~", NULL},
    {"Blank", " \\t", NULL},
    {"Cntrl", "\\x00-\\x1F\\x7F", NULL},
    {"XDigit", "0-9a-fA-F", NULL},
    {"Space", "\\s", NULL},
    {"Lu", "\\p{Lu}", "\\p{L&}"},
    {"Ll", "\\p{Ll}", "\\p{L&}"},
    {"Lt", "\\p{Lt}", "\\p{L&}"},
    {"LC", "\\p{L&}", NULL},
    {"LD", "\\p{L}\\p{Nd}", NULL},
    {"L1", "\\x00-\\xFF", NULL},
    {"all", "\\p{Any}", NULL},
    {"javaLowerCase", "\\p{Lowercase}", CASED},
    {"javaUpperCase", "\\p{Uppercase}", CASED},
    {"javaAlphabetic", "\\p{Alphabetic}", NULL},
    {"javaDigit", "\\p{Nd}", NULL},
    {"javaLetter", "\\p{L}", NULL},
    {"javaLetterOrDigit", "\\p{L}\\p{Nd}", NULL},
    {"javaSpaceChar", "\\p{Z}", NULL},
    {"javaISOControl", "\\p{Cc}", NULL},
    {"javaWhitespace",
     "\\t-\\r\\x1C- \\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200A}\\x{2028}\\x{2029}\\x{205F}\\x{3000}",
     NULL},
    {0},
};

// After "Is", or under (?U); in any case.
static const Property POSIX_IN_UNICODE[] = {
    {"Lower", "\\p{Lowercase}", CASED},
    {"Upper", "\\p{Uppercase}", CASED},
    {"Alpha", "\\p{Alphabetic}", NULL},
    {"Alnum", "\\p{Alphabetic}\\p{Nd}", NULL},
    {"Digit", "\\p{Nd}", NULL},
    {"Punct", "\\p{P}", NULL},
    {"Graph", VISIBLE, NULL},
    {"Print", VISIBLE "\\p{Zs}", NULL},
    {"Blank", "\\p{Zs}\\t", NULL},
    {"Cntrl", "\\p{Cc}", NULL},
    {"Space", "\\p{White_Space}", NULL},
    {"XDigit", HEX_DIGITS, NULL},
    {0},
};

// After "Is"; in any case.
static const Property BINARY[] = {
    {"Lowercase", "\\p{Lowercase}", CASED},
    {"Uppercase", "\\p{Uppercase}", CASED},
    {"Titlecase", "\\p{Lt}", CASED},
    {"Alphabetic", "\\p{Alphabetic}", NULL},
    {"Letter", "\\p{L}", NULL},
    {"Ideographic", "\\p{Ideographic}", NULL},
    {"Punctuation", "\\p{P}", NULL},
    {"Control", "\\p{Cc}", NULL},
    {"White_Space", "\\p{White_Space}", NULL},
    {"WhiteSpace", "\\p{White_Space}", NULL},
    {"Hex_Digit", HEX_DIGITS, NULL},
    {"HexDigit", HEX_DIGITS, NULL},
    {"Word", WORD, NULL},
    {0},
};

// After "In"; in any case. PCRE2 knows no blocks, so these are the usual few.
static const Property BLOCKS[] = {
    {"BasicLatin", "\\x00-\\x7F", NULL},
    {"CombiningDiacriticalMarks", "\\x{300}-\\x{36F}", NULL},
    {"Greek", "\\x{370}-\\x{3FF}", NULL},
    {"Cyrillic", "\\x{400}-\\x{4FF}", NULL},
    {"Arabic", "\\x{600}-\\x{6FF}", NULL},
    {"Hiragana", "\\x{3040}-\\x{309F}", NULL},
    {"Katakana", "\\x{30A0}-\\x{30FF}", NULL},
    {"CJKUnifiedIdeographs", "\\x{4E00}-\\x{9FFF}", NULL},
    {"CJK_Unified_Ideographs", "\\x{4E00}-\\x{9FFF}", NULL},
    {0},
};

static char *look_up(const Property *table, const char *name, unsigned flags) {
    int (*compare)(const char *, const char *) = table == PLAIN ? strcmp : g_ascii_strcasecmp;
    while (table->name && compare(table->name, name) != 0) {
        table++;
    }
    return g_strdup((flags & FLAG_IGNORE_CASE) && table->ignoring_case ? table->ignoring_case
                                                                       : table->members);
}

// PCRE2 refuses a category or a script that does not exist.
static char *plain_or_category(const char *name, unsigned flags) {
    char *members = look_up(PLAIN, name, flags);
    const bool category =
        *name && strchr("CLMNPSZ", *name) && (!name[1] || (g_ascii_islower(name[1]) && !name[2]));
    return members || !category ? members : g_strdup_printf("\\p{%s}", name);
}

static char *script(const char *name) {
    return g_strdup_printf("\\p{sc:%s}", name);
}

static const char *after_either(const char *name, const char *short_key, const char *long_key) {
    const char *key = g_ascii_strncasecmp(name, short_key, strlen(short_key)) == 0 ? short_key : long_key;
    return g_ascii_strncasecmp(name, key, strlen(key)) == 0 ? name + strlen(key) : NULL;
}

char *java_property_members(const char *name, unsigned flags) {
    const char *value = after_either(name, "sc=", "script=");
    if (value) {
        return script(value);
    }
    if ((value = after_either(name, "gc=", "general_category="))) {
        return plain_or_category(value, flags);
    }
    if ((value = g_str_has_prefix(name, "In") ? name + 2 : after_either(name, "blk=", "block="))) {
        return look_up(BLOCKS, value, flags);
    }
    const bool after_is = g_str_has_prefix(name, "Is");
    name += after_is ? 2 : 0;
    char *members =
        after_is || (flags & FLAG_UNICODE_CLASSES) ? look_up(POSIX_IN_UNICODE, name, flags) : NULL;
    members = members || !after_is ? members : look_up(BINARY, name, flags);
    members = members ? members : plain_or_category(name, flags);
    return members || !after_is ? members : script(name);
}
