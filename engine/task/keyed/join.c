// cogroup merges the groups of its two sides, and a join multiplies each pair of groups out.
#include "engine/base/compare.h"
#include "engine/plan/dataset.h"
#include "engine/task/keyed/keyed.h"

typedef struct {
    Stream *stream;
    Batch groups; // none once it has ended
    int64_t taken;
} Side;

typedef struct {
    Stream stream;
    Side left, right;
} Cogrouper;

static int64_t refill(Side *side, Arena *arena) {
    if (side->taken == side->groups.key.count) {
        side->taken = 0;
        if (!stream_next(side->stream, &side->groups)) {
            side->groups = (Batch){column_new(arena, side->stream->key_type, 0),
                                   column_new(arena, side->stream->value_type, 0)};
        }
    }
    return side->groups.key.count - side->taken;
}

// For each key in order: its row on each side, or NONE.
typedef struct {
    int32_t *left;
    int32_t *right;
    int64_t count;
} Pairs;

// Goes on until a side that has more to read runs out.
static void pair_up(Side *left, Side *right, Pairs *pairs) {
    const Column a = left->groups.key;
    const Column b = right->groups.key;
    const bool plain_integers = a.type->kind == TYPE_INT && !a.nulls && !b.nulls;
    int32_t i = (int32_t)left->taken;
    int32_t j = (int32_t)right->taken;
    int64_t count = 0;
    for (; i < a.count && j < b.count; count++) {
        const int order = plain_integers ? COMPARE(a.ints[i], b.ints[j]) : column_compare(&a, i, &b, j);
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

static Column paired_keys(Arena *arena, const Cogrouper *self, const Pairs *pairs) {
    const Column sides[] = {self->left.groups.key, self->right.groups.key};
    const Column both = column_concat(arena, sides, 2);
    int32_t *rows = ARENA_TAKE(arena, int32_t, pairs->count);
    for (int64_t i = 0; i < pairs->count; i++) {
        rows[i] = pairs->left[i] != NONE ? pairs->left[i] : (int32_t)sides[0].count + pairs->right[i];
    }
    return column_gather(arena, &both, rows, pairs->count);
}

static bool next_cogrouped(Stream *stream, Batch *batch) {
    Cogrouper *self = (Cogrouper *)stream;
    Arena *arena = stream->arena;
    int64_t most = refill(&self->left, arena); // the left side is read first
    most += refill(&self->right, arena);
    if (most == 0) {
        return false;
    }
    Pairs pairs = {ARENA_TAKE(arena, int32_t, most), ARENA_TAKE(arena, int32_t, most), 0};
    pair_up(&self->left, &self->right, &pairs);
    const Column fields[] = {arrays_or_empty(arena, &self->left.groups.value, pairs.left, pairs.count),
                             arrays_or_empty(arena, &self->right.groups.value, pairs.right, pairs.count)};
    *batch = (Batch){paired_keys(arena, self, &pairs), column_of_fields(arena, stream->value_type, fields)};
    return true;
}

static void release_cogrouper(Stream *stream) {
    stream_close(((Cogrouper *)stream)->left.stream);
    stream_close(((Cogrouper *)stream)->right.stream);
}

Stream *cogroup_stream(Stream *left, Stream *right, int32_t dataset) {
    static const StreamClass CLASS = {sizeof(Cogrouper), next_cogrouped, release_cogrouper};
    left = group_stream(left, dataset);
    right = group_stream(right, dataset);
    Cogrouper *self = stream_new(&CLASS, left->task, left->key_type,
                                 type_pair(left->task->arena, left->value_type, right->value_type));
    self->left.stream = left;
    self->right.stream = right;
    return &self->stream;
}

typedef struct {
    Stream stream;
    bool keeps_left, keeps_right; // the records that have no match
    Batch groups;
    int64_t row, left_item, right_item; // the next to go out
} Joiner;

// A side with no values joins as one null where the other side is kept.
static Span joining_span(Span span, bool other_is_kept) {
    return span.length == 0 && other_is_kept ? (Span){NONE, 1} : span;
}

static int64_t multiply_out(Joiner *self, int32_t *keys, int32_t *lefts, int32_t *rights) {
    const Column *sides = self->groups.value.children;
    int64_t count = 0;
    int64_t row = self->row;
    int64_t left_item = self->left_item;
    int64_t right_item = self->right_item;
    while (count < BATCH_ROWS && row < self->groups.key.count) {
        const Span left = joining_span(sides[0].spans[row], self->keeps_right);
        const Span right = joining_span(sides[1].spans[row], self->keeps_left);
        keys[count] = (int32_t)row;
        lefts[count] = (int32_t)(left.start + left_item);
        rights[count] = (int32_t)(right.start + right_item);
        const bool matched = left.length > 0 && right.length > 0;
        count += matched;
        if (!matched || ++right_item == right.length) {
            right_item = 0;
            if (!matched || ++left_item == left.length) {
                left_item = 0;
                row++;
            }
        }
    }
    self->row = row;
    self->left_item = left_item;
    self->right_item = right_item;
    return count;
}

static bool next_joined(Stream *stream, Batch *batch) {
    Joiner *self = (Joiner *)stream;
    if (self->row == self->groups.key.count) {
        self->row = 0;
        if (!stream_next(stream->input, &self->groups)) {
            return false;
        }
    }
    Arena *arena = stream->arena;
    int32_t *keys = ARENA_TAKE(arena, int32_t, BATCH_ROWS);
    int32_t *lefts = ARENA_TAKE(arena, int32_t, BATCH_ROWS);
    int32_t *rights = ARENA_TAKE(arena, int32_t, BATCH_ROWS);
    const int64_t count = multiply_out(self, keys, lefts, rights);
    const Column *sides = self->groups.value.children;
    const Column fields[] = {column_gather_or_null(arena, sides[0].children, lefts, count),
                             column_gather_or_null(arena, sides[1].children, rights, count)};
    *batch = (Batch){column_gather(arena, &self->groups.key, keys, count),
                     column_of_fields(arena, stream->value_type, fields)};
    return true;
}

Stream *join_stream(Stream *left, Stream *right, int32_t dataset) {
    static const StreamClass CLASS = {sizeof(Joiner), next_joined, NULL};
    const PlanDataset *planned = plan_dataset(left->task->settings->plan, dataset);
    Joiner *self = stream_over(&CLASS, cogroup_stream(left, right, dataset));
    self->stream.value_type = planned->value_type;
    self->keeps_left = planned->op->keeps_left;
    self->keeps_right = planned->op->keeps_right;
    return stream_in_pieces(&self->stream);
}
