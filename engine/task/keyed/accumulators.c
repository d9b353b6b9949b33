#include "engine/task/keyed/accumulators.h"

#include "engine/data/cells.h"
#include "engine/task/keyed/folding.h"

enum {
    SMALLEST_COMPACTED = 256 * 1024
};

Accumulators *accumulators_new(Evaluator evaluator, const Type *type, CombineFunctions functions) {
    const int32_t append_count = MAX(type->child_count, 1);
    Accumulators *self = g_new(Accumulators, 1);
    *self = (Accumulators){
        .evaluator = evaluator,
        .functions = functions,
        .buffer = column_buffer_new(type),
        .appends = g_new0(Appends, append_count),
        .append_count = append_count,
        .marks = g_array_new(FALSE, TRUE, sizeof(int32_t)),
        .batch_arena = arena_new(),
        .round_arena = arena_new(),
    };
    return self;
}

void accumulators_free(Accumulators *accumulators) {
    if (accumulators) {
        appends_discard(accumulators);
        g_free(accumulators->appends);
        column_buffer_free(accumulators->buffer);
        g_array_unref(accumulators->marks);
        arena_free(accumulators->batch_arena);
        arena_free(accumulators->round_arena);
        g_free(accumulators);
    }
}

void accumulators_clear(Accumulators *accumulators) {
    appends_discard(accumulators);
    column_buffer_clear(accumulators->buffer);
    g_array_set_size(accumulators->marks, 0);
    accumulators->live_size = 0;
}

const Column *accumulators_column(Accumulators *accumulators) {
    appends_apply(accumulators, NONE);
    return stored_accumulators(accumulators, NONE);
}

int64_t accumulators_size(const Accumulators *accumulators) {
    // Strings and arrays that were replaced linger, and compacting them away makes a copy of the rest.
    const int64_t size = column_buffer_size(accumulators->buffer) + appends_size(accumulators);
    return size + (size > accumulators->live_size ? accumulators->live_size : 0) +
           (int64_t)(accumulators->marks->len * sizeof(int32_t));
}

const Column *stored_accumulators(const Accumulators *self, int32_t field) {
    const Column *whole = column_buffer_view(self->buffer);
    return field == NONE ? whole : &whole->children[field];
}

void store_accumulators(Accumulators *self, int32_t field, const int32_t *keys, const Column *results) {
    column_buffer_replace(self->buffer, field, keys, results);
    if (column_buffer_size(self->buffer) > 2 * self->live_size + SMALLEST_COMPACTED) {
        const Column *whole = stored_accumulators(self, NONE);
        ColumnBuffer *compact = column_buffer_new(whole->type);
        column_buffer_append(compact, whole);
        column_buffer_free(self->buffer);
        self->buffer = compact;
        self->live_size = column_buffer_size(compact);
    }
}

int32_t *key_marks(Accumulators *self) {
    return (int32_t *)g_array_set_size(self->marks, (guint)stored_accumulators(self, NONE)->count)->data;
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

static bool any_is_null(const Column *column, const int32_t *keys, int64_t count) {
    bool found = column->type->kind == TYPE_NULL;
    for (int64_t i = 0; column->nulls && !found && i < count; i++) {
        found = column->nulls[keys[i]];
    }
    return found;
}

// The same cells, without the null flags that are set for none of `keys`: the fast paths take no nulls.
static Column without_unused_nulls(Arena *arena, Column column, const int32_t *keys, int64_t count) {
    column.nulls = any_is_null(&column, keys, count) ? column.nulls : NULL;
    if (column.type->kind == TYPE_TUPLE) {
        column.children = column_of_fields(arena, column.type, column.children).children; // a copy
        for (int32_t i = 0; i < column.type->child_count; i++) {
            column.children[i] = without_unused_nulls(arena, column.children[i], keys, count);
        }
    }
    return column;
}

// Sums, minima and maxima of numbers, updated in place. False if it does not apply: nulls take the long way.
static bool fold_in_place(const Folding *folding, const Column *whole) {
    Accumulators *self = folding->owner;
    const int32_t *keys = folding->keys;
    const Column *values = &folding->values;
    const Fold *folds = expr_folds(folding->step);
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
            evaluate_step(folding, &keys[row], &row, 1, &unused); // for its message
            g_assert(self->evaluator.task->stopped);
            break;
        }
    }
    return true;
}

static Column select_rows(Arena *arena, const Column *column, const int32_t *rows, int64_t count) {
    return count == column->count ? *column : column_gather(arena, column, rows, count);
}

static void fold(const Folding *folding);

// A tuple whose fields do not read each other is folded a field at a time, each in the way that suits it.
static bool fold_by_field(const Folding *folding) {
    const Expr *const *steps = expr_field_steps(folding->step);
    if (!steps || folding->field != NONE ||
        any_is_null(stored_accumulators(folding->owner, NONE), folding->keys, folding->values.count)) {
        return false;
    }
    Folding part = *folding;
    for (part.field = 0; part.field < expr_type(folding->step)->child_count; part.field++) {
        part.step = steps[part.field];
        fold(&part);
    }
    return true;
}

// `if(test, ..., acc)`, where the test does not read the accumulator, folds only the rows that pass.
static bool fold_chosen_rows(const Folding *folding) {
    const ExprNode node = expr_node(folding->step);
    if (strcmp(node.name, "if") != 0 || expr_is_random(folding->step) ||
        expr_uses_variable(node.arguments[0], 0)) {
        return false;
    }
    const bool wanted = expr_is_variable(node.arguments[2], 0);
    if (!wanted && !expr_is_variable(node.arguments[1], 0)) {
        return false;
    }
    Arena *arena = folding->owner->batch_arena;
    const ExprInput input = {
        .arena = arena, .variables = (Column[]){{0}, folding->values}, .count = folding->values.count};
    Column test;
    if (!expr_evaluate(node.arguments[0], &input, &test, NULL)) {
        return false; // an earlier row may fail first
    }
    int32_t *rows = ARENA_TAKE(arena, int32_t, test.count);
    int32_t *keys = ARENA_TAKE(arena, int32_t, test.count);
    const int32_t count = column_rows_where(&test, wanted, rows);
    for (int64_t i = 0; i < count; i++) {
        keys[i] = folding->keys[rows[i]];
    }
    fold(&(Folding){folding->owner, folding->field, node.arguments[wanted ? 1 : 2], keys,
                    select_rows(arena, &folding->values, rows, count)});
    return true;
}

static void fold(const Folding *folding) {
    Accumulators *self = folding->owner;
    const Task *task = self->evaluator.task;
    const int64_t count = folding->values.count;
    const bool keeps_accumulator = expr_is_variable(folding->step, 0);
    if (count == 0 || task->stopped || keeps_accumulator || fold_chosen_rows(folding)) {
        return;
    }
    if (fold_by_field(folding) || fold_by_appending(folding)) {
        return;
    }
    appends_apply(self, folding->field);
    Arena *arena = self->batch_arena;
    const Column cells =
        without_unused_nulls(arena, *stored_accumulators(self, folding->field), folding->keys, count);
    if (fold_in_place(folding, &cells) || task->stopped) {
        return;
    }
    const int64_t done = expr_fold_rows(folding->step, arena, &cells, folding->keys, &folding->values);
    if (done < count) {
        fold_in_rounds(&(Folding){self, folding->field, folding->step, folding->keys + done,
                                  column_slice(arena, &folding->values, done, count - done)});
    }
}

static bool add(Accumulators *self, const Expr *create, const Expr *step, const Column *values,
                const KeyMatches *matches) {
    Arena *arena = self->batch_arena;
    const Task *task = self->evaluator.task;
    arena_reset(arena);
    if (step != self->last_step) {
        appends_apply(self, NONE);
        self->last_step = step;
    }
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
        fold(&(Folding){self, NONE, step, matches->later_keys, later});
    }
    return !task->stopped;
}

bool accumulators_add_values(Accumulators *accumulators, const Column *values, const KeyMatches *matches) {
    return add(accumulators, accumulators->functions.create, accumulators->functions.seq, values, matches);
}

bool accumulators_merge(Accumulators *accumulators, const Column *others, const KeyMatches *matches) {
    return add(accumulators, NULL, accumulators->functions.with, others, matches);
}
