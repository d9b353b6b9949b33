// Values as text, as Spark SQL casts them to strings.
#pragma once

#include "engine/data/column.h"

#include <string.h>

enum {
    INT_TEXT_ROOM = 24,
    DOUBLE_TEXT_ROOM = 32,
};

extern const uint32_t THREE_DIGITS[1000];

// The values of eight digits as bytes, the first lowest.
static inline uint64_t eight_digits(uint64_t number) {
    const uint32_t millions = (uint32_t)number / 1000000U;
    const uint32_t thousands = (uint32_t)number / 1000U;
    return THREE_DIGITS[millions] >> 8U | (uint64_t)THREE_DIGITS[thousands - millions * 1000] << 16U |
           (uint64_t)THREE_DIGITS[(uint32_t)number - thousands * 1000] << 40U;
}

// For numbers below 10^8. Always stores eight bytes.
static inline size_t format_short_int(char *out, uint64_t number) {
    const uint64_t digits = eight_digits(number);
    const unsigned leading_zero_bits = (unsigned)__builtin_ctzll(digits | 1ULL << 56U) & 56U;
    const uint64_t text = GUINT64_TO_LE((digits | 0x3030303030303030ULL) >> leading_zero_bits);
    memcpy(out, &text, sizeof text);
    return 8 - leading_zero_bits / 8;
}

size_t format_long_int(char *out, int64_t number);

// These return the length, do not terminate the text, and may write anywhere in their room.
static inline size_t format_int(char *out, int64_t number) {
    return (uint64_t)number < 100000000 ? format_short_int(out, (uint64_t)number)
                                        : format_long_int(out, number);
}
size_t format_double(char *out, double real); // as Java: 1.0, 0.001, 1.0E7, NaN, Infinity
size_t format_double_up_to(char *out, double real, int most_whole_digits); // with more it has an exponent

// The fewest digits that read back as this positive, finite double: digits * 10^exponent.
typedef struct {
    int64_t digits;
    int exponent;
} Decimal;
Decimal shortest_decimal(double real);

// Appends a row: null, [1, 2] for an array, {1, a} for a tuple.
void column_format(GString *out, const Column *column, int64_t row);
