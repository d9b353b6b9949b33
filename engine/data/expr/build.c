#include "engine/data/expr/build.h"

#include "engine/data/expr/lexer.h"

#include <string.h>

enum {
    MOST_EXPRESSION_NODES = 100000,
    MOST_TYPE_PARTS = 256,
    MOST_TYPE_DEPTH = 32,
    FOLDING_ROOM = 128, // bytes for each argument; a larger constant is worked out by the tasks instead
};

const Expr *build_fail(const Builder *builder, size_t offset, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Located place = place_within(builder->source, offset);
    located_fail(builder->error, &place, "%s", cause);
    return NULL;
}

static bool type_fits(const Type *type, int depth, int *parts) {
    bool fits = ++*parts <= MOST_TYPE_PARTS && depth <= MOST_TYPE_DEPTH;
    for (int32_t i = 0; fits && i < type->child_count; i++) {
        fits = type_fits(type->children[i], depth + 1, parts);
    }
    return fits;
}

bool type_check_size(const Type *type, const Located *place, GError **error) {
    return type_fits(type, 0, &(int){0}) ||
           located_fail(error, place, "this type is past the limit of %d parts or of %d levels of nesting",
                        MOST_TYPE_PARTS, MOST_TYPE_DEPTH);
}

static const Expr *keep(Arena *arena, Expr node) {
    return arena_copy(arena, &node, sizeof node);
}

static const Expr *literal_of(Arena *arena, const Column *column) {
    return keep(arena, (Expr){.function = &LITERAL_FUNCTION,
                              .type = column->type,
                              .literal = arena_copy(arena, column, sizeof *column),
                              .size = 1});
}

const Expr *build_literal(Arena *arena, Value value) {
    const Column column = column_from_values(arena, type_of_value(arena, &value), &value, 1);
    return literal_of(arena, &column);
}

const Expr *expr_null(Arena *arena) {
    return build_literal(arena, (Value){.kind = VALUE_NULL});
}

const Type *type_of_value(Arena *arena, const Value *value) {
    static const TypeKind KINDS[] = {[VALUE_NULL] = TYPE_NULL,
                                     [VALUE_BOOL] = TYPE_BOOL,
                                     [VALUE_INT] = TYPE_INT,
                                     [VALUE_DOUBLE] = TYPE_DOUBLE,
                                     [VALUE_STRING] = TYPE_STRING};
    if (value->kind != VALUE_LIST) {
        return type_scalar(KINDS[value->kind]);
    }
    const Type *item = type_scalar(TYPE_NULL);
    for (size_t i = 0; item && i < value->length; i++) {
        const Type *next = type_of_value(arena, &value->items[i]);
        item = next ? type_common(arena, item, next) : NULL;
    }
    return item ? type_array(arena, item) : NULL;
}

const Expr *expr_variable(Arena *arena, int32_t position, const Type *type) {
    const uint32_t bit = 1U << (unsigned)position;
    return keep(arena, (Expr){.function = &VARIABLE_FUNCTION,
                              .type = type,
                              .position = position,
                              .variables = bit,
                              .array_sources = type_contains(type, TYPE_ARRAY) ? bit : 0,
                              .size = 1});
}

static void inherit_from_arguments(Expr *node) {
    node->size = 1;
    for (int32_t i = 0; i < node->argument_count; i++) {
        const Expr *argument = node->arguments[i];
        node->variables |= argument->variables;
        node->array_sources |= argument->array_sources;
        node->random |= argument->random;
        node->depth = MAX(node->depth, argument->depth + 1);
        node->size += argument->size;
    }
    const bool sorts = strcmp(node->function->name, "sort_array") == 0;
    if (!type_contains(sorts ? node->type->children[0] : node->type, TYPE_ARRAY)) {
        node->array_sources = 0;
    }
}

// A constant that fails, such as 1 div 0, stays as it is: it may lie on a branch that no row takes.
static const Expr *fold_constant(Arena *arena, Expr node) {
    bool constant = !node.random;
    for (int32_t i = 0; i < node.argument_count; i++) {
        constant &= node.arguments[i]->literal != NULL;
    }
    if (constant) {
        size_t room = FOLDING_ROOM * (size_t)(node.argument_count + 1);
        Operand folded;
        if (evaluate_operand(&node, &(Frame){.arena = arena, .count = 1, .room = &room}, &folded)) {
            column_drop_empty_nulls(&folded.column);
            return literal_of(arena, &folded.column);
        }
    }
    return keep(arena, node);
}

const Expr *build_node(const Builder *builder, size_t offset, Expr node) {
    if (!type_fits(node.type, 0, &(int){0})) {
        const Located place = place_within(builder->source, offset);
        type_check_size(node.type, &place, builder->error);
        return NULL;
    }
    node.arguments = arena_copy(builder->arena, node.arguments, sizeof(Expr *) * (size_t)node.argument_count);
    node.source = builder->source->text;
    inherit_from_arguments(&node);
    if (node.depth > MOST_EXPRESSION_DEPTH || node.size > MOST_EXPRESSION_NODES) {
        return build_fail(builder, offset,
                          "this expression is past the limit of %d levels or of %d operations",
                          MOST_EXPRESSION_DEPTH, MOST_EXPRESSION_NODES);
    }
    g_autoptr(GError) mistake = NULL;
    if (node.function->prepare && !node.function->prepare(builder->arena, &node, &mistake)) {
        return build_fail(builder, offset, "%s", mistake->message);
    }
    return fold_constant(builder->arena, node);
}

const Expr *expr_widen(Arena *arena, const Expr *expr, const Type *type) {
    if (type_equal(expr->type, type)) {
        return expr;
    }
    Expr node = {.function = &CAST_FUNCTION,
                 .type = type,
                 .arguments = arena_copy(arena, (const void *)&expr, sizeof(Expr *)),
                 .argument_count = 1,
                 .source = expr->source};
    inherit_from_arguments(&node);
    return fold_constant(arena, node);
}

const Expr *build_cast(const Builder *builder, size_t offset, const Expr *operand, const Type *type,
                       const Function *cast) {
    if (!operand || type_equal(operand->type, type)) {
        return operand;
    }
    const bool widens = operand->type->kind == TYPE_NULL || type_kind_is_nested(type->kind);
    if (!widens && type_kind_is_nested(operand->type->kind) && type->kind != TYPE_STRING) {
        return build_fail(builder, offset, "cannot cast %s to %s", type_name(builder->arena, operand->type),
                          type_name(builder->arena, type));
    }
    return build_node(builder, offset,
                      (Expr){.function = cast, .type = type, .arguments = &operand, .argument_count = 1});
}

const Expr *build_field(const Builder *builder, size_t offset, const Expr *tuple, const char *name) {
    if (!tuple) {
        return NULL;
    }
    const Type *type = tuple->type;
    guint64 number = 0;
    if (name[0] != '_' || !g_ascii_string_to_unsigned(name + 1, 10, 1, INT32_MAX, &number, NULL)) {
        return build_fail(builder, offset, "unknown field '%s'; a tuple's fields are _1, _2 and so on", name);
    }
    if (type->kind == TYPE_NULL) {
        return tuple;
    }
    if (type->kind != TYPE_TUPLE || number > (guint64)type->child_count) {
        return build_fail(builder, offset, "%s has no field %s", type_name(builder->arena, type), name);
    }
    const int32_t position = (int32_t)number - 1;
    return build_node(builder, offset,
                      (Expr){.function = &FIELD_FUNCTION,
                             .type = type->children[position],
                             .arguments = &tuple,
                             .argument_count = 1,
                             .position = position});
}

const Expr *build_tuple(const Builder *builder, size_t offset, const Expr *const *fields, int32_t count) {
    const Type **types = ARENA_NEW(builder->arena, const Type *, count);
    for (int32_t i = 0; i < count; i++) {
        types[i] = fields[i]->type;
    }
    return build_node(builder, offset,
                      (Expr){.function = &TUPLE_FUNCTION,
                             .type = type_tuple(builder->arena, types, count),
                             .arguments = fields,
                             .argument_count = count});
}

const Type *expr_type(const Expr *expr) {
    return expr->type;
}

bool expr_uses_variable(const Expr *expr, int32_t variable) {
    return expr->variables >> (unsigned)variable & 1U;
}

bool expr_is_random(const Expr *expr) {
    return expr->random;
}

bool expr_passes_arrays(const Expr *expr, int32_t variable) {
    return expr->array_sources >> (unsigned)variable & 1U;
}

ExprNode expr_node(const Expr *expr) {
    return (ExprNode){.name = expr->function->name,
                      .arguments = expr->arguments,
                      .argument_count = expr->argument_count,
                      .position = expr->position,
                      .literal = expr->literal};
}
