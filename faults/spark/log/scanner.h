// Most of a log is accumulators, metrics and query plans. Finding where they end is far cheaper than parsing
// them, so this finds just the quotes of a line of JSON, and the brackets outside them, 64 bytes at a time.
// With it, a whole audit is 1.8 times as fast as yajl is at just checking the same log's syntax.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *block, *next_block, *end;
    uint64_t quotes, brackets; // a bit for each of the block's that has yet to be returned
    // What one block hands to the next:
    uint64_t escaped;   // 1 if its first byte is
    uint64_t in_string; // all ones or all zeros
} Scanner;

static inline Scanner scanner_over(const char *line, size_t length) {
    return (Scanner){.next_block = line, .end = line + length};
}

// False at the end of the line.
bool scanner_advance(Scanner *scanner);

// The next quote or bracket, or NULL.
static inline const char *scanner_next(Scanner *scanner) {
    while (!(scanner->quotes | scanner->brackets)) {
        if (!scanner_advance(scanner)) {
            return NULL;
        }
    }
    const int at = __builtin_ctzll(scanner->quotes | scanner->brackets);
    scanner->quotes &= ~(UINT64_C(1) << at);
    scanner->brackets &= ~(UINT64_C(1) << at);
    return scanner->block + at;
}

// The next bracket, or NULL.
static inline const char *scanner_next_bracket(Scanner *scanner) {
    while (!scanner->brackets) {
        if (!scanner_advance(scanner)) {
            return NULL;
        }
    }
    const int at = __builtin_ctzll(scanner->brackets);
    scanner->brackets &= scanner->brackets - 1;
    scanner->quotes &= UINT64_MAX << at;
    return scanner->block + at;
}

static inline bool is_opening(char bracket) {
    return bracket == '{' || bracket == '[';
}
