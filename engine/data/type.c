#include "engine/data/type.h"

const Type *type_scalar(TypeKind kind) {
    static const Type SCALARS[] = {
        [TYPE_NULL] = {.kind = TYPE_NULL},     [TYPE_BOOL] = {.kind = TYPE_BOOL},
        [TYPE_INT] = {.kind = TYPE_INT},       [TYPE_DOUBLE] = {.kind = TYPE_DOUBLE},
        [TYPE_STRING] = {.kind = TYPE_STRING},
    };
    g_assert(!type_kind_is_nested(kind));
    return &SCALARS[kind];
}

static const Type *nested_type(Arena *arena, TypeKind kind, const Type *const *children, int32_t count) {
    Type *type = ARENA_NEW(arena, Type, 1);
    *type = (Type){kind, count, arena_copy(arena, children, sizeof(const Type *) * (size_t)count)};
    return type;
}

const Type *type_array(Arena *arena, const Type *item) {
    return nested_type(arena, TYPE_ARRAY, &item, 1);
}

const Type *type_tuple(Arena *arena, const Type *const *fields, int32_t count) {
    return nested_type(arena, TYPE_TUPLE, fields, count);
}

const Type *type_pair(Arena *arena, const Type *first, const Type *second) {
    return type_tuple(arena, (const Type *const[]){first, second}, 2);
}

bool type_equal(const Type *a, const Type *b) {
    if (a == b) {
        return true;
    }
    bool equal = a->kind == b->kind && a->child_count == b->child_count;
    for (int32_t i = 0; equal && i < a->child_count; i++) {
        equal = type_equal(a->children[i], b->children[i]);
    }
    return equal;
}

bool type_contains(const Type *type, TypeKind kind) {
    bool found = type->kind == kind;
    for (int32_t i = 0; !found && i < type->child_count; i++) {
        found = type_contains(type->children[i], kind);
    }
    return found;
}

static bool widens_to(const Type *from, const Type *to) {
    return from->kind == TYPE_NULL || (from->kind == TYPE_INT && to->kind == TYPE_DOUBLE);
}

const Type *type_common(Arena *arena, const Type *a, const Type *b) {
    if (widens_to(b, a) || type_equal(a, b)) {
        return a;
    }
    if (widens_to(a, b)) {
        return b;
    }
    if (a->kind != b->kind || a->child_count != b->child_count) {
        return NULL;
    }
    const Type **children = ARENA_NEW(arena, const Type *, a->child_count);
    for (int32_t i = 0; i < a->child_count; i++) {
        children[i] = type_common(arena, a->children[i], b->children[i]);
        if (!children[i]) {
            return NULL;
        }
    }
    return nested_type(arena, a->kind, children, a->child_count);
}

static void append_name(GString *name, const Type *type) {
    static const char *const OPENINGS[] = {"null", "boolean", "int", "double", "string", "array<", "("};
    g_string_append(name, OPENINGS[type->kind]);
    for (int32_t i = 0; i < type->child_count; i++) {
        g_string_append(name, i ? ", " : "");
        append_name(name, type->children[i]);
    }
    if (type_kind_is_nested(type->kind)) {
        g_string_append_c(name, type->kind == TYPE_ARRAY ? '>' : ')');
    }
}

const char *type_name(Arena *arena, const Type *type) {
    g_autoptr(GString) name = g_string_new(NULL);
    append_name(name, type);
    return arena_strdup(arena, name->str);
}
