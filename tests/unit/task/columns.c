// Columns of random types, checked against the plain values that they were made from.
#include "engine/base/random.h"
#include "engine/data/buffer.h"
#include "engine/data/sort/order.h"
#include "engine/shuffle/codec.h"
#include "engine/task/keyed/held_records.h"
#include "engine/task/keyed/key_table.h"
#include "engine/task/keyed/ranked_records.h"
#include "engine/task/sink/bounds.h"

#include <criterion/criterion.h>
#include <math.h>

typedef struct {
    Arena *arena;
    Random random;
    int32_t null_odds; // one in this many, or none
    int32_t variety;
} Maker;

static const Type *random_type(Maker *maker, int depth) {
    const TypeKind kind = (TypeKind)random_below(&maker->random, depth ? TYPE_TUPLE + 1 : TYPE_ARRAY);
    if (kind < TYPE_ARRAY) {
        return type_scalar(kind);
    }
    const Type *first = random_type(maker, depth - 1);
    return kind == TYPE_ARRAY ? type_array(maker->arena, first)
                              : type_pair(maker->arena, first, random_type(maker, depth - 1));
}

static Value random_string(Maker *maker) {
    static const char LETTERS[] = {'\0', 'a', '\xff'};
    const size_t shared = (size_t)random_below(&maker->random, 3) * 7;
    const size_t length = shared + (size_t)random_below(&maker->random, MIN(maker->variety, 10));
    char *bytes = arena_alloc(maker->arena, length);
    for (size_t i = shared; i < length; i++) {
        bytes[i] = LETTERS[random_below(&maker->random, 3)];
    }
    return (Value){VALUE_STRING, length, .string = bytes};
}

static Value random_value(Maker *maker, const Type *type) {
    static const double ODD_DOUBLES[] = {NAN, -0.0, 0.0, INFINITY, -INFINITY, 1e-300};
    const int64_t small = random_below(&maker->random, maker->variety) - maker->variety / 2;
    const bool odd = maker->variety % 2 && random_below(&maker->random, 4) == 0;
    if (type->kind == TYPE_NULL ||
        (maker->null_odds && random_below(&maker->random, maker->null_odds) == 0)) {
        return (Value){.kind = VALUE_NULL};
    }
    switch (type->kind) {
    case TYPE_BOOL:
        return (Value){VALUE_BOOL, .boolean = small & 1};
    case TYPE_INT:
        return (Value){VALUE_INT, .integer = odd ? (int64_t)((1ULL << 63U) + (uint64_t)small) : small};
    case TYPE_DOUBLE:
        return (Value){VALUE_DOUBLE,
                       .real = odd ? ODD_DOUBLES[random_below(&maker->random, 6)] : (double)small / 3};
    case TYPE_STRING:
        return random_string(maker);
    default: {
        const bool array = type->kind == TYPE_ARRAY;
        const int32_t length = array ? random_below(&maker->random, 3) : type->child_count;
        Value *items = ARENA_NEW(maker->arena, Value, length);
        for (int32_t i = 0; i < length; i++) {
            items[i] = random_value(maker, type->children[array ? 0 : i]);
        }
        return (Value){VALUE_LIST, (size_t)length, .items = items};
    }
    }
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_values(const Value *a, const Value *b) {
    if (a->kind == VALUE_NULL || b->kind == VALUE_NULL) {
        return ORDER(a->kind != VALUE_NULL, b->kind != VALUE_NULL);
    }
    if (a->kind == VALUE_BOOL || a->kind == VALUE_INT) {
        return a->kind == VALUE_BOOL ? ORDER(a->boolean, b->boolean) : ORDER(a->integer, b->integer);
    }
    if (a->kind == VALUE_DOUBLE) {
        return isnan(a->real) || isnan(b->real) ? ORDER(!!isnan(a->real), !!isnan(b->real))
                                                : ORDER(a->real, b->real);
    }
    for (size_t i = 0; i < MIN(a->length, b->length); i++) {
        const int order = a->kind == VALUE_LIST ? compare_values(&a->items[i], &b->items[i])
                                                : ORDER((uint8_t)a->string[i], (uint8_t)b->string[i]);
        if (order) {
            return order;
        }
    }
    return ORDER(a->length, b->length);
}

typedef struct {
    Arena *arena;
    Random *random;
    int seed;
    const Value *values;
    Column column;
} Case;

static void for_each_case(int cases, int32_t most_rows, const Type *type, void (*check)(const Case *)) {
    for (int seed = 0; seed < cases; seed++) {
        g_autoptr(Arena) arena = arena_new();
        Maker maker = {
            arena, {(uint64_t)seed}, seed % 3 ? 0 : 5, (int32_t[]){2, 9, 1000, 1000000001}[seed % 4]};
        const Type *chosen = type ? type : random_type(&maker, 2);
        const int32_t count = type ? most_rows : 1 + random_below(&maker.random, most_rows);
        Value *values = ARENA_NEW(arena, Value, count);
        for (int32_t row = 0; row < count; row++) {
            values[row] = random_value(&maker, chosen);
        }
        check(&(Case){arena, &maker.random, seed, values, column_from_values(arena, chosen, values, count)});
    }
}

// Criterion's assertions are too slow to make one for each row.
#define REQUIRE(condition, test, what) \
    do { \
        if (!(condition)) { \
            cr_assert_fail("%s, seed %d: %s", what, (test)->seed, \
                           type_name((test)->arena, (test)->column.type)); \
        } \
    } while (0)

static void expect_rows(const Case *test, const char *what, Column column, const int32_t *rows,
                        int64_t count) {
    REQUIRE(column.count == count, test, what);
    for (int64_t i = 0; i < count; i++) {
        const Value actual = column_value(test->arena, &column, i);
        REQUIRE(rows[i] < 0 ? actual.kind == VALUE_NULL
                            : compare_values(&actual, &test->values[rows[i]]) == 0,
                test, what);
    }
}

static void check_moves(const Case *test) {
    Arena *arena = test->arena;
    const Column *column = &test->column;
    int32_t rows[40];
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        rows[i] = random_below(test->random, (int32_t)column->count + (i < 20 ? 0 : 3)) - (i < 20 ? 0 : 3);
    }
    const Column halves[] = {column_gather(arena, column, rows, 20),
                             column_gather_or_null(arena, column, rows + 20, 20)};
    const Column missing = column_gather_or_null(arena, column, (int32_t[]){-1}, 1);
    const Column null = column_of_nulls(arena, column->type, 1);
    REQUIRE(column_size(&missing) == column_size(&null), test, "size of a null");
    const Column whole = column_concat(arena, halves, 2);
    expect_rows(test, "concat", whole, rows, 40);
    expect_rows(test, "slice", column_slice(arena, &whole, 15, 10), rows + 15, 10);
    expect_rows(test, "copy", column_copy(arena, &halves[1]), rows + 20, 20);

    g_autoptr(GString) payload = g_string_new(NULL);
    batch_encode(payload, arena, &(Batch){halves[0], halves[1]});
    Batch decoded;
    cr_assert(batch_decode(arena, (Text){payload->str, payload->len}, column->type, column->type, &decoded));
    expect_rows(test, "decoded keys", decoded.key, rows, 20);
    expect_rows(test, "decoded values", decoded.value, rows + 20, 20);

    g_autoptr(ColumnBuffer) buffer = column_buffer_new(column->type);
    column_buffer_append(buffer, &whole);
    column_buffer_clear(buffer);
    column_buffer_append_rows(buffer, column, rows, 20);
    column_buffer_append(buffer, &halves[1]);
    expect_rows(test, "append", *column_buffer_view(buffer), rows, 40);
    REQUIRE(column_buffer_size(buffer) == column_size(&whole), test, "size");
    const Column two = column_slice(arena, &whole, 19, 2);
    column_buffer_replace(buffer, -1, (int32_t[]){30, 2}, &two);
    rows[30] = rows[19];
    rows[2] = rows[20];
    expect_rows(test, "replace", *column_buffer_view(buffer), rows, 40);
}

Test(columns, keep_their_values_however_they_are_moved) {
    for_each_case(150, 30, NULL, check_moves);
}

static void check_order(const Case *test) {
    const int direction = test->seed % 5 < 2 ? -1 : 1;
    g_autofree int32_t *order = sorted_order(&test->column, direction < 0);
    for (int64_t i = 1; i < test->column.count; i++) {
        // Strictly increasing by key and then row, so also a permutation.
        const int by_key = direction * compare_values(&test->values[order[i - 1]], &test->values[order[i]]);
        REQUIRE(by_key < 0 || (by_key == 0 && order[i - 1] < order[i]), test, "order");
    }
}

Test(columns, sort_stably_in_both_directions) {
    for_each_case(150, 300, NULL, check_order);
    for_each_case(4, 40000, type_scalar(TYPE_INT), check_order);    // too many for the cache
    for_each_case(4, 12000, type_scalar(TYPE_STRING), check_order); // enough to be squeezed
}

// The values fit beside small keys, do not fit, and are no integers.
static void check_sorted_records(const Case *test) {
    const int64_t count = test->column.count;
    const bool descending = test->seed % 5 < 2;
    g_autofree int32_t *order = sorted_order(&test->column, descending);
    for (int kind = 0; kind < 3; kind++) {
        const Column values = column_new(test->arena, type_scalar(kind == 2 ? TYPE_DOUBLE : TYPE_INT), count);
        for (int64_t row = 0; row < count; row++) {
            values.ints[row] =
                kind == 0 ? 8 * random_below(test->random, 1000) - 4001 : (int64_t)random_next(test->random);
        }
        Task task = {.settings = &(TaskSettings){0}};
        g_autoptr(Stream) sorted = sorted_records_stream(
            &task, (Batch){column_copy(test->arena, &test->column), column_copy(test->arena, &values)},
            descending);
        int64_t seen = 0;
        for (Batch batch; stream_next(sorted, &batch);) {
            for (int64_t row = 0; row < batch.key.count; row++, seen++) {
                REQUIRE(column_compare(&batch.key, row, &test->column, order[seen]) == 0, test, "key");
                REQUIRE(batch.value.ints[row] == values.ints[order[seen]], test, "value");
            }
        }
        REQUIRE(seen == count, test, "count");
    }
}

Test(columns, of_integer_keys_sort_alike_when_packed) {
    for_each_case(12, 1, type_scalar(TYPE_INT), check_sorted_records);
    for_each_case(12, 20, type_scalar(TYPE_INT), check_sorted_records);
    for_each_case(8, 35000, type_scalar(TYPE_INT), check_sorted_records);
}

static bool is_ranked(const Column *keys) {
    Task task = {.settings = &(TaskSettings){0}};
    g_autoptr(Stream) sorted = ranked_records_stream(&task, (Batch){*keys, *keys}, false);
    return sorted != NULL;
}

static void check_repeated_keys(const Case *test) {
    const int32_t count = 4500;
    int32_t *rows = ARENA_NEW(test->arena, int32_t, count);
    for (int32_t i = 0; i < count; i++) {
        rows[i] = random_below(test->random, (int32_t)test->column.count);
    }
    Case repeated = *test;
    repeated.column = column_gather(test->arena, &test->column, rows, count);
    REQUIRE(is_ranked(&repeated.column) != type_contains(test->column.type, TYPE_DOUBLE), test, "ranked");
    check_sorted_records(&repeated);
}

Test(columns, of_repeated_keys_sort_alike_when_ranked) {
    for_each_case(24, 200, NULL, check_repeated_keys);
    for_each_case(4, 200, type_scalar(TYPE_STRING), check_repeated_keys);
}

// A sample sees only the repeats of the hot key.
Test(columns, of_one_hot_key_among_distinct_ones_are_not_ranked) {
    g_autoptr(Arena) arena = arena_new();
    const Column keys = column_new(arena, type_scalar(TYPE_INT), 5000);
    for (int64_t row = 0; row < keys.count; row++) {
        keys.ints[row] = row % 2 ? row : 0;
    }
    cr_assert_not(is_ranked(&keys));
}

static void check_key_numbers(const Case *test) {
    KeyTable *table = key_table_new(test->column.type);
    int32_t *first_rows = ARENA_NEW(test->arena, int32_t, test->column.count);
    int32_t keys = 0;
    for (int32_t start = 0; start < test->column.count; start += 25) {
        Column batch = column_slice(test->arena, &test->column, start, MIN(25, test->column.count - start));
        if (batch.nulls && !memchr(batch.nulls, 1, (size_t)batch.count)) {
            batch.nulls = NULL;
        }
        const KeyMatches matches = key_table_add(table, test->arena, &batch);
        for (int32_t row = 0, firsts = 0; row < batch.count; row++) {
            int32_t key = 0;
            while (key < keys && compare_values(&test->values[first_rows[key]], &test->values[start + row])) {
                key++;
            }
            if (key == keys) {
                REQUIRE(firsts < matches.first_count && matches.first_rows[firsts] == row, test, "new key");
                first_rows[keys++] = start + row;
                firsts++;
            } else {
                REQUIRE(matches.later_rows[row - firsts] == row && matches.later_keys[row - firsts] == key,
                        test, "known key");
            }
        }
    }
    expect_rows(test, "keys", *key_table_keys(table), first_rows, keys);
    key_table_free(table);
}

Test(columns, are_numbered_by_distinct_key) {
    for_each_case(120, 120, NULL, check_key_numbers);
    for_each_case(12, 600, type_scalar(TYPE_INT), check_key_numbers);
}

// They creep up, jump far off, fill the gap, creep down, and at last meet a null: each changes the table's
// form.
Test(columns, of_integer_keys_keep_their_numbers_as_they_spread) {
    const int64_t bases[] = {0, INT64_MAX - 20000, INT64_MIN + 20000};
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        g_autoptr(Arena) arena = arena_new();
        Value *values = ARENA_NEW(arena, Value, 2000);
        for (int32_t row = 0; row < 2000; row++) {
            const int64_t offset = row == 110 ? 4000 : row % 3 ? row % 37 : row < 1000 ? row : -row;
            values[row] = (Value){row == 1900 ? VALUE_NULL : VALUE_INT, .integer = bases[i] + offset};
        }
        Column keys = column_from_values(arena, type_scalar(TYPE_INT), values, 2000);
        check_key_numbers(&(Case){arena, NULL, (int)i, values, keys});
    }
}

static void check_ranges(const Case *test) {
    const Column first = column_slice(test->arena, &test->column, 0, MIN(test->seed % 9, test->column.count));
    g_autofree int32_t *order = sorted_order(&first, false);
    const Column bounds = column_gather(test->arena, &first, order, first.count);
    int32_t *ranges = ARENA_NEW(test->arena, int32_t, test->column.count);
    const bool descending = test->seed % 2;
    range_partitions(test->arena, &bounds, descending, &test->column, ranges);
    for (int64_t row = 0; row < test->column.count; row++) {
        int32_t below = 0;
        for (int64_t bound = 0; bound < first.count; bound++) {
            below += compare_values(&test->values[bound], &test->values[row]) < 0;
        }
        REQUIRE(ranges[row] == (descending ? first.count - below : below), test, "range");
    }
}

Test(columns, fall_into_the_range_above_the_bounds_below_them) {
    for_each_case(100, 40, NULL, check_ranges);
}
