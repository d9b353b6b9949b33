// The inner loops that columns, buffers and the shuffle's codec share.
#pragma once

#include "engine/base/compare.h"
#include "engine/data/column.h"

#include <math.h>
#include <string.h>

// Most strings are short, and for those two overlapping moves beat a call to memcpy.
static inline void copy_bytes(char *to, const char *from, size_t length) {
    if (length > 16) {
        memcpy(to, from, length);
    } else if (length >= 8) {
        memcpy(to, from, 8);
        memcpy(to + length - 8, from + length - 8, 8);
    } else if (length >= 4) {
        memcpy(to, from, 4);
        memcpy(to + length - 4, from + length - 4, 4);
    } else if (length > 0) {
        to[0] = from[0];
        to[length / 2] = from[length / 2];
        to[length - 1] = from[length - 1];
    }
}

static const uint64_t EVERY_BYTE = 0x0101010101010101ULL; // times a byte, that byte eight times

// The first byte is the lowest.
static inline uint64_t load_word(const char *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return GUINT64_FROM_LE(word);
}

// At most 7 bytes as a little-endian number, reading nothing past them.
static inline uint64_t load_short_bytes(const char *bytes, size_t length) {
    if (length >= 4) {
        uint32_t first;
        uint32_t last;
        memcpy(&first, bytes, 4);
        memcpy(&last, bytes + length - 4, 4);
        return GUINT32_FROM_LE(first) | (uint64_t)GUINT32_FROM_LE(last) << (8 * (length - 4));
    }
    uint64_t word = 0;
    for (size_t i = 0; i < length; i++) {
        word |= (uint64_t)(uint8_t)bytes[i] << (8 * i);
    }
    return word;
}

// As memcmp, which costs more to call than a short string does to compare.
static inline int compare_bytes(const char *a, const char *b, size_t length) {
    if (length > 16) {
        return memcmp(a, b, length);
    }
    uint64_t left;
    uint64_t right;
    if (length < 8) {
        left = load_short_bytes(a, length);
        right = load_short_bytes(b, length);
    } else {
        const size_t start = (length - 8) & -(size_t)(memcmp(a, b, 8) == 0); // a branch would be a toss-up
        memcpy(&left, a + start, 8);
        memcpy(&right, b + start, 8);
        left = GUINT64_FROM_LE(left);
        right = GUINT64_FROM_LE(right);
    }
    return COMPARE(__builtin_bswap64(left), __builtin_bswap64(right));
}

static inline int compare_texts(Text a, Text b) {
    const int order = compare_bytes(a.bytes, b.bytes, MIN(a.length, b.length));
    return order ? order : COMPARE(a.length, b.length);
}

// Unsigned numbers in the order that column_compare gives to doubles.
static inline uint64_t ordered_double_bits(double real) {
    const double unsigned_zero = real + 0.0;
    uint64_t bits;
    memcpy(&bits, &unsigned_zero, sizeof bits);
    const uint64_t sign = 1ULL << 63U;
    return isnan(real) ? UINT64_MAX : bits ^ (-(bits >> 63U) | sign);
}

// `rows` NULL stands for 0, 1, 2...
void cells_gather(void *to, const void *from, size_t cell_size, const int32_t *rows, int64_t count);

// Starts to load the bytes of its strings, which lie all over memory once they have been sorted.
void column_prefetch_texts(const Column *column);

// Copies the bytes into the arena, points the texts at them, and returns how many there are.
size_t texts_move_to(Arena *arena, Text *texts, int64_t count);

// The items that these spans of an array column cover, in order. It shares what column_gather shares.
Column spans_items(Arena *arena, const Column *items, const Span *spans, int64_t count);

// Keeps the lengths, and lays the spans end to end from `start`.
void spans_pack(Span *spans, int64_t count, int64_t start);
