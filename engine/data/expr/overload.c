// Matches a call against the signatures of its name, converting arguments as Spark SQL's ANSI mode does.
#include "engine/data/expr/build.h"
#include "engine/data/expr/lexer.h"

#include <string.h>

static const Function *const TABLES[] = {ARITHMETIC_FUNCTIONS, LOGIC_FUNCTIONS, STRING_FUNCTIONS,
                                         SEARCH_FUNCTIONS,     REGEX_FUNCTIONS, ARRAY_FUNCTIONS};

#define FOR_EACH_FUNCTION(function) \
    for (size_t table = 0; table < G_N_ELEMENTS(TABLES); table++) \
        for (const Function *function = TABLES[table]; (function)->name; (function)++)

static const struct {
    const char *alias, *name;
} ALIASES[] = {{"==", "="},
               {"<>", "!="},
               {"||", "concat"},
               {"mod", "%"},
               {"nvl", "coalesce"},
               {"ifnull", "coalesce"},
               {"substr", "substring"},
               {"len", "length"},
               {"char_length", "length"},
               {"character_length", "length"},
               {"lcase", "lower"},
               {"ucase", "upper"},
               {"ceiling", "ceil"},
               {"power", "pow"},
               {"random", "rand"},
               {"cardinality", "size"},
               {"regexp", "rlike"},
               {"regexp_like", "rlike"}};

// What converting an argument costs. The cheapest overload wins, and the first of equals.
enum {
    COST_WIDEN = 1,
    COST_PARSE_DOUBLE = 2,
    COST_PARSE = 3,
    COST_FORMAT = 4,
    NO_MATCH = -1,
};

typedef struct {
    const Function *function;
    const Type *common; // what t stands for
    int64_t cost;
} Match;

// The letter of the nth parameter, or 0 past the last.
static char parameter_letter(const char *signature, int32_t index) {
    for (const char *at = signature; *at != ':'; at++) {
        if (*at == '*') {
            return at[-1];
        }
        if (*at != '|' && index-- == 0) {
            return *at;
        }
    }
    return 0;
}

static bool takes_count(const char *signature, int32_t count) {
    return (size_t)count >= strcspn(signature, "|*:") &&
           (count == 0 || parameter_letter(signature, count - 1));
}

static const Type *letter_type(Arena *arena, char letter, const Type *common) {
    switch (letter) {
    case 'b':
        return type_scalar(TYPE_BOOL);
    case 'i':
        return type_scalar(TYPE_INT);
    case 'd':
        return type_scalar(TYPE_DOUBLE);
    case 's':
        return type_scalar(TYPE_STRING);
    case 'I':
    case 'S':
        return type_array(arena, type_scalar(letter == 'I' ? TYPE_INT : TYPE_STRING));
    case 'T':
        return type_array(arena, common);
    default:
        return common;
    }
}

static int scalar_cost(TypeKind from, TypeKind to) {
    if (from == to) {
        return 0;
    }
    if (from == TYPE_INT && to == TYPE_DOUBLE) {
        return COST_WIDEN;
    }
    if (from == TYPE_STRING && to != TYPE_BOOL) {
        return to == TYPE_DOUBLE ? COST_PARSE_DOUBLE : COST_PARSE;
    }
    return to == TYPE_STRING && type_kind_is_fixed_width(from) ? COST_FORMAT : NO_MATCH;
}

static int argument_cost(Arena *arena, char letter, const Type *type, const Type **common) {
    if (letter == 'x' || type->kind == TYPE_NULL) {
        return 0;
    }
    if (letter == 'T' && type->kind != TYPE_ARRAY) {
        return NO_MATCH;
    }
    if (letter == 't' || letter == 'T') {
        *common = type_common(arena, *common, letter == 'T' ? type->children[0] : type);
        return *common ? 0 : NO_MATCH;
    }
    return scalar_cost(type->kind, letter_type(arena, letter, NULL)->kind);
}

static bool match_function(Arena *arena, const Expr *const *arguments, int32_t count, Match *match) {
    if (!takes_count(match->function->signature, count)) {
        return false;
    }
    for (int32_t i = 0; i < count; i++) {
        const char letter = parameter_letter(match->function->signature, i);
        const int cost = argument_cost(arena, letter, arguments[i]->type, &match->common);
        if (cost == NO_MATCH) {
            return false;
        }
        match->cost += cost;
    }
    return true;
}

static void describe_signature(GString *out, const char *signature) {
    static const char LETTERS[] = "bidsxtT";
    static const char *const WORDS[] = {"boolean", "int", "double", "string", "any", "T", "array<T>"};
    g_string_append(out, out->len ? " or (" : "(");
    bool first = true;
    for (const char *at = signature; *at != ':'; at++) {
        if (*at == '|' || *at == '*') {
            g_string_append(out, *at == '|' ? "[" : ", ...");
        } else {
            g_string_append_printf(out, "%s%s", first ? "" : ", ", WORDS[strchr(LETTERS, *at) - LETTERS]);
            first = false;
        }
    }
    g_string_append(out, strchr(signature, '|') ? "])" : ")");
}

static const Expr *fail_unknown_function(const Builder *builder, size_t offset, const char *name) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_ptr_array_add(known, "cast");
    FOR_EACH_FUNCTION(function) {
        if (g_ascii_isalpha(function->name[0])) {
            g_ptr_array_add(known, (char *)function->name);
        }
    }
    Located place = place_within(builder->source, offset);
    place.text = name;
    located_fail_unknown(builder->error, &place, "function", (const char *const *)known->pdata, known->len);
    return NULL;
}

static const Expr *fail_no_match(const Builder *builder, size_t offset, const char *name,
                                 const Expr *const *arguments, int32_t count) {
    enum {
        MOST_SHOWN = 8
    };
    g_autoptr(GString) wanted = g_string_new(NULL);
    FOR_EACH_FUNCTION(function) {
        if (strcmp(function->name, name) == 0) {
            describe_signature(wanted, function->signature);
        }
    }
    if (wanted->len == 0) {
        return fail_unknown_function(builder, offset, name);
    }
    g_autoptr(GString) given = g_string_new(NULL);
    for (int32_t i = 0; i < count && i <= MOST_SHOWN; i++) {
        g_string_append_printf(given, "%s%s", i ? ", " : "",
                               i < MOST_SHOWN ? type_name(builder->arena, arguments[i]->type) : "...");
    }
    return build_fail(builder, offset, "wrong types: '%s' takes %s, not (%s)", name, wanted->str, given->str);
}

static const Expr *convert(const Builder *builder, size_t offset, const Expr *argument, const Type *type) {
    const Expr *converted = build_cast(builder, offset, argument, type, &CAST_FUNCTION);
    if (converted && argument->literal && !converted->literal && argument->type->kind == TYPE_STRING) {
        const Text text = argument->literal->texts[0];
        return build_fail(builder, offset, "wrong type: the string '%.*s' stands where %s is wanted",
                          (int)text.length, text.bytes, type_name(builder->arena, type));
    }
    return converted;
}

static const Expr *build_match(const Builder *builder, size_t offset, const Match *match,
                               const Expr *const *arguments, int32_t count) {
    const char *signature = match->function->signature;
    g_autofree const Expr **converted = g_new(const Expr *, (size_t)count);
    for (int32_t i = 0; i < count; i++) {
        const char letter = parameter_letter(signature, i);
        converted[i] = letter == 'x' ? arguments[i]
                                     : convert(builder, offset, arguments[i],
                                               letter_type(builder->arena, letter, match->common));
        if (!converted[i]) {
            return NULL;
        }
    }
    Expr node = {.function = match->function,
                 .type = letter_type(builder->arena, strchr(signature, ':')[1], match->common),
                 .arguments = converted,
                 .argument_count = count};
    if (strcmp(match->function->name, "rand") == 0) {
        node.random = true;
        node.position = (int32_t)offset;
    }
    return build_node(builder, offset, node);
}

const Expr *build_call(const Builder *builder, size_t offset, const char *name, const Expr *const *arguments,
                       int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        if (!arguments[i]) {
            return NULL;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ALIASES); i++) {
        name = strcmp(ALIASES[i].alias, name) == 0 ? ALIASES[i].name : name;
    }
    Match best = {0};
    FOR_EACH_FUNCTION(function) {
        Match match = {.function = function, .common = type_scalar(TYPE_NULL)};
        if (strcmp(function->name, name) == 0 && match_function(builder->arena, arguments, count, &match) &&
            (!best.function || match.cost < best.cost)) {
            best = match;
        }
    }
    return best.function ? build_match(builder, offset, &best, arguments, count)
                         : fail_no_match(builder, offset, name, arguments, count);
}
