// Spark SQL's grammar for expressions, by precedence climbing. It builds typed nodes as it goes.
#include "engine/data/expr/build.h"
#include "engine/data/expr/lexer.h"

#include <string.h>

enum {
    MOST_EXPRESSION_BYTES = 1024 * 1024
};

// Precedence: a higher number binds tighter.
typedef enum {
    LEVEL_OR = 1,
    LEVEL_AND = 2,
    LEVEL_NOT = 3,
    LEVEL_PREDICATE = 4,
    LEVEL_COMPARISON = 5,
    LEVEL_SUM = 6,
    LEVEL_PRODUCT = 7,
    LEVEL_SIGN = 8,
} Level;

static const struct {
    const char *text;
    Level level;
} INFIXES[] = {{"or", LEVEL_OR},           {"and", LEVEL_AND},
               {"is", LEVEL_PREDICATE},    {"not", LEVEL_PREDICATE},
               {"in", LEVEL_PREDICATE},    {"between", LEVEL_PREDICATE},
               {"like", LEVEL_PREDICATE},  {"ilike", LEVEL_PREDICATE},
               {"rlike", LEVEL_PREDICATE}, {"regexp", LEVEL_PREDICATE},
               {"=", LEVEL_COMPARISON},    {"==", LEVEL_COMPARISON},
               {"!=", LEVEL_COMPARISON},   {"<>", LEVEL_COMPARISON},
               {"<", LEVEL_COMPARISON},    {"<=", LEVEL_COMPARISON},
               {">", LEVEL_COMPARISON},    {">=", LEVEL_COMPARISON},
               {"<=>", LEVEL_COMPARISON},  {"+", LEVEL_SUM},
               {"-", LEVEL_SUM},           {"||", LEVEL_SUM},
               {"*", LEVEL_PRODUCT},       {"/", LEVEL_PRODUCT},
               {"%", LEVEL_PRODUCT},       {"div", LEVEL_PRODUCT}};

static const struct {
    const char *name;
    TypeKind kind;
} TYPE_NAMES[] = {{"bigint", TYPE_INT},   {"long", TYPE_INT},      {"int", TYPE_INT},
                  {"integer", TYPE_INT},  {"double", TYPE_DOUBLE}, {"boolean", TYPE_BOOL},
                  {"string", TYPE_STRING}};

typedef struct {
    Builder builder;
    const Token *next;
    const ExprVariable *variables;
    int32_t variable_count;
    int depth;
} Parser;

typedef ARENA_LIST(const Expr *) ExprList;

static const Expr *parse_level(Parser *parser, Level level);

#define CALL(parser, token, name, ...) \
    build_call(&(parser)->builder, (token)->offset, (name), (const Expr *const[]){__VA_ARGS__}, \
               sizeof((const Expr *const[]){__VA_ARGS__}) / sizeof(const Expr *))

static bool token_is(const Token *token, const char *text) {
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) && strcmp(token->text, text) == 0;
}

static bool accept_token(Parser *parser, const char *text) {
    const bool found = token_is(parser->next, text);
    parser->next += found;
    return found;
}

static const Expr *fail_expected(const Parser *parser, const char *wanted) {
    const Token *found = parser->next;
    if (found->kind == TOKEN_END) {
        return build_fail(&parser->builder, found->offset, "expected %s, but the expression ends", wanted);
    }
    return build_fail(&parser->builder, found->offset, "expected %s, not '%.40s'%s", wanted, found->text,
                      token_is(found, "&&") ? "; write 'and'" : "");
}

static bool expect_token(Parser *parser, const char *text) {
    return accept_token(parser, text) ||
           fail_expected(parser, arena_printf(parser->builder.arena, "'%s'", text));
}

static bool fail_unknown(const Parser *parser, const Token *word, const char *kind, const char *const *known,
                         size_t count) {
    Located place = place_within(parser->builder.source, word->offset);
    place.text = word->text;
    return located_fail_unknown(parser->builder.error, &place, kind, known, count);
}

static const Expr *parse_expression(Parser *parser) {
    return parse_level(parser, LEVEL_OR);
}

static const Expr *parse_before(Parser *parser, const char *closer) {
    const Expr *expr = parse_expression(parser);
    return expr && expect_token(parser, closer) ? expr : NULL;
}

// Adds expressions, between commas, up to the closing parenthesis.
static bool parse_list(Parser *parser, ExprList *list) {
    do {
        const Expr *item = parse_expression(parser);
        if (!item) {
            return false;
        }
        *ARENA_PUSH(parser->builder.arena, *list) = item;
    } while (accept_token(parser, ","));
    return expect_token(parser, ")");
}

static const Type *find_type(const Token *word) {
    for (size_t i = 0; i < G_N_ELEMENTS(TYPE_NAMES); i++) {
        if (token_is(word, TYPE_NAMES[i].name)) {
            return type_scalar(TYPE_NAMES[i].kind);
        }
    }
    return NULL;
}

static const Expr *parse_cast_type(Parser *parser, const Expr *operand, const Function *cast) {
    const Token *word = parser->next;
    const Type *type = find_type(word);
    if (!type) {
        return fail_expected(parser, "bigint, double, string or boolean");
    }
    parser->next++;
    return build_cast(&parser->builder, word->offset, operand, type, cast);
}

// Spark too writes ilike in terms of like.
static const Expr *build_ilike(Parser *parser, const Token *token, const Expr *subject, const Expr *pattern) {
    const Expr *lower = pattern ? CALL(parser, token, "lower", subject) : NULL;
    return lower ? CALL(parser, token, "like", lower, CALL(parser, token, "lower", pattern)) : NULL;
}

// The first argument is widened only to be compared: the result keeps its type.
static const Expr *build_nullif(Parser *parser, const Token *token, const Expr *kept, const Expr *other) {
    const Type *common = type_common(parser->builder.arena, kept->type, other->type);
    if (!common || type_equal(common, kept->type) || kept->type->kind == TYPE_NULL) {
        return CALL(parser, token, "nullif", kept, other);
    }
    return CALL(parser, token, "if", CALL(parser, token, "=", kept, other), expr_null(parser->builder.arena),
                kept);
}

// trim([[both | leading | trailing] [CHARACTERS] from] TEXT), or trim(CHARACTERS, TEXT).
static const Expr *parse_trim(Parser *parser, const Token *name) {
    const Token *first = parser->next;
    const char *function = accept_token(parser, "leading")    ? "ltrim"
                           : accept_token(parser, "trailing") ? "rtrim"
                                                              : "trim";
    const bool needs_from = parser->next != first || accept_token(parser, "both");
    const Expr *characters = NULL;
    if (!accept_token(parser, "from")) {
        characters = parse_expression(parser);
        if (characters && !needs_from && !token_is(parser->next, "from") && !accept_token(parser, ",")) {
            return expect_token(parser, ")") ? CALL(parser, name, function, characters) : NULL;
        }
        if (!characters || (!token_is(parser->next - 1, ",") && !expect_token(parser, "from"))) {
            return NULL;
        }
    }
    const Expr *text = parse_before(parser, ")");
    return characters ? CALL(parser, name, function, characters, text) : CALL(parser, name, function, text);
}

static const Expr *parse_call(Parser *parser, const Token *name) {
    if (token_is(name, "cast") || token_is(name, "try_cast")) {
        const Expr *operand = parse_before(parser, "as");
        const Function *function = token_is(name, "cast") ? &CAST_FUNCTION : &TRY_CAST_FUNCTION;
        const Expr *cast = operand ? parse_cast_type(parser, operand, function) : NULL;
        return cast && expect_token(parser, ")") ? cast : NULL;
    }
    if (token_is(name, "trim")) {
        return parse_trim(parser, name);
    }
    ExprList arguments = {0};
    if (!accept_token(parser, ")") && !parse_list(parser, &arguments)) {
        return NULL;
    }
    if (find_type(name) && arguments.count == 1) {
        return build_cast(&parser->builder, name->offset, arguments.items[0], find_type(name),
                          &CAST_FUNCTION);
    }
    if (token_is(name, "ilike") && arguments.count == 2) {
        return build_ilike(parser, name, arguments.items[0], arguments.items[1]);
    }
    if (token_is(name, "nullif") && arguments.count == 2) {
        return build_nullif(parser, name, arguments.items[0], arguments.items[1]);
    }
    if (token_is(name, "struct") && arguments.count > 0) {
        return build_tuple(&parser->builder, name->offset, arguments.items, arguments.count);
    }
    return build_call(&parser->builder, name->offset, name->text, arguments.items, arguments.count);
}

static bool parse_case_branches(Parser *parser, const Expr *subject, ExprList *branches) {
    do {
        const Token *when = parser->next;
        const Expr *test = expect_token(parser, "when") ? parse_before(parser, "then") : NULL;
        test = subject ? CALL(parser, when, "=", subject, test) : test;
        const Expr *result = test ? parse_expression(parser) : NULL;
        if (!result) {
            return false;
        }
        *ARENA_PUSH(parser->builder.arena, *branches) = test;
        *ARENA_PUSH(parser->builder.arena, *branches) = result;
    } while (token_is(parser->next, "when"));
    return true;
}

static const Expr *parse_case(Parser *parser, const Token *start) {
    const bool searched = token_is(parser->next, "when");
    const Expr *subject = searched ? NULL : parse_expression(parser);
    ExprList branches = {0};
    if ((!searched && !subject) || !parse_case_branches(parser, subject, &branches)) {
        return NULL;
    }
    const Expr *result =
        accept_token(parser, "else") ? parse_expression(parser) : expr_null(parser->builder.arena);
    if (!result || !expect_token(parser, "end")) {
        return NULL;
    }
    for (int32_t i = branches.count - 2; i >= 0; i -= 2) {
        result = CALL(parser, start, "if", branches.items[i], branches.items[i + 1], result);
    }
    return result;
}

static const Expr *find_variable(const Parser *parser, const Token *word) {
    const char **known = ARENA_NEW(parser->builder.arena, const char *, parser->variable_count);
    int32_t position = 0;
    for (int32_t i = 0; i < parser->variable_count; i++) {
        const ExprVariable *variable = &parser->variables[i];
        if (token_is(word, variable->name)) {
            return variable->substitute ? variable->substitute
                                        : expr_variable(parser->builder.arena, position, variable->type);
        }
        position += !variable->substitute;
        known[i] = variable->name;
    }
    fail_unknown(parser, word, "name", known, (size_t)parser->variable_count);
    return NULL;
}

static const Expr *parse_word(Parser *parser) {
    const Token *word = parser->next++;
    if (token_is(word, "null")) {
        return expr_null(parser->builder.arena);
    }
    if (token_is(word, "true") || token_is(word, "false")) {
        return build_literal(parser->builder.arena,
                             (Value){.kind = VALUE_BOOL, .boolean = token_is(word, "true")});
    }
    if (token_is(word, "case")) {
        return parse_case(parser, word);
    }
    return accept_token(parser, "(") ? parse_call(parser, word) : find_variable(parser, word);
}

static const Expr *parse_integer(Parser *parser, bool negative) {
    const Token *digits = parser->next++;
    guint64 magnitude = 0;
    if (!g_ascii_string_to_unsigned(digits->text, 10, 0, (guint64)INT64_MAX + negative, &magnitude, NULL)) {
        return build_fail(&parser->builder, digits->offset, "this number does not fit in 64 bits");
    }
    return build_literal(parser->builder.arena,
                         (Value){.kind = VALUE_INT, .integer = (int64_t)(negative ? -magnitude : magnitude)});
}

static const Expr *parse_primary(Parser *parser) {
    const Token *first = parser->next;
    if (first->kind == TOKEN_WORD) {
        return parse_word(parser);
    }
    if (first->kind == TOKEN_LITERAL) {
        return build_literal(parser->builder.arena, parser->next++->literal);
    }
    if (first->kind == TOKEN_INTEGER || accept_token(parser, "-")) {
        return parse_integer(parser, first->kind != TOKEN_INTEGER);
    }
    if (!accept_token(parser, "(")) {
        return fail_expected(parser, "a value");
    }
    ExprList fields = {0};
    if (!parse_list(parser, &fields)) {
        return NULL;
    }
    return fields.count == 1 ? fields.items[0]
                             : build_tuple(&parser->builder, first->offset, fields.items, fields.count);
}

static const Expr *parse_postfixes(Parser *parser, const Expr *expr) {
    while (expr) {
        const Token *token = parser->next;
        if (accept_token(parser, ".")) {
            const Token *field = parser->next;
            parser->next += field->kind != TOKEN_END;
            expr = build_field(&parser->builder, field->offset, expr, field->text);
        } else if (accept_token(parser, "[")) {
            const Expr *index = parse_before(parser, "]");
            expr = CALL(parser, token, "subscript", expr, index);
        } else if (accept_token(parser, "::")) {
            expr = parse_cast_type(parser, expr, &CAST_FUNCTION);
        } else {
            break;
        }
    }
    return expr;
}

static const Expr *parse_prefixed(Parser *parser) {
    const Token *token = parser->next;
    if (accept_token(parser, "not") || accept_token(parser, "!")) {
        const Expr *operand = parse_level(parser, LEVEL_NOT);
        return CALL(parser, token, "not", operand);
    }
    // A minus before digits is part of the number, or the lowest integer could not be written.
    if ((token_is(token, "-") && token[1].kind != TOKEN_INTEGER) || token_is(token, "+")) {
        parser->next++;
        const Expr *operand = parse_level(parser, LEVEL_SIGN);
        return CALL(parser, token, token_is(token, "-") ? "negative" : "positive", operand);
    }
    return parse_postfixes(parser, parse_primary(parser));
}

static const Expr *parse_between(Parser *parser, const Token *token, const Expr *subject) {
    const Expr *low = parse_level(parser, LEVEL_COMPARISON);
    const Expr *above = CALL(parser, token, ">=", subject, low);
    const Expr *high = above && expect_token(parser, "and") ? parse_level(parser, LEVEL_COMPARISON) : NULL;
    const Expr *below = CALL(parser, token, "<=", subject, high);
    return CALL(parser, token, "and", above, below);
}

// What follows `is` or `is not`.
static const Expr *parse_is(Parser *parser, const Expr *subject) {
    const Token *token = parser->next;
    if (accept_token(parser, "null") || accept_token(parser, "unknown")) {
        return CALL(parser, token, "isnull", subject);
    }
    if (token_is(token, "true") || token_is(token, "false")) {
        if (subject->type->kind != TYPE_BOOL && subject->type->kind != TYPE_NULL) {
            return build_fail(&parser->builder, token->offset, "wrong type: 'is %s' takes a boolean, not %s",
                              token->text, type_name(parser->builder.arena, subject->type));
        }
        return CALL(parser, token, "<=>", subject, parse_word(parser));
    }
    if (!accept_token(parser, "distinct")) {
        return fail_expected(parser, "'null', 'true', 'false' or 'distinct from'");
    }
    const Expr *other = expect_token(parser, "from") ? parse_level(parser, LEVEL_COMPARISON) : NULL;
    return CALL(parser, token, "not", CALL(parser, token, "<=>", subject, other));
}

static const Expr *parse_test(Parser *parser, const Expr *subject) {
    const Token *token = parser->next;
    if (accept_token(parser, "ilike")) {
        return build_ilike(parser, token, subject, parse_level(parser, LEVEL_COMPARISON));
    }
    if (accept_token(parser, "between")) {
        return parse_between(parser, token, subject);
    }
    if (accept_token(parser, "in")) {
        ExprList list = {0};
        *ARENA_PUSH(parser->builder.arena, list) = subject;
        return expect_token(parser, "(") && parse_list(parser, &list)
                   ? build_call(&parser->builder, token->offset, "in", list.items, list.count)
                   : NULL;
    }
    if (!accept_token(parser, "like") && !accept_token(parser, "rlike") && !accept_token(parser, "regexp")) {
        return fail_expected(parser, "'in', 'between', 'like' or 'rlike'");
    }
    const Expr *pattern = parse_level(parser, LEVEL_COMPARISON);
    return CALL(parser, token, token->text, subject, pattern);
}

static const Expr *parse_infix(Parser *parser, const Expr *left, Level level) {
    const Token *token = parser->next;
    if (level == LEVEL_PREDICATE) {
        const bool after_is = accept_token(parser, "is");
        const bool negated = accept_token(parser, "not");
        const Expr *test = after_is ? parse_is(parser, left) : parse_test(parser, left);
        return negated ? CALL(parser, token, "not", test) : test;
    }
    parser->next++;
    const Expr *right = parse_level(parser, (Level)(level + 1));
    return CALL(parser, token, token->text, left, right);
}

static bool next_is_infix(const Parser *parser, Level least, Level *level) {
    for (size_t i = 0; i < G_N_ELEMENTS(INFIXES); i++) {
        if (token_is(parser->next, INFIXES[i].text)) {
            *level = INFIXES[i].level;
            return *level >= least;
        }
    }
    return false;
}

static const Expr *parse_level(Parser *parser, Level level) {
    if (parser->depth > MOST_EXPRESSION_DEPTH) {
        return build_fail(&parser->builder, parser->next->offset,
                          "this expression is past the limit of %d levels of nesting", MOST_EXPRESSION_DEPTH);
    }
    parser->depth++;
    const Expr *expr = parse_prefixed(parser);
    Level found = level;
    while (expr && next_is_infix(parser, level, &found)) {
        expr = parse_infix(parser, expr, found);
    }
    parser->depth--;
    return expr;
}

const Expr *expr_compile(Arena *arena, const Located *source, const ExprVariable *variables, int32_t count,
                         GError **error) {
    Parser parser = {.builder = {arena, source, error}, .variables = variables, .variable_count = count};
    if (strlen(source->text) > MOST_EXPRESSION_BYTES) {
        return build_fail(&parser.builder, 0, "this expression is past the limit of %d bytes",
                          MOST_EXPRESSION_BYTES);
    }
    parser.next = tokenize(arena, source, error);
    const Expr *expr = parser.next ? parse_expression(&parser) : NULL;
    if (!expr) {
        return NULL;
    }
    if (parser.next->kind != TOKEN_END) {
        return fail_expected(&parser, "an operator");
    }
    Expr *root = arena_copy(arena, expr, sizeof *expr);
    root->folds = find_folds(arena, root);
    root->field_steps = find_field_steps(arena, root);
    return root;
}
