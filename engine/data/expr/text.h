// Walking and searching UTF-8. A stray continuation byte counts with the character before it.
#pragma once

#include "engine/data/cells.h"
#include "engine/data/expr/node.h"

#include <string.h>

static inline Text text_from(Text text, size_t start) {
    return (Text){text.bytes + start, text.length - start};
}

static inline Text text_between(const char *start, const char *end) {
    return (Text){start, (size_t)(end - start)};
}

static inline const char *text_end(Text text) {
    return text.bytes + text.length;
}

static inline bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0U) == 0x80;
}

// `at` is before `end`.
static inline const char *next_character(const char *at, const char *end) {
    do {
        at++;
    } while (at < end && continues_character(*at));
    return at;
}

// `at` is after `start`.
static inline const char *previous_character(const char *start, const char *at) {
    do {
        at--;
    } while (at > start && continues_character(*at));
    return at;
}

int64_t count_characters(Text text);

// The first place where `needle` starts, or NULL.
const char *text_find(Text text, Text needle);

// Copies `text` as a row of a strict function's result, and empties it.
bool give_text(const Call *call, int64_t row, GString *text);
