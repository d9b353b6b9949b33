#include "engine/data/sort/radix.h"

#include <glib.h>
#include <string.h>

enum {
    FEW_ITEMS = 24,
    CACHED_ITEMS = 32 * 1024, // they and their scratch space stay in the second-level cache
    SPLIT_BITS = 8,
    MOST_DIGIT_BITS = 12,
};

WordRange measure_words(const uint64_t *words, int64_t count, uint64_t flip) {
    uint64_t last = words[0] ^ flip;
    uint64_t least = last;
    uint64_t greatest = last;
    uint64_t differing = 0;
    uint64_t descents = 0;
    for (int64_t i = 1; i < count; i++) {
        const uint64_t word = words[i] ^ flip;
        least = MIN(least, word);
        greatest = MAX(greatest, word);
        differing |= word ^ last;
        descents += word < last;
        last = word;
    }
    const unsigned unused_bits = differing ? (unsigned)__builtin_ctzll(differing) : 0;
    return (WordRange){least, unused_bits, bit_length((greatest - least) >> unused_bits), descents == 0};
}

static void insertion_sort(uint64_t *items, int64_t count, unsigned low) {
    for (int64_t i = 1; i < count; i++) {
        const uint64_t item = items[i];
        int64_t place = i;
        for (; place > 0 && items[place - 1] >> low > item >> low; place--) {
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

// A stable pass by `bits` bits from `shift` up. Leaves the end of each bucket in `ends`.
static void distribute(const uint64_t *from, uint64_t *to, int64_t count, unsigned shift, unsigned bits,
                       uint32_t *ends) {
    const uint64_t mask = (1U << bits) - 1;
    memset(ends, 0, sizeof *ends << bits);
    for (int64_t i = 0; i < count; i++) {
        ends[from[i] >> shift & mask]++;
    }
    uint32_t start = 0;
    for (uint64_t bucket = 0; bucket <= mask; bucket++) {
        const uint32_t size = ends[bucket];
        ends[bucket] = start;
        start += size;
    }
    for (int64_t i = 0; i < count; i++) {
        const uint64_t item = from[i];
        to[ends[item >> shift & mask]++] = item;
    }
}

// Returns whichever of the two arrays holds the result.
G_GNUC_NO_INLINE static uint64_t *sort_in_cache(uint64_t *items, uint64_t *spare, int64_t count, unsigned low,
                                                unsigned high) {
    if (count <= FEW_ITEMS) {
        insertion_sort(items, count, low);
        return items;
    }
    const unsigned widest = MIN(bit_length((uint64_t)count), MOST_DIGIT_BITS);
    uint32_t ends[1U << MOST_DIGIT_BITS];
    for (unsigned passes = (high - low + widest - 1) / widest; passes > 0; passes--) {
        const unsigned bits = (high - low) / passes;
        distribute(items, spare, count, low, bits, ends);
        low += bits;
        uint64_t *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}

void radix_sort(uint64_t *items, uint64_t *spare, uint64_t *result, int64_t count, unsigned low,
                unsigned high) {
    if (count <= CACHED_ITEMS || high - low <= SPLIT_BITS) {
        const uint64_t *sorted = sort_in_cache(items, spare, count, low, high);
        if (sorted != result) {
            memcpy(result, sorted, sizeof *result * (size_t)count);
        }
        return;
    }
    uint32_t ends[1U << SPLIT_BITS];
    distribute(items, spare, count, high - SPLIT_BITS, SPLIT_BITS, ends);
    uint32_t start = 0;
    for (size_t bucket = 0; bucket < G_N_ELEMENTS(ends); start = ends[bucket++]) {
        radix_sort(spare + start, items + start, result + start, ends[bucket] - start, low,
                   high - SPLIT_BITS);
    }
}
