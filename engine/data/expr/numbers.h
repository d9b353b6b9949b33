// Arithmetic on single numbers, for the batch loops and for folding row by row.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    MODULO,
    POWER,
    NEGATE,
    KEEP_SIGN,
    ABSOLUTE,
    FLOOR,
    CEILING,
    NEAREST,
    SQUARE_ROOT,
    EXPONENTIAL,
    LOGARITHM,
    LOGARITHM_TO_BASE,
} Operation;

// Loops that take a constant Operation are inlined once for each, so that no switch is left inside them.
#define SPECIALISED static inline __attribute__((always_inline))

static inline bool divides(Operation operation) {
    return operation == DIVIDE || operation == REMAINDER || operation == MODULO;
}

static inline int64_t lift_remainder(int64_t remainder, int64_t divisor) {
    const int64_t lifted = (int64_t)((uint64_t)remainder + (uint64_t)divisor);
    return remainder < 0 ? lifted % divisor : remainder;
}

// True if it fails.
SPECIALISED bool apply_to_ints(Operation operation, int64_t left, int64_t right, int64_t *out) {
    switch (operation) {
    case ADD:
        return __builtin_add_overflow(left, right, out);
    case SUBTRACT:
        return __builtin_sub_overflow(left, right, out);
    case MULTIPLY:
        return __builtin_mul_overflow(left, right, out);
    default:
        break;
    }
    if (right == 0 || right == -1) {
        *out = 0;
        return right == 0 || (operation == DIVIDE && __builtin_sub_overflow(0, left, out));
    }
    *out = operation == DIVIDE ? left / right : left % right;
    *out = operation == MODULO ? lift_remainder(*out, right) : *out;
    return false;
}

SPECIALISED double apply_to_doubles(Operation operation, double left, double right) {
    switch (operation) {
    case ADD:
        return left + right;
    case SUBTRACT:
        return left - right;
    case MULTIPLY:
        return left * right;
    case DIVIDE:
        return left / right;
    case POWER: // C makes these two 1, and Java NaN
        return isnan(right) || (fabs(left) == 1 && isinf(right)) ? NAN : pow(left, right);
    default: {
        const double remainder = fmod(left, right);
        return operation == MODULO && remainder < 0 ? fmod(remainder + right, right) : remainder;
    }
    }
}

// A comparison's variant: the outcomes that make it true.
enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
};

static inline uint8_t outcome_holds(unsigned outcomes, int order) {
    return outcomes >> (unsigned)(1 + (order > 0) - (order < 0)) & 1U;
}

// NaN equals itself, and is the greatest.
static inline int order_of_doubles(double a, double b) {
    return (a > b) - (a < b) + (isnan(a) != 0) - (isnan(b) != 0);
}
