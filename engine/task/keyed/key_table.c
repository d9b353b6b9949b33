#include "engine/task/keyed/key_table.h"

#include "engine/base/huge_pages.h"
#include "engine/base/index_list.h"
#include "engine/data/buffer.h"

#include <string.h>

enum {
    FEWEST_SLOTS = 16,
    SPARSE_SLOTS = 32 * 1024, // up to here it is kept a quarter full, since it costs little, and then half
    PREFETCH_DISTANCE = 16,
    PLACES_PER_KEY = 16, // in the array of integer keys, which then takes less than the slots may
    PLACES_PER_ROW = 64, // of a batch, while there are few keys
};

// Open addressing, probed linearly.
typedef struct __attribute__((packed)) {
    uint64_t hash;
    int32_t number; // of its key, plus one; 0 in a free slot
} Slot;

// It has slots or, for integers that lie close together, places; never both.
struct KeyTable {
    ColumnBuffer *keys;
    Slot *slots;
    uint64_t capacity;
    int32_t *places; // for each integer from `first` on, what a slot's number would be
    uint64_t first;
    uint64_t place_count; // a power of two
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
        g_free(table->places);
        g_free(table);
    }
}

void key_table_clear(KeyTable *table) {
    // The next fill is likely to be as large as this one.
    const bool worth_keeping = table->slots && table->capacity < 8 * (uint64_t)key_table_keys(table)->count;
    g_clear_pointer(&table->places, g_free);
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

static uint64_t slots_needed(const KeyTable *table, uint64_t keys) {
    uint64_t capacity = MAX(table->capacity, FEWEST_SLOTS);
    while (capacity < keys * (capacity < SPARSE_SLOTS ? 4 : 2)) {
        capacity *= 2;
    }
    return capacity;
}

static inline void put_in_free_slot(Slot *slots, uint64_t capacity, Slot slot) {
    uint64_t place = home_slot(slot.hash, capacity);
    while (slots[place].number) {
        place = (place + 1) & (capacity - 1);
    }
    slots[place] = slot;
}

static Slot *new_slots(uint64_t capacity) {
    const size_t size = sizeof(Slot) * capacity;
    return prefer_huge_pages(g_malloc0(size), size);
}

// With no branch, since whether a slot is taken is a toss-up. Returns how many are.
static uint64_t move_taken_to_front(Slot *slots, uint64_t capacity) {
    uint64_t taken = 0;
    for (uint64_t place = 0; place < capacity; place++) {
        const Slot slot = slots[place];
        slots[taken] = slot;
        taken += slot.number != 0;
    }
    return taken;
}

static void resize(KeyTable *table, uint64_t capacity) {
    const Column *known = column_buffer_view(table->keys);
    g_autofree uint64_t *hashes = table->places ? g_new(uint64_t, known->count) : NULL;
    g_clear_pointer(&table->places, g_free);
    Slot *slots = new_slots(capacity);
    if (hashes) {
        column_hash(known, hashes);
        for (int32_t number = 0; number < known->count; number++) {
            put_in_free_slot(slots, capacity, (Slot){hashes[number], number + 1});
        }
    }
    const uint64_t taken = table->slots ? move_taken_to_front(table->slots, table->capacity) : 0;
    for (uint64_t i = 0; i < taken; i++) {
        put_in_free_slot(slots, capacity, table->slots[i]);
    }
    g_free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
}

static bool have_places(const KeyTable *table, const Column *keys) {
    uint64_t all_bits = 0;
    for (int64_t row = 0; table->places && row < keys->count; row++) {
        all_bits |= (uint64_t)keys->ints[row] - table->first;
    }
    return table->places && all_bits < table->place_count;
}

static void widen_range(const Column *keys, int64_t *least, int64_t *greatest) {
    for (int64_t row = 0; row < keys->count; row++) {
        *least = MIN(*least, keys->ints[row]);
        *greatest = MAX(*greatest, keys->ints[row]);
    }
}

// False if the keys lie too far apart. It at least doubles, so keys that creep up or down take linear time.
static bool make_places(KeyTable *table, const Column *keys) {
    const Column *known = column_buffer_view(table->keys);
    int64_t least = INT64_MAX;
    int64_t greatest = INT64_MIN;
    widen_range(keys, &least, &greatest);
    const uint64_t most =
        (uint64_t)MAX(PLACES_PER_KEY * known->count, PLACES_PER_ROW * MIN(keys->count, BATCH_ROWS));
    if (keys->count > 0 && (uint64_t)greatest - (uint64_t)least > most) {
        return false;
    }
    widen_range(known, &least, &greatest);
    const uint64_t width = (uint64_t)greatest - (uint64_t)least;
    uint64_t count = table->places ? 2 * table->place_count : 1;
    while (count <= MIN(width, most)) {
        count *= 2;
    }
    if (count > most) {
        return false;
    }
    g_clear_pointer(&table->slots, g_free);
    g_free(table->places);
    *table = (KeyTable){.keys = table->keys,
                        .places = g_new0(int32_t, count),
                        .first = (uint64_t)least - (count - 1 - width) / 2,
                        .place_count = count};
    for (int32_t number = 0; number < known->count; number++) {
        table->places[(uint64_t)known->ints[number] - table->first] = number + 1;
    }
    return true;
}

static KeyMatches match_by_place(const KeyTable *table, Arena *arena, const Column *keys) {
    const int32_t count = (int32_t)keys->count;
    int32_t *restrict first_rows = ARENA_TAKE(arena, int32_t, count);
    int32_t *restrict later_rows = ARENA_TAKE(arena, int32_t, count);
    int32_t *restrict later_keys = ARENA_TAKE(arena, int32_t, count);
    int32_t firsts = 0;
    const int32_t known = (int32_t)key_table_keys(table)->count;
    for (int32_t row = 0; row < count; row++) {
        int32_t *place = &table->places[(uint64_t)keys->ints[row] - table->first];
        if (*place) {
            later_rows[row - firsts] = row;
            later_keys[row - firsts] = *place - 1;
        } else {
            first_rows[firsts++] = row;
            *place = known + firsts;
        }
    }
    return (KeyMatches){first_rows, firsts, later_rows, later_keys, count - firsts};
}

static bool is_known_by_hash(const Column *keys, int64_t row) {
    return keys->type->kind == TYPE_STRING && keys->texts[row].length <= EXACTLY_HASHED_BYTES;
}

static bool all_are_known_by_hash(const Column *keys) {
    size_t all_lengths = 0;
    for (int64_t row = 0; keys->type->kind == TYPE_STRING && row < keys->count; row++) {
        all_lengths |= keys->texts[row].length;
    }
    return keys->type->kind == TYPE_STRING && all_lengths <= EXACTLY_HASHED_BYTES;
}

// For each row, the number of a known key that it surely is, or NONE. Comparing a column at a time lets the
// misses in the cache overlap.
static const int32_t *find_known_keys(const KeyTable *table, Arena *arena, const Column *keys,
                                      const uint64_t *hashes) {
    int32_t *restrict found = ARENA_TAKE(arena, int32_t, keys->count);
    int32_t *restrict rows = ARENA_TAKE(arena, int32_t, keys->count);
    int32_t *restrict numbers = ARENA_TAKE(arena, int32_t, keys->count);
    int64_t unsure = 0;
    for (int32_t row = 0; row < keys->count; row++) {
        __builtin_prefetch(&table->slots[home_slot(hashes[row + PREFETCH_DISTANCE], table->capacity)]);
        uint64_t place = home_slot(hashes[row], table->capacity);
        while (table->slots[place].hash != hashes[row] && table->slots[place].number) {
            place = (place + 1) & (table->capacity - 1);
        }
        rows[unsure] = row;
        numbers[unsure] = found[row] = table->slots[place].number - 1;
        unsure += found[row] != NONE && !is_known_by_hash(keys, row);
    }
    uint8_t *differs = ARENA_NEW(arena, uint8_t, unsure);
    column_flag_differences(key_table_keys(table), numbers, keys, rows, unsure, differs);
    for (int64_t i = 0; i < unsure; i++) {
        found[rows[i]] = differs[i] ? NONE : numbers[i];
    }
    return found;
}

// A key that this batch brought is not in the table's column yet, but at its first row.
static bool is_same_key(const Column *known, const Column *keys, const int32_t *first_rows, int32_t number,
                        int64_t row) {
    return number < known->count ? column_compare(known, number, keys, row) == 0
                                 : column_compare(keys, first_rows[number - known->count], keys, row) == 0;
}

// Inlined for keys that an equal hash proves equal, and for the others.
G_ALWAYS_INLINE static inline KeyMatches match(KeyTable *table, Arena *arena, const Column *keys,
                                               const uint64_t *hashes, bool compares) {
    const int32_t count = (int32_t)keys->count;
    int32_t *first_rows = ARENA_TAKE(arena, int32_t, count);
    int32_t *later_rows = ARENA_TAKE(arena, int32_t, count);
    int32_t *later_keys = ARENA_TAKE(arena, int32_t, count);
    int32_t firsts = 0;
    const Column *known = column_buffer_view(table->keys);
    Slot *slots = table->slots;
    const uint64_t capacity = table->capacity;
    const int32_t *found = compares ? find_known_keys(table, arena, keys, hashes) : NULL;
    for (int32_t row = 0; row < count; row++) {
        if (!compares) {
            __builtin_prefetch(&slots[home_slot(hashes[row + PREFETCH_DISTANCE], capacity)]);
        } else if (found[row] != NONE) {
            later_rows[row - firsts] = row;
            later_keys[row - firsts] = found[row];
            continue;
        }
        const uint64_t hash = hashes[row];
        for (uint64_t place = home_slot(hash, capacity);; place = (place + 1) & (capacity - 1)) {
            const int32_t number = slots[place].number - 1;
            if (number < 0) {
                first_rows[firsts++] = row;
                slots[place] = (Slot){hash, (int32_t)known->count + firsts};
                break;
            }
            if (slots[place].hash == hash &&
                (!compares || is_same_key(known, keys, first_rows, number, row))) {
                later_rows[row - firsts] = row;
                later_keys[row - firsts] = number;
                break;
            }
        }
    }
    return (KeyMatches){first_rows, firsts, later_rows, later_keys, count - firsts};
}

static KeyMatches match_keys(KeyTable *table, Arena *arena, const Column *keys) {
    const Column *known = column_buffer_view(table->keys);
    const bool plain_integers = keys->type->kind == TYPE_INT && !keys->nulls && !known->nulls;
    const uint64_t capacity = slots_needed(table, (uint64_t)(known->count + keys->count));
    if (capacity != table->capacity) {
        if (plain_integers && (have_places(table, keys) || make_places(table, keys))) {
            return match_by_place(table, arena, keys);
        }
        resize(table, capacity);
    }
    uint64_t *hashes = ARENA_TAKE(arena, uint64_t, keys->count + PREFETCH_DISTANCE);
    column_hash(keys, hashes);
    memset(hashes + keys->count, 0, sizeof *hashes * PREFETCH_DISTANCE);
    return plain_integers || all_are_known_by_hash(keys) ? match(table, arena, keys, hashes, false)
                                                         : match(table, arena, keys, hashes, true);
}

KeyMatches key_table_add(KeyTable *table, Arena *arena, const Column *keys) {
    const KeyMatches matches = match_keys(table, arena, keys);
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
