// Records travel in batches of columns. A Column is a read-only view that owns nothing: it points into an
// arena, a ColumnBuffer or another column, and whoever hands one out says how long it lasts. In a pipeline
// that is until the next batch is asked for.
#pragma once

#include "engine/data/type.h"
#include "engine/data/value.h"

enum {
    BATCH_ROWS = 2048, // what sources aim for; any count works
    EXACTLY_HASHED_BYTES = 7,
};

typedef struct {
    const char *bytes; // never NULL, and not terminated
    size_t length;
} Text;

// Rows of an array column's child. Spans may overlap, skip rows and come in any order.
typedef struct {
    int64_t start;
    int64_t length;
} Span;

// A null row still has a cell (and fields, in a tuple) that is safe to read, though its value means nothing.
typedef struct Column Column;
struct Column {
    const Type *type;
    int64_t count;
    uint8_t *nulls; // 1 for a null row, else 0. May be NULL if no row is null; never in a TYPE_NULL column
    union {
        void *cells; // none for TYPE_NULL and TYPE_TUPLE
        uint8_t *bools;
        int64_t *ints;
        double *reals;
        Text *texts;
        Span *spans;
    };
    Column *children; // an array's items, or a tuple's fields with `count` rows each
};

typedef struct {
    Column key;
    Column value; // as many rows as the key
} Batch;

static inline bool column_is_null(const Column *column, int64_t row) {
    return column->nulls && column->nulls[row];
}

size_t column_cell_size(TypeKind kind);

// Cells (and a tuple's fields) for the caller to fill in, not zeroed. An array's child starts with no rows.
Column column_new(Arena *arena, const Type *type, int64_t count);
Column column_of_nulls(Arena *arena, const Type *type, int64_t count);
Column column_of_fields(Arena *arena, const Type *tuple, const Column *fields); // at least one field
Column column_tuple_field(Arena *arena, const Column *tuple, int32_t field);    // null where the tuple is

// Lists the rows of a boolean column that are true or, if `wanted` is not, those that are false or null.
// `rows` has room for them all. Returns how many.
int32_t column_rows_where(const Column *flags, bool wanted, int32_t *rows);

// These share string bytes and array items with their input, so the input must outlive them.
Column column_slice(Arena *arena, const Column *column, int64_t start, int64_t count);
Column column_gather(Arena *arena, const Column *column, const int32_t *rows, int64_t count);
// Likewise, but a negative row gives a null.
Column column_gather_or_null(Arena *arena, const Column *column, const int32_t *rows, int64_t count);
Column column_repeat(Arena *arena, const Column *column, int64_t row, int64_t count);
// One after the other; all of one type. With a gather this interleaves, as `if` and `array` need.
Column column_concat(Arena *arena, const Column *columns, int32_t count);
// To a type that type_common gave.
Column column_widen(Arena *arena, const Column *column, const Type *type);

// Shares nothing with its input. Its strings lie end to end, and so do the items of its arrays.
Column column_copy(Arena *arena, const Column *column);

// A total order, for columns of one type: null first, strings by bytes, NaN last and equal to itself, -0.0
// equal to 0.0, lists item by item.
int column_compare(const Column *a, int64_t a_row, const Column *b, int64_t b_row);

// Sets differs[i] if row a_rows[i] of `a` is not row b_rows[i] of `b`, and leaves it otherwise. Outside
// arrays it is stricter than column_compare, and tells -0.0 from 0.0.
void column_flag_differences(const Column *a, const int32_t *a_rows, const Column *b, const int32_t *b_rows,
                             int64_t count, uint8_t *differs);

// Rows that compare equal hash alike, on every run. It is not Spark's hash. No two integers share a
// hash, and a string of up to EXACTLY_HASHED_BYTES shares its hash with no other string, nor with null.
void column_hash(const Column *column, uint64_t *hashes);

// Strings point into the column; lists are built in the arena.
Value column_value(Arena *arena, const Column *column, int64_t row);
// The values must fit the type, though an integer may stand for a double. Strings point into the values.
Column column_from_values(Arena *arena, const Type *type, const Value *values, int64_t count);

// About the bytes that a copy would take.
int64_t column_size(const Column *column);
int64_t column_range_size(const Column *column, int64_t start, int64_t count);

Batch batch_slice(Arena *arena, const Batch *batch, int64_t start, int64_t count);
Batch batch_gather(Arena *arena, const Batch *batch, const int32_t *rows, int64_t count);
int64_t batch_size(const Batch *batch);

// How many rows to take from `start` to stay within both limits. One row is always allowed.
int64_t batch_rows_within(const Batch *batch, int64_t start, int64_t most_rows, int64_t most_bytes);
