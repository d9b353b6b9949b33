// Sorting 64-bit words by some of their bits.
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline unsigned bit_length(uint64_t number) {
    return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

typedef struct {
    uint64_t least;
    unsigned unused_bits; // low bits that are the same in every word
    unsigned bits;        // above those, that the distances from `least` take
    bool ascending;
} WordRange;

// Of at least one word, each taken as itself XOR `flip`.
WordRange measure_words(const uint64_t *words, int64_t count, uint64_t flip);

// A stable sort of `items` by bits `low` up to `high`, into `result`, which is `items` or `spare`. The bits
// above are the same in all.
void radix_sort(uint64_t *items, uint64_t *spare, uint64_t *result, int64_t count, unsigned low,
                unsigned high);
