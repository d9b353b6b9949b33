// Finds what a step puts around its accumulator, row by row, for appends.c to join later. The step is made of
// `concat`, of `if`s that do not read the accumulator, and of the usual guards against null.
#include "engine/task/keyed/folding.h"

#include <string.h>

// What one argument of a concat gives for the rows that reach it.
typedef struct {
    Column cells;
    int32_t *rows; // for each cell; NONE once a coalesce has dropped it
    bool in_front;
} Piece;

typedef struct {
    const Folding *folding;
    Arena *arena;
    ARENA_LIST(Piece) pieces; // from the inside out
    bool appends;
    bool guarded; // it has a way of its own with a null accumulator
} AppendStep;

static bool is_call(ExprNode node, const char *name) {
    return strcmp(node.name, name) == 0;
}

// The branch of an `if` that a non-null accumulator takes, if that is all that it tests; otherwise 0.
static int32_t branch_of_guard(const Expr *test) {
    const ExprNode node = expr_node(test);
    if (is_call(node, "not")) {
        const int32_t branch = branch_of_guard(node.arguments[0]);
        return branch ? 3 - branch : 0;
    }
    if (node.argument_count != 1 || !expr_is_variable(node.arguments[0], 0)) {
        return 0;
    }
    return is_call(node, "isnull") ? 2 : is_call(node, "isnotnull");
}

static int32_t first_use_of_accumulator(ExprNode node) {
    int32_t inner = 0;
    while (!expr_uses_variable(node.arguments[inner], 0)) {
        inner++;
    }
    return inner;
}

static bool has_shape(AppendStep *self, const Expr *step) {
    const ExprNode node = expr_node(step);
    if (node.argument_count == 0 || !expr_uses_variable(step, 0)) {
        return expr_is_variable(step, 0);
    }
    if (is_call(node, "concat")) {
        const int32_t inner = first_use_of_accumulator(node);
        bool alone = true;
        for (int32_t i = inner + 1; i < node.argument_count; i++) {
            alone &= !expr_uses_variable(node.arguments[i], 0);
        }
        self->appends = true;
        return alone && has_shape(self, node.arguments[inner]);
    }
    if (expr_is_random(self->folding->step)) {
        return false;
    }
    if (is_call(node, "coalesce")) {
        self->guarded = true;
        return expr_is_variable(node.arguments[0], 0) ||
               (node.argument_count > 1 && expr_is_variable(node.arguments[1], 0) &&
                has_shape(self, node.arguments[0]));
    }
    if (is_call(node, "if") && branch_of_guard(node.arguments[0])) {
        self->guarded = true;
        return has_shape(self, node.arguments[branch_of_guard(node.arguments[0])]);
    }
    return is_call(node, "if") && !expr_uses_variable(node.arguments[0], 0) &&
           has_shape(self, node.arguments[1]) && has_shape(self, node.arguments[2]);
}

static bool evaluate_rows(const AppendStep *self, const Expr *expr, const int32_t *rows, int32_t count,
                          Column *result) {
    const Column *all = &self->folding->values;
    const Column variables[] = {{0},
                                count == all->count ? *all : column_gather(self->arena, all, rows, count)};
    return evaluate(&self->folding->owner->evaluator, expr, self->arena, variables, count, result);
}

static bool add_piece(AppendStep *self, const Expr *expr, const int32_t *rows, int32_t count, bool in_front) {
    Piece *piece = ARENA_PUSH(self->arena, self->pieces);
    *piece =
        (Piece){.rows = arena_copy(self->arena, rows, sizeof *rows * (size_t)count), .in_front = in_front};
    return evaluate_rows(self, expr, rows, count, &piece->cells);
}

// Drops the rows for which any piece from `first` on is null, and returns a flag for each; NULL if there is
// none.
static const bool *drop_null_rows(const AppendStep *self, int32_t first) {
    const Piece *end = self->pieces.items + self->pieces.count;
    bool *dropped = NULL;
    for (const Piece *piece = self->pieces.items + first; piece < end; piece++) {
        for (int64_t i = 0; piece->cells.nulls && i < piece->cells.count; i++) {
            if (piece->rows[i] != NONE && column_is_null(&piece->cells, i)) {
                dropped = dropped ? dropped : ARENA_NEW(self->arena, bool, self->folding->values.count);
                dropped[piece->rows[i]] = true;
            }
        }
    }
    for (const Piece *piece = self->pieces.items + first; dropped && piece < end; piece++) {
        for (int64_t i = 0; i < piece->cells.count; i++) {
            piece->rows[i] = piece->rows[i] == NONE || dropped[piece->rows[i]] ? NONE : piece->rows[i];
        }
    }
    return dropped;
}

static bool find_pieces(AppendStep *self, const Expr *step, const int32_t *rows, int32_t count);

static bool find_in_branches(AppendStep *self, ExprNode choice, const int32_t *rows, int32_t count) {
    Column test;
    bool found = evaluate_rows(self, choice.arguments[0], rows, count, &test);
    int32_t *taken = ARENA_TAKE(self->arena, int32_t, count);
    for (int32_t branch = 1; found && branch <= 2; branch++) {
        int32_t length = 0;
        for (int32_t i = 0; i < count; i++) {
            taken[length] = rows[i];
            length += (!column_is_null(&test, i) && test.bools[i]) == (branch == 1);
        }
        found = find_pieces(self, choice.arguments[branch], taken, length);
    }
    return found;
}

// False if the task fails.
static bool find_pieces(AppendStep *self, const Expr *step, const int32_t *rows, int32_t count) {
    const ExprNode node = expr_node(step);
    if (count == 0 || node.argument_count == 0) {
        return true;
    }
    if (is_call(node, "if")) {
        const int32_t branch = branch_of_guard(node.arguments[0]);
        return branch ? find_pieces(self, node.arguments[branch], rows, count)
                      : find_in_branches(self, node, rows, count);
    }
    const int32_t first = self->pieces.count;
    const int32_t inner = first_use_of_accumulator(node);
    bool found = find_pieces(self, node.arguments[inner], rows, count);
    if (is_call(node, "coalesce")) {
        if (found && first < self->pieces.count) {
            drop_null_rows(self, first);
        }
        return found;
    }
    for (int32_t i = inner - 1; found && i >= 0; i--) {
        found = add_piece(self, node.arguments[i], rows, count, true);
    }
    for (int32_t i = inner + 1; found && i < node.argument_count; i++) {
        found = add_piece(self, node.arguments[i], rows, count, false);
    }
    return found;
}

static void make_null(const AppendStep *self, const bool *rows) {
    const Folding *folding = self->folding;
    int32_t *keys = ARENA_TAKE(self->arena, int32_t, folding->values.count);
    int64_t count = 0;
    for (int64_t row = 0; row < folding->values.count; row++) {
        keys[count] = folding->keys[row];
        count += rows[row];
    }
    const Column nulls = column_of_nulls(self->arena, expr_type(folding->step), count);
    store_accumulators(folding->owner, folding->field, keys, &nulls);
}

// In the order of their rows, and within a row from the inside out.
static void keep_pieces(const AppendStep *self) {
    const Folding *folding = self->folding;
    Column *columns = ARENA_TAKE(self->arena, Column, self->pieces.count);
    int32_t *starts = ARENA_NEW(self->arena, int32_t, folding->values.count + 1);
    for (int32_t p = 0; p < self->pieces.count; p++) {
        columns[p] = self->pieces.items[p].cells;
        for (int64_t i = 0; i < columns[p].count; i++) {
            const int32_t row = self->pieces.items[p].rows[i];
            starts[row == NONE ? 0 : row + 1] += row != NONE;
        }
    }
    for (int64_t row = 0; row < folding->values.count; row++) {
        starts[row + 1] += starts[row];
    }
    const int32_t count = starts[folding->values.count];
    if (count == 0) {
        return;
    }
    int32_t *order = ARENA_TAKE(self->arena, int32_t, count);
    int32_t *keys = ARENA_TAKE(self->arena, int32_t, count);
    bool *in_front = ARENA_TAKE(self->arena, bool, count);
    for (int32_t p = 0, cell = 0; p < self->pieces.count; p++) {
        const Piece *piece = &self->pieces.items[p];
        for (int64_t i = 0; i < piece->cells.count; i++, cell++) {
            if (piece->rows[i] != NONE) {
                const int32_t place = starts[piece->rows[i]]++;
                order[place] = cell;
                keys[place] = folding->keys[piece->rows[i]];
                in_front[place] = piece->in_front;
            }
        }
    }
    const Column all = column_concat(self->arena, columns, self->pieces.count);
    const Column pieces = column_gather(self->arena, &all, order, count);
    appends_add(folding->owner, folding->field, &pieces, keys, in_front);
}

// A guard may bring a null accumulator back, which only the rounds can follow.
bool fold_by_appending(const Folding *folding, bool any_null) {
    AppendStep self = {.folding = folding, .arena = folding->owner->batch_arena};
    if (!has_shape(&self, folding->step) || !self.appends || (self.guarded && any_null)) {
        return false;
    }
    const int32_t count = (int32_t)folding->values.count;
    int32_t *rows = ARENA_TAKE(self.arena, int32_t, count);
    for (int32_t row = 0; row < count; row++) {
        rows[row] = row;
    }
    if (!find_pieces(&self, folding->step, rows, count) || self.pieces.count == 0) {
        return true;
    }
    const bool *null_rows = drop_null_rows(&self, 0);
    if (null_rows && self.guarded) {
        return false;
    }
    if (null_rows) {
        make_null(&self, null_rows);
    }
    keep_pieces(&self);
    return true;
}
