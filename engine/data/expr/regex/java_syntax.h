// What the files that translate Java's regular expressions share.
#pragma once

#include "engine/data/column.h"

// The flags of (?idmsuxU). They are applied while translating, so PCRE2 never sees them.
enum {
    FLAG_IGNORE_CASE = 1,
    FLAG_UNIX_LINES = 2,
    FLAG_MULTILINE = 4,
    FLAG_DOT_ALL = 8,
    FLAG_UNICODE_CASE = 16,
    FLAG_COMMENTS = 32,
    FLAG_UNICODE_CLASSES = 64,
};

typedef struct {
    const char *at; // in valid UTF-8, with no \Q left in it
    unsigned flags;
    int depth;
    const char *mistake; // the first; `at` is then the end, so that every loop stops
} RegexReader;

void regex_fail(RegexReader *reader, const char *mistake);
bool regex_accept(RegexReader *reader, const char *text);
char regex_peek(RegexReader *reader); // past blanks and comments, under (?x)
void regex_descend(RegexReader *reader);

// Reads a character, an escape that stands for one or for a set, or a class in brackets. Appends what matches
// one such character in PCRE2, as a unit that a quantifier may follow.
void translate_character_set(RegexReader *reader, GString *out);

// The inside of a PCRE2 class for \p{NAME}, or NULL if there is none. Free it.
char *java_property_members(const char *name, unsigned flags);
