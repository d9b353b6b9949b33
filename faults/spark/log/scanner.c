#include "faults/spark/log/scanner.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BLOCK_BYTES = 64,
    CASE_BIT = 0x20, // all that tells a square bracket from a curly one
};

// A bit for each byte of a block.
typedef struct {
    uint64_t quotes, backslashes, brackets;
} Marks;

static inline Marks mark_block(const char *block) {
    Marks marks = {0};
#ifdef __SSE2__
#pragma GCC unroll 4
    for (unsigned at = 0; at < BLOCK_BYTES; at += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const __m128i *)(block + at));
        const __m128i curly = _mm_or_si128(bytes, _mm_set1_epi8(CASE_BIT));
        const __m128i brackets = _mm_or_si128(_mm_cmpeq_epi8(curly, _mm_set1_epi8('{')),
                                              _mm_cmpeq_epi8(curly, _mm_set1_epi8('}')));
        marks.quotes |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"'))) << at;
        marks.backslashes |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))) << at;
        marks.brackets |= (uint64_t)_mm_movemask_epi8(brackets) << at;
    }
#else
    for (unsigned at = 0; at < BLOCK_BYTES; at++) {
        const int curly = block[at] | CASE_BIT;
        marks.quotes |= (uint64_t)(block[at] == '"') << at;
        marks.backslashes |= (uint64_t)(block[at] == '\\') << at;
        marks.brackets |= (uint64_t)(curly == '{' || curly == '}') << at;
    }
#endif
    return marks;
}

static Marks mark_last_block(const char *bytes, size_t length) {
    char block[BLOCK_BYTES] = {0};
    return mark_block(memcpy(block, bytes, length));
}

bool scanner_advance(Scanner *scanner) {
    const size_t left = scanner->end - scanner->next_block;
    if (left == 0) {
        return false;
    }
    scanner->block = scanner->next_block;
    scanner->next_block += left < BLOCK_BYTES ? left : BLOCK_BYTES;
    const Marks marks =
        left < BLOCK_BYTES ? mark_last_block(scanner->block, left) : mark_block(scanner->block);
    uint64_t escaped = scanner->escaped;
    scanner->escaped = 0;
    for (uint64_t rest = marks.backslashes & ~escaped; rest;) {
        const uint64_t backslash = rest & -rest;
        escaped |= backslash << 1U;
        scanner->escaped = backslash >> (BLOCK_BYTES - 1U);
        rest &= ~(backslash | escaped);
    }
    scanner->quotes = marks.quotes & ~escaped;
    // A running exclusive-or over the quotes is set exactly inside strings.
    uint64_t inside = scanner->quotes;
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < BLOCK_BYTES; shift *= 2) {
        inside ^= inside << shift;
    }
    inside ^= scanner->in_string;
    scanner->in_string = -(inside >> (BLOCK_BYTES - 1U));
    scanner->brackets = marks.brackets & ~inside;
    return true;
}
