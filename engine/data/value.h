// A value on its own: a literal, an expected result, a key in a message. Records travel in columns instead.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    VALUE_NULL,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_DOUBLE,
    VALUE_STRING,
    VALUE_LIST, // an array or a tuple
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
