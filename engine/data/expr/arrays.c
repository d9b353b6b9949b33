#include "engine/base/compare.h"
#include "engine/data/expr/text.h"
#include "engine/data/format.h"
#include "engine/data/sort/order.h"

enum {
    ITEM_BYTES = 16, // about what an item costs, with its index
    FEW_ITEMS = 32,
};

typedef enum {
    FROM_ONE,
    FROM_ONE_OR_NULL,
    FROM_ZERO,
} Indexing;

static const Column *items_of(const Call *call, int32_t argument) {
    return call->arguments[argument].column.children;
}

static bool measure(Call *call) {
    for (int64_t row = 0; row < call->count; row++) {
        call->out->ints[row] = CELL(&call->arguments[0], spans, row).length;
    }
    return true;
}

static bool make_array(Call *call) {
    const int32_t width = call->expr->argument_count;
    if (!call_reserve(call, (uint64_t)call->count * (uint64_t)width, ITEM_BYTES)) {
        return false;
    }
    *call->out = column_new(call->arena, call->expr->type, call->count);
    for (int64_t row = 0; row < call->count; row++) {
        call->out->spans[row] = (Span){row * width, width};
    }
    if (width == 0) {
        return true;
    }
    if (width == 1) {
        *call->out->children = operand_to_column(call->arena, &call->arguments[0], call->count);
        return true;
    }
    Column *columns = ARENA_TAKE(call->arena, Column, width);
    int32_t *rows = ARENA_TAKE(call->arena, int32_t, (call->count * width));
    int64_t start = 0;
    for (int32_t i = 0; i < width; i++) {
        columns[i] = call->arguments[i].column;
        for (int64_t row = 0; row < call->count; row++) {
            rows[row * width + i] = (int32_t)(start + (row & call->arguments[i].mask));
        }
        start += columns[i].count;
    }
    const Column all = column_concat(call->arena, columns, width);
    *call->out->children = column_gather(call->arena, &all, rows, (call->count * width));
    return true;
}

// Gives each row as many items as its first `arrays` arguments have, and returns room for their indexes.
static int32_t *lay_out_items(const Call *call, int32_t arrays, int64_t *total) {
    *total = 0;
    FOR_EACH_PRESENT_ROW(call, row) {
        Span *span = &call->out->spans[row];
        *span = (Span){*total, 0};
        for (int32_t i = 0; i < arrays; i++) {
            span->length += CELL(&call->arguments[i], spans, row).length;
        }
        *total += span->length;
    }
    return call_reserve(call, (uint64_t)*total, ITEM_BYTES) ? ARENA_TAKE(call->arena, int32_t, *total + 1)
                                                            : NULL;
}

static int32_t *list_span(int32_t *out, Span span) {
    for (int64_t i = 0; i < span.length; i++) {
        *out++ = (int32_t)(span.start + i);
    }
    return out;
}

// The items that the present rows of an argument use, in order, and no others.
static Column used_items(const Call *call, int32_t argument, int32_t *room) {
    int32_t *end = room;
    FOR_EACH_PRESENT_ROW(call, row) {
        end = list_span(end, CELL(&call->arguments[argument], spans, row));
    }
    return column_gather(call->arena, items_of(call, argument), room, end - room);
}

static bool concat(Call *call) {
    const int32_t arrays = call->expr->argument_count;
    int64_t total = 0;
    int32_t *rows = lay_out_items(call, arrays, &total);
    if (!rows) {
        return false;
    }
    Column *columns = ARENA_TAKE(call->arena, Column, arrays);
    int64_t *next = ARENA_TAKE(call->arena, int64_t, arrays);
    for (int32_t i = 0; i < arrays; i++) {
        columns[i] = used_items(call, i, rows);
        next[i] = i ? next[i - 1] + columns[i - 1].count : 0;
    }
    int32_t *end = rows;
    FOR_EACH_PRESENT_ROW(call, row) {
        for (int32_t i = 0; i < arrays; i++) {
            const int64_t length = CELL(&call->arguments[i], spans, row).length;
            end = list_span(end, (Span){next[i], length});
            next[i] += length;
        }
    }
    const Column all = column_concat(call->arena, columns, arrays);
    *call->out->children = call->count == 1 ? all : column_gather(call->arena, &all, rows, total);
    return true;
}

typedef struct {
    const Column *items;
    int direction;
} ItemOrder;

static inline int compare_items(int32_t left, int32_t right, const ItemOrder *order) {
    const Column *items = order->items;
    if (items->type->kind == TYPE_INT && !items->nulls) {
        return order->direction * COMPARE(items->ints[left], items->ints[right]);
    }
    return order->direction > 0 ? column_compare(items, left, items, right)
                                : column_compare(items, right, items, left);
}

static void sort_items(Arena *arena, int32_t *indexes, Span span, ItemOrder order) {
    if (span.length > FEW_ITEMS) {
        const Column items = column_slice(arena, order.items, span.start, span.length);
        g_autofree int32_t *sorted = sorted_order(&items, order.direction < 0);
        for (int64_t i = 0; i < span.length; i++) {
            indexes[i] = (int32_t)span.start + sorted[i];
        }
        return;
    }
    list_span(indexes, span);
    for (int64_t sorted = 1; sorted < span.length; sorted++) {
        const int32_t moving = indexes[sorted];
        int64_t at = sorted;
        for (; at > 0 && compare_items(moving, indexes[at - 1], &order) < 0; at--) {
            indexes[at] = indexes[at - 1];
        }
        indexes[at] = moving;
    }
}

static bool sort(Call *call) {
    int64_t total = 0;
    int32_t *rows = lay_out_items(call, 1, &total);
    if (!rows) {
        return false;
    }
    FOR_EACH_PRESENT_ROW(call, row) {
        const Span span = call->out->spans[row];
        const bool ascending = call->expr->argument_count < 2 || CELL(&call->arguments[1], bools, row);
        sort_items(call->arena, rows + span.start, CELL(&call->arguments[0], spans, row),
                   (ItemOrder){items_of(call, 0), ascending ? 1 : -1});
    }
    *call->out->children = column_gather(call->arena, items_of(call, 0), rows, total);
    return true;
}

static bool fail_index_zero(const Call *call) {
    return call_fail(call, "the index 0 is invalid: items count from 1, or back from -1");
}

// From 0, and perhaps outside the array.
static int64_t offset_of(int64_t position, Span span) {
    return position > 0 ? position - 1 : span.length + position;
}

static bool slice(Call *call) {
    const Operand *in = call->arguments;
    FOR_EACH_PRESENT_ROW(call, row) {
        const Span span = CELL(&in[0], spans, row);
        const int64_t length = CELL(&in[2], ints, row);
        if (CELL(&in[1], ints, row) == 0) {
            return fail_index_zero(call);
        }
        if (length < 0) {
            return call_fail(call, "a slice cannot have the negative length %" G_GINT64_FORMAT, length);
        }
        const int64_t offset = offset_of(CELL(&in[1], ints, row), span);
        const bool inside = offset >= 0 && offset < span.length;
        call->out->spans[row] =
            inside ? (Span){span.start + offset, MIN(length, span.length - offset)} : (Span){0};
    }
    *call->out->children = *items_of(call, 0);
    return true;
}

// An item for each row, to be filled in; one left out gives a null.
static int32_t *no_items(const Call *call) {
    return memset(ARENA_TAKE(call->arena, int32_t, call->count), 0xFF, sizeof(int32_t) * (size_t)call->count);
}

static bool give_items(const Call *call, const int32_t *rows) {
    *call->out = column_gather_or_null(call->arena, items_of(call, 0), rows, call->count);
    column_drop_empty_nulls(call->out);
    return true;
}

static bool pick_item(Call *call) {
    const Indexing indexing = (Indexing)call->expr->function->variant;
    int32_t *rows = no_items(call);
    FOR_EACH_PRESENT_ROW(call, row) {
        const Span span = CELL(&call->arguments[0], spans, row);
        const int64_t index = CELL(&call->arguments[1], ints, row);
        if (index == 0 && indexing != FROM_ZERO) {
            return fail_index_zero(call);
        }
        const int64_t offset = indexing == FROM_ZERO ? index : offset_of(index, span);
        if (offset >= 0 && offset < span.length) {
            rows[row] = (int32_t)(span.start + offset);
        } else if (indexing != FROM_ONE_OR_NULL) {
            return call_fail(
                call, "the index %" G_GINT64_FORMAT " is out of bounds for an array of %" G_GINT64_FORMAT,
                index, span.length);
        }
    }
    return give_items(call, rows);
}

static bool pick_extreme(Call *call) {
    ItemOrder order = {items_of(call, 0), call->expr->function->variant};
    int32_t *rows = no_items(call);
    FOR_EACH_PRESENT_ROW(call, row) {
        const Span span = CELL(&call->arguments[0], spans, row);
        for (int32_t item = (int32_t)span.start; item < span.start + span.length; item++) {
            if (!column_is_null(order.items, item) &&
                (rows[row] < 0 || compare_items(item, rows[row], &order) < 0)) {
                rows[row] = item;
            }
        }
    }
    return give_items(call, rows);
}

static bool contains(Call *call) {
    const Column *items = items_of(call, 0);
    const Operand *wanted = &call->arguments[1];
    FOR_EACH_PRESENT_ROW(call, row) {
        const Span span = CELL(&call->arguments[0], spans, row);
        bool found = false;
        bool saw_null = false;
        for (int64_t item = span.start; !found && item < span.start + span.length; item++) {
            saw_null |= column_is_null(items, item);
            found = column_compare(items, item, &wanted->column, row & wanted->mask) == 0;
        }
        call->out->bools[row] = found;
        if (!found && saw_null) {
            call_set_null(call, row);
        }
    }
    return true;
}

// Nulls are left out, unless a third argument stands in for them.
static bool join_row(const Call *call, int64_t row, GString *out) {
    const Operand *in = call->arguments;
    const Span span = CELL(&in[0], spans, row);
    Text separator = {"", 0};
    for (int64_t item = span.start; item < span.start + span.length; item++) {
        const bool null = column_is_null(items_of(call, 0), item);
        if (null && call->expr->argument_count < 3) {
            continue;
        }
        g_string_append_len(out, separator.bytes, (gssize)separator.length);
        separator = CELL(&in[1], texts, row);
        column_format(out, null ? &in[2].column : items_of(call, 0), null ? row & in[2].mask : item);
        if (out->len > *call->frame->room) {
            break;
        }
    }
    return give_text(call, row, out);
}

static bool join(Call *call) {
    g_autoptr(GString) out = g_string_new(NULL);
    FOR_EACH_PRESENT_ROW(call, row) {
        if (!join_row(call, row, out)) {
            return false;
        }
    }
    return true;
}

static int64_t sequence_step(const Call *call, int64_t row) {
    const Operand *in = call->arguments;
    if (call->expr->argument_count > 2) {
        return CELL(&in[2], ints, row);
    }
    return CELL(&in[0], ints, row) <= CELL(&in[1], ints, row) ? 1 : -1;
}

static bool sequence(Call *call) {
    int64_t total = 0;
    FOR_EACH_PRESENT_ROW(call, row) {
        const __int128_t distance =
            (__int128_t)CELL(&call->arguments[1], ints, row) - CELL(call->arguments, ints, row);
        const int64_t step = sequence_step(call, row);
        if (distance != 0 && (step == 0 || (distance < 0) != (step < 0))) {
            return call_fail(call, "a sequence with the step %" G_GINT64_FORMAT " never reaches its end",
                             step);
        }
        const int64_t length = distance ? (int64_t)MIN(distance / step, INT32_MAX) + 1 : 1;
        if (!call_reserve(call, (uint64_t)length, ITEM_BYTES)) {
            return false;
        }
        call->out->spans[row] = (Span){total, length};
        total += length;
    }
    Column *items = call->out->children;
    *items = column_new(call->arena, type_scalar(TYPE_INT), total);
    FOR_EACH_PRESENT_ROW(call, row) {
        const Span span = call->out->spans[row];
        const uint64_t step = (uint64_t)sequence_step(call, row);
        const uint64_t first = (uint64_t)CELL(call->arguments, ints, row);
        for (int64_t i = 0; i < span.length; i++) {
            items->ints[span.start + i] = (int64_t)(first + step * (uint64_t)i);
        }
    }
    return true;
}

const Function ARRAY_FUNCTIONS[] = {
    {"array", "|t*:T", make_array, .style = STYLE_TOTAL},
    {"size", "T:i", .kernel = measure},
    {"concat", "T*:T", .kernel = concat},
    {"sort_array", "T|b:T", .kernel = sort},
    {"slice", "Tii:T", .kernel = slice},
    {"element_at", "Ti:t", pick_item, .variant = FROM_ONE},
    {"try_element_at", "Ti:t", pick_item, .variant = FROM_ONE_OR_NULL},
    {"subscript", "Ti:t", pick_item, .variant = FROM_ZERO},
    {"array_min", "T:t", pick_extreme, .variant = 1},
    {"array_max", "T:t", pick_extreme, .variant = -1},
    {"array_contains", "Tt:b", .kernel = contains},
    {"array_join", "Ts|s:s", .kernel = join},
    {"sequence", "ii|i:I", .kernel = sequence},
    {0},
};
