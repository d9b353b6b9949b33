#include "engine/plan/partition.h"

#include "engine/data/cells.h"
#include "engine/data/divisor.h"

#include <math.h>
#include <string.h>

// Seeds and prefixes of Scala's MurmurHash3.
static const uint32_t PRODUCT_SEED = 0xcafebabeU;
static const uint32_t ARRAY_SEED = 0x3c074a61U;

static uint32_t rotate_left(uint32_t bits, unsigned by) {
    return bits << by | bits >> (32U - by);
}

static uint32_t murmur_mix(uint32_t hash, uint32_t word) {
    hash ^= rotate_left(word * 0xcc9e2d51U, 15) * 0x1b873593U;
    return rotate_left(hash, 13) * 5 + 0xe6546b64U;
}

static uint32_t murmur_finish(uint32_t hash, uint32_t length) {
    hash ^= length;
    hash = (hash ^ hash >> 16U) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13U) * 0xc2b2ae35U;
    return hash ^ hash >> 16U;
}

static uint32_t hash_long(uint64_t bits) {
    return (uint32_t)(bits ^ bits >> 32U);
}

// Keys that compare equal must meet, so the two zeros hash alike, and so do all NaNs.
static uint32_t hash_double(double real) {
    const double canonical = isnan(real) ? NAN : real + 0.0;
    uint64_t bits = 0;
    memcpy(&bits, &canonical, sizeof bits);
    return hash_long(bits);
}

static bool is_ascii(uint64_t word) {
    return (word & 0x80 * EVERY_BYTE) == 0;
}

// Eight steps of `hash * 31 + byte`: the bytes are joined in pairs, and the pairs in pairs, all side by side.
static uint32_t hash_ascii_word(uint32_t hash, uint64_t word) {
    const uint64_t even_bytes = 0x00FF00FF00FF00FFULL;
    const uint64_t even_pairs = 0x0000FFFF0000FFFFULL;
    const uint32_t four_steps = 31 * 31 * 31 * 31;
    const uint64_t pairs = (word & even_bytes) * 31 + (word >> 8U & even_bytes);
    const uint64_t fours = (pairs & even_pairs) * 31 * 31 + (pairs >> 16U & even_pairs);
    return hash * (four_steps * four_steps) + (uint32_t)fours * four_steps + (uint32_t)(fours >> 32U);
}

// Java's String.hashCode, over UTF-16 units. A byte that is not UTF-8 counts as U+FFFD.
static uint32_t hash_text(Text text) {
    uint32_t hash = 0;
    size_t at = 0;
    for (; at + sizeof(uint64_t) <= text.length && is_ascii(load_word(text.bytes + at));
         at += sizeof(uint64_t)) {
        hash = hash_ascii_word(hash, load_word(text.bytes + at));
    }
    while (at < text.length) {
        gunichar unit = (unsigned char)text.bytes[at];
        if (unit < 0x80) {
            at++;
        } else {
            unit = g_utf8_get_char_validated(text.bytes + at, (gssize)(text.length - at));
            at += unit > 0x10FFFF ? 1 : (size_t)g_unichar_to_utf8(unit, NULL);
            unit = unit > 0x10FFFF ? 0xFFFD : unit;
        }
        if (unit > 0xFFFF) {
            hash = hash * 31 + 0xD800 + ((unit - 0x10000) >> 10U);
            unit = 0xDC00 + (unit & 0x3FFU);
        }
        hash = hash * 31 + unit;
    }
    return hash;
}

// A tuple's hash starts from that of its class's name, "Tuple2" and so on.
static uint32_t product_start(int32_t arity) {
    static const uint32_t HASH_OF_TUPLE = 81172392;
    return murmur_mix(PRODUCT_SEED, HASH_OF_TUPLE * 31 + '0' + (uint32_t)arity);
}

static uint32_t hash_field(const Column *column, int64_t row);

static uint32_t hash_row(const Column *column, int64_t row) {
    if (column_is_null(column, row)) {
        return 0;
    }
    switch (column->type->kind) {
    case TYPE_BOOL:
        return column->bools[row] ? 1231 : 1237;
    case TYPE_INT:
        return hash_long((uint64_t)column->ints[row]);
    case TYPE_DOUBLE:
        return hash_double(column->reals[row]);
    case TYPE_STRING:
        return hash_text(column->texts[row]);
    case TYPE_ARRAY: { // Spark refuses arrays as keys, so any hash will do
        const Span span = column->spans[row];
        uint32_t hash = ARRAY_SEED;
        for (int64_t item = 0; item < span.length; item++) {
            hash = murmur_mix(hash, hash_field(column->children, span.start + item));
        }
        return murmur_finish(hash, (uint32_t)span.length);
    }
    case TYPE_TUPLE: {
        uint32_t hash = product_start(column->type->child_count);
        for (int32_t field = 0; field < column->type->child_count; field++) {
            hash = murmur_mix(hash, hash_field(&column->children[field], row));
        }
        return murmur_finish(hash, (uint32_t)column->type->child_count);
    }
    case TYPE_NULL:
        break;
    }
    return 0;
}

static uint32_t hash_field_long(int64_t number) {
    return number == (int32_t)number ? (uint32_t)number : hash_long((uint64_t)number);
}

// Inside a tuple Scala hashes a number as the narrowest type that holds it.
static uint32_t hash_field(const Column *column, int64_t row) {
    if (column->type->kind == TYPE_INT && !column_is_null(column, row)) {
        return hash_field_long(column->ints[row]);
    }
    if (column->type->kind == TYPE_DOUBLE && !column_is_null(column, row)) {
        const double real = column->reals[row];
        if (fabs(real) < 0x1p63 && (double)(int64_t)real == real) {
            return hash_field_long((int64_t)real);
        }
        if (fabs(real) <= FLT_MAX && (float)real == real) {
            const float narrow = (float)real;
            uint32_t bits = 0;
            memcpy(&bits, &narrow, sizeof bits);
            return bits;
        }
    }
    return hash_row(column, row);
}

static void hashes_to_partitions(int32_t *hashes, int64_t count, int32_t partitions) {
    const uint32_t mask = (uint32_t)partitions - 1;
    if (((uint32_t)partitions & mask) == 0) {
        for (int64_t row = 0; row < count; row++) {
            hashes[row] = (int32_t)((uint32_t)hashes[row] & mask);
        }
        return;
    }
    // A multiple of the count makes every hash non-negative and leaves its remainder alone.
    const Divisor divisor = divisor_of(partitions);
    const int64_t lift = (int64_t)partitions * -(int64_t)INT32_MIN;
    for (int64_t row = 0; row < count; row++) {
        const uint64_t hash = (uint64_t)(hashes[row] + lift);
        hashes[row] = (int32_t)(hash - divisor_divide_magnitude(divisor, hash) * (uint64_t)partitions);
    }
}

// A field at a time, so that each loop has one type.
static void hash_tuples(const Column *fields, int32_t arity, int32_t *out) {
    uint32_t *restrict hashes = (uint32_t *)out;
    const int64_t count = fields[0].count;
    for (int64_t row = 0; row < count; row++) {
        hashes[row] = product_start(arity);
    }
    for (int32_t i = 0; i < arity; i++) {
        const Column field = fields[i];
        const bool plain_integers = field.type->kind == TYPE_INT && !field.nulls;
        for (int64_t row = 0; row < count; row++) {
            hashes[row] = murmur_mix(hashes[row], plain_integers ? hash_field_long(field.ints[row])
                                                                 : hash_field(&fields[i], row));
        }
    }
    for (int64_t row = 0; row < count; row++) {
        hashes[row] = murmur_finish(hashes[row], (uint32_t)arity);
    }
}

void hash_partitions(const Column *keys, int32_t partitions, int32_t *out) {
    const int64_t count = keys->count;
    if (keys->type->kind == TYPE_INT && !keys->nulls) {
        const int64_t *ints = keys->ints;
        for (int64_t row = 0; row < count; row++) {
            out[row] = (int32_t)hash_long((uint64_t)ints[row]);
        }
    } else if (keys->type->kind == TYPE_TUPLE && !keys->nulls) {
        hash_tuples(keys->children, keys->type->child_count, out);
    } else {
        for (int64_t row = 0; row < count; row++) {
            out[row] = (int32_t)hash_row(keys, row);
        }
    }
    hashes_to_partitions(out, count, partitions);
}

void hash_record_partitions(const Column *keys, const Column *values, int32_t partitions, int32_t *out) {
    hash_tuples((const Column[]){*keys, *values}, 2, out);
    hashes_to_partitions(out, keys->count, partitions);
}

// MurmurHash3 of the number as eight big-endian bytes.
static uint32_t hash_seed(int32_t number, uint32_t seed) {
    return murmur_finish(murmur_mix(murmur_mix(seed, 0), GUINT32_SWAP_LE_BE((uint32_t)number)), 8);
}

static uint32_t xorshift_31_bits(uint64_t *state) {
    *state ^= *state << 21U;
    *state ^= *state >> 35U;
    *state ^= *state << 4U;
    return (uint32_t)*state & (uint32_t)INT32_MAX;
}

// The first draw of Spark's XORShiftRandom, bounded as java.util.Random bounds it.
int32_t round_robin_start(int32_t map_partition, int32_t partitions) {
    const uint32_t low = hash_seed(map_partition, ARRAY_SEED);
    uint64_t state = (uint64_t)hash_seed(map_partition, low) << 32U | low;
    const uint32_t bound = (uint32_t)partitions;
    uint32_t draw = xorshift_31_bits(&state);
    if ((bound & (bound - 1)) == 0) {
        return (int32_t)((uint64_t)bound * draw >> 31U);
    }
    while (draw - draw % bound + (bound - 1) > INT32_MAX) {
        draw = xorshift_31_bits(&state);
    }
    return (int32_t)(draw % bound);
}
