// Joining something to a string or an array copies it all. So the pieces wait until they are half as large as
// the accumulators, and time grows with the input alone, however long one key's accumulator gets. While
// memory is plentiful they wait longer still.
#include "engine/data/cells.h"
#include "engine/task/keyed/folding.h"

enum {
    UNITS_JOINED_TOGETHER = 4 * BATCH_ROWS, // unless one key has more
    SHARE_PER_WAITING_BYTE = 8,
};

static int64_t size_of(const Appends *appends) {
    return appends->units
               ? column_buffer_size(appends->units) + (int64_t)(appends->targets->len * sizeof(int32_t))
               : 0;
}

int64_t appends_size(const Accumulators *self) {
    int64_t size = 0;
    for (int32_t i = 0; i < self->append_count; i++) {
        size += size_of(&self->appends[i]);
    }
    return size;
}

static void discard(Appends *appends) {
    g_clear_pointer(&appends->units, column_buffer_free);
    g_clear_pointer(&appends->targets, g_array_unref);
    appends->any_in_front = false;
}

void appends_discard(Accumulators *self) {
    for (int32_t i = 0; i < self->append_count; i++) {
        discard(&self->appends[i]);
    }
}

// Each unit that goes in front goes before those that came earlier, so an array's items are then taken last
// first.
static Column items_in_turn(Arena *arena, const Column *arrays, const int32_t *targets) {
    IndexList rows = {0};
    for (int64_t i = 0; i < arrays->count; i++) {
        const Span span = arrays->spans[i];
        for (int64_t item = 0; item < span.length; item++) {
            *ARENA_PUSH(arena, rows) =
                (int32_t)(span.start + (targets[i] < 0 ? span.length - 1 - item : item));
        }
    }
    return column_gather(arena, arrays->children, rows.items, rows.count);
}

static void add_units(Appends *appends, Arena *arena, const Column *pieces, const int32_t *targets) {
    int32_t all_bits = 0;
    for (int64_t i = 0; i < pieces->count; i++) {
        all_bits |= targets[i];
    }
    appends->any_in_front |= all_bits < 0;
    if (pieces->type->kind == TYPE_STRING) {
        column_buffer_append(appends->units, pieces);
        g_array_append_vals(appends->targets, targets, (guint)pieces->count);
        return;
    }
    const Column items = all_bits < 0 ? items_in_turn(arena, pieces, targets)
                                      : spans_items(arena, pieces->children, pieces->spans, pieces->count);
    column_buffer_append(appends->units, &items);
    guint unit = appends->targets->len;
    int32_t *out = (int32_t *)g_array_set_size(appends->targets, unit + (guint)items.count)->data;
    for (int64_t i = 0; i < pieces->count; i++) {
        for (int64_t left = pieces->spans[i].length; left > 0; left--) {
            out[unit++] = targets[i];
        }
    }
}

// Units in a row often have one target, as do the items of an array. Counting those one by one in memory
// would make each wait for the last.
static inline int32_t end_of_run(const int32_t *targets, int32_t unit, int32_t end) {
    const int32_t target = targets[unit];
    while (++unit < end && targets[unit] == target) {
    }
    return unit;
}

// Counts the units from `first` on in their keys' marks, and lists the keys that had none.
static int32_t count_units(const Appends *appends, int32_t first, int32_t *restrict counts,
                           int32_t *restrict keys) {
    const int32_t *targets = (const int32_t *)appends->targets->data;
    int32_t key_count = 0;
    for (int32_t unit = first, end = (int32_t)appends->targets->len; unit < end;) {
        const int32_t key = MAX(targets[unit], in_front_of(targets[unit]));
        const int32_t next = end_of_run(targets, unit, end);
        if (counts[key] == 0) {
            keys[key_count++] = key;
        }
        counts[key] += next - unit;
        unit = next;
    }
    return key_count;
}

static void order_units_behind(const int32_t *targets, int32_t unit, int32_t end, int32_t *restrict cursors,
                               int32_t *restrict order) {
    while (unit < end) {
        const int32_t target = targets[unit];
        if (target < 0) {
            unit++;
            continue;
        }
        int32_t cursor = cursors[target];
        do {
            order[cursor++] = unit++;
        } while (unit < end && targets[unit] == target);
        cursors[target] = cursor;
    }
}

// Lists each key's units from its cursor on: the first `added` go around the rest.
static void order_units(const Appends *appends, int32_t added, int32_t *restrict cursors,
                        int32_t *restrict order) {
    const int32_t *targets = (const int32_t *)appends->targets->data;
    for (int32_t unit = appends->any_in_front ? added - 1 : NONE; unit >= 0; unit--) {
        if (targets[unit] < 0) {
            order[cursors[in_front_of(targets[unit])]++] = unit;
        }
    }
    order_units_behind(targets, added, (int32_t)appends->targets->len, cursors, order);
    order_units_behind(targets, 0, added, cursors, order);
}

// Stores the accumulators of `count` keys, whose units run from `start` in `order` to each one's mark. A null
// stays one.
static void store_joined(Accumulators *self, int32_t field, const int32_t *keys, int32_t count,
                         const int32_t *order, int32_t start) {
    const int32_t *ends = key_marks(self);
    const Column *stored = stored_accumulators(self, field);
    Arena *arena = self->round_arena;
    arena_reset(arena);
    const Column units = column_gather(arena, column_buffer_view(self->appends[MAX(field, 0)].units),
                                       order + start, ends[keys[count - 1]] - start);
    Column joined = column_new(arena, stored->type, count);
    if (stored->type->kind == TYPE_ARRAY) {
        *joined.children = units;
    } else {
        texts_move_to(arena, units.texts, units.count);
    }
    int32_t *kept = ARENA_TAKE(arena, int32_t, count);
    joined.count = 0;
    for (int32_t i = 0, first = 0; i < count; first = ends[keys[i++]] - start) {
        const int32_t end = ends[keys[i]] - start;
        if (stored->type->kind == TYPE_ARRAY) {
            joined.spans[joined.count] = (Span){first, end - first};
        } else {
            const char *bytes = units.texts[first].bytes;
            const Text last = units.texts[end - 1];
            joined.texts[joined.count] = (Text){bytes, (size_t)(last.bytes + last.length - bytes)};
        }
        kept[joined.count] = keys[i];
        joined.count += !column_is_null(stored, keys[i]);
    }
    store_accumulators(self, field, kept, &joined);
}

// A counting sort of the units by key, with what each accumulator holds so far among them.
static void apply(Accumulators *self, int32_t field) {
    Appends *appends = &self->appends[MAX(field, 0)];
    if (!appends->units) {
        return;
    }
    const int32_t added = (int32_t)appends->targets->len;
    const Column *units = column_buffer_view(appends->units);
    const Column *stored = stored_accumulators(self, field);
    self->live_size += column_buffer_size(appends->units) -
                       (stored->type->kind == TYPE_STRING ? units->count * (int64_t)sizeof(Text) : 0);
    int32_t *marks = key_marks(self);
    g_autofree int32_t *keys = g_new(int32_t, MIN(added, stored->count) + 1);
    const int32_t key_count = count_units(appends, 0, marks, keys);
    arena_reset(self->round_arena);
    Column old = column_gather(self->round_arena, stored, keys, key_count);
    old.nulls = NULL;
    add_units(appends, self->round_arena, &old, keys);
    count_units(appends, added, marks, keys);
    for (int32_t i = 0, start = 0; i < key_count; i++) {
        start += marks[keys[i]];
        marks[keys[i]] = start - marks[keys[i]];
    }
    g_autofree int32_t *order = g_new(int32_t, appends->targets->len + 1);
    order_units(appends, added, marks, order);
    for (int32_t first = 0, end = 1, start = 0; first < key_count; first = end++) {
        while (end < key_count && marks[keys[end]] - start <= UNITS_JOINED_TOGETHER) {
            end++;
        }
        store_joined(self, field, keys + first, end - first, order, start);
        start = marks[keys[end - 1]];
    }
    for (int32_t i = 0; i < key_count; i++) {
        marks[keys[i]] = 0;
    }
    discard(appends);
}

void appends_apply(Accumulators *self, int32_t field) {
    if (field != NONE || stored_accumulators(self, NONE)->type->kind != TYPE_TUPLE) {
        apply(self, field);
        return;
    }
    for (int32_t i = 0; i < self->append_count; i++) {
        apply(self, i);
    }
}

void appends_add(Accumulators *self, int32_t field, const Column *pieces, const int32_t *targets) {
    Appends *appends = &self->appends[MAX(field, 0)];
    if (!appends->units) {
        appends->units =
            column_buffer_new(pieces->type->kind == TYPE_ARRAY ? pieces->type->children[0] : pieces->type);
        appends->targets = g_array_new(FALSE, FALSE, sizeof(int32_t));
    }
    add_units(appends, self->batch_arena, pieces, targets);
    if (appends_size(self) >
        MAX(column_buffer_size(self->buffer) / 2, self->evaluator.task->share / SHARE_PER_WAITING_BYTE)) {
        appends_apply(self, NONE);
    }
}
