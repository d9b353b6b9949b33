#include "engine/data/format.h"

#include "engine/data/divisor.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// A byte for each digit, the hundreds lowest.
#define EACH_UNIT(n) \
    (n), ((n) + 0x10000), ((n) + 0x20000), ((n) + 0x30000), ((n) + 0x40000), ((n) + 0x50000), \
        ((n) + 0x60000), ((n) + 0x70000), ((n) + 0x80000), ((n) + 0x90000)
#define EACH_TEN(n) \
    EACH_UNIT(n), EACH_UNIT((n) + 0x100), EACH_UNIT((n) + 0x200), EACH_UNIT((n) + 0x300), \
        EACH_UNIT((n) + 0x400), EACH_UNIT((n) + 0x500), EACH_UNIT((n) + 0x600), EACH_UNIT((n) + 0x700), \
        EACH_UNIT((n) + 0x800), EACH_UNIT((n) + 0x900)
const uint32_t THREE_DIGITS[1000] = {EACH_TEN(0), EACH_TEN(1), EACH_TEN(2), EACH_TEN(3), EACH_TEN(4),
                                     EACH_TEN(5), EACH_TEN(6), EACH_TEN(7), EACH_TEN(8), EACH_TEN(9)};

static size_t format_magnitude(char *out, uint64_t magnitude) {
    if (magnitude < 100000000) {
        return format_short_int(out, magnitude);
    }
    const size_t length = format_magnitude(out, magnitude / 100000000);
    const uint64_t text = GUINT64_TO_LE(eight_digits(magnitude % 100000000) | 0x3030303030303030ULL);
    memcpy(out + length, &text, sizeof text);
    return length + sizeof text;
}

size_t format_long_int(char *out, int64_t number) {
    const size_t sign = number < 0;
    *out = '-';
    return sign + format_magnitude(out + sign, magnitude_of(number));
}

// A double of everyday size is mantissa / 2^shift, and its products with powers of ten fit in 128 bits. So
// each count of decimals can be tried exactly: rounded to it, is the number still within half a step of the
// double? Against search_digits alone, a job that prints quotients runs 11 times as fast. It finds digits
// 1.7 to 2.5 times as fast as double-conversion.
static bool try_each_length(double real, Decimal *decimal) {
    if (real < 1e-5 || real >= 1e15) {
        *decimal = (Decimal){0};
        return real == 0;
    }
    int exponent = 0;
    const uint64_t mantissa = (uint64_t)(frexp(real, &exponent) * 0x1p53);
    const unsigned shift = (unsigned)(DBL_MANT_DIG - exponent);
    const __int128_t unit = (__int128_t)1 << shift;
    const int steps_below =
        mantissa == 1ULL << 52U ? 4 : 2; // doubles lie twice as close under a power of two
    __int128_t scale = 1;
    for (int decimals = 0;; decimals++, scale *= 10) {
        const __int128_t scaled = scale * mantissa;
        const __int128_t rounded = (scaled + unit / 2 - !(scaled & unit)) & -unit; // a tie goes to the even
        if (2 * (rounded - scaled) < scale && steps_below * (scaled - rounded) < scale) {
            *decimal = (Decimal){(int64_t)(rounded >> shift), -decimals};
            return true;
        }
    }
}

static Decimal search_digits(double real) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    int decimals = real < DBL_MIN ? 0 : DBL_DIG - 2;
    do {
        char format[8];
        g_snprintf(format, sizeof format, "%%.%de", ++decimals);
        g_ascii_formatd(text, sizeof text, format, real);
    } while (decimals < DBL_DECIMAL_DIG - 1 && g_ascii_strtod(text, NULL) != real);
    text[1] = text[0];
    char *end = NULL;
    const int64_t digits = g_ascii_strtoll(text + 1, &end, 10);
    return (Decimal){digits, (int)g_ascii_strtoll(end + 1, NULL, 10) - decimals};
}

Decimal shortest_decimal(double real) {
    Decimal decimal;
    if (!try_each_length(real, &decimal)) {
        decimal = search_digits(real);
    }
    while (decimal.digits != 0 && decimal.digits % 10 == 0) {
        decimal.digits /= 10;
        decimal.exponent++;
    }
    return decimal;
}

// Writes the digits with the point after the first `whole` of them, and a digit on each side of it.
static char *place_point(char *out, const char *digits, int count, int whole) {
    for (int at = MIN(whole - 1, 0); at < MAX(count, whole + 1); at++) {
        if (at == whole) {
            *out++ = '.';
        }
        *out++ = (char)(at >= 0 && at < count ? digits[at] : '0');
    }
    return out;
}

size_t format_double(char *out, double real) {
    return format_double_up_to(out, real, 7);
}

size_t format_double_up_to(char *out, double real, int most_whole_digits) {
    if (!isfinite(real)) {
        const char *infinity = real > 0 ? "Infinity" : "-Infinity";
        return g_strlcpy(out, isnan(real) ? "NaN" : infinity, DOUBLE_TEXT_ROOM);
    }
    char *at = out;
    if (signbit(real)) {
        *at++ = '-';
    }
    const Decimal decimal = shortest_decimal(fabs(real));
    char digits[INT_TEXT_ROOM];
    const int count = (int)format_int(digits, decimal.digits);
    const int whole = count + decimal.exponent;
    if (whole >= -2 && whole <= most_whole_digits) {
        return (size_t)(place_point(at, digits, count, whole) - out);
    }
    at = place_point(at, digits, count, 1);
    *at++ = 'E';
    return (size_t)(at - out) + format_int(at, whole - 1);
}

static void format_list(GString *out, const Column *column, int64_t row) {
    const bool array = column->type->kind == TYPE_ARRAY;
    const int64_t count = array ? column->spans[row].length : column->type->child_count;
    g_string_append_c(out, array ? '[' : '{');
    for (int64_t i = 0; i < count; i++) {
        g_string_append(out, i ? ", " : "");
        column_format(out, &column->children[array ? 0 : i], array ? column->spans[row].start + i : row);
    }
    g_string_append_c(out, array ? ']' : '}');
}

void column_format(GString *out, const Column *column, int64_t row) {
    char text[DOUBLE_TEXT_ROOM];
    switch (column_is_null(column, row) ? TYPE_NULL : column->type->kind) {
    case TYPE_NULL:
        g_string_append(out, "null");
        break;
    case TYPE_BOOL:
        g_string_append(out, column->bools[row] ? "true" : "false");
        break;
    case TYPE_INT:
        g_string_append_len(out, text, (gssize)format_int(text, column->ints[row]));
        break;
    case TYPE_DOUBLE:
        g_string_append_len(out, text, (gssize)format_double(text, column->reals[row]));
        break;
    case TYPE_STRING:
        g_string_append_len(out, column->texts[row].bytes, (gssize)column->texts[row].length);
        break;
    case TYPE_ARRAY:
    case TYPE_TUPLE:
        format_list(out, column, row);
        break;
    }
}
