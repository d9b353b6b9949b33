// Functions that measure, cut, join and rewrite strings. A part of a string is a view of it.
#include "engine/data/cells.h"
#include "engine/data/expr/letter_case.h"
#include "engine/data/expr/text.h"
#include "engine/data/format.h"

enum {
    TRIM_START = 1,
    TRIM_END = 2,
    WORD = 8, // a literal no longer than this is stored in one move
};

static bool measure(Call *call) {
    FOR_EACH_PRESENT_ROW(call, row) {
        call->out->ints[row] = count_characters(CELL(&call->arguments[0], texts, row));
    }
    return true;
}

static const char *skip_characters(Text text, int64_t count) {
    if (count >= (int64_t)text.length) {
        return text_end(text);
    }
    const char *at = text.bytes;
    for (; count >= 8 && !(load_word(at + 1) & EVERY_BYTE * 0x80); count -= 8) {
        at += 8;
    }
    for (; count > 0 && at < text_end(text); count--) {
        at = next_character(at, text_end(text));
    }
    return at;
}

// Positions count from 1, or back from -1; one before the start still uses up length.
static Text cut_characters(Text text, int64_t position, int64_t length) {
    if (length <= 0) {
        return (Text){text.bytes, 0};
    }
    const int64_t start = position < 0 ? count_characters(text) + position : MAX(position, 1) - 1;
    const Text rest = text_between(skip_characters(text, start), text_end(text));
    return text_between(rest.bytes, skip_characters(rest, length + MIN(start, 0)));
}

static bool substring(Call *call) {
    const Operand *in = call->arguments;
    FOR_EACH_PRESENT_ROW(call, row) {
        const int64_t length = call->expr->argument_count > 2 ? CELL(&in[2], ints, row) : INT64_MAX;
        call->out->texts[row] = cut_characters(CELL(&in[0], texts, row), CELL(&in[1], ints, row), length);
    }
    return true;
}

// left and right, whose variant is the sign of the position.
static bool take_end(Call *call) {
    FOR_EACH_PRESENT_ROW(call, row) {
        const int64_t length = MAX(CELL(&call->arguments[1], ints, row), 0);
        const int64_t position = call->expr->function->variant > 0 ? 1 : -length;
        call->out->texts[row] = cut_characters(CELL(&call->arguments[0], texts, row), position, length);
    }
    return true;
}

static bool holds_character(Text characters, const char *start, const char *end) {
    return characters.length == 1 ? end - start == 1 && *start == *characters.bytes
                                  : text_find(characters, text_between(start, end)) != NULL;
}

// The characters come before the text. With none given it is only spaces, as in Spark: tabs and line ends
// stay.
static bool trim(Call *call) {
    const unsigned ends = (unsigned)call->expr->function->variant;
    const int32_t last = call->expr->argument_count - 1;
    FOR_EACH_PRESENT_ROW(call, row) {
        const Text unwanted = last > 0 ? CELL(&call->arguments[0], texts, row) : (Text){" ", 1};
        const char *start = CELL(&call->arguments[last], texts, row).bytes;
        const char *end = text_end(CELL(&call->arguments[last], texts, row));
        while ((ends & TRIM_START) && start < end &&
               holds_character(unwanted, start, next_character(start, end))) {
            start = next_character(start, end);
        }
        while ((ends & TRIM_END) && start < end &&
               holds_character(unwanted, previous_character(start, end), end)) {
            end = previous_character(start, end);
        }
        call->out->texts[row] = text_between(start, end);
    }
    return true;
}

// Flips the case of the 26 letters from `first`. False if the text is not all ASCII.
static bool change_ascii_case(Text text, unsigned char first, char *restrict out) {
    uint64_t all_bits = 0;
    size_t at = 0;
    for (; at + 8 <= text.length; at += 8) {
        uint64_t word = 0;
        memcpy(&word, text.bytes + at, sizeof word);
        all_bits |= word;
        const uint64_t letters =
            (word + EVERY_BYTE * (0x80U - first)) & ~(word + EVERY_BYTE * (0x80U - first - 26));
        word ^= (letters & EVERY_BYTE * 0x80) >> 2U;
        memcpy(out + at, &word, sizeof word);
    }
    for (; at < text.length; at++) {
        const unsigned char byte = (unsigned char)text.bytes[at];
        all_bits |= byte;
        out[at] = (char)(byte ^ ((unsigned char)(byte - first) < 26 ? 0x20U : 0));
    }
    return (all_bits & EVERY_BYTE * 0x80) == 0;
}

static size_t total_length(const Call *call, const Operand *texts) {
    size_t total = 0;
    FOR_EACH_PRESENT_ROW(call, row) {
        total += CELL(texts, texts, row).length;
    }
    return total;
}

// The variant is the first letter of the case that it changes.
static bool change_case(Call *call) {
    const unsigned char first = (unsigned char)call->expr->function->variant;
    const size_t total = total_length(call, &call->arguments[0]);
    if (!call_reserve(call, total, 1)) {
        return false;
    }
    char *at = arena_take(call->arena, total + 1);
    g_autoptr(GString) unicode = g_string_new(NULL);
    FOR_EACH_PRESENT_ROW(call, row) {
        const Text text = CELL(&call->arguments[0], texts, row);
        if (change_ascii_case(text, first, at)) {
            call->out->texts[row] = (Text){at, text.length};
            at += text.length;
            continue;
        }
        change_unicode_case(text, first == 'a', unicode);
        if (!give_text(call, row, unicode)) {
            return false;
        }
    }
    return true;
}

// concat reads an integer in place of its cast to a string, and writes the digits where they belong.
static bool join_pieces(Call *call);
static const Function JOIN_PIECES = {.name = "concat", .kernel = join_pieces};

static bool prepare_concat(Arena *arena, Expr *expr, GError **error) {
    (void)error;
    const Expr **pieces = ARENA_NEW(arena, const Expr *, expr->argument_count);
    for (int32_t i = 0; i < expr->argument_count; i++) {
        const Expr *piece = expr->arguments[i];
        const bool digits = piece->function == &CAST_FUNCTION && piece->arguments[0]->type->kind == TYPE_INT;
        pieces[i] = digits ? piece->arguments[0] : piece;
    }
    Expr *joined = arena_copy(arena, expr, sizeof *expr);
    joined->function = &JOIN_PIECES;
    joined->arguments = pieces;
    expr->prepared = joined;
    return true;
}

static bool concat(Call *call) {
    Operand joined;
    const bool ok = evaluate_operand(call->expr->prepared, call->frame, &joined);
    *call->out = ok ? joined.column : *call->out;
    return ok;
}

static bool is_text_column(const Operand *piece) {
    return piece->column.type->kind == TYPE_STRING && piece->mask;
}

// Gives each row an empty string with room for all of its pieces.
static bool lay_out_rows(const Call *call) {
    Text *restrict out = call->out->texts;
    const int64_t count = call->count;
    size_t fixed = 0;
    size_t varying = 0;
    for (int32_t i = 0; i < call->expr->argument_count; i++) {
        const Operand *piece = &call->arguments[i];
        if (is_text_column(piece)) {
            for (int64_t row = 0; row < count; row++) {
                out[row].length = (varying ? out[row].length : 0) + piece->column.texts[row].length;
            }
            varying = 1;
        } else {
            fixed +=
                piece->column.type->kind == TYPE_INT ? INT_TEXT_ROOM : piece->column.texts[0].length + WORD;
        }
    }
    size_t total = fixed * (size_t)count;
    for (int64_t row = 0; varying && row < count; row++) {
        total += out[row].length;
    }
    if (!call_reserve(call, total, 1)) {
        return false;
    }
    const char *at = arena_take(call->arena, total + 1);
    for (int64_t row = 0; row < count; row++) {
        const size_t room = fixed + (varying ? out[row].length : 0);
        out[row] = (Text){at, 0};
        at += room;
    }
    return true;
}

static void append_piece(const Operand *piece, Text *restrict out, int64_t count) {
    const Operand in = *piece;
    if (in.column.type->kind == TYPE_INT) {
        for (int64_t row = 0; row < count; row++) {
            out[row].length += format_int((char *)text_end(out[row]), CELL(&in, ints, row));
        }
    } else if (!in.mask && in.column.texts[0].length <= WORD) {
        const size_t length = in.column.texts[0].length;
        uint64_t word = 0;
        memcpy(&word, in.column.texts[0].bytes, length);
        for (int64_t row = 0; row < count; row++) {
            memcpy((char *)text_end(out[row]), &word, WORD);
            out[row].length += length;
        }
    } else {
        for (int64_t row = 0; row < count; row++) {
            const Text text = CELL(&in, texts, row);
            copy_bytes((char *)text_end(out[row]), text.bytes, text.length);
            out[row].length += text.length;
        }
    }
}

static bool join_pieces(Call *call) {
    if (!lay_out_rows(call)) {
        return false;
    }
    for (int32_t i = 0; i < call->expr->argument_count; i++) {
        append_piece(&call->arguments[i], call->out->texts, call->count);
    }
    return true;
}

// Fills `length` bytes with copies of `unit`, the last perhaps cut short.
static void fill_with(char *out, size_t length, Text unit) {
    size_t filled = MIN(unit.length, length);
    memcpy(out, unit.bytes, filled);
    for (; filled < length; filled *= 2) {
        memcpy(out + filled, out, MIN(filled, length - filled));
    }
}

static bool repeat(Call *call) {
    FOR_EACH_PRESENT_ROW(call, row) {
        const Text unit = CELL(&call->arguments[0], texts, row);
        const uint64_t times = (uint64_t)MAX(CELL(&call->arguments[1], ints, row), 0);
        if (!call_reserve(call, times, unit.length)) {
            return false;
        }
        char *bytes = arena_take(call->arena, times * unit.length + 1);
        fill_with(bytes, times * unit.length, unit);
        call->out->texts[row] = (Text){bytes, times * unit.length};
    }
    return true;
}

static bool pad_row(const Call *call, int64_t row, Text text, Text unit, int64_t missing) {
    const int64_t unit_characters = count_characters(unit);
    const uint64_t copies = (uint64_t)(missing / unit_characters);
    if (!call_reserve(call, copies + 1, unit.length) || !call_reserve(call, text.length, 1)) {
        return false;
    }
    const size_t padding = copies * unit.length + cut_characters(unit, 1, missing % unit_characters).length;
    const bool before = call->expr->function->variant;
    char *bytes = arena_take(call->arena, padding + text.length + 1);
    fill_with(bytes + (before ? 0 : text.length), padding, unit);
    memcpy(bytes + (before ? padding : 0), text.bytes, text.length);
    call->out->texts[row] = (Text){bytes, padding + text.length};
    return true;
}

static bool pad(Call *call) {
    const Operand *in = call->arguments;
    FOR_EACH_PRESENT_ROW(call, row) {
        const Text text = CELL(&in[0], texts, row);
        const Text unit = call->expr->argument_count > 2 ? CELL(&in[2], texts, row) : (Text){" ", 1};
        const int64_t length = MAX(CELL(&in[1], ints, row), 0);
        const int64_t missing = length - count_characters(text);
        if (missing <= 0 || count_characters(unit) == 0) {
            call->out->texts[row] = cut_characters(text, 1, length);
        } else if (!pad_row(call, row, text, unit, missing)) {
            return false;
        }
    }
    return true;
}

const Function STRING_FUNCTIONS[] = {
    {"length", "s:i", .kernel = measure},
    {"substring", "si|i:s", .kernel = substring},
    {"left", "si:s", take_end, .variant = 1},
    {"right", "si:s", take_end, .variant = -1},
    {"trim", "s|s:s", trim, .variant = TRIM_START | TRIM_END},
    {"ltrim", "s|s:s", trim, .variant = TRIM_START},
    {"rtrim", "s|s:s", trim, .variant = TRIM_END},
    {"lower", "s:s", change_case, .variant = 'A'},
    {"upper", "s:s", change_case, .variant = 'a'},
    {"concat", "|s*:s", concat, .style = STYLE_LAZY, .prepare = prepare_concat},
    {"repeat", "si:s", .kernel = repeat},
    {"lpad", "si|s:s", pad, .variant = true},
    {"rpad", "si|s:s", pad, .variant = false},
    {0},
};
