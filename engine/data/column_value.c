// Between columns and single values.
#include "engine/data/column.h"

static Value list_value(Arena *arena, const Column *column, int64_t row) {
    const bool array = column->type->kind == TYPE_ARRAY;
    const int64_t length = array ? column->spans[row].length : column->type->child_count;
    Value *items = ARENA_TAKE(arena, Value, length);
    for (int64_t i = 0; i < length; i++) {
        items[i] = array ? column_value(arena, column->children, column->spans[row].start + i)
                         : column_value(arena, &column->children[i], row);
    }
    return (Value){.kind = VALUE_LIST, .length = (size_t)length, .items = items};
}

Value column_value(Arena *arena, const Column *column, int64_t row) {
    switch (column_is_null(column, row) ? TYPE_NULL : column->type->kind) {
    case TYPE_NULL:
        return (Value){.kind = VALUE_NULL};
    case TYPE_BOOL:
        return (Value){.kind = VALUE_BOOL, .boolean = column->bools[row]};
    case TYPE_INT:
        return (Value){.kind = VALUE_INT, .integer = column->ints[row]};
    case TYPE_DOUBLE:
        return (Value){.kind = VALUE_DOUBLE, .real = column->reals[row]};
    case TYPE_STRING:
        return (Value){
            .kind = VALUE_STRING, .length = column->texts[row].length, .string = column->texts[row].bytes};
    case TYPE_ARRAY:
    case TYPE_TUPLE:
        return list_value(arena, column, row);
    }
    g_assert_not_reached();
}

static void set_cell(Column *column, int64_t row, const Value *value) {
    if (value->kind == VALUE_BOOL) {
        column->bools[row] = value->boolean;
    } else if (column->type->kind == TYPE_INT) {
        column->ints[row] = value->integer;
    } else if (column->type->kind == TYPE_DOUBLE) {
        column->reals[row] = value->kind == VALUE_INT ? (double)value->integer : value->real;
    } else if (value->kind == VALUE_STRING && value->length) {
        column->texts[row] = (Text){value->string, value->length};
    }
}

static void set_items(Arena *arena, Column *column, const Value *values) {
    int64_t total = 0;
    for (int64_t row = 0; row < column->count; row++) {
        column->spans[row] = (Span){total, values[row].kind == VALUE_LIST ? (int64_t)values[row].length : 0};
        total += column->spans[row].length;
    }
    Value *items = ARENA_TAKE(arena, Value, total);
    for (int64_t row = 0; row < column->count; row++) {
        for (int64_t i = 0; i < column->spans[row].length; i++) {
            items[column->spans[row].start + i] = values[row].items[i];
        }
    }
    column->children[0] = column_from_values(arena, column->type->children[0], items, total);
}

static void set_fields(Arena *arena, Column *column, const Value *values) {
    Value *fields = ARENA_TAKE(arena, Value, column->count);
    for (int32_t i = 0; i < column->type->child_count; i++) {
        for (int64_t row = 0; row < column->count; row++) {
            fields[row] = values[row].kind == VALUE_LIST ? values[row].items[i] : (Value){.kind = VALUE_NULL};
        }
        column->children[i] = column_from_values(arena, column->type->children[i], fields, column->count);
    }
}

Column column_from_values(Arena *arena, const Type *type, const Value *values, int64_t count) {
    Column column = column_of_nulls(arena, type, count);
    bool has_nulls = type->kind == TYPE_NULL;
    for (int64_t row = 0; row < count; row++) {
        if (values[row].kind == VALUE_NULL) {
            has_nulls = true;
        } else {
            column.nulls[row] = 0;
            set_cell(&column, row, &values[row]);
        }
    }
    if (!has_nulls) {
        column.nulls = NULL;
    }
    if (type->kind == TYPE_ARRAY) {
        set_items(arena, &column, values);
    } else if (type->kind == TYPE_TUPLE) {
        set_fields(arena, &column, values);
    }
    return column;
}
