#include "engine/task/result/records.h"

#include "engine/base/compare.h"
#include "engine/base/random.h"
#include "engine/data/cells.h"
#include "engine/data/value_json.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

static const double NEAR_RELATIVELY = 1e-12;
// A large number's units and cents are no rounding, unless they are among its last bits.
static const double NEAR_ABSOLUTELY = 0.005;
static const double LAST_BITS = 16 * DBL_EPSILON;

Value value_pair(Arena *arena, Value key, Value value) {
    const Value pair[] = {key, value};
    return (Value){.kind = VALUE_LIST, .length = 2, .items = arena_copy(arena, pair, sizeof pair)};
}

// An expected value need not fit the type; what lies outside it has the null type.
static const Type *item_type(const Type *type, size_t item) {
    item = type->kind == TYPE_ARRAY ? 0 : item;
    return item < (size_t)type->child_count ? type->children[item] : type_scalar(TYPE_NULL);
}

static uint64_t chain(uint64_t digest, uint64_t next) {
    return random_mix(random_mix(digest + 1) ^ next);
}

uint64_t value_digest(const Value *value, const Type *type, bool arrays_are_bags) {
    switch (value->kind) {
    case VALUE_BOOL:
        return chain(VALUE_BOOL, value->boolean);
    case VALUE_INT:
        return chain(VALUE_INT, (uint64_t)value->integer);
    case VALUE_DOUBLE:
        return chain(VALUE_DOUBLE, ordered_double_bits(value->real));
    case VALUE_STRING:
        return XXH3_64bits(value->string, value->length);
    case VALUE_LIST: {
        uint64_t digest = value->length;
        for (size_t i = 0; i < value->length; i++) {
            const uint64_t item = value_digest(&value->items[i], item_type(type, i), arrays_are_bags);
            digest = arrays_are_bags && type->kind == TYPE_ARRAY ? digest + item : chain(digest, item);
        }
        return chain(VALUE_LIST, digest);
    }
    case VALUE_NULL:
        break;
    }
    return chain(VALUE_NULL, 0);
}

// The part of a record that a sort put in order. A null or an expected value may end before the path does.
static const Value *sorted_part(const Value *record, const ResultShape *shape, const Type **type) {
    const RecordPath *path = &shape->order.key;
    *type = shape->type;
    for (int32_t i = 0;
         i < path->length && record->kind == VALUE_LIST && (size_t)path->steps[i] < record->length; i++) {
        *type = item_type(*type, (size_t)path->steps[i]);
        record = &record->items[path->steps[i]];
    }
    return record;
}

void digest_add_record(RecordsDigest *digest, const Value *record, const ResultShape *shape) {
    digest->count++;
    digest->sum += value_digest(record, shape->type, shape->arrays_are_bags);
    if (shape->order.sorted) {
        const Type *type = NULL;
        const Value *part = sorted_part(record, shape, &type);
        digest->order = chain(digest->order, value_digest(part, type, shape->arrays_are_bags));
        digest->key_order = shape->keys_ordered ? digest->order : 0;
    }
}

uint64_t digest_finish(const RecordsDigest *digest) {
    return chain(chain((uint64_t)digest->count, digest->sum), digest->key_order);
}

typedef enum {
    DOUBLES_IGNORED,
    DOUBLES_EXACT,
    DOUBLES_NEAR,
} Doubles;

static int compare_doubles(double a, double b, Doubles doubles) {
    const double size = MAX(fabs(a), fabs(b));
    const double allowed = MIN(NEAR_RELATIVELY * size, MAX(NEAR_ABSOLUTELY, LAST_BITS * size));
    if (doubles == DOUBLES_IGNORED || (doubles == DOUBLES_NEAR && isfinite(size) && fabs(a - b) <= allowed)) {
        return 0;
    }
    return COMPARE(ordered_double_bits(a), ordered_double_bits(b));
}

static int compare_parts(const Value *a, const Value *b, Doubles doubles) {
    if (a->kind != b->kind) {
        return COMPARE(a->kind, b->kind);
    }
    int order = 0;
    switch (a->kind) {
    case VALUE_BOOL:
        return a->boolean - b->boolean;
    case VALUE_INT:
        return COMPARE(a->integer, b->integer);
    case VALUE_DOUBLE:
        return compare_doubles(a->real, b->real, doubles);
    case VALUE_STRING:
        order = a->length && b->length ? memcmp(a->string, b->string, MIN(a->length, b->length)) : 0;
        break;
    case VALUE_LIST:
        for (size_t i = 0; order == 0 && i < MIN(a->length, b->length); i++) {
            order = compare_parts(&a->items[i], &b->items[i], doubles);
        }
        break;
    case VALUE_NULL:
        return 0;
    }
    return order ? order : COMPARE(a->length, b->length);
}

// Doubles decide last, so that their rounding cannot pair a record with the wrong partner.
static int compare_values(const Value *a, const Value *b, const ResultShape *shape) {
    const int order = compare_parts(a, b, DOUBLES_IGNORED);
    return order ? order : compare_parts(a, b, shape->near ? DOUBLES_NEAR : DOUBLES_EXACT);
}

static int compare_for_sort(const void *a, const void *b, void *shape) {
    return compare_values(a, b, shape);
}

static void sort_values(Value *values, size_t count, const ResultShape *shape) {
    if (count > 1) {
        qsort_r(values, count, sizeof *values, compare_for_sort, (void *)shape);
    }
}

// Where a double belongs, a user may write 2 for 2.0, and JSON has only strings for NaN and the infinities.
static Value as_double(Value value) {
    static const struct {
        const char *name;
        double real;
    } NAMED[] = {{"NaN", NAN}, {"Infinity", INFINITY}, {"-Infinity", -INFINITY}};
    for (size_t i = 0; value.kind == VALUE_STRING && i < G_N_ELEMENTS(NAMED); i++) {
        if (value.length == strlen(NAMED[i].name) && memcmp(value.string, NAMED[i].name, value.length) == 0) {
            return (Value){.kind = VALUE_DOUBLE, .real = NAMED[i].real};
        }
    }
    return value.kind == VALUE_INT ? (Value){.kind = VALUE_DOUBLE, .real = (double)value.integer} : value;
}

static Value canonical(Arena *arena, Value value, const Type *type, const ResultShape *shape) {
    if (value.kind != VALUE_LIST) {
        return type->kind == TYPE_DOUBLE ? as_double(value) : value;
    }
    Value *items = ARENA_TAKE(arena, Value, value.length);
    for (size_t i = 0; i < value.length; i++) {
        items[i] = canonical(arena, value.items[i], item_type(type, i), shape);
    }
    if (shape->arrays_are_bags && type->kind == TYPE_ARRAY) {
        sort_values(items, value.length, shape);
    }
    value.items = items;
    return value;
}

static char *describe_mismatch(const char *what, const Value *actual, const Value *expected) {
    g_autofree char *got = value_preview(actual);
    g_autofree char *wanted = value_preview(expected);
    return g_strdup_printf("%sexpected %s, got %s", what, wanted, got);
}

char *value_difference(const Value *actual, const Value *expected, const ResultShape *shape) {
    g_autoptr(Arena) arena = arena_new();
    const Value got = canonical(arena, *actual, shape->type, shape);
    const Value wanted = canonical(arena, *expected, shape->type, shape);
    return compare_values(&got, &wanted, shape) ? describe_mismatch("", actual, expected) : NULL;
}

typedef struct {
    Value *items;
    size_t count;
} Records;

static Records canonical_records(Arena *arena, const Value *list, const ResultShape *shape) {
    const Records records = {ARENA_TAKE(arena, Value, list->length), list->length};
    for (size_t i = 0; i < records.count; i++) {
        records.items[i] = canonical(arena, list->items[i], shape->type, shape);
    }
    return records;
}

static char *order_difference(Records got, Records wanted, const ResultShape *shape) {
    const Type *type = NULL;
    for (size_t i = 0; i < MIN(got.count, wanted.count); i++) {
        if (compare_values(sorted_part(&got.items[i], shape, &type),
                           sorted_part(&wanted.items[i], shape, &type), shape)) {
            g_autofree char *what = g_strdup_printf("the sorted order differs at record %zu: ", i + 1);
            return describe_mismatch(what, &got.items[i], &wanted.items[i]);
        }
    }
    return NULL;
}

// Of two sorted lists, the first record that each has and the other lacks.
static char *sorted_difference(Records got, Records wanted, const ResultShape *shape) {
    const Value *extra = NULL;
    const Value *missing = NULL;
    for (size_t i = 0, j = 0; (i < got.count || j < wanted.count) && !(extra && missing);) {
        const bool both = i < got.count && j < wanted.count;
        const int order =
            both ? compare_values(&got.items[i], &wanted.items[j], shape) : (i < got.count ? -1 : 1);
        extra = order < 0 && !extra ? &got.items[i] : extra;
        missing = order > 0 && !missing ? &wanted.items[j] : missing;
        i += order <= 0;
        j += order >= 0;
    }
    if (!extra && !missing) {
        return NULL;
    }
    g_autofree char *counts = got.count == wanted.count
                                  ? g_strdup("")
                                  : g_strdup_printf("%zu records in place of %zu: ", got.count, wanted.count);
    if (extra && missing) {
        return describe_mismatch(counts, extra, missing);
    }
    g_autofree char *record = value_preview(extra ? extra : missing);
    return g_strdup_printf("%s%s is %s", counts, record, extra ? "extra" : "missing");
}

bool is_list_of_pairs(const Value *list) {
    bool pairs = list->kind == VALUE_LIST;
    for (size_t i = 0; pairs && i < list->length; i++) {
        pairs = list->items[i].kind == VALUE_LIST && list->items[i].length == 2;
    }
    return pairs;
}

char *records_difference(const Value *actual, const Value *expected, const ResultShape *shape) {
    if (!is_list_of_pairs(expected)) {
        return describe_mismatch("the result is a list of [key, value] pairs: ", actual, expected);
    }
    g_autoptr(Arena) arena = arena_new();
    const Records got = canonical_records(arena, actual, shape);
    const Records wanted = canonical_records(arena, expected, shape);
    g_autofree char *misordered = shape->order.sorted ? order_difference(got, wanted, shape) : NULL;
    sort_values(got.items, got.count, shape);
    sort_values(wanted.items, wanted.count, shape);
    char *difference = sorted_difference(got, wanted, shape);
    return difference ? difference : g_steal_pointer(&misordered);
}
