#include "engine/shuffle/codec.h"

#include "engine/data/cells.h"

static char *extend(GString *out, size_t length) {
    const size_t start = out->len;
    return g_string_set_size(out, start + length)->str + start;
}

static void put(GString *out, const void *bytes, size_t length) {
    if (length) {
        memcpy(extend(out, length), bytes, length);
    }
}

// After the first mistake nothing more is taken, and the columns are not to be looked at.
typedef struct {
    const char *next, *end;
    bool damaged;
} Cursor;

static const char *take(Cursor *cursor, size_t length) {
    cursor->damaged |= length > (size_t)(cursor->end - cursor->next);
    if (cursor->damaged) {
        return NULL;
    }
    cursor->next += length;
    return cursor->next - length;
}

static void take_into(Cursor *cursor, void *to, size_t length) {
    const char *bytes = take(cursor, length);
    if (bytes && length) {
        memcpy(to, bytes, length);
    }
}

static uint8_t take_byte(Cursor *cursor) {
    uint8_t byte = 0;
    take_into(cursor, &byte, 1);
    return byte;
}

// Other code counts and indexes with these, so each is 0 or 1 whatever was stored.
static void take_flags(Cursor *cursor, uint8_t *flags, int64_t count) {
    const char *bytes = take(cursor, (size_t)count);
    for (int64_t i = 0; bytes && i < count; i++) {
        flags[i] = bytes[i] != 0;
    }
}

// A longer column takes at least a byte a row, even if it is constant, which bounds what a count can
// allocate.
enum {
    MOST_FREE_ROWS = 16 * 1024
};

static Column take_column(Arena *arena, Cursor *cursor, const Type *type, int64_t count) {
    cursor->damaged |= count < 0 || count > MAX(MOST_FREE_ROWS, cursor->end - cursor->next);
    return column_new(arena, type, cursor->damaged ? 0 : count);
}

// Integers are stored as distances from the smallest, in as many bytes as the largest distance needs. Each is
// moved as a whole word, which the padding after the last one allows.
enum {
    PADDING = sizeof(uint64_t) - 1
};

static void encode_integers(GString *out, const int64_t *integers, int64_t count) {
    int64_t least = count ? integers[0] : 0;
    int64_t greatest = least;
    for (int64_t i = 0; i < count; i++) {
        least = MIN(least, integers[i]);
        greatest = MAX(greatest, integers[i]);
    }
    const uint64_t range = (uint64_t)greatest - (uint64_t)least;
    const uint8_t width = range ? (uint8_t)((64 - __builtin_clzll(range) + 7) / 8) : count > MOST_FREE_ROWS;
    put(out, &least, sizeof least);
    put(out, &width, 1);
    if (width) {
        char *bytes = extend(out, width * (size_t)count + PADDING);
        memset(bytes + width * (size_t)count, 0, PADDING);
        for (int64_t i = 0; i < count; i++) {
            const uint64_t word = GUINT64_TO_LE((uint64_t)integers[i] - (uint64_t)least);
            memcpy(bytes + width * (size_t)i, &word, sizeof word);
        }
    }
}

static void decode_integers(Cursor *cursor, int64_t *integers, int64_t count) {
    uint64_t least = 0;
    take_into(cursor, &least, sizeof least);
    const size_t width = take_byte(cursor);
    cursor->damaged |= width > sizeof least;
    const char *bytes = width ? take(cursor, width * (size_t)count + PADDING) : NULL;
    if (!bytes) {
        for (int64_t i = 0; i < count; i++) {
            integers[i] = (int64_t)least;
        }
        return;
    }
    const uint64_t mask = UINT64_MAX >> (64 - 8 * width);
    for (int64_t i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, bytes + width * (size_t)i, sizeof word);
        integers[i] = (int64_t)(least + (GUINT64_FROM_LE(word) & mask));
    }
}

static void encode_texts(GString *out, Arena *scratch, const Column *column) {
    int64_t *lengths = ARENA_TAKE(scratch, int64_t, column->count);
    size_t total = 0;
    for (int64_t row = 0; row < column->count; row++) {
        lengths[row] = column_is_null(column, row) ? 0 : (int64_t)column->texts[row].length;
        total += (size_t)lengths[row];
    }
    encode_integers(out, lengths, column->count);
    char *bytes = extend(out, total);
    for (int64_t row = 0; row < column->count; row++) {
        copy_bytes(bytes, column->texts[row].bytes, (size_t)lengths[row]);
        bytes += lengths[row];
    }
}

static void encode_column(GString *out, Arena *scratch, const Column *column);

static void encode_arrays(GString *out, Arena *scratch, const Column *column) {
    int64_t *lengths = ARENA_TAKE(scratch, int64_t, column->count);
    for (int64_t row = 0; row < column->count; row++) {
        lengths[row] = column->spans[row].length;
    }
    encode_integers(out, lengths, column->count);
    const Column items = spans_items(scratch, column->children, column->spans, column->count);
    encode_column(out, scratch, &items);
}

static size_t null_column_bytes(int64_t count) {
    return count > MOST_FREE_ROWS ? (size_t)count : 0;
}

static void encode_column(GString *out, Arena *scratch, const Column *column) {
    const TypeKind kind = column->type->kind;
    if (kind == TYPE_NULL) {
        memset(extend(out, null_column_bytes(column->count)), 0, null_column_bytes(column->count));
        return;
    }
    const uint8_t has_nulls = column->nulls && memchr(column->nulls, 1, (size_t)column->count);
    put(out, &has_nulls, 1);
    put(out, column->nulls, has_nulls ? (size_t)column->count : 0);
    if (kind == TYPE_INT) {
        encode_integers(out, column->ints, column->count);
    } else if (kind == TYPE_STRING) {
        encode_texts(out, scratch, column);
    } else if (kind == TYPE_ARRAY) {
        encode_arrays(out, scratch, column);
    } else {
        put(out, column->cells, column_cell_size(kind) * (size_t)column->count);
        for (int32_t i = 0; i < column->type->child_count; i++) {
            encode_column(out, scratch, &column->children[i]);
        }
    }
}

static const int64_t *decode_lengths(Arena *arena, Cursor *cursor, int64_t count) {
    int64_t *lengths = ARENA_TAKE(arena, int64_t, count);
    decode_integers(cursor, lengths, count);
    return lengths;
}

// A damaged length is cut to 32 bits, so that no sum overflows. It is the total that is checked.
static void decode_texts(Arena *arena, Cursor *cursor, Column *column) {
    const int64_t *lengths = decode_lengths(arena, cursor, column->count);
    const size_t left = (size_t)(cursor->end - cursor->next);
    const char *bytes = cursor->next;
    size_t total = 0;
    for (int64_t row = 0, count = column->count; row < count && total <= left; row++) {
        column->texts[row] = (Text){bytes + total, (uint32_t)lengths[row]};
        total += (uint32_t)lengths[row];
    }
    take(cursor, total);
}

static void decode_spans(Arena *arena, Cursor *cursor, Column *column) {
    const int64_t *lengths = decode_lengths(arena, cursor, column->count);
    int64_t total = 0;
    for (int64_t row = 0, count = column->count; row < count; row++) {
        column->spans[row] = (Span){total, (uint32_t)lengths[row]};
        total += (uint32_t)lengths[row];
    }
    column->children[0] = take_column(arena, cursor, column->type->children[0], total);
}

// Fills in a column that take_column made.
static void decode_column(Arena *arena, Cursor *cursor, Column *column) {
    const TypeKind kind = column->type->kind;
    const int64_t count = column->count;
    if (kind != TYPE_NULL && take_byte(cursor)) {
        column->nulls = arena_take(arena, (size_t)count);
        take_flags(cursor, column->nulls, count);
    }
    if (kind == TYPE_INT) {
        decode_integers(cursor, column->ints, count);
    } else if (kind == TYPE_STRING) {
        decode_texts(arena, cursor, column);
    } else if (kind == TYPE_ARRAY) {
        decode_spans(arena, cursor, column);
    } else if (kind == TYPE_BOOL) {
        take_flags(cursor, column->bools, count);
    } else if (kind == TYPE_NULL) {
        take(cursor, null_column_bytes(count));
    } else {
        take_into(cursor, column->cells, column_cell_size(kind) * (size_t)count);
    }
    for (int32_t i = 0; i < column->type->child_count; i++) {
        decode_column(arena, cursor, &column->children[i]);
    }
}

void batch_encode(GString *out, Arena *scratch, const Batch *batch) {
    const int32_t count = (int32_t)batch->key.count;
    put(out, &count, sizeof count);
    encode_column(out, scratch, &batch->key);
    encode_column(out, scratch, &batch->value);
}

bool batch_decode(Arena *arena, Text payload, const Type *key, const Type *value, Batch *batch) {
    Cursor cursor = {.next = payload.bytes, .end = payload.bytes + payload.length};
    int32_t count = 0;
    take_into(&cursor, &count, sizeof count);
    batch->key = take_column(arena, &cursor, key, count);
    batch->value = take_column(arena, &cursor, value, count);
    decode_column(arena, &cursor, &batch->key);
    decode_column(arena, &cursor, &batch->value);
    return !cursor.damaged && cursor.next == cursor.end;
}
