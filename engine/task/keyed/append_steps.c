// Finds what a step puts around its accumulator, row by row, for appends.c to join later. The step is made of
// `concat`, of `if`s that do not read the accumulator, and of the usual guards against a null or
// empty one.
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
    bool guarded;      // it has a way of its own with a null accumulator
    bool guards_empty; // and with an empty one
} AppendStep;

static bool is_call(ExprNode node, const char *name) {
    return strcmp(node.name, name) == 0;
}

// Null, or of length 0.
static bool is_blank(const Column *column, int64_t row) {
    const TypeKind kind = column->type->kind;
    return column_is_null(column, row) || (kind == TYPE_STRING && column->texts[row].length == 0) ||
           (kind == TYPE_ARRAY && column->spans[row].length == 0);
}

// What a test gives for every accumulator that is neither null nor empty.
typedef enum {
    ANSWER_VARIES,
    ANSWER_TRUE,
    ANSWER_FALSE,
} Answer;

// `acc` against '' or array(), or its length or size against 0. Appending never makes it less.
static bool is_above(const Expr *grown, const Expr *least) {
    const Column *literal = expr_node(least).literal;
    if (!literal || column_is_null(literal, 0)) {
        return false;
    }
    if (expr_is_variable(grown, 0)) {
        return is_blank(literal, 0);
    }
    const ExprNode node = expr_node(grown);
    return (is_call(node, "length") || is_call(node, "size")) && expr_is_variable(node.arguments[0], 0) &&
           literal->ints[0] == 0;
}

static Answer answer_of_comparison(AppendStep *self, ExprNode node) {
    static const char *const NAMES[] = {"=", "<=>", "!=", "<", "<=", ">", ">=", NULL};
    if (!g_strv_contains(NAMES, node.name)) {
        return ANSWER_VARIES;
    }
    const bool greater = is_above(node.arguments[0], node.arguments[1]);
    if (!greater && !is_above(node.arguments[1], node.arguments[0])) {
        return ANSWER_VARIES;
    }
    self->guards_empty = true;
    const bool holds =
        !is_call(node, "<=>") && (node.name[0] == '!' || node.name[0] == (greater ? '>' : '<'));
    return holds ? ANSWER_TRUE : ANSWER_FALSE;
}

static Answer answer_of(AppendStep *self, const Expr *test) {
    const ExprNode node = expr_node(test);
    if (is_call(node, "not")) {
        const Answer inner = answer_of(self, node.arguments[0]);
        return inner == ANSWER_VARIES ? inner : inner == ANSWER_TRUE ? ANSWER_FALSE : ANSWER_TRUE;
    }
    if (is_call(node, "and") || is_call(node, "or")) {
        const Answer first = answer_of(self, node.arguments[0]);
        const bool goes_on = first == (is_call(node, "and") ? ANSWER_TRUE : ANSWER_FALSE);
        return goes_on ? answer_of(self, node.arguments[1]) : first;
    }
    if ((is_call(node, "isnull") || is_call(node, "isnotnull")) && expr_is_variable(node.arguments[0], 0)) {
        return is_call(node, "isnull") ? ANSWER_FALSE : ANSWER_TRUE;
    }
    return answer_of_comparison(self, node);
}

// What the expression comes to for such an accumulator.
static const Expr *past_guards(AppendStep *self, const Expr *expr) {
    const ExprNode node = expr_node(expr);
    const Answer answer = is_call(node, "if") && !expr_is_random(self->folding->step)
                              ? answer_of(self, node.arguments[0])
                              : ANSWER_VARIES;
    self->guarded |= answer != ANSWER_VARIES;
    return answer == ANSWER_VARIES ? expr : past_guards(self, node.arguments[answer == ANSWER_TRUE ? 1 : 2]);
}

static bool uses_accumulator(AppendStep *self, const Expr *expr) {
    return expr_uses_variable(past_guards(self, expr), 0);
}

static int32_t first_use_of_accumulator(AppendStep *self, ExprNode node) {
    int32_t inner = 0;
    while (inner + 1 < node.argument_count && !uses_accumulator(self, node.arguments[inner])) {
        inner++;
    }
    return inner;
}

static bool has_shape(AppendStep *self, const Expr *step) {
    step = past_guards(self, step);
    const ExprNode node = expr_node(step);
    if (node.argument_count == 0 || !expr_uses_variable(step, 0)) {
        return expr_is_variable(step, 0);
    }
    if (is_call(node, "concat")) {
        const int32_t inner = first_use_of_accumulator(self, node);
        bool alone = true;
        for (int32_t i = inner + 1; i < node.argument_count; i++) {
            alone &= !uses_accumulator(self, node.arguments[i]);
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
    return evaluate_rows(self, past_guards(self, expr), rows, count, &piece->cells);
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
        const int32_t length = column_rows_where(&test, branch == 1, taken);
        for (int32_t i = 0; i < length; i++) {
            taken[i] = rows[taken[i]];
        }
        found = find_pieces(self, choice.arguments[branch], taken, length);
    }
    return found;
}

// False if the task fails.
static bool find_pieces(AppendStep *self, const Expr *step, const int32_t *rows, int32_t count) {
    const ExprNode node = expr_node(past_guards(self, step));
    if (count == 0 || node.argument_count == 0) {
        return true;
    }
    if (is_call(node, "if")) {
        return find_in_branches(self, node, rows, count);
    }
    const int32_t first = self->pieces.count;
    const int32_t inner = first_use_of_accumulator(self, node);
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

static int32_t target_of(const AppendStep *self, const Piece *piece, int64_t cell) {
    const int32_t key = self->folding->keys[piece->rows[cell]];
    return piece->in_front ? in_front_of(key) : key;
}

// In the order of their rows, and within a row from the inside out.
static void keep_pieces(const AppendStep *self) {
    const Folding *folding = self->folding;
    const Piece *only = self->pieces.items;
    if (self->pieces.count == 1 && !only->cells.nulls) { // and so it dropped no row
        for (int64_t i = 0; i < only->cells.count; i++) {
            only->rows[i] = target_of(self, only, i);
        }
        appends_add(folding->owner, folding->field, &only->cells, only->rows);
        return;
    }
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
    int32_t *targets = ARENA_TAKE(self->arena, int32_t, count);
    for (int32_t p = 0, cell = 0; p < self->pieces.count; p++) {
        const Piece *piece = &self->pieces.items[p];
        for (int64_t i = 0; i < piece->cells.count; i++, cell++) {
            if (piece->rows[i] != NONE) {
                const int32_t place = starts[piece->rows[i]]++;
                order[place] = cell;
                targets[place] = target_of(self, piece, i);
            }
        }
    }
    const Column all = column_concat(self->arena, columns, self->pieces.count);
    const Column pieces = column_gather(self->arena, &all, order, count);
    appends_add(folding->owner, folding->field, &pieces, targets);
}

static bool meets_guard(const AppendStep *self, const Column *accumulators, int32_t key) {
    return self->guards_empty ? is_blank(accumulators, key) : column_is_null(accumulators, key);
}

// Nothing is ever waiting to be joined to such an accumulator, so the others' pieces can go on waiting.
static void fold_guarded_rows(const AppendStep *self, const int32_t *rows, int32_t count) {
    int32_t *keys = ARENA_TAKE(self->arena, int32_t, count);
    for (int32_t i = 0; i < count; i++) {
        keys[i] = self->folding->keys[rows[i]];
    }
    Folding guarded = *self->folding;
    guarded.keys = keys;
    guarded.values = column_gather(self->arena, &guarded.values, rows, count);
    fold_in_rounds(&guarded);
}

bool fold_by_appending(const Folding *folding) {
    AppendStep self = {.folding = folding, .arena = folding->owner->batch_arena};
    if (!has_shape(&self, folding->step) || !self.appends) {
        return false;
    }
    const Column *accumulators = stored_accumulators(folding->owner, folding->field);
    int32_t *rows = ARENA_TAKE(self.arena, int32_t, folding->values.count);
    int32_t *guarded_rows = ARENA_TAKE(self.arena, int32_t, folding->values.count);
    int32_t count = 0;
    for (; !self.guarded && count < folding->values.count; count++) {
        rows[count] = count;
    }
    for (int32_t row = count; row < folding->values.count; row++) {
        rows[count] = guarded_rows[row - count] = row;
        count += !meets_guard(&self, accumulators, folding->keys[row]);
    }
    if (!find_pieces(&self, folding->step, rows, count)) {
        return true;
    }
    if (self.pieces.count > 0) {
        const bool *null_rows = drop_null_rows(&self, 0);
        if (null_rows && self.guarded) {
            return false; // a guard may bring the accumulator back, which only the rounds can follow
        }
        if (null_rows) {
            make_null(&self, null_rows);
        }
        keep_pieces(&self);
    }
    if (count < folding->values.count) {
        fold_guarded_rows(&self, guarded_rows, (int32_t)folding->values.count - count);
    }
    return true;
}
