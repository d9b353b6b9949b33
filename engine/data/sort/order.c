// A key is read as a series of 64-bit words that order as it does. Each row becomes one item, the leading
// bits of its word above its row number, and the items are radix sorted. Rows that tie go on to the bits that
// did not fit, then to the next word.
#include "engine/data/sort/order.h"

#include "engine/base/huge_pages.h"
#include "engine/data/cells.h"
#include "engine/data/sort/radix.h"

enum {
    FEW_ROWS = 6,
    DEEPEST_TIES = 100, // keys that are prefixes of each other would otherwise overflow the stack
    FEWEST_WORDS_SQUEEZED = 2048,
    BYTE_VALUES = 256,
    TEXT_WORD_BYTES = 7, // the last byte says how many bytes are left, up to 8
};

typedef enum {
    STEP_NULLS,
    STEP_CELLS,
} StepKind;

typedef struct {
    StepKind kind;
    const Column *column;
    guint after_null; // the step that follows for null rows
} Step;

typedef struct {
    guint step;
    size_t offset; // in a string, bytes; in an array, words
    int depth;     // of the ties within ties that led here
} Cursor;

typedef struct {
    const Column *keys;
    bool descending;
    GArray *steps;
    unsigned row_bits;
    uint64_t row_mask;
} Sort;

static void add_steps(GArray *steps, const Column *column) {
    const guint first = steps->len;
    if (column->nulls) {
        g_array_append_vals(steps, &(Step){STEP_NULLS, column, 0}, 1);
    }
    if (column->type->kind == TYPE_TUPLE) {
        for (int32_t i = 0; i < column->type->child_count; i++) {
            add_steps(steps, &column->children[i]);
        }
    } else if (column->type->kind != TYPE_NULL) {
        g_array_append_vals(steps, &(Step){STEP_CELLS, column, 0}, 1);
    }
    if (column->nulls) {
        g_array_index(steps, Step, first).after_null = steps->len;
    }
}

static inline uint64_t text_word(Text text, size_t offset) {
    const size_t left = text.length - offset;
    uint64_t bytes;
    if (left > TEXT_WORD_BYTES) {
        memcpy(&bytes, text.bytes + offset, sizeof bytes);
        return (GUINT64_FROM_BE(bytes) & ~0xFFULL) | (TEXT_WORD_BYTES + 1);
    }
    return __builtin_bswap64(load_short_bytes(text.bytes + offset, left)) | left;
}

// An array of integers has two words for each item: whether it is there, and its value.
static inline uint64_t array_word(const Column *arrays, uint64_t row, size_t offset) {
    const Span span = arrays->spans[row];
    const int64_t item = (int64_t)(offset / 2);
    return offset % 2 ? (uint64_t)arrays->children->ints[span.start + item] ^ 1ULL << 63U
                      : item < span.length;
}

static bool has_words(const Step *step) {
    const Column *column = step->column;
    return step->kind == STEP_NULLS || column->type->kind != TYPE_ARRAY ||
           (column->children->type->kind == TYPE_INT && !column->children->nulls);
}

static void read_words(const Sort *sort, Cursor cursor, const uint64_t *items, uint64_t *words,
                       int64_t count) {
    const Step *step = &g_array_index(sort->steps, Step, cursor.step);
    const Column column = *step->column;
    const uint64_t rows = sort->row_mask;
    const uint64_t flip = sort->descending ? UINT64_MAX : 0;
    if (step->kind == STEP_NULLS || column.type->kind == TYPE_BOOL) {
        for (int64_t i = 0; i < count; i++) {
            const uint64_t row = items[i] & rows;
            words[i] = flip ^ (step->kind == STEP_NULLS ? !column.nulls[row] : column.bools[row]);
        }
    } else if (column.type->kind == TYPE_INT) {
        for (int64_t i = 0; i < count; i++) {
            words[i] = flip ^ (uint64_t)column.ints[items[i] & rows] ^ 1ULL << 63U;
        }
    } else if (column.type->kind == TYPE_DOUBLE) {
        for (int64_t i = 0; i < count; i++) {
            words[i] = flip ^ ordered_double_bits(column.reals[items[i] & rows]);
        }
    } else if (column.type->kind == TYPE_ARRAY) {
        for (int64_t i = 0; i < count; i++) {
            words[i] = flip ^ array_word(&column, items[i] & rows, cursor.offset);
        }
    } else {
        for (int64_t i = 0; i < count; i++) {
            words[i] = flip ^ text_word(column.texts[items[i] & rows], cursor.offset);
        }
    }
}

// Where to read on for the rows whose word is the same as this item's.
static Cursor advance(const Sort *sort, Cursor cursor, uint64_t item) {
    const Step *step = &g_array_index(sort->steps, Step, cursor.step);
    const uint64_t row = item & sort->row_mask;
    if (step->kind == STEP_NULLS) {
        return (Cursor){step->column->nulls[row] ? step->after_null : cursor.step + 1, 0, cursor.depth};
    }
    if (step->column->type->kind == TYPE_STRING &&
        step->column->texts[row].length - cursor.offset > TEXT_WORD_BYTES) {
        return (Cursor){cursor.step, cursor.offset + TEXT_WORD_BYTES, cursor.depth};
    }
    if (step->column->type->kind == TYPE_ARRAY &&
        (int64_t)(cursor.offset / 2) < step->column->spans[row].length) {
        return (Cursor){cursor.step, cursor.offset + 1, cursor.depth};
    }
    return (Cursor){cursor.step + 1, 0, cursor.depth};
}

// Passes over the bytes that all the strings share in one sweep, and returns the offset after them.
static size_t skip_shared_bytes(const Sort *sort, Cursor cursor, const uint64_t *items, int64_t count) {
    const Text *texts = g_array_index(sort->steps, Step, cursor.step).column->texts;
    const Text first = texts[items[0] & sort->row_mask];
    const size_t start = cursor.offset;
    size_t end = first.length;
    for (int64_t i = 1; i < count && end > start; i++) {
        const Text text = texts[items[i] & sort->row_mask];
        end = MIN(end, text.length);
        if (compare_bytes(text.bytes + start, first.bytes + start, end - start) != 0) {
            for (end = start; text.bytes[end] == first.bytes[end];) {
                end++;
            }
        }
    }
    return end;
}

// Text uses few of a byte's values. Numbering those that occur at each place keeps the order in far fewer
// bits, which saves passes and ties.
G_GNUC_NO_INLINE static void squeeze_words(uint64_t *words, int64_t count) {
    uint64_t worth[sizeof *words][BYTE_VALUES] = {0};
    for (int64_t i = 0; i < count; i++) {
        const uint64_t word = words[i];
#pragma GCC unroll 8
        for (size_t place = 0; place < sizeof word; place++) {
            worth[place][(uint8_t)(word >> 8 * place)] = 1;
        }
    }
    uint64_t unit = 1;
    for (size_t place = 0; place < sizeof *words; place++) {
        uint64_t below = 0;
        for (size_t byte = 0; byte < BYTE_VALUES; byte++) {
            const uint64_t occurs = worth[place][byte];
            worth[place][byte] = below;
            below += occurs * unit;
        }
        unit = below;
    }
    for (int64_t i = 0; i < count; i++) {
        uint64_t sum = 0;
#pragma GCC unroll 8
        for (size_t place = 0; place < sizeof sum; place++) {
            sum += worth[place][(uint8_t)(words[i] >> 8 * place)];
        }
        words[i] = sum;
    }
}

static int compare_items(const void *a, const void *b, void *context) {
    const Sort *sort = context;
    const int order = column_compare(sort->keys, (int64_t)(*(const uint64_t *)a & sort->row_mask), sort->keys,
                                     (int64_t)(*(const uint64_t *)b & sort->row_mask));
    return sort->descending ? -order : order;
}

static void sort_by_comparing(const Sort *sort, uint64_t *items, int64_t count) {
    if (count > FEW_ROWS) {
        g_qsort_with_data(items, (int)count, sizeof *items, compare_items, (void *)sort);
        return;
    }
    for (int64_t i = 1; i < count; i++) {
        const uint64_t item = items[i];
        int64_t place = i;
        for (; place > 0 && compare_items(&items[place - 1], &item, (void *)sort) > 0; place--) {
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

static void sort_from(const Sort *sort, Cursor cursor, uint64_t *items, uint64_t *spare, int64_t count);

static void sort_ties(const Sort *sort, Cursor cursor, bool word_is_used_up, uint64_t *items, uint64_t *spare,
                      int64_t count) {
    const Step *step = &g_array_index(sort->steps, Step, cursor.step);
    if (word_is_used_up && cursor.step + 1 == sort->steps->len &&
        type_kind_is_fixed_width(step->column->type->kind)) {
        return;
    }
    cursor.depth++;
    for (int64_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && (items[end] ^ items[start]) <= sort->row_mask) {
            end++;
        }
        if (end - start > 1) {
            sort_from(sort, word_is_used_up ? advance(sort, cursor, items[start]) : cursor, items + start,
                      spare + start, end - start);
        }
    }
}

// The items are in row order, and their keys are the same up to the cursor.
static void sort_from(const Sort *sort, Cursor cursor, uint64_t *items, uint64_t *spare, int64_t count) {
    while (cursor.step < sort->steps->len) {
        const Step *step = &g_array_index(sort->steps, Step, cursor.step);
        if (count <= FEW_ROWS || !has_words(step) || cursor.depth > DEEPEST_TIES) {
            sort_by_comparing(sort, items, count);
            return;
        }
        const bool is_text = step->kind == STEP_CELLS && step->column->type->kind == TYPE_STRING;
        cursor.offset = is_text ? skip_shared_bytes(sort, cursor, items, count) : cursor.offset;
        read_words(sort, cursor, items, spare, count);
        if (is_text && count >= FEWEST_WORDS_SQUEEZED) {
            squeeze_words(spare, count);
        }
        const WordRange spread = measure_words(spare, count, 0);
        if (spread.bits == 0) {
            cursor = advance(sort, cursor, items[0]);
            continue;
        }
        const unsigned row_bits = sort->row_bits;
        const uint64_t row_mask = sort->row_mask;
        const unsigned kept_bits = MIN(spread.bits, 64 - row_bits);
        const unsigned shift = spread.unused_bits + spread.bits - kept_bits;
        for (int64_t i = 0; i < count; i++) {
            items[i] = (spare[i] - spread.least) >> shift << row_bits | (items[i] & row_mask);
        }
        if (!spread.ascending) {
            radix_sort(items, spare, items, count, row_bits, row_bits + kept_bits);
        }
        sort_ties(sort, cursor, kept_bits == spread.bits, items, spare, count);
        return;
    }
}

int32_t *sorted_order(const Column *keys, bool descending) {
    const int64_t count = keys->count;
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    add_steps(steps, keys);
    const unsigned row_bits = bit_length((uint64_t)count);
    const Sort sort = {keys, descending, steps, row_bits, (1ULL << row_bits) - 1};
    const size_t size = sizeof(uint64_t) * (size_t)count;
    g_autofree uint64_t *items = prefer_huge_pages(g_malloc(size), size);
    void *spare = prefer_huge_pages(g_malloc(size), size);
    for (int64_t row = 0; row < count; row++) {
        items[row] = (uint64_t)row;
    }
    sort_from(&sort, (Cursor){0}, items, spare, count);
    int32_t *order = g_renew(int32_t, spare, count);
    for (int64_t i = 0; i < count; i++) {
        order[i] = (int32_t)(items[i] & sort.row_mask);
    }
    return order;
}

const uint64_t *leading_words(Arena *arena, const Column *keys) {
    const Column first = *keys;
    const TypeKind kind = first.nulls ? TYPE_NULL : first.type->kind;
    if (kind == TYPE_TUPLE) {
        return leading_words(arena, first.children);
    }
    if (kind != TYPE_INT && kind != TYPE_DOUBLE && kind != TYPE_STRING) {
        return NULL;
    }
    uint64_t *restrict words = ARENA_TAKE(arena, uint64_t, first.count);
    for (int64_t row = 0; row < first.count; row++) {
        words[row] = kind == TYPE_INT      ? (uint64_t)first.ints[row] ^ 1ULL << 63U
                     : kind == TYPE_DOUBLE ? ordered_double_bits(first.reals[row])
                                           : text_word(first.texts[row], 0);
    }
    return words;
}
