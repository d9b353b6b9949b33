// Where few keys come many times, only the distinct ones are sorted. The records are then sorted by the rank
// of their key, which is a small integer. A groupByKey on long or composite keys is 1.5 to 1.7 times as fast
// for it.
#include "engine/task/keyed/ranked_records.h"

#include "engine/base/huge_pages.h"
#include "engine/base/random.h"
#include "engine/data/sort/order.h"
#include "engine/task/keyed/key_table.h"
#include "engine/task/keyed/packed_records.h"

#include <math.h>

enum {
    FEWEST_ROWS = 4096,
    FEWEST_ROWS_PER_KEY = 8, // so the table takes about what sorting would have
    SAMPLE_FACTOR = 4,       // times the root of the number of rows
    // What a sample of that size holds, on average, if there are just enough rows for each key.
    FEWEST_SAMPLED_REPEATS = SAMPLE_FACTOR * SAMPLE_FACTOR * (FEWEST_ROWS_PER_KEY - 1) / 2,
};

typedef struct {
    Stream stream; // over the records with ranks for keys
    Arena *kept;
    Column keys; // by rank
    int64_t *ranks;
} RankedRecords;

static bool seem_to_repeat(const Column *keys) {
    g_autoptr(Arena) arena = arena_new();
    const int32_t count = SAMPLE_FACTOR * (int32_t)sqrt((double)keys->count);
    const int32_t stride = (int32_t)(keys->count / count);
    int32_t *rows = ARENA_TAKE(arena, int32_t, count);
    Random random = {0};
    for (int32_t i = 0; i < count; i++) {
        rows[i] = i * stride + random_below(&random, stride);
    }
    const Column sample = column_gather(arena, keys, rows, count);
    g_autoptr(KeyTable) table = key_table_new(keys->type);
    return key_table_add(table, arena, &sample).later_count >= FEWEST_SAMPLED_REPEATS;
}

// False as soon as there are too many keys after all.
static bool number_keys(KeyTable *table, const Column *keys, int64_t *numbers) {
    g_autoptr(Arena) arena = arena_new();
    for (int64_t start = 0; start < keys->count; start += BATCH_ROWS) {
        arena_reset(arena);
        const int64_t known = key_table_keys(table)->count;
        const Column piece = column_slice(arena, keys, start, MIN(BATCH_ROWS, keys->count - start));
        const KeyMatches matches = key_table_add(table, arena, &piece);
        if (known + matches.first_count > keys->count / FEWEST_ROWS_PER_KEY) {
            return false;
        }
        for (int64_t i = 0; i < matches.first_count; i++) {
            numbers[start + matches.first_rows[i]] = known + i;
        }
        for (int64_t i = 0; i < matches.later_count; i++) {
            numbers[start + matches.later_rows[i]] = matches.later_keys[i];
        }
    }
    return true;
}

// Turns the numbers of the keys into their ranks, and returns the keys in that order.
static Column rank_keys(const Column *distinct, int64_t *numbers, int64_t count, Arena *kept) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree int32_t *order = sorted_order(distinct, false);
    int32_t *rank_of = ARENA_TAKE(arena, int32_t, distinct->count);
    for (int32_t rank = 0; rank < distinct->count; rank++) {
        rank_of[order[rank]] = rank;
    }
    for (int64_t row = 0; row < count; row++) {
        numbers[row] = rank_of[numbers[row]];
    }
    const Column sorted = column_gather(arena, distinct, order, distinct->count);
    return column_copy(kept, &sorted);
}

static bool next_with_keys(Stream *stream, Batch *batch) {
    if (!stream_next(stream->input, batch)) {
        return false;
    }
    int32_t *rows = ARENA_TAKE(stream->arena, int32_t, batch->key.count);
    for (int64_t i = 0; i < batch->key.count; i++) {
        rows[i] = (int32_t)batch->key.ints[i];
    }
    batch->key = column_gather(stream->arena, &((RankedRecords *)stream)->keys, rows, batch->key.count);
    return true;
}

static void release_ranked(Stream *stream) {
    arena_free(((RankedRecords *)stream)->kept);
    g_free(((RankedRecords *)stream)->ranks);
}

Stream *ranked_records_stream(Task *task, Batch records, bool descending) {
    static const StreamClass CLASS = {sizeof(RankedRecords), next_with_keys, release_ranked};
    const int64_t count = records.key.count;
    // -0.0 and 0.0 are one key, and yet each record keeps its own.
    if (count < FEWEST_ROWS || type_contains(records.key.type, TYPE_DOUBLE) ||
        !seem_to_repeat(&records.key)) {
        return NULL;
    }
    const size_t size = sizeof(int64_t) * (size_t)count;
    g_autofree int64_t *numbers = prefer_huge_pages(g_malloc(size), size);
    g_autoptr(KeyTable) table = key_table_new(records.key.type);
    if (!number_keys(table, &records.key, numbers)) {
        return NULL;
    }
    RankedRecords *self = stream_new(&CLASS, task, records.key.type, records.value.type);
    self->kept = arena_new();
    self->keys = rank_keys(key_table_keys(table), numbers, count, self->kept);
    self->ranks = g_steal_pointer(&numbers);
    g_clear_pointer(&table, key_table_free);
    records.key = (Column){.type = type_scalar(TYPE_INT), .count = count, .ints = self->ranks};
    self->stream.input = packed_records_stream(task, records, descending);
    g_assert(self->stream.input); // a rank and a row have 31 bits each
    return &self->stream;
}
