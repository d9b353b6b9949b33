// Joining something to a string or an array copies it all. So the pieces wait until they are half as large as
// the accumulators, and time grows with the input alone, however long one key's accumulator gets.
#include "engine/task/keyed/folding.h"

enum {
    PIECES_JOINED_TOGETHER = 4 * BATCH_ROWS // unless one key has more
};

static int64_t size_of(const Appends *appends) {
    const size_t each = sizeof(int32_t) + sizeof(bool);
    return appends->pieces ? column_buffer_size(appends->pieces) + (int64_t)(appends->keys->len * each) : 0;
}

int64_t appends_size(const Accumulators *self) {
    int64_t size = 0;
    for (int32_t i = 0; i < self->append_count; i++) {
        size += size_of(&self->appends[i]);
    }
    return size;
}

static void discard(Appends *appends) {
    g_clear_pointer(&appends->pieces, column_buffer_free);
    g_clear_pointer(&appends->keys, g_array_unref);
    g_clear_pointer(&appends->in_front, g_array_unref);
}

void appends_discard(Accumulators *self) {
    for (int32_t i = 0; i < self->append_count; i++) {
        discard(&self->appends[i]);
    }
}

// Joins each run of strings or arrays into one. Run i ends before ends[i].
static Column join_runs(Arena *arena, const Column *pieces, const int64_t *ends, int64_t runs) {
    const Column packed = column_copy(arena, pieces);
    Column joined = column_new(arena, pieces->type, runs);
    joined.children = packed.children;
    for (int64_t run = 0, first = 0; run < runs; first = ends[run++]) {
        if (pieces->type->kind == TYPE_ARRAY) {
            const Span last = packed.spans[ends[run] - 1];
            const int64_t start = packed.spans[first].start;
            joined.spans[run] = (Span){start, last.start + last.length - start};
        } else {
            const Text last = packed.texts[ends[run] - 1];
            const char *start = packed.texts[first].bytes;
            joined.texts[run] = (Text){start, (size_t)(last.bytes + last.length - start)};
        }
    }
    return joined;
}

// Joins the pieces of the chains that start at `firsts` to their accumulators.
static void join_chains(Accumulators *self, int32_t field, const int32_t *next, const int32_t *firsts,
                        int32_t chains, int32_t piece_count) {
    const Appends *appends = &self->appends[MAX(field, 0)];
    const bool *in_front = (const bool *)appends->in_front->data;
    Arena *arena = self->round_arena;
    arena_reset(arena);
    int32_t *keys = ARENA_TAKE(arena, int32_t, chains);
    int64_t *ends = ARENA_TAKE(arena, int64_t, chains);
    int32_t *rows = ARENA_TAKE(arena, int32_t, piece_count);
    int32_t *order = ARENA_TAKE(arena, int32_t, chains + piece_count);
    int32_t taken = 0;
    int64_t placed = 0;
    for (int32_t chain = 0; chain < chains; ends[chain++] = placed) {
        keys[chain] = g_array_index(appends->keys, int32_t, firsts[chain]);
        const int32_t first = taken;
        for (int32_t row = firsts[chain]; row != NONE; row = next[row]) {
            rows[taken++] = row;
        }
        for (int32_t piece = taken - 1; piece >= first; piece--) {
            order[placed] = piece;
            placed += in_front[rows[piece]];
        }
        order[placed++] = piece_count + chain;
        for (int32_t piece = first; piece < taken; piece++) {
            if (!in_front[rows[piece]]) {
                order[placed++] = piece;
            }
        }
    }
    const Column sources[] = {column_gather(arena, column_buffer_view(appends->pieces), rows, piece_count),
                              column_gather(arena, stored_accumulators(self, field), keys, chains)};
    const Column all = column_concat(arena, sources, G_N_ELEMENTS(sources));
    const Column pieces = column_gather(arena, &all, order, placed);
    const Column joined = join_runs(arena, &pieces, ends, chains);
    store_accumulators(self, field, keys, &joined);
}

static void apply(Accumulators *self, int32_t field) {
    Appends *appends = &self->appends[MAX(field, 0)];
    if (!appends->pieces) {
        return;
    }
    const int32_t count = (int32_t)appends->keys->len;
    g_autofree int32_t *next = g_new(int32_t, count);
    g_autofree int32_t *firsts = g_new(int32_t, count);
    const int32_t *keys = (const int32_t *)appends->keys->data;
    int64_t chains = 0;
    for (int64_t i = 0, all = chain_rows(self, keys, count, next, firsts); i < all; i++) {
        firsts[chains] = firsts[i];
        chains += !column_is_null(stored_accumulators(self, field), keys[firsts[i]]); // a null stays one
    }
    for (int32_t start = 0, end = 0; start < chains; start = end) {
        int32_t pieces = 0;
        for (; end < chains && pieces < PIECES_JOINED_TOGETHER; end++) {
            for (int32_t row = firsts[end]; row != NONE; row = next[row]) {
                pieces++;
            }
        }
        join_chains(self, field, next, firsts + start, end - start, pieces);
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

void appends_add(Accumulators *self, int32_t field, const Column *pieces, const int32_t *keys,
                 const bool *in_front) {
    Appends *appends = &self->appends[MAX(field, 0)];
    if (!appends->pieces) {
        *appends = (Appends){column_buffer_new(pieces->type), g_array_new(FALSE, FALSE, sizeof(int32_t)),
                             g_array_new(FALSE, FALSE, sizeof(bool))};
    }
    column_buffer_append(appends->pieces, pieces);
    g_array_append_vals(appends->keys, keys, (guint)pieces->count);
    g_array_append_vals(appends->in_front, in_front, (guint)pieces->count);
    if (appends_size(self) > column_buffer_size(self->buffer) / 2) {
        appends_apply(self, NONE);
    }
}
