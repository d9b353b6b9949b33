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

static const char *take(const char **cursor, size_t length) {
    *cursor += length;
    return *cursor - length;
}

static void take_into(const char **cursor, void *to, size_t length) {
    if (length) {
        memcpy(to, take(cursor, length), length);
    }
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
    const uint8_t width = range ? (uint8_t)((64 - __builtin_clzll(range) + 7) / 8) : 0;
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

static void decode_integers(const char **cursor, int64_t *integers, int64_t count) {
    uint64_t least;
    take_into(cursor, &least, sizeof least);
    const size_t width = (uint8_t)*take(cursor, 1);
    if (width == 0) {
        for (int64_t i = 0; i < count; i++) {
            integers[i] = (int64_t)least;
        }
        return;
    }
    const char *bytes = take(cursor, width * (size_t)count + PADDING);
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

static void encode_column(GString *out, Arena *scratch, const Column *column) {
    const TypeKind kind = column->type->kind;
    if (kind == TYPE_NULL) {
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

static const int64_t *decode_lengths(Arena *arena, const char **cursor, int64_t count) {
    int64_t *lengths = ARENA_TAKE(arena, int64_t, count);
    decode_integers(cursor, lengths, count);
    return lengths;
}

// Fills in a column that column_new made.
static void decode_column(Arena *arena, const char **cursor, Column *column) {
    const TypeKind kind = column->type->kind;
    const int64_t count = column->count;
    if (kind != TYPE_NULL && *take(cursor, 1)) {
        column->nulls = arena_copy(arena, take(cursor, (size_t)count), (size_t)count);
    }
    if (kind == TYPE_INT) {
        decode_integers(cursor, column->ints, count);
    } else if (kind == TYPE_STRING) {
        const int64_t *lengths = decode_lengths(arena, cursor, count);
        const char *bytes = *cursor;
        for (int64_t row = 0; row < count; row++) {
            column->texts[row] = (Text){take(&bytes, (size_t)lengths[row]), (size_t)lengths[row]};
        }
        *cursor = bytes;
    } else if (kind == TYPE_ARRAY) {
        const int64_t *lengths = decode_lengths(arena, cursor, count);
        int64_t total = 0;
        for (int64_t row = 0; row < count; row++) {
            column->spans[row] = (Span){total, lengths[row]};
            total += lengths[row];
        }
        column->children[0] = column_new(arena, column->type->children[0], total);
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

Batch batch_decode(Arena *arena, const char *payload, const Type *key, const Type *value) {
    int32_t count;
    take_into(&payload, &count, sizeof count);
    Batch batch = {column_new(arena, key, count), column_new(arena, value, count)};
    decode_column(arena, &payload, &batch.key);
    decode_column(arena, &payload, &batch.value);
    return batch;
}
