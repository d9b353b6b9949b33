// A value on its own: a literal, an expected result, a key in a message. Records travel in columns instead.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The numbers go into the digests that traces store, and order values of different kinds.
typedef enum {
    VALUE_NULL = 0,
    VALUE_BOOL = 1,
    VALUE_INT = 2,
    VALUE_DOUBLE = 3,
    VALUE_STRING = 4,
    VALUE_LIST = 5, // an array or a tuple
} ValueKind;

typedef struct Value Value;
struct Value {
    ValueKind kind;
    size_t length; // bytes of a string, items of a list
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *string;
        const Value *items;
    };
};
