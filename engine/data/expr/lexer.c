#include "engine/data/expr/lexer.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Located *source;
    const char *at;
    GError **error;
} Lexer;

Located place_within(const Located *source, size_t offset) {
    Located place = *source;
    for (size_t i = 0; i < offset; i++) {
        if (source->text[i] == '\n' && source->text[i + 1]) {
            place.line++;
            place.column = source->column;
        } else {
            place.column += ((unsigned char)source->text[i] & 0xC0U) != 0x80;
        }
    }
    return place;
}

static bool fail_token(const Lexer *lexer, const Token *token, const char *cause) {
    const Located place = place_within(lexer->source, token->offset);
    return located_fail(lexer->error, &place, "%s", cause);
}

static bool is_word_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static char *take_text(Lexer *lexer, size_t length) {
    char *text = memcpy(arena_alloc(lexer->arena, length + 1), lexer->at, length);
    lexer->at += length;
    return text;
}

static void read_word(Lexer *lexer, Token *token) {
    size_t length = 0;
    while (is_word_byte(lexer->at[length])) {
        length++;
    }
    char *word = take_text(lexer, length);
    for (size_t i = 0; i < length; i++) {
        word[i] = g_ascii_tolower(word[i]);
    }
    token->kind = TOKEN_WORD;
    token->text = word;
}

static bool read_number(Lexer *lexer, Token *token) {
    const size_t digits = strspn(lexer->at, "0123456789");
    const char next = g_ascii_tolower(lexer->at[digits]);
    if (next == '.' || next == 'e' || next == 'd') {
        char *end = NULL;
        token->kind = TOKEN_LITERAL;
        token->literal = (Value){.kind = VALUE_DOUBLE, .real = g_ascii_strtod(lexer->at, &end)};
        token->text = take_text(lexer, (size_t)(end - lexer->at) + (g_ascii_tolower(*end) == 'd'));
        if (isinf(token->literal.real)) {
            return fail_token(lexer, token, "this number is too large for a double");
        }
    } else {
        token->kind = TOKEN_INTEGER;
        token->text = take_text(lexer, digits);
        lexer->at += next == 'l';
    }
    return !is_word_byte(*lexer->at) || fail_token(lexer, token, "this is not a number");
}

static bool read_hexadecimal(const char *at, int digits, gunichar *character) {
    *character = 0;
    for (int i = 0; i < digits; i++) {
        if (!g_ascii_isxdigit(at[i])) {
            return false;
        }
        *character = *character * 16 + (gunichar)g_ascii_xdigit_value(at[i]);
    }
    return true;
}

static bool is_octal(char digit) {
    return digit >= '0' && digit <= '7';
}

// `at` is just past the backslash. Returns where the escape ends.
static const char *read_escape(const char *at, GString *text) {
    static const char LETTERS[] = "0bnrtZ";
    static const char MEANINGS[] = "\0\b\n\r\t\x1a";
    gunichar character = 0;
    const int digits = *at == 'u' ? 4 : 8;
    if (g_ascii_tolower(*at) == 'u' && read_hexadecimal(at + 1, digits, &character)) {
        at += 1 + digits;
        gunichar low = 0;
        if (character >> 10U == 0xD800U >> 10U && g_str_has_prefix(at, "\\u") &&
            read_hexadecimal(at + 2, 4, &low) && low >> 10U == 0xDC00U >> 10U) {
            character = 0x10000 + ((character & 0x3FFU) << 10U | (low & 0x3FFU));
            at += 6;
        }
        g_string_append_unichar(text, g_unichar_validate(character) ? character : '?');
        return at;
    }
    if ((at[0] == '0' || at[0] == '1') && is_octal(at[1]) && is_octal(at[2])) {
        g_string_append_c(text, (char)((at[0] - '0') * 64 + (at[1] - '0') * 8 + (at[2] - '0')));
        return at + 3;
    }
    if (*at == '%' || *at == '_') { // these are for `like` to read
        g_string_append_c(text, '\\');
    }
    const char *letter = strchr(LETTERS, *at);
    g_string_append_c(text, letter ? MEANINGS[letter - LETTERS] : *at);
    return at + 1;
}

// Comments nest. One that is never closed stays, as does a hint, for read_token to refuse.
static const char *skip_block_comment(const char *start) {
    if (strncmp(start, "/*", 2) != 0 || start[2] == '+') {
        return start;
    }
    const char *at = start + 2;
    for (int depth = 1; depth > 0;) {
        if (!*at) {
            return start;
        }
        const int change = (at[0] == '/' && at[1] == '*' && at[2] != '+') - (at[0] == '*' && at[1] == '/');
        depth += change;
        at += change ? 2 : 1;
    }
    return at;
}

static const char *skip_blanks_and_comments(const char *at) {
    for (const char *before = NULL; before != at;) {
        before = at;
        at = skip_block_comment(at + strspn(at, " \t\n\v\f\r"));
        at += strncmp(at, "--", 2) == 0 ? strcspn(at, "\r\n") : 0;
    }
    return at;
}

static bool starts_string(const char *at) {
    at += g_ascii_tolower(*at) == 'r';
    return *at == '\'' || *at == '"';
}

// Returns where it ends, or NULL if it does not.
static const char *read_string(const char *start, GString *text) {
    const bool raw = g_ascii_tolower(*start) == 'r';
    const char quote = start[raw];
    const char *at = start + raw + 1;
    while (*at != quote || (!raw && at[1] == quote)) {
        if (!*at) {
            return NULL;
        }
        if (*at == '\\' && !raw && at[1]) {
            at = read_escape(at + 1, text);
        } else {
            g_string_append_c(text, *at);
            at += *at == quote ? 2 : 1;
        }
    }
    return at + 1;
}

// Strings that stand side by side are one.
static bool read_strings(Lexer *lexer, Token *token) {
    g_autoptr(GString) text = g_string_new(NULL);
    const char *end = lexer->at;
    for (const char *at = end; starts_string(at); at = skip_blanks_and_comments(end)) {
        if (!(end = read_string(at, text))) {
            return fail_token(lexer, token, "this string has no closing quote");
        }
    }
    token->kind = TOKEN_LITERAL;
    token->text = take_text(lexer, (size_t)(end - lexer->at));
    token->literal = (Value){.kind = VALUE_STRING,
                             .length = text->len,
                             .string = arena_copy(lexer->arena, text->str, text->len + 1)};
    return true;
}

static void read_symbol(Lexer *lexer, Token *token) {
    static const char *const LONG_SYMBOLS[] = {"<=>", "<=", ">=", "<>", "!=", "==", "||", "&&", "::"};
    size_t length = 1;
    for (size_t i = 0; length == 1 && i < G_N_ELEMENTS(LONG_SYMBOLS); i++) {
        const size_t own = strlen(LONG_SYMBOLS[i]);
        length = strncmp(lexer->at, LONG_SYMBOLS[i], own) == 0 ? own : 1;
    }
    token->kind = TOKEN_SYMBOL;
    token->text = take_text(lexer, length);
}

static bool read_token(Lexer *lexer, Token *token) {
    const char *at = lexer->at;
    if (starts_string(at)) {
        return read_strings(lexer, token);
    }
    if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) {
        return read_number(lexer, token);
    }
    if (strncmp(at, "/*", 2) == 0) {
        return fail_token(lexer, token,
                          at[2] == '+' ? "an expression takes no hint" : "this comment is not closed");
    }
    if (is_word_byte(*at)) {
        read_word(lexer, token);
    } else if (*at) {
        read_symbol(lexer, token);
    }
    return true;
}

const Token *tokenize(Arena *arena, const Located *source, GError **error) {
    Lexer lexer = {.arena = arena, .source = source, .at = source->text, .error = error};
    ARENA_LIST(Token) tokens = {0};
    Token *token = NULL;
    do {
        lexer.at = skip_blanks_and_comments(lexer.at);
        token = ARENA_PUSH(arena, tokens);
        *token = (Token){.kind = TOKEN_END, .text = "", .offset = (size_t)(lexer.at - source->text)};
        if (!read_token(&lexer, token)) {
            return NULL;
        }
    } while (token->kind != TOKEN_END);
    return tokens.items;
}
