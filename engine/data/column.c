#include "engine/data/column.h"

#include "engine/data/cells.h"

size_t column_cell_size(TypeKind kind) {
    static const size_t SIZES[] = {
        [TYPE_NULL] = 0,
        [TYPE_BOOL] = 1,
        [TYPE_INT] = sizeof(int64_t),
        [TYPE_DOUBLE] = sizeof(double),
        [TYPE_STRING] = sizeof(Text),
        [TYPE_ARRAY] = sizeof(Span),
        [TYPE_TUPLE] = 0,
    };
    return SIZES[kind];
}

static int32_t field_count(const Type *type) {
    return type->kind == TYPE_TUPLE ? type->child_count : 0;
}

static uint8_t *all_null(Arena *arena, int64_t count) {
    return memset(arena_take(arena, (size_t)count), 1, (size_t)count);
}

// Room for the cells and the children, with nothing filled in.
static Column shell(Arena *arena, const Type *type, int64_t count) {
    const size_t cell_size = column_cell_size(type->kind);
    return (Column){
        .type = type,
        .count = count,
        .cells = cell_size ? arena_take(arena, cell_size * (size_t)count) : NULL,
        .children = type->child_count ? ARENA_TAKE(arena, Column, type->child_count) : NULL,
    };
}

Column column_new(Arena *arena, const Type *type, int64_t count) {
    Column column = shell(arena, type, count);
    for (int32_t i = 0; i < type->child_count; i++) {
        column.children[i] = column_new(arena, type->children[i], type->kind == TYPE_TUPLE ? count : 0);
    }
    if (type->kind == TYPE_NULL) {
        column.nulls = all_null(arena, count);
    }
    return column;
}

Column column_of_nulls(Arena *arena, const Type *type, int64_t count) {
    Column column = shell(arena, type, count);
    column.nulls = all_null(arena, count);
    for (int32_t i = 0; i < type->child_count; i++) {
        column.children[i] = column_of_nulls(arena, type->children[i], type->kind == TYPE_TUPLE ? count : 0);
    }
    if (type->kind == TYPE_STRING) {
        for (int64_t row = 0; row < count; row++) {
            column.texts[row] = (Text){"", 0};
        }
    } else if (column.cells) {
        memset(column.cells, 0, column_cell_size(type->kind) * (size_t)count);
    }
    return column;
}

Column column_of_fields(Arena *arena, const Type *tuple, const Column *fields) {
    return (Column){
        .type = tuple,
        .count = fields[0].count,
        .children = arena_copy(arena, fields, sizeof *fields * (size_t)tuple->child_count),
    };
}

// Takes over `nulls`, and adds the column's own to them.
static void add_nulls(Column *column, uint8_t *nulls) {
    for (int64_t row = 0; column->nulls && row < column->count; row++) {
        nulls[row] |= column->nulls[row];
    }
    column->nulls = nulls;
}

Column column_tuple_field(Arena *arena, const Column *tuple, int32_t field) {
    Column column = tuple->children[field];
    if (tuple->nulls && tuple->count) {
        add_nulls(&column, arena_copy(arena, tuple->nulls, (size_t)tuple->count));
    }
    return column;
}

int32_t column_rows_where(const Column *flags, bool wanted, int32_t *restrict rows) {
    const Column in = *flags;
    if (wanted && !in.nulls && !memchr(in.bools, 1, (size_t)in.count)) {
        return 0;
    }
    int32_t count = 0;
    for (int32_t row = 0; row < in.count; row++) {
        rows[count] = row;
        count += (!column_is_null(&in, row) && in.bools[row]) == wanted;
    }
    return count;
}

Column column_slice(Arena *arena, const Column *column, int64_t start, int64_t count) {
    Column slice = *column;
    slice.count = count;
    if (column->nulls) {
        slice.nulls += start;
    }
    if (column->cells) {
        slice.cells = (char *)column->cells + column_cell_size(column->type->kind) * (size_t)start;
    }
    if (column->type->kind == TYPE_TUPLE) {
        slice.children = ARENA_TAKE(arena, Column, column->type->child_count);
        for (int32_t i = 0; i < column->type->child_count; i++) {
            slice.children[i] = column_slice(arena, &column->children[i], start, count);
        }
    }
    return slice;
}

// The same children, with cells and nulls of its own.
static Column gather_cells(Arena *arena, const Column *column, const int32_t *rows, int64_t count) {
    Column result = shell(arena, column->type, count);
    cells_gather(result.cells, column->cells, column_cell_size(column->type->kind), rows, count);
    if (column->type->kind == TYPE_NULL) {
        result.nulls = all_null(arena, count);
    } else if (column->nulls) {
        result.nulls = arena_take(arena, (size_t)count);
        cells_gather(result.nulls, column->nulls, 1, rows, count);
    }
    for (int32_t i = 0; i < column->type->child_count; i++) {
        result.children[i] = column->children[i];
    }
    return result;
}

Column column_gather(Arena *arena, const Column *column, const int32_t *rows, int64_t count) {
    Column result = gather_cells(arena, column, rows, count);
    for (int32_t i = 0; i < field_count(column->type); i++) {
        result.children[i] = column_gather(arena, &column->children[i], rows, count);
    }
    return result;
}

// So that a null takes no room, whatever row it was gathered from.
static void empty_rows(Column *column, const uint8_t *emptied) {
    const TypeKind kind = column->type->kind;
    for (int64_t row = 0; kind == TYPE_STRING && row < column->count; row++) {
        column->texts[row].length *= !emptied[row];
    }
    for (int64_t row = 0; kind == TYPE_ARRAY && row < column->count; row++) {
        column->spans[row].length *= !emptied[row];
    }
    for (int32_t i = 0; i < field_count(column->type); i++) {
        empty_rows(&column->children[i], emptied);
    }
}

Column column_gather_or_null(Arena *arena, const Column *column, const int32_t *rows, int64_t count) {
    int32_t any = 0;
    for (int64_t i = 0; i < count; i++) {
        any |= rows[i];
    }
    if (any >= 0) {
        return column_gather(arena, column, rows, count);
    }
    if (column->count == 0) {
        return column_of_nulls(arena, column->type, count);
    }
    int32_t *present = ARENA_TAKE(arena, int32_t, count);
    uint8_t *nulls = arena_take(arena, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        nulls[i] = rows[i] < 0;
        present[i] = MAX(rows[i], 0);
    }
    Column result = column_gather(arena, column, present, count);
    empty_rows(&result, nulls);
    add_nulls(&result, nulls);
    return result;
}

Column column_repeat(Arena *arena, const Column *column, int64_t row, int64_t count) {
    int32_t *rows = ARENA_TAKE(arena, int32_t, count);
    for (int64_t i = 0; i < count; i++) {
        rows[i] = (int32_t)row;
    }
    return column_gather(arena, column, rows, count);
}

static void concat_children(Arena *arena, Column *result, const Column *columns, int32_t count) {
    Column *parts = ARENA_TAKE(arena, Column, count);
    for (int32_t field = 0; field < field_count(result->type); field++) {
        for (int32_t i = 0; i < count; i++) {
            parts[i] = columns[i].children[field];
        }
        result->children[field] = column_concat(arena, parts, count);
    }
    if (result->type->kind == TYPE_ARRAY) {
        for (int32_t i = 0; i < count; i++) {
            parts[i] = spans_items(arena, columns[i].children, columns[i].spans, columns[i].count);
        }
        result->children[0] = column_concat(arena, parts, count);
        spans_pack(result->spans, result->count, 0);
    }
}

Column column_concat(Arena *arena, const Column *columns, int32_t count) {
    if (count == 1) {
        return columns[0];
    }
    int64_t total = 0;
    bool has_nulls = false;
    for (int32_t i = 0; i < count; i++) {
        total += columns[i].count;
        has_nulls |= columns[i].nulls != NULL;
    }
    Column result = shell(arena, columns[0].type, total);
    result.nulls = has_nulls ? arena_alloc(arena, (size_t)total) : NULL;
    const size_t size = column_cell_size(result.type->kind);
    size_t start = 0;
    for (int32_t i = 0; i < count; i++) {
        if (size) {
            cells_gather((char *)result.cells + start * size, columns[i].cells, size, NULL, columns[i].count);
        }
        if (columns[i].nulls) {
            cells_gather(result.nulls + start, columns[i].nulls, 1, NULL, columns[i].count);
        }
        start += (size_t)columns[i].count;
    }
    if (result.type->child_count) {
        concat_children(arena, &result, columns, count);
    }
    return result;
}

Column column_widen(Arena *arena, const Column *column, const Type *type) {
    if (type_equal(column->type, type)) {
        return *column;
    }
    if (column->type->kind == TYPE_NULL) {
        return column_of_nulls(arena, type, column->count);
    }
    Column result = *column;
    result.type = type;
    if (type->kind == TYPE_DOUBLE) {
        result.reals = ARENA_TAKE(arena, double, column->count);
        for (int64_t row = 0; row < column->count; row++) {
            result.reals[row] = (double)column->ints[row];
        }
        return result;
    }
    result.children = ARENA_TAKE(arena, Column, type->child_count);
    for (int32_t i = 0; i < type->child_count; i++) {
        result.children[i] = column_widen(arena, &column->children[i], type->children[i]);
    }
    return result;
}

Column column_copy(Arena *arena, const Column *column) {
    Column copy = gather_cells(arena, column, NULL, column->count);
    if (column->type->kind == TYPE_STRING) {
        texts_move_to(arena, copy.texts, copy.count);
    } else if (column->type->kind == TYPE_ARRAY) {
        copy.children[0] = spans_items(arena, column->children, column->spans, column->count);
        spans_pack(copy.spans, copy.count, 0);
    }
    for (int32_t i = 0; i < column->type->child_count; i++) {
        copy.children[i] = column_copy(arena, &copy.children[i]);
    }
    return copy;
}

int64_t column_range_size(const Column *column, int64_t start, int64_t count) {
    int64_t size = count * (int64_t)MAX(column_cell_size(column->type->kind), 1);
    if (column->type->kind == TYPE_STRING) {
        for (int64_t row = start; row < start + count; row++) {
            size += (int64_t)column->texts[row].length;
        }
    } else if (column->type->kind == TYPE_ARRAY) {
        for (int64_t row = start; row < start + count; row++) {
            size += column_range_size(column->children, column->spans[row].start, column->spans[row].length);
        }
    }
    for (int32_t i = 0; i < field_count(column->type); i++) {
        size += column_range_size(&column->children[i], start, count);
    }
    return size;
}

int64_t column_size(const Column *column) {
    return column_range_size(column, 0, column->count);
}

Batch batch_slice(Arena *arena, const Batch *batch, int64_t start, int64_t count) {
    return (Batch){column_slice(arena, &batch->key, start, count),
                   column_slice(arena, &batch->value, start, count)};
}

Batch batch_gather(Arena *arena, const Batch *batch, const int32_t *rows, int64_t count) {
    return (Batch){column_gather(arena, &batch->key, rows, count),
                   column_gather(arena, &batch->value, rows, count)};
}

int64_t batch_size(const Batch *batch) {
    return column_size(&batch->key) + column_size(&batch->value);
}

int64_t batch_rows_within(const Batch *batch, int64_t start, int64_t most_rows, int64_t most_bytes) {
    int64_t rows = MIN(most_rows, batch->key.count - start);
    while (rows > 1 &&
           column_range_size(&batch->key, start, rows) + column_range_size(&batch->value, start, rows) >
               most_bytes) {
        rows /= 2;
    }
    return rows;
}
