#include "engine/task/keyed/key_table.h"

#include "engine/data/buffer.h"

#include <string.h>

enum {
    FEWEST_SLOTS = 16,
    SPARSE_SLOTS = 32 * 1024, // up to here it is kept a quarter full, since it costs little, and then half
    PREFETCH_DISTANCE = 16,
};

// Open addressing, probed linearly.
typedef struct __attribute__((packed)) {
    uint64_t hash;
    int32_t number; // of its key, plus one; 0 in a free slot
} Slot;

struct KeyTable {
    ColumnBuffer *keys;
    Slot *slots;
    uint64_t capacity;
};

KeyTable *key_table_new(const Type *type) {
    KeyTable *table = g_new0(KeyTable, 1);
    table->keys = column_buffer_new(type);
    return table;
}

void key_table_free(KeyTable *table) {
    if (table) {
        column_buffer_free(table->keys);
        g_free(table->slots);
        g_free(table);
    }
}

void key_table_clear(KeyTable *table) {
    // The next fill is likely to be as large as this one.
    const bool worth_keeping = table->capacity < 8 * (uint64_t)key_table_keys(table)->count;
    column_buffer_clear(table->keys);
    if (worth_keeping) {
        memset(table->slots, 0, sizeof(Slot) * table->capacity);
    } else {
        g_clear_pointer(&table->slots, g_free);
        table->capacity = 0;
    }
}

// From the top bits, so that slots stay in order, and growing sweeps through both tables.
static inline uint64_t home_slot(uint64_t hash, uint64_t capacity) {
    return (hash >> 32U) * capacity >> 32U;
}

static void reserve(KeyTable *table, uint64_t keys) {
    uint64_t capacity = MAX(table->capacity, FEWEST_SLOTS);
    while (capacity < keys * (capacity < SPARSE_SLOTS ? 4 : 2)) {
        capacity *= 2;
    }
    if (capacity == table->capacity) {
        return;
    }
    Slot *slots = g_new0(Slot, capacity);
    for (const Slot *old = table->slots; old && old < table->slots + table->capacity; old++) {
        if (old->number) {
            uint64_t place = home_slot(old->hash, capacity);
            while (slots[place].number) {
                place = (place + 1) & (capacity - 1);
            }
            slots[place] = *old;
        }
    }
    g_free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
}

// What it takes, beyond an equal hash, to know that two keys are equal.
typedef enum {
    COMPARE_NOTHING,
    COMPARE_LONG_TEXTS,
    COMPARE_EVERYTHING,
} KeyComparison;

// A key that this batch brought is not in the table's column yet, but at its first row.
static bool is_same_key(const Column *known, const Column *keys, const int32_t *first_rows, int32_t number,
                        int64_t row) {
    return number < known->count ? column_compare(known, number, keys, row) == 0
                                 : column_compare(keys, first_rows[number - known->count], keys, row) == 0;
}

// Inlined for each kind of check.
G_ALWAYS_INLINE static inline KeyMatches match(KeyTable *table, Arena *arena, const Column *keys,
                                               const uint64_t *hashes, KeyComparison check) {
    const int32_t count = (int32_t)keys->count;
    int32_t *first_rows = ARENA_TAKE(arena, int32_t, count);
    int32_t *later_rows = ARENA_TAKE(arena, int32_t, count);
    int32_t *later_keys = ARENA_TAKE(arena, int32_t, count);
    int32_t firsts = 0;
    const Column *known = column_buffer_view(table->keys);
    Slot *slots = table->slots;
    const uint64_t capacity = table->capacity;
    for (int32_t row = 0; row < count; row++) {
        __builtin_prefetch(&slots[home_slot(hashes[row + PREFETCH_DISTANCE], capacity)]);
        const uint64_t hash = hashes[row];
        for (uint64_t place = home_slot(hash, capacity);; place = (place + 1) & (capacity - 1)) {
            const int32_t number = slots[place].number - 1;
            if (number < 0) {
                first_rows[firsts++] = row;
                slots[place] = (Slot){hash, (int32_t)known->count + firsts};
                break;
            }
            if (slots[place].hash == hash &&
                (check == COMPARE_NOTHING ||
                 (check == COMPARE_LONG_TEXTS && keys->texts[row].length <= EXACTLY_HASHED_BYTES) ||
                 is_same_key(known, keys, first_rows, number, row))) {
                later_rows[row - firsts] = row;
                later_keys[row - firsts] = number;
                break;
            }
        }
    }
    return (KeyMatches){first_rows, firsts, later_rows, later_keys, count - firsts};
}

KeyMatches key_table_add(KeyTable *table, Arena *arena, const Column *keys) {
    const Column *known = column_buffer_view(table->keys);
    reserve(table, (uint64_t)(known->count + keys->count));
    uint64_t *hashes = ARENA_TAKE(arena, uint64_t, keys->count + PREFETCH_DISTANCE);
    column_hash(keys, hashes);
    memset(hashes + keys->count, 0, sizeof *hashes * PREFETCH_DISTANCE);
    KeyMatches matches;
    if (keys->type->kind == TYPE_INT && !keys->nulls && !known->nulls) {
        matches = match(table, arena, keys, hashes, COMPARE_NOTHING);
    } else if (keys->type->kind == TYPE_STRING) {
        matches = match(table, arena, keys, hashes, COMPARE_LONG_TEXTS);
    } else {
        matches = match(table, arena, keys, hashes, COMPARE_EVERYTHING);
    }
    column_buffer_append_rows(table->keys, keys, matches.first_rows, matches.first_count);
    return matches;
}

const Column *key_table_keys(const KeyTable *table) {
    return column_buffer_view(table->keys);
}

int64_t key_table_size(const KeyTable *table) {
    // Six slots a key is the most that they take, which is while they are doubled.
    const int64_t kept = table->capacity > SPARSE_SLOTS ? (int64_t)table->capacity : 0;
    const int64_t slots = MAX(key_table_keys(table)->count * 6, kept);
    return column_buffer_size(table->keys) + slots * (int64_t)sizeof(Slot);
}
