// Makes typed nodes, for the parser. Each returns NULL on a mistake, and passes on a NULL that it is given.
#pragma once

#include "engine/data/expr/node.h"

enum {
    MOST_EXPRESSION_DEPTH = 256
};

typedef struct {
    Arena *arena;
    const Located *source;
    GError **error;
} Builder;

// `offset` is where in the source a mistake is reported.
const Expr *build_fail(const Builder *builder, size_t offset, const char *format, ...) G_GNUC_PRINTF(3, 4);

const Expr *build_literal(Arena *arena, Value value);
const Expr *build_field(const Builder *builder, size_t offset, const Expr *tuple, const char *name);
const Expr *build_tuple(const Builder *builder, size_t offset, const Expr *const *fields, int32_t count);
const Expr *build_cast(const Builder *builder, size_t offset, const Expr *operand, const Type *type,
                       const Function *cast);

// A node whose arguments have the types that its function wants.
const Expr *build_node(const Builder *builder, size_t offset, Expr node);

// Picks the overload, and converts the arguments for it.
const Expr *build_call(const Builder *builder, size_t offset, const char *name, const Expr *const *arguments,
                       int32_t count);
