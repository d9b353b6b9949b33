#include "faults/spark/log/prune.h"

#include <stdint.h>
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

static Marks mark_block(const char *block) {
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

// What one block hands to the next.
typedef struct {
    uint64_t escaped;   // 1 if its first byte is
    uint64_t in_string; // all ones or all zeros
} Carry;

static uint64_t brackets_outside_strings(const char *block, Carry *carry) {
    const Marks marks = mark_block(block);
    uint64_t escaped = carry->escaped;
    carry->escaped = 0;
    for (uint64_t left = marks.backslashes & ~escaped; left;) {
        const uint64_t backslash = left & -left;
        escaped |= backslash << 1U;
        carry->escaped = backslash >> (BLOCK_BYTES - 1U);
        left &= ~(backslash | escaped);
    }
    // A running exclusive-or over the quotes is set exactly inside strings.
    uint64_t inside = marks.quotes & ~escaped;
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < BLOCK_BYTES; shift *= 2) {
        inside ^= inside << shift;
    }
    inside ^= carry->in_string;
    carry->in_string = -(inside >> (BLOCK_BYTES - 1U));
    return marks.brackets & ~inside;
}

static inline uint64_t brackets_from(const char *rest, size_t length, Carry *carry) {
    if (length >= BLOCK_BYTES) {
        return brackets_outside_strings(rest, carry);
    }
    char last_block[BLOCK_BYTES] = {0};
    return brackets_outside_strings(memcpy(last_block, rest, length), carry);
}

typedef struct {
    const char *line;
    GString *out;
    const char *uncopied;
    Field scopes[MAX_KEPT_DEPTH + 1];
    int depth;
    int64_t cut_depth; // of brackets open in what is being cut out
} Pruner;

static const char *previous_token(const char *line, const char *at) {
    do {
        at--;
    } while (at > line && g_ascii_isspace(*at));
    return at;
}

// An array's items take the field of the array.
static Field field_opened_at(const Pruner *pruner, const char *bracket) {
    const Field scope = pruner->scopes[pruner->depth];
    const char *colon = pruner->depth > 0 ? previous_token(pruner->line, bracket) : bracket;
    if (*colon != ':') {
        return scope;
    }
    const char *key_end = previous_token(pruner->line, colon);
    const char *quote = memrchr(pruner->line, '"', key_end - pruner->line);
    return quote && *key_end == '"' ? schema_find(scope, quote + 1, key_end - quote - 1) : FIELD_NONE;
}

static bool pass_bracket(Pruner *pruner, const char *bracket) {
    const bool opens = (*bracket | CASE_BIT) == '{';
    if (pruner->cut_depth > 0) {
        pruner->cut_depth += opens ? 1 : -1;
        pruner->uncopied = bracket + 1;
        return true;
    }
    if (!opens) {
        return pruner->depth-- > 0;
    }
    const Field field = field_opened_at(pruner, bracket);
    if (field == FIELD_NONE) {
        g_string_append_len(pruner->out, pruner->uncopied, bracket - pruner->uncopied);
        g_string_append_c(pruner->out, '0');
        pruner->cut_depth = 1;
        return true;
    }
    if (pruner->depth == MAX_KEPT_DEPTH) {
        return false;
    }
    pruner->scopes[++pruner->depth] = field;
    return true;
}

bool prune_line(const char *line, size_t length, Field root, GString *out) {
    g_string_truncate(out, 0);
    Pruner pruner = {.line = line, .out = out, .uncopied = line, .scopes = {root}};
    Carry carry = {0};
    for (size_t at = 0; at < length; at += BLOCK_BYTES) {
        for (uint64_t brackets = brackets_from(line + at, length - at, &carry); brackets;
             brackets &= brackets - 1) {
            if (!pass_bracket(&pruner, line + at + __builtin_ctzll(brackets))) {
                return false;
            }
        }
    }
    g_string_append_len(out, pruner.uncopied, line + length - pruner.uncopied);
    return pruner.depth == 0 && pruner.cut_depth == 0 && !carry.in_string;
}

void outline_plan(const char *line, size_t length, PlanVisitor *visit, void *context) {
    static const char NODE[] = "{\"nodeName\":\"";
    const char *end = line + length;
    Carry carry = {0};
    int64_t depth = 0;
    for (size_t at = 0; at < length; at += BLOCK_BYTES) {
        for (uint64_t brackets = brackets_from(line + at, length - at, &carry); brackets;
             brackets &= brackets - 1) {
            const char *bracket = line + at + __builtin_ctzll(brackets);
            depth += (*bracket | CASE_BIT) == '{' ? 1 : -1;
            if ((size_t)(end - bracket) > strlen(NODE) && memcmp(bracket, NODE, strlen(NODE)) == 0) {
                const char *name = bracket + strlen(NODE);
                const char *quote = memchr(name, '"', end - name);
                visit(context, name, quote ? quote - name : 0, depth);
            }
        }
    }
}
