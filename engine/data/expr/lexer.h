#pragma once

#include "engine/data/column.h"
#include "engine/data/located.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_SYMBOL,
    TOKEN_INTEGER, // its digits, since only the parser knows the sign
    TOKEN_LITERAL, // a string or a double
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text; // a word is in lower case
    Value literal;
    size_t offset;
} Token;

// The last token is TOKEN_END. NULL on a mistake.
const Token *tokenize(Arena *arena, const Located *source, GError **error);

// The place of a byte of the source's text.
Located place_within(const Located *source, size_t offset);
