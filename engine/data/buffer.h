// A growing column that owns copies of all that is appended to it.
#pragma once

#include "engine/data/column.h"

typedef struct ColumnBuffer ColumnBuffer;

ColumnBuffer *column_buffer_new(const Type *type);
void column_buffer_free(ColumnBuffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ColumnBuffer, column_buffer_free)

// The pointer lasts as long as the buffer and always shows its current rows. Appending moves the cells, but
// never the bytes of strings.
const Column *column_buffer_view(const ColumnBuffer *buffer);

void column_buffer_append(ColumnBuffer *buffer, const Column *column);
void column_buffer_append_rows(ColumnBuffer *buffer, const Column *column, const int32_t *rows,
                               int64_t count);

// Row i of `column` replaces row rows[i], or only that field of it, unless `field` is negative. The strings
// and items of the old rows stay until it is cleared.
void column_buffer_replace(ColumnBuffer *buffer, int32_t field, const int32_t *rows, const Column *column);

// Forgets the rows, and keeps the memory of the cells.
void column_buffer_clear(ColumnBuffer *buffer);

int64_t column_buffer_size(const ColumnBuffer *buffer); // bytes in use

typedef struct {
    ColumnBuffer *keys;
    ColumnBuffer *values;
} BatchBuffer;

BatchBuffer batch_buffer_new(const Type *key, const Type *value);
void batch_buffer_free(BatchBuffer *buffer);        // may be repeated
Batch batch_buffer_view(const BatchBuffer *buffer); // until it next changes
void batch_buffer_append(BatchBuffer *buffer, const Batch *batch);
void batch_buffer_clear(BatchBuffer *buffer);
int64_t batch_buffer_size(const BatchBuffer *buffer);
