#include "engine/data/expr/text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// How many of eight bytes continue a character.
static size_t count_continuations(uint64_t word) {
    const uint64_t flags = (word >> 7U) & ~(word >> 6U) & EVERY_BYTE;
    return flags * EVERY_BYTE >> 56U;
}

int64_t count_characters(Text text) {
    if (text.length < 8) {
        return (int64_t)(text.length - count_continuations(load_short_bytes(text.bytes, text.length)));
    }
    size_t continuations = 0;
    size_t at = 0;
    for (; at + 8 < text.length; at += 8) {
        continuations += count_continuations(load_word(text.bytes + at));
    }
    continuations += count_continuations(load_word(text_end(text) - 8) >> 8 * (at + 8 - text.length));
    return (int64_t)(text.length - continuations);
}

#ifdef __SSE2__
enum {
    LANES = 16,
    LONGEST_FILTERED_NEEDLE = 64, // past it, near misses could cost too much
};

// Tests sixteen places at once for the needle's first and last bytes. There are at least that many places.
// Against memmem, a job that looks for three words in a log runs twice as fast.
static const char *find_by_ends(Text text, Text needle) {
    const __m128i first = _mm_set1_epi8(needle.bytes[0]);
    const __m128i last = _mm_set1_epi8(needle.bytes[needle.length - 1]);
    const char *final_block = text_end(text) - needle.length + 1 - LANES;
    for (const char *block = text.bytes;; block = MIN(block + LANES, final_block)) {
        const __m128i starts = _mm_cmpeq_epi8(first, _mm_loadu_si128((const void *)block));
        const __m128i ends = _mm_cmpeq_epi8(last, _mm_loadu_si128((const void *)(block + needle.length - 1)));
        for (unsigned hits = (unsigned)_mm_movemask_epi8(_mm_and_si128(starts, ends)); hits;
             hits &= hits - 1) {
            const char *candidate = block + __builtin_ctz(hits);
            if (memcmp(candidate, needle.bytes, needle.length) == 0) {
                return candidate;
            }
        }
        if (block == final_block) {
            return NULL;
        }
    }
}
#endif

const char *text_find(Text text, Text needle) {
    if (needle.length == 1) {
        return memchr(text.bytes, needle.bytes[0], text.length);
    }
#ifdef __SSE2__
    if (needle.length > 1 && needle.length <= LONGEST_FILTERED_NEEDLE &&
        text.length + 1 >= needle.length + LANES) {
        return find_by_ends(text, needle);
    }
#endif
    return memmem(text.bytes, text.length, needle.bytes, needle.length);
}

bool give_text(const Call *call, int64_t row, GString *text) {
    if (!call_reserve(call, text->len, 1)) {
        return false;
    }
    call->out->texts[row] = (Text){text->len ? arena_copy(call->arena, text->str, text->len) : "", text->len};
    g_string_truncate(text, 0);
    return true;
}
