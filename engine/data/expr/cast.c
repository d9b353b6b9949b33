#include "engine/data/expr/text.h"
#include "engine/data/format.h"

#include <math.h>

enum {
    MOST_VALUE_SHOWN = 60
};

// Spark leaves doubles to Java, which does not count DEL.
static bool is_blank(char byte, TypeKind wanted) {
    return (unsigned char)byte <= ' ' || (byte == '\x7F' && wanted != TYPE_DOUBLE);
}

static Text strip_blanks(Text text, TypeKind wanted) {
    while (text.length > 0 && is_blank(text.bytes[0], wanted)) {
        text = text_from(text, 1);
    }
    while (text.length > 0 && is_blank(text.bytes[text.length - 1], wanted)) {
        text.length--;
    }
    return text;
}

static bool is_one_of(Text text, const char *const *words) {
    for (; *words; words++) {
        if (strlen(*words) == text.length && g_ascii_strncasecmp(*words, text.bytes, text.length) == 0) {
            return true;
        }
    }
    return false;
}

static size_t sign_length(Text text) {
    return text.length > 0 && (text.bytes[0] == '-' || text.bytes[0] == '+');
}

static bool parse_int(Text text, int64_t *out) {
    const size_t start = sign_length(text);
    int64_t negated = 0; // since the lowest integer has no opposite
    for (size_t i = start; i < text.length; i++) {
        if (!g_ascii_isdigit(text.bytes[i]) || __builtin_mul_overflow(negated, 10, &negated) ||
            __builtin_sub_overflow(negated, text.bytes[i] - '0', &negated)) {
            return false;
        }
    }
    *out = negated;
    return text.length > start && (text.bytes[0] == '-' || !__builtin_sub_overflow(0, negated, out));
}

// Java's syntax: that of strtod, but for a type suffix and the exponent that a hexadecimal number must have.
static bool parse_double(Arena *arena, Text text, double *out) {
    const Text unsigned_text = text_from(text, sign_length(text));
    if (is_one_of(unsigned_text, (const char *const[]){"inf", "infinity", NULL})) {
        *out = text.bytes[0] == '-' ? -INFINITY : INFINITY;
        return true;
    }
    if (is_one_of(text, (const char *const[]){"nan", NULL}) ||
        (unsigned_text.length == 3 && memcmp(unsigned_text.bytes, "NaN", 3) == 0)) {
        *out = NAN;
        return true;
    }
    if (unsigned_text.length == 0 ||
        (!g_ascii_isdigit(unsigned_text.bytes[0]) && unsigned_text.bytes[0] != '.')) {
        return false;
    }
    const char *terminated = memcpy(arena_alloc(arena, text.length + 1), text.bytes, text.length);
    char *end = NULL;
    *out = g_ascii_strtod(terminated, &end);
    end += end > terminated && *end && strchr("dDfF", *end);
    return end == terminated + text.length && (!strpbrk(terminated, "xX") || strpbrk(terminated, "pP"));
}

static bool parse_row(Arena *arena, Text text, Column *out, int64_t row) {
    text = strip_blanks(text, out->type->kind);
    if (out->type->kind == TYPE_INT) {
        return parse_int(text, &out->ints[row]);
    }
    if (out->type->kind == TYPE_DOUBLE) {
        return parse_double(arena, text, &out->reals[row]);
    }
    out->bools[row] = is_one_of(text, (const char *const[]){"t", "true", "y", "yes", "1", NULL});
    return out->bools[row] || is_one_of(text, (const char *const[]){"f", "false", "n", "no", "0", NULL});
}

// False if the value does not convert.
static bool convert_row(Arena *arena, const Operand *in, Column *out, int64_t row) {
    const TypeKind from = in->column.type->kind;
    if (from == TYPE_STRING) {
        return parse_row(arena, CELL(in, texts, row), out, row);
    }
    double real = 0;
    if (from == TYPE_DOUBLE) {
        real = CELL(in, reals, row);
    } else {
        real = from == TYPE_INT ? (double)CELL(in, ints, row) : CELL(in, bools, row);
    }
    if (out->type->kind == TYPE_BOOL) {
        out->bools[row] = real != 0;
    } else if (out->type->kind == TYPE_DOUBLE) {
        out->reals[row] = real;
    } else if (fabs(real) <= 0x1p63) {
        out->ints[row] = real == 0x1p63 ? INT64_MAX : (int64_t)real;
    } else {
        return false;
    }
    return true;
}

static bool convert_rows(Call *call) {
    const Operand *in = &call->arguments[0];
    FOR_EACH_PRESENT_ROW(call, row) {
        if (convert_row(call->arena, in, call->out, row)) {
            continue;
        }
        if (call->expr->function == &CAST_FUNCTION) {
            g_autoptr(GString) shown = g_string_new(NULL);
            column_format(shown, &in->column, row & in->mask);
            return call_fail(call, "cannot cast '%.*s' to %s%s", MOST_VALUE_SHOWN, shown->str,
                             type_name(call->arena, call->expr->type),
                             in->column.type->kind == TYPE_DOUBLE ? " without overflow" : "");
        }
        call_set_null(call, row);
    }
    return true;
}

static void format_ints(const Call *call) {
    const Operand in = call->arguments[0];
    Text *out = call->out->texts;
    char *at = arena_take(call->arena, (size_t)call->count * INT_TEXT_ROOM);
    for (int64_t row = 0, count = call->count; row < count; row++) {
        const size_t length = format_int(at, CELL(&in, ints, row));
        out[row] = (Text){at, length};
        at += length;
    }
}

static bool format_rows(Call *call) {
    const Operand *in = &call->arguments[0];
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH_PRESENT_ROW(call, row) {
        column_format(text, &in->column, row & in->mask);
        if (!give_text(call, row, text)) {
            return false;
        }
    }
    return true;
}

static bool cast(Call *call) {
    const Operand *in = &call->arguments[0];
    const TypeKind from = in->column.type->kind;
    const TypeKind to = call->expr->type->kind;
    if (from == TYPE_NULL || type_kind_is_nested(to) || (from == TYPE_INT && to == TYPE_DOUBLE)) {
        const Column column = operand_to_column(call->arena, in, call->count);
        *call->out = column_widen(call->arena, &column, call->expr->type);
        return true;
    }
    if (from == TYPE_INT && to == TYPE_STRING) {
        format_ints(call);
        return true;
    }
    return to == TYPE_STRING ? format_rows(call) : convert_rows(call);
}

const Function CAST_FUNCTION = {.name = "cast", .kernel = cast};
const Function TRY_CAST_FUNCTION = {.name = "try_cast", .kernel = cast};
