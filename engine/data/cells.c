#include "engine/data/cells.h"

enum {
    PREFETCH_DISTANCE = 24
};

static inline void gather_sized(char *to, const char *from, size_t size, const int32_t *rows, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        memcpy(to + (size_t)i * size, from + (size_t)rows[i] * size, size);
    }
}

void cells_gather(void *to, const void *from, size_t cell_size, const int32_t *rows, int64_t count) {
    if (cell_size == 0 || count == 0) {
        return;
    }
    if (!rows) {
        memcpy(to, from, cell_size * (size_t)count);
    } else if (cell_size == sizeof(int64_t)) {
        gather_sized(to, from, sizeof(int64_t), rows, count);
    } else if (cell_size == sizeof(Text)) {
        gather_sized(to, from, sizeof(Text), rows, count);
    } else {
        gather_sized(to, from, 1, rows, count);
    }
}

void column_prefetch_texts(const Column *column) {
    for (int64_t row = 0; column->type->kind == TYPE_STRING && row < column->count; row++) {
        __builtin_prefetch(column->texts[row].bytes, 0, 2);
        __builtin_prefetch(column->texts[row].bytes + column->texts[row].length, 0, 2);
    }
    for (int32_t field = 0; column->type->kind == TYPE_TUPLE && field < column->type->child_count; field++) {
        column_prefetch_texts(&column->children[field]);
    }
}

size_t texts_move_to(Arena *arena, Text *texts, int64_t count) {
    size_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        total += texts[i].length;
    }
    char *bytes = total ? arena_take(arena, total) : "";
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(texts[MIN(i + PREFETCH_DISTANCE, count - 1)].bytes);
        copy_bytes(bytes, texts[i].bytes, texts[i].length);
        texts[i].bytes = bytes;
        bytes += texts[i].length;
    }
    return total;
}

Column spans_items(Arena *arena, const Column *items, const Span *spans, int64_t count) {
    const int64_t start = count ? spans[0].start : 0;
    int64_t total = 0;
    bool contiguous = true;
    for (int64_t i = 0; i < count; i++) {
        contiguous &= spans[i].start == start + total;
        total += spans[i].length;
    }
    if (contiguous) {
        return column_slice(arena, items, start, total);
    }
    if (!items->nulls && !items->type->child_count && items->type->kind != TYPE_NULL) {
        const size_t size = column_cell_size(items->type->kind);
        const Column flat = column_new(arena, items->type, total);
        char *to = flat.cells;
        for (const Span *span = spans; span < spans + count; to += size * (size_t)span++->length) {
            if (span->length) {
                copy_bytes(to, (const char *)items->cells + size * (size_t)span->start,
                           size * (size_t)span->length);
            }
        }
        return flat;
    }
    int32_t *rows = ARENA_TAKE(arena, int32_t, total);
    int32_t *next = rows;
    for (int64_t i = 0; i < count; i++) {
        for (int64_t item = 0; item < spans[i].length; item++) {
            *next++ = (int32_t)(spans[i].start + item);
        }
    }
    return column_gather(arena, items, rows, total);
}

void spans_pack(Span *spans, int64_t count, int64_t start) {
    for (int64_t i = 0; i < count; i++) {
        spans[i].start = start;
        start += spans[i].length;
    }
}
