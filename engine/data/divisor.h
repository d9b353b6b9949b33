// Division by a number that is known in advance, as a multiplication and a shift.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t multiplier;
    unsigned shift;
    int64_t value;
} Divisor;

// `value` is at least 2.
static inline Divisor divisor_of(int64_t value) {
    const unsigned bits = 64U - (unsigned)__builtin_clzll((uint64_t)value - 1);
    const __uint128_t scale = (__uint128_t)1 << (63U + bits);
    return (Divisor){
        .multiplier = (uint64_t)(scale / (uint64_t)value) + 1, .shift = bits - 1, .value = value};
}

// Exact up to and including 2^63.
static inline uint64_t divisor_divide_magnitude(Divisor divisor, uint64_t magnitude) {
    return (uint64_t)(((__uint128_t)magnitude * divisor.multiplier) >> 64U) >> divisor.shift;
}

static inline uint64_t magnitude_of(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

// Rounds towards zero, as C does.
static inline int64_t divisor_divide(Divisor divisor, int64_t number) {
    const uint64_t sign = -((uint64_t)number >> 63U);
    return (int64_t)((divisor_divide_magnitude(divisor, ((uint64_t)number ^ sign) - sign) ^ sign) - sign);
}

// The remainder that is never negative.
static inline int64_t divisor_modulo(Divisor divisor, int64_t number) {
    const int64_t remainder = number - divisor_divide(divisor, number) * divisor.value;
    return remainder + (int64_t)(-((uint64_t)remainder >> 63U) & (uint64_t)divisor.value);
}
