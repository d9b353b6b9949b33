#include "engine/data/divisor.h"
#include "engine/data/expr/node.h"
#include "engine/data/expr/numbers.h"
#include "engine/data/format.h"

static bool fail_ints(const Call *call, int64_t left, int64_t right) {
    if (right == 0) {
        return call_fail(call, "division by zero");
    }
    return call_fail(call, "integer overflow: %" G_GINT64_FORMAT " %s %" G_GINT64_FORMAT, left,
                     call->expr->function->name, right);
}

// Null rows are worked out too, since that is cheaper than testing for them; only their failures are let go.
SPECIALISED bool loop_over_ints(const Call *call, Operation operation, int64_t left_mask,
                                int64_t right_mask) {
    const int64_t *restrict left = call->arguments[0].column.ints;
    const int64_t *restrict right = call->arguments[1].column.ints;
    int64_t *restrict out = call->out->ints;
    const int64_t count = call->count;
    const int64_t constant = right[0];
#pragma GCC unroll 4
    for (int64_t row = 0; row < count; row++) {
        int64_t result = 0;
        const bool failed =
            apply_to_ints(operation, left[row & left_mask], right_mask ? right[row] : constant, &result);
        out[row] = result;
        if (__builtin_expect(failed, false) && !column_is_null(call->out, row)) {
            return fail_ints(call, left[row & left_mask], right[row & right_mask]);
        }
    }
    return true;
}

SPECIALISED bool combine_ints(const Call *call, Operation operation) {
    if (!call->arguments[1].mask && call->arguments[0].mask) {
        return loop_over_ints(call, operation, -1, 0);
    }
    return call->arguments[1].mask ? loop_over_ints(call, operation, call->arguments[0].mask, -1)
                                   : loop_over_ints(call, operation, 0, 0);
}

static bool add_ints(Call *call) {
    return combine_ints(call, ADD);
}

static bool subtract_ints(Call *call) {
    return combine_ints(call, SUBTRACT);
}

static bool multiply_ints(Call *call) {
    return combine_ints(call, MULTIPLY);
}

// Against the processor's division, a job that picks a timestamp apart with `div` and `%` runs 1.8 times as
// fast. libdivide is as fast, and would be one more package for a dozen lines.
static bool prepare_divisor(Arena *arena, Expr *expr, GError **error) {
    (void)error;
    const Column *literal = literal_argument(expr, 1);
    if (literal && literal->ints[0] >= 2 && !expr->arguments[0]->literal) {
        const Divisor divisor = divisor_of(literal->ints[0]);
        expr->prepared = arena_copy(arena, &divisor, sizeof divisor);
    }
    return true;
}

// Most numbers are not negative, and their loop needs no signs. It reports whether that held.
SPECIALISED bool divide_magnitudes(const Call *call, Divisor divisor, bool remainder) {
    const int64_t *restrict in = call->arguments[0].column.ints;
    int64_t *restrict out = call->out->ints;
    const int64_t count = call->count;
    uint64_t all_bits = 0;
#pragma GCC unroll 4
    for (int64_t row = 0; row < count; row++) {
        const uint64_t number = (uint64_t)in[row];
        const uint64_t quotient = divisor_divide_magnitude(divisor, number);
        out[row] = (int64_t)(remainder ? number - quotient * (uint64_t)divisor.value : quotient);
        all_bits |= number;
    }
    return all_bits <= INT64_MAX;
}

static bool divide_ints(Call *call) {
    const Operation operation = (Operation)call->expr->function->variant;
    if (!call->expr->prepared) {
        return combine_ints(call, operation);
    }
    const Divisor divisor = *(const Divisor *)call->expr->prepared;
    if (operation == DIVIDE ? divide_magnitudes(call, divisor, false)
                            : divide_magnitudes(call, divisor, true)) {
        return true;
    }
    const int64_t *in = call->arguments[0].column.ints;
    int64_t *out = call->out->ints;
    const int64_t count = call->count;
    for (int64_t row = 0; row < count; row++) {
        const int64_t quotient = divisor_divide(divisor, in[row]);
        const int64_t remainder =
            operation == MODULO ? divisor_modulo(divisor, in[row]) : in[row] - quotient * divisor.value;
        out[row] = operation == DIVIDE ? quotient : remainder;
    }
    return true;
}

static bool change_int_signs(Call *call) {
    const bool negate = call->expr->function->variant == NEGATE;
    FOR_EACH_PRESENT_ROW(call, row) {
        const int64_t number = CELL(&call->arguments[0], ints, row);
        if (number == INT64_MIN) {
            return call_fail(call, "integer overflow: %" G_GINT64_FORMAT " has no opposite", number);
        }
        call->out->ints[row] = negate || number < 0 ? -number : number;
    }
    return true;
}

SPECIALISED bool loop_over_doubles(const Call *call, Operation operation) {
    const Operand left = call->arguments[0];
    const Operand right = call->arguments[1];
    double *out = call->out->reals;
    for (int64_t row = 0; row < call->count; row++) {
        if (divides(operation) && CELL(&right, reals, row) == 0 && !column_is_null(call->out, row)) {
            return call_fail(call, "division by zero");
        }
        out[row] = apply_to_doubles(operation, CELL(&left, reals, row), CELL(&right, reals, row));
    }
    return true;
}

static bool combine_doubles(Call *call) {
    const Operation operation = (Operation)call->expr->function->variant;
    switch (operation) {
    case ADD:
        return loop_over_doubles(call, ADD);
    case MULTIPLY:
        return loop_over_doubles(call, MULTIPLY);
    case DIVIDE:
        return loop_over_doubles(call, DIVIDE);
    default:
        return loop_over_doubles(call, operation);
    }
}

static double apply_to_double(Operation operation, double real) {
    switch (operation) {
    case NEGATE:
        return -real;
    case KEEP_SIGN:
        return real;
    case ABSOLUTE:
        return fabs(real);
    case SQUARE_ROOT:
        return sqrt(real);
    case EXPONENTIAL:
        return exp(real);
    default:
        return log(real);
    }
}

static bool map_doubles(Call *call) {
    const Operation operation = (Operation)call->expr->function->variant;
    FOR_EACH_PRESENT_ROW(call, row) {
        const double real = CELL(&call->arguments[0], reals, row);
        if (operation == LOGARITHM && real <= 0) {
            call_set_null(call, row);
        } else {
            call->out->reals[row] = apply_to_double(operation, real);
        }
    }
    return true;
}

static bool take_logarithms(Call *call) {
    FOR_EACH_PRESENT_ROW(call, row) {
        const double base = CELL(&call->arguments[0], reals, row);
        const double real = CELL(&call->arguments[1], reals, row);
        if (base <= 0 || real <= 0) {
            call_set_null(call, row);
        } else {
            call->out->reals[row] = log(real) / log(base);
        }
    }
    return true;
}

// Spark converts as Java does here, even in ANSI mode: NaN is 0, and the ends are clamped.
static bool round_to_ints(Call *call) {
    const bool up = call->expr->function->variant == CEILING;
    FOR_EACH_PRESENT_ROW(call, row) {
        const double real = CELL(&call->arguments[0], reals, row);
        if (fabs(real) < 0x1p63) {
            const int64_t whole = (int64_t)real;
            call->out->ints[row] = up ? whole + ((double)whole < real) : whole - ((double)whole > real);
        } else {
            const int64_t end = real > 0 ? INT64_MAX : INT64_MIN;
            call->out->ints[row] = isnan(real) ? 0 : end;
        }
    }
    return true;
}

static bool keep_ints(Call *call) {
    *call->out = operand_to_column(call->arena, &call->arguments[0], call->count);
    return true;
}

// Towards the FLOOR, the CEILING or the NEAREST, where halves go away from zero. `unit` gets ten to the
// power of the digits dropped, of which there may be 0 to 19.
static uint64_t drop_digits(uint64_t magnitude, bool negative, Operation towards, int64_t digits,
                            uint64_t *unit) {
    *unit = 1;
    for (int64_t i = 0; i < MIN(digits, 19); i++) {
        *unit *= 10;
    }
    if (towards == FLOOR || towards == CEILING) {
        return magnitude / *unit + ((towards == FLOOR) == negative && magnitude % *unit != 0);
    }
    return digits > 19 ? 0 : (magnitude + *unit / 2) / *unit;
}

static int64_t decimals_wanted(const Call *call, int64_t row) {
    return call->expr->argument_count > 1 ? CLAMP(CELL(&call->arguments[1], ints, row), -1000, 1000) : 0;
}

static bool round_ints(Call *call) {
    FOR_EACH_PRESENT_ROW(call, row) {
        const int64_t number = CELL(&call->arguments[0], ints, row);
        uint64_t unit = 1;
        const uint64_t units =
            drop_digits(magnitude_of(number), number < 0, (Operation)call->expr->function->variant,
                        -decimals_wanted(call, row), &unit);
        if (__builtin_mul_overflow(number < 0 ? -(__int128_t)units : units, unit, &call->out->ints[row])) {
            return call_fail(call, "integer overflow: rounding %" G_GINT64_FORMAT, number);
        }
    }
    return true;
}

// Spark rounds the digits that a double prints as, so 2.675 goes up though it is stored a little lower.
static double round_double(double real, Operation towards, int64_t decimals) {
    if (!isfinite(real)) {
        return real;
    }
    if (decimals == 0 && towards == NEAREST) {
        return round(real) + 0.0;
    }
    const Decimal decimal = shortest_decimal(fabs(real));
    if (-decimal.exponent <= decimals) {
        return real + 0.0;
    }
    uint64_t unit = 1;
    const uint64_t units =
        drop_digits((uint64_t)decimal.digits, real < 0, towards, -decimal.exponent - decimals, &unit);
    char text[2 * INT_TEXT_ROOM];
    g_snprintf(text, sizeof text, "%" G_GUINT64_FORMAT "e%d", units, (int)-decimals);
    return copysign(g_ascii_strtod(text, NULL), real) + 0.0;
}

static bool round_doubles(Call *call) {
    FOR_EACH_PRESENT_ROW(call, row) {
        call->out->reals[row] =
            round_double(CELL(&call->arguments[0], reals, row), NEAREST, decimals_wanted(call, row));
    }
    return true;
}

// Spark first makes a decimal of it, with 15 digits on each side of the point. So 0.1 + 0.2 does not go up to
// 0.4.
static bool round_doubles_one_way(Call *call) {
    FOR_EACH_PRESENT_ROW(call, row) {
        const double real = CELL(&call->arguments[0], reals, row);
        if (!isfinite(real)) {
            call_set_null(call, row);
        } else if (fabs(real) >= 1e15) {
            return call_fail(call, "overflow: '%s' to a number of digits takes less than 1.0E15",
                             call->expr->function->name);
        } else {
            call->out->reals[row] =
                round_double(round_double(real, NEAREST, 15), (Operation)call->expr->function->variant,
                             decimals_wanted(call, row));
        }
    }
    return true;
}

// A draw depends on the stream, the row's place in it and the call's place in the text, and on nothing else.
static bool draw_random(Call *call) {
    const uint64_t site = random_mix((uint64_t)call->expr->position + 1);
    for (int64_t row = 0; row < call->count; row++) {
        const uint64_t seed = call->expr->argument_count ? (uint64_t)CELL(&call->arguments[0], ints, row) : 0;
        Random stream = {random_mix(call->frame->random_state + (uint64_t)row * RANDOM_STEP) ^ (site + seed)};
        call->out->reals[row] = (double)(random_next(&stream) >> 11U) * 0x1p-53;
    }
    return true;
}

const Function ARITHMETIC_FUNCTIONS[] = {
    {"+", "ii:i", add_ints, .variant = ADD},
    {"+", "dd:d", combine_doubles, .variant = ADD},
    {"-", "ii:i", subtract_ints, .variant = SUBTRACT},
    {"-", "dd:d", combine_doubles, .variant = SUBTRACT},
    {"*", "ii:i", multiply_ints, .variant = MULTIPLY},
    {"*", "dd:d", combine_doubles, .variant = MULTIPLY},
    {"/", "dd:d", combine_doubles, .variant = DIVIDE, .last_first = true},
    {"div", "ii:i", divide_ints, DIVIDE, .prepare = prepare_divisor, .last_first = true},
    {"%", "ii:i", divide_ints, REMAINDER, .prepare = prepare_divisor, .last_first = true},
    {"%", "dd:d", combine_doubles, .variant = REMAINDER, .last_first = true},
    {"pmod", "ii:i", divide_ints, MODULO, .prepare = prepare_divisor, .last_first = true},
    {"pmod", "dd:d", combine_doubles, .variant = MODULO, .last_first = true},
    {"pow", "dd:d", combine_doubles, .variant = POWER},
    {"negative", "i:i", change_int_signs, .variant = NEGATE},
    {"negative", "d:d", map_doubles, .variant = NEGATE},
    {"positive", "i:i", keep_ints, .style = STYLE_TOTAL},
    {"positive", "d:d", map_doubles, .variant = KEEP_SIGN},
    {"abs", "i:i", change_int_signs, .variant = ABSOLUTE},
    {"abs", "d:d", map_doubles, .variant = ABSOLUTE},
    {"sqrt", "d:d", map_doubles, .variant = SQUARE_ROOT},
    {"exp", "d:d", map_doubles, .variant = EXPONENTIAL},
    {"ln", "d:d", map_doubles, .variant = LOGARITHM},
    {"log", "d:d", map_doubles, .variant = LOGARITHM},
    {"log", "dd:d", take_logarithms, .variant = LOGARITHM_TO_BASE},
    {"floor", "i:i", keep_ints, .style = STYLE_TOTAL},
    {"floor", "d:i", round_to_ints, .variant = FLOOR},
    {"ceil", "i:i", keep_ints, .style = STYLE_TOTAL},
    {"ceil", "d:i", round_to_ints, .variant = CEILING},
    {"floor", "ii:i", round_ints, .variant = FLOOR},
    {"floor", "di:d", round_doubles_one_way, .variant = FLOOR},
    {"ceil", "ii:i", round_ints, .variant = CEILING},
    {"ceil", "di:d", round_doubles_one_way, .variant = CEILING},
    {"round", "i|i:i", round_ints, .variant = NEAREST},
    {"round", "d|i:d", .kernel = round_doubles},
    {"rand", "|i:d", .kernel = draw_random},
    {0},
};
