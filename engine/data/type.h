// Static types. Any value of any type may be null; TYPE_NULL is the type of what is always null.
#pragma once

#include "engine/base/arena.h"

#include <stdbool.h>

typedef enum {
    TYPE_NULL,
    TYPE_BOOL,
    TYPE_INT,
    TYPE_DOUBLE,
    TYPE_STRING,
    TYPE_ARRAY, // one child: the type of its items
    TYPE_TUPLE, // a child for each field
} TypeKind;

static inline bool type_kind_is_nested(TypeKind kind) {
    switch (kind) {
    case TYPE_NULL:
    case TYPE_BOOL:
    case TYPE_INT:
    case TYPE_DOUBLE:
    case TYPE_STRING:
        return false;
    case TYPE_ARRAY:
    case TYPE_TUPLE:
        break;
    }
    return true;
}

// Whether a value is whole in its cell, and points to no bytes or children.
static inline bool type_kind_is_fixed_width(TypeKind kind) {
    return kind != TYPE_STRING && !type_kind_is_nested(kind);
}

typedef struct Type Type;
struct Type {
    TypeKind kind;
    int32_t child_count;
    const Type *const *children;
};

const Type *type_scalar(TypeKind kind);
const Type *type_array(Arena *arena, const Type *item);
const Type *type_tuple(Arena *arena, const Type *const *fields, int32_t count); // copies the list
const Type *type_pair(Arena *arena, const Type *first, const Type *second);

bool type_equal(const Type *a, const Type *b);
bool type_contains(const Type *type, TypeKind kind); // or is one

// The type that holds both, or NULL: null widens to anything and an integer to a double, at any depth.
const Type *type_common(Arena *arena, const Type *a, const Type *b);

const char *type_name(Arena *arena, const Type *type); // such as "array<(int, string)>"
