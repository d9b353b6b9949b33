// Merges two sides that are in key order. cogroup pairs their groups. A join pairs each record on the left
// with the group on the right, so that only the right has to hold all the values of a key.
#include "engine/plan/dataset.h"
#include "engine/task/keyed/compare_keys.h"
#include "engine/task/keyed/keyed.h"

typedef struct {
    Stream *stream;
    Batch batch; // empty once it has ended
    int64_t taken;
} Side;

typedef struct {
    Stream stream;
    Side left, right;
} Merger;

static int64_t refill(Side *side, Arena *arena) {
    if (side->taken == side->batch.key.count) {
        side->taken = 0;
        if (!stream_next(side->stream, &side->batch)) {
            side->batch = (Batch){column_new(arena, side->stream->key_type, 0),
                                  column_new(arena, side->stream->value_type, 0)};
        }
    }
    return side->batch.key.count - side->taken;
}

// Returns how many rows the two have in hand.
static int64_t refill_both(Merger *self) {
    const int64_t on_left = refill(&self->left, self->stream.arena); // it is read first
    return on_left + refill(&self->right, self->stream.arena);
}

// For each key in order: its row on each side, or NONE.
typedef struct {
    int32_t *left;
    int32_t *right;
    int64_t count;
} Pairs;

// Goes on until a side that has more to read runs out.
static void pair_up(Side *left, Side *right, Pairs *pairs) {
    const Column a = left->batch.key;
    const Column b = right->batch.key;
    const TypeKind plain = plain_kind(&a, &b);
    int32_t i = (int32_t)left->taken;
    int32_t j = (int32_t)right->taken;
    int64_t count = 0;
    for (; i < a.count && j < b.count; count++) {
        const int order = compare_keys(plain, &a, i, &b, j);
        pairs->left[count] = order <= 0 ? i : NONE;
        pairs->right[count] = order >= 0 ? j : NONE;
        i += order <= 0;
        j += order >= 0;
    }
    for (; (a.count == 0 && j < b.count) || (b.count == 0 && i < a.count); count++) {
        pairs->left[count] = a.count ? i++ : NONE;
        pairs->right[count] = b.count ? j++ : NONE;
    }
    left->taken = i;
    right->taken = j;
    pairs->count = count;
}

static Column arrays_or_empty(Arena *arena, const Column *arrays, const int32_t *rows, int64_t count) {
    Column result = *arrays;
    result.count = count;
    result.spans = ARENA_TAKE(arena, Span, count);
    for (int64_t i = 0; i < count; i++) {
        result.spans[i] = rows[i] == NONE ? (Span){0} : arrays->spans[rows[i]];
    }
    return result;
}

static Column paired_keys(Arena *arena, const Merger *self, const Pairs *pairs) {
    const Column sides[] = {self->left.batch.key, self->right.batch.key};
    const Column both = column_concat(arena, sides, 2);
    int32_t *rows = ARENA_TAKE(arena, int32_t, pairs->count);
    for (int64_t i = 0; i < pairs->count; i++) {
        rows[i] = pairs->left[i] != NONE ? pairs->left[i] : (int32_t)sides[0].count + pairs->right[i];
    }
    return column_gather(arena, &both, rows, pairs->count);
}

static bool next_cogrouped(Stream *stream, Batch *batch) {
    Merger *self = (Merger *)stream;
    Arena *arena = stream->arena;
    const int64_t most = refill_both(self);
    if (most == 0) {
        return false;
    }
    Pairs pairs = {ARENA_TAKE(arena, int32_t, most), ARENA_TAKE(arena, int32_t, most), 0};
    pair_up(&self->left, &self->right, &pairs);
    const Column fields[] = {arrays_or_empty(arena, &self->left.batch.value, pairs.left, pairs.count),
                             arrays_or_empty(arena, &self->right.batch.value, pairs.right, pairs.count)};
    *batch = (Batch){paired_keys(arena, self, &pairs), column_of_fields(arena, stream->value_type, fields)};
    return true;
}

static void release_sides(Stream *stream) {
    stream_close(((Merger *)stream)->left.stream);
    stream_close(((Merger *)stream)->right.stream);
}

Stream *cogroup_stream(Stream *left, Stream *right, int32_t dataset) {
    static const StreamClass CLASS = {sizeof(Merger), next_cogrouped, release_sides};
    left = group_stream(left, dataset);
    right = group_stream(right, dataset);
    Merger *self = stream_new(&CLASS, left->task, left->key_type,
                              type_pair(left->task->arena, left->value_type, right->value_type));
    self->left.stream = left;
    self->right.stream = right;
    return &self->stream;
}

typedef struct {
    Merger merger;
    bool keeps_left, keeps_right; // the records that have no match
    int64_t item;                 // of the right's current group, the next to go out
    bool matched;                 // that group has met its key on the left
} Joiner;

// Fills in the rows of the keys as for cogroup, and the right's values in `items`. A step has few
// branches, since which side is behind cannot be predicted.
static void match_up(Joiner *self, Pairs *pairs, int32_t *items) {
    const Column a = self->merger.left.batch.key;
    const Column b = self->merger.right.batch.key;
    const Span *groups = self->merger.right.batch.value.spans;
    const TypeKind plain = plain_kind(&a, &b);
    const bool keeps_left = self->keeps_left;
    const bool keeps_right = self->keeps_right;
    const Pairs out = *pairs;
    int32_t i = (int32_t)self->merger.left.taken;
    int32_t j = (int32_t)self->merger.right.taken;
    int64_t item = self->item;
    bool matched = self->matched;
    int64_t count = 0;
    // A side that has ended stays at row 0, behind every key.
    while (count < BATCH_ROWS && i < MAX(a.count, 1) && j < MAX(b.count, 1)) {
        const int order = a.count == 0 ? 1 : b.count == 0 ? -1 : compare_keys(plain, &a, i, &b, j);
        const Span group = b.count ? groups[j] : (Span){0};
        if ((order == 0) & matched & (group.length == 1)) { // many to one, so more are likely to follow
            const int64_t end = MIN(a.count, i + BATCH_ROWS - count);
            do {
                out.left[count] = i;
                items[count++] = (int32_t)group.start;
            } while (++i < end && compare_keys(plain, &a, i, &b, j) == 0);
            continue;
        }
        const bool gives_item = (order == 0) | ((order > 0) & keeps_right & !matched);
        out.left[count] = order <= 0 ? i : NONE;
        out.right[count] = j;
        items[count] = order >= 0 ? (int32_t)(group.start + item) : NONE;
        count += gives_item | ((order < 0) & keeps_left);
        const bool has_more = gives_item & (item + 1 < group.length);
        item = has_more ? item + 1 : 0;
        i += (order <= 0) & !has_more;
        j += (order > 0) & !has_more;
        matched = order == 0;
    }
    self->merger.left.taken = i;
    self->merger.right.taken = j;
    self->item = item;
    self->matched = matched;
    pairs->count = count;
}

static bool next_joined(Stream *stream, Batch *batch) {
    Joiner *self = (Joiner *)stream;
    Arena *arena = stream->arena;
    if (refill_both(&self->merger) == 0) {
        return false;
    }
    Pairs pairs = {ARENA_TAKE(arena, int32_t, BATCH_ROWS), ARENA_TAKE(arena, int32_t, BATCH_ROWS), 0};
    int32_t *items = ARENA_TAKE(arena, int32_t, BATCH_ROWS);
    match_up(self, &pairs, items);
    const Batch *left = &self->merger.left.batch;
    const Column fields[] = {
        column_gather_or_null(arena, &left->value, pairs.left, pairs.count),
        column_gather_or_null(arena, self->merger.right.batch.value.children, items, pairs.count)};
    *batch = (Batch){self->keeps_right ? paired_keys(arena, &self->merger, &pairs)
                                       : column_gather(arena, &left->key, pairs.left, pairs.count),
                     column_of_fields(arena, stream->value_type, fields)};
    return true;
}

Stream *join_stream(Stream *left, Stream *right, int32_t dataset) {
    static const StreamClass CLASS = {sizeof(Joiner), next_joined, release_sides};
    const PlanDataset *planned = plan_dataset(left->task->settings->plan, dataset);
    Joiner *self = stream_new(&CLASS, left->task, left->key_type, planned->value_type);
    self->merger.left.stream = sort_stream(left, false);
    self->merger.right.stream = group_stream(right, dataset);
    self->keeps_left = planned->op->keeps_left;
    self->keeps_right = planned->op->keeps_right;
    return stream_in_pieces(&self->merger.stream);
}
