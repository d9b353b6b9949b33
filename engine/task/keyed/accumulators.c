#include "engine/task/keyed/accumulators.h"

#include "engine/data/buffer.h"
#include "engine/data/cells.h"

#include <math.h>

enum {
    SMALLEST_COMPACTED = 256 * 1024,
    FEWEST_ROWS_SKIPPED = 8,
    MOST_BYTES_TRIED = 256 * 1024,
};

struct Accumulators {
    Evaluator evaluator;
    CombineFunctions functions;
    ColumnBuffer *buffer;
    bool has_arrays;
    int64_t live_size;   // of the buffer, leaving out what replacing has added since it was last compacted
    GArray *chain_heads; // an int32_t for each key, 0 between batches
    Arena *batch_arena;
    Arena *round_arena;
};

Accumulators *accumulators_new(Evaluator evaluator, const Type *type, CombineFunctions functions) {
    Accumulators *self = g_new(Accumulators, 1);
    *self = (Accumulators){
        .evaluator = evaluator,
        .functions = functions,
        .buffer = column_buffer_new(type),
        .has_arrays = type_contains(type, TYPE_ARRAY),
        .chain_heads = g_array_new(FALSE, TRUE, sizeof(int32_t)),
        .batch_arena = arena_new(),
        .round_arena = arena_new(),
    };
    return self;
}

void accumulators_free(Accumulators *accumulators) {
    if (accumulators) {
        column_buffer_free(accumulators->buffer);
        g_array_unref(accumulators->chain_heads);
        arena_free(accumulators->batch_arena);
        arena_free(accumulators->round_arena);
        g_free(accumulators);
    }
}

void accumulators_clear(Accumulators *accumulators) {
    column_buffer_clear(accumulators->buffer);
    g_array_set_size(accumulators->chain_heads, 0);
    accumulators->live_size = 0;
}

const Column *accumulators_column(const Accumulators *accumulators) {
    return column_buffer_view(accumulators->buffer);
}

int64_t accumulators_size(const Accumulators *accumulators) {
    // Strings and arrays that were replaced linger, and compacting them away makes a copy of the rest.
    const int64_t size = column_buffer_size(accumulators->buffer);
    return size + (size > accumulators->live_size ? accumulators->live_size : 0) +
           (int64_t)(accumulators->chain_heads->len * sizeof(int32_t));
}

// Returns the number folded, which is short of `count` if the next would overflow.
static int64_t fold_integers(FoldKind kind, int64_t *totals, const int32_t *keys, const int64_t *operands,
                             int64_t count) {
    if (kind == FOLD_SUM) {
        for (int64_t i = 0; i < count; i++) {
            int64_t sum;
            if (__builtin_add_overflow(totals[keys[i]], operands[i], &sum)) {
                return i;
            }
            totals[keys[i]] = sum;
        }
    } else if (kind == FOLD_LEAST) {
        for (int64_t i = 0; i < count; i++) {
            totals[keys[i]] = MIN(totals[keys[i]], operands[i]);
        }
    } else {
        for (int64_t i = 0; i < count; i++) {
            totals[keys[i]] = MAX(totals[keys[i]], operands[i]);
        }
    }
    return count;
}

static void fold_doubles(FoldKind kind, double *totals, const int32_t *keys, const double *operands,
                         int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        double *total = &totals[keys[i]];
        if (kind == FOLD_SUM) {
            *total += operands[i];
        } else if (kind == FOLD_LEAST ? ordered_double_bits(operands[i]) < ordered_double_bits(*total)
                                      : ordered_double_bits(operands[i]) > ordered_double_bits(*total)) {
            *total = operands[i];
        }
    }
}

// Evaluates `step` for one row of `values` against each of `keys`.
static bool evaluate_step(Accumulators *self, const Expr *step, const int32_t *keys, const Column *values,
                          const int32_t *rows, int64_t count, Column *result) {
    Arena *arena = self->round_arena;
    arena_reset(arena);
    const Column variables[] = {column_gather(arena, accumulators_column(self), keys, count),
                                column_gather(arena, values, rows, count)};
    return evaluate(&self->evaluator, step, arena, variables, count, result);
}

// The same cells, without the null flags that are set for none of `keys`: the fast paths take no nulls.
static Column without_unused_nulls(Arena *arena, Column column, const int32_t *keys, int64_t count) {
    bool used = column.type->kind == TYPE_NULL;
    for (int64_t i = 0; column.nulls && !used && i < count; i++) {
        used = column.nulls[keys[i]];
    }
    column.nulls = used ? column.nulls : NULL;
    if (column.type->kind == TYPE_TUPLE) {
        column.children = column_of_fields(arena, column.type, column.children).children; // a copy
        for (int32_t i = 0; i < column.type->child_count; i++) {
            column.children[i] = without_unused_nulls(arena, column.children[i], keys, count);
        }
    }
    return column;
}

// Sums, minima and maxima of numbers, updated in place. False if it does not apply: nulls take the long way.
static bool fold_in_place(Accumulators *self, const Expr *step, const Column *whole, const int32_t *keys,
                          const Column *values) {
    const Fold *folds = expr_folds(step);
    if (!folds || whole->nulls) {
        return false;
    }
    const bool tuple = whole->type->kind == TYPE_TUPLE;
    const int32_t count = tuple ? whole->type->child_count : 1;
    const Column *fields = tuple ? whole->children : whole;
    Column *operands = ARENA_TAKE(self->batch_arena, Column, count);
    for (int32_t i = 0; i < count; i++) {
        if (fields[i].nulls ||
            !evaluate(&self->evaluator, folds[i].operand, self->batch_arena, (Column[]){{0}, *values},
                      values->count, &operands[i]) ||
            operands[i].nulls) {
            return false;
        }
    }
    for (int32_t i = 0; i < count; i++) {
        if (fields[i].type->kind == TYPE_DOUBLE) {
            fold_doubles(folds[i].kind, fields[i].reals, keys, operands[i].reals, values->count);
            continue;
        }
        const int32_t row =
            (int32_t)fold_integers(folds[i].kind, fields[i].ints, keys, operands[i].ints, values->count);
        if (row < values->count) {
            Column unused;
            evaluate_step(self, step, &keys[row], values, &row, 1, &unused); // for its message
            g_assert(self->evaluator.task->stopped);
            break;
        }
    }
    return true;
}

static void store(Accumulators *self, const int32_t *keys, const Column *results) {
    column_buffer_replace(self->buffer, keys, results);
    if (column_buffer_size(self->buffer) > 2 * self->live_size + SMALLEST_COMPACTED) {
        ColumnBuffer *compact = column_buffer_new(results->type);
        column_buffer_append(compact, accumulators_column(self));
        column_buffer_free(self->buffer);
        self->buffer = compact;
        self->live_size = column_buffer_size(compact);
    }
}

// Links each row to the next row of its key, or to NONE, and lists the first rows. Returns how many.
static int64_t chain_rows(Accumulators *self, const int32_t *keys, int32_t count, int32_t *next,
                          int32_t *rows) {
    int32_t *heads =
        (int32_t *)g_array_set_size(self->chain_heads, (guint)accumulators_column(self)->count)->data;
    for (int32_t row = count - 1; row >= 0; row--) {
        next[row] = heads[keys[row]] - 1;
        heads[keys[row]] = row + 1;
    }
    int64_t chains = 0;
    for (int32_t row = 0; row < count; row++) {
        rows[chains] = row;
        chains += heads[keys[row]] != 0;
        heads[keys[row]] = 0;
    }
    return chains;
}

// For least and greatest, one row of each chain can stand for all of it.
static void keep_extremes(const Column *values, int direction, int32_t *next, int32_t *rows, int64_t chains) {
    for (int64_t i = 0; direction != 0 && i < chains; i++) {
        for (int32_t row = next[rows[i]]; row != NONE; row = next[row]) {
            const int order = column_compare(values, row, values, rows[i]);
            if (!column_is_null(values, row) &&
                (column_is_null(values, rows[i]) || (direction > 0 ? order > 0 : order < 0))) {
                rows[i] = row;
            }
        }
        next[rows[i]] = NONE;
    }
}

// Stricter than column_compare, to which -0.0 is 0.0.
static bool is_identical(const Column *a, int64_t a_row, const Column *b, int64_t b_row) {
    if (column_is_null(a, a_row) || column_is_null(b, b_row)) {
        return column_is_null(a, a_row) == column_is_null(b, b_row);
    }
    if (a->type->kind == TYPE_DOUBLE && signbit(a->reals[a_row]) != signbit(b->reals[b_row])) {
        return false;
    }
    bool identical = a->type->child_count > 0 || column_compare(a, a_row, b, b_row) == 0;
    for (int32_t i = 0; identical && i < a->type->child_count; i++) {
        identical = is_identical(&a->children[i], a_row, &b->children[i], b_row);
    }
    return identical;
}

// A hot key's rows would take a round each. But a function that picks the best so far seldom changes its
// accumulator, so it is tried on up to `most` rows at once. Moves `*row` past those that change nothing, and
// returns how many they are.
static int64_t skip_idle_rows(Accumulators *self, const Expr *step, int32_t key, const Column *values,
                              const int32_t *next, int32_t *row, int64_t most) {
    Arena *arena = self->round_arena;
    arena_reset(arena);
    const Column *accumulators = accumulators_column(self);
    most = MIN(most, MOST_BYTES_TRIED / column_range_size(accumulators, key, 1));
    int32_t *rows = ARENA_TAKE(arena, int32_t, most);
    int64_t count = 0;
    for (int32_t tried = *row; tried != NONE && count < most; tried = next[tried]) {
        rows[count++] = tried;
    }
    const Column variables[] = {column_repeat(arena, accumulators, key, count),
                                column_gather(arena, values, rows, count)};
    Column results;
    // A failure may be in a row that comes after a change, so it is left for the rounds to meet.
    if (!expr_evaluate(step, &(ExprInput){arena, variables, count, NULL}, &results, NULL)) {
        return 0;
    }
    int64_t idle = 0;
    for (; idle < count && is_identical(&results, idle, accumulators, key); idle++) {
        *row = next[*row];
    }
    return idle;
}

// Any expression: round n evaluates it at once for the nth row of every key.
static void fold_in_rounds(Accumulators *self, const Expr *step, const int32_t *keys, const Column *values) {
    int32_t *next = ARENA_TAKE(self->batch_arena, int32_t, values->count);
    int32_t *rows = ARENA_TAKE(self->batch_arena, int32_t, values->count);
    int32_t *round_keys = ARENA_TAKE(self->batch_arena, int32_t, values->count);
    int64_t count = chain_rows(self, keys, (int32_t)values->count, next, rows);
    keep_extremes(values, expr_extreme_direction(step), next, rows, count);
    // The rounds between tries at skipping, which double as long as it does not pay.
    int64_t pause = self->has_arrays || expr_is_random(step) ? INT32_MAX : 1;
    int64_t reach = FEWEST_ROWS_SKIPPED;
    for (int64_t round = 1; count > 0; round++) {
        if (count == 1 && round >= pause) {
            const int64_t idle = skip_idle_rows(self, step, keys[*rows], values, next, rows, reach);
            if (*rows == NONE) {
                return;
            }
            reach = MAX(4 * idle, FEWEST_ROWS_SKIPPED);
            pause = idle < FEWEST_ROWS_SKIPPED ? 2 * pause : 1;
            round = 0;
        }
        for (int64_t i = 0; i < count; i++) {
            round_keys[i] = keys[rows[i]];
        }
        Column results;
        if (!evaluate_step(self, step, round_keys, values, rows, count, &results)) {
            return;
        }
        if (self->has_arrays) {
            // Their items may be the buffer's own, which move as it grows.
            results = column_copy(self->round_arena, &results);
        }
        store(self, round_keys, &results);
        int64_t left = 0;
        for (int64_t i = 0; i < count; i++) {
            rows[left] = next[rows[i]];
            left += rows[left] != NONE;
        }
        count = left;
    }
}

// If `step` is the accumulator with things put after it, adds those things to `tails`, left to right.
static bool find_tails(const Expr *step, GPtrArray *tails) {
    const ExprNode node = expr_node(step);
    if (strcmp(node.name, "variable") == 0) {
        return node.position == 0;
    }
    bool found =
        strcmp(node.name, "concat") == 0 && node.argument_count > 0 && find_tails(node.arguments[0], tails);
    for (int32_t i = 1; found && i < node.argument_count; i++) {
        found = !expr_uses_variable(node.arguments[i], 0);
        g_ptr_array_add(tails, (void *)node.arguments[i]);
    }
    return found;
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

// `concat(acc, ...)` copies each accumulator once for the batch, and not once for every row.
static bool fold_by_appending(Accumulators *self, const Expr *step, const int32_t *keys,
                              const Column *values) {
    Arena *arena = self->batch_arena;
    g_autoptr(GPtrArray) tails = g_ptr_array_new();
    if (!find_tails(step, tails) || tails->len == 0 || accumulators_column(self)->nulls) {
        return false;
    }
    const int32_t count = (int32_t)values->count;
    const int32_t tail_count = (int32_t)tails->len;
    Column *sources = ARENA_TAKE(arena, Column, tail_count + 1);
    for (int32_t i = 0; i < tail_count; i++) {
        if (!evaluate(&self->evaluator, tails->pdata[i], arena, (Column[]){{0}, *values}, count,
                      &sources[i]) ||
            sources[i].nulls) {
            return false;
        }
    }
    int32_t *next = ARENA_TAKE(arena, int32_t, count);
    int32_t *rows = ARENA_TAKE(arena, int32_t, count);
    const int64_t chains = chain_rows(self, keys, count, next, rows);
    int32_t *chain_keys = ARENA_TAKE(arena, int32_t, chains);
    int64_t *ends = ARENA_TAKE(arena, int64_t, chains);
    int32_t *order = ARENA_TAKE(arena, int32_t, chains + (int64_t)count * tail_count);
    int64_t placed = 0;
    for (int32_t chain = 0; chain < chains; ends[chain++] = placed) {
        chain_keys[chain] = keys[rows[chain]];
        order[placed++] = count * tail_count + chain;
        for (int32_t row = rows[chain]; row != NONE; row = next[row]) {
            for (int32_t i = 0; i < tail_count; i++) {
                order[placed++] = count * i + row;
            }
        }
    }
    sources[tail_count] = column_gather(arena, accumulators_column(self), chain_keys, chains);
    const Column all = column_concat(arena, sources, tail_count + 1);
    const Column pieces = column_gather(arena, &all, order, placed);
    const Column joined = join_runs(arena, &pieces, ends, chains);
    store(self, chain_keys, &joined);
    return true;
}

static Column select_rows(Arena *arena, const Column *column, const int32_t *rows, int64_t count) {
    return count == column->count ? *column : column_gather(arena, column, rows, count);
}

static bool add(Accumulators *self, const Expr *create, const Expr *step, const Column *values,
                const KeyMatches *matches) {
    Arena *arena = self->batch_arena;
    const Task *task = self->evaluator.task;
    arena_reset(arena);
    if (matches->first_count > 0) {
        const Column firsts = select_rows(arena, values, matches->first_rows, matches->first_count);
        Column created = firsts;
        if (create && !evaluate(&self->evaluator, create, arena, &firsts, firsts.count, &created)) {
            return false;
        }
        const int64_t before = column_buffer_size(self->buffer);
        column_buffer_append(self->buffer, &created);
        self->live_size += column_buffer_size(self->buffer) - before;
    }
    if (step && matches->later_count > 0) {
        const Column later = select_rows(arena, values, matches->later_rows, matches->later_count);
        const Column cells =
            without_unused_nulls(arena, *accumulators_column(self), matches->later_keys, later.count);
        if (!fold_in_place(self, step, &cells, matches->later_keys, &later) &&
            !fold_by_appending(self, step, matches->later_keys, &later) && !task->stopped) {
            const int64_t done = expr_fold_rows(step, arena, &cells, matches->later_keys, &later);
            if (done < later.count) {
                const Column rest = column_slice(arena, &later, done, later.count - done);
                fold_in_rounds(self, step, matches->later_keys + done, &rest);
            }
        }
    }
    return !task->stopped;
}

bool accumulators_add_values(Accumulators *accumulators, const Column *values, const KeyMatches *matches) {
    return add(accumulators, accumulators->functions.create, accumulators->functions.seq, values, matches);
}

bool accumulators_merge(Accumulators *accumulators, const Column *others, const KeyMatches *matches) {
    return add(accumulators, NULL, accumulators->functions.with, others, matches);
}
