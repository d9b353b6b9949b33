// The typed tree, and what its functions see when they run. Private to engine/data/expr.
#pragma once

#include "engine/data/expr.h"

typedef struct Function Function;

// Shared parts form a DAG, so `size` counts the nodes that an evaluation visits.
struct Expr {
    const Function *function;
    const Type *type;
    const Expr *const *arguments;
    int32_t argument_count;
    int32_t position;       // of a variable or a field; for rand(), what sets it apart from other calls
    const Column *literal;  // one row
    const void *prepared;   // what the function worked out from its literal arguments
    uint32_t variables;     // a bit for each one used
    uint32_t array_sources; // likewise, for expr_passes_arrays
    bool random;
    int32_t depth;
    int64_t size;
    const char *source; // the whole expression, for messages
    const Fold *folds;
    const Expr *const *field_steps;
};

// A literal stays one row long: its mask is 0, and that of any other column all ones.
typedef struct {
    Column column;
    int64_t mask;
} Operand;

#define CELL(operand, cells, row) ((operand)->column.cells[(row) & (operand)->mask])

static inline bool operand_is_null(const Operand *operand, int64_t row) {
    return column_is_null(&operand->column, row & operand->mask);
}

static const uint64_t RANDOM_STEP = 0x9e3779b97f4a7c15ULL; // between the rows of a stream

enum {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    BATCH_ROOM = 1 << 20 // or the fuzzer would spend its time filling gigabytes
#else
    BATCH_ROOM = 1 << 30
#endif
};

// One evaluation.
typedef struct {
    Arena *arena;
    const Column *variables;
    int64_t count;
    uint64_t random_state;
    size_t *room; // bytes that strings and arrays may still take
    GError **error;
    // Rows whose result nobody will look at, or NULL. They are treated as null, so they cannot fail.
    uint8_t *unwanted;
    const ExprRepeats *repeats;
} Frame;

typedef struct {
    const Expr *expr;
    const Frame *frame;
    Arena *arena;
    int64_t count;
    const Operand *arguments;
    Column *out;
    bool owns_nulls;
} Call;

typedef enum {
    // Null if any argument is. The kernel gets the cells to fill, with those of null rows already done.
    STYLE_STRICT,
    STYLE_TOTAL, // gets its arguments, nulls and all, and makes the column itself
    STYLE_LAZY,  // evaluates its own arguments too
} Style;

// A signature is a letter for each parameter, a colon, and one for the result:
//   b i d s  boolean, integer, double, string      x  anything, as it is
//   t T      the type common to all t's; its array   I S  an array of integers, of strings
// Parameters after a '|' are optional, and a '*' repeats the one before it. Overloads share a name.
struct Function {
    const char *name;
    const char *signature;
    bool (*kernel)(Call *call);
    int variant; // for kernels that serve several functions
    Style style;
    bool last_first; // its arguments are evaluated in that order, as Spark looks at a divisor first
    // Looks at literal arguments once, and may set `prepared`. An error is a mistake in the expression.
    bool (*prepare)(Arena *arena, Expr *expr, GError **error);
};

// Each ends with an entry that has no name.
extern const Function ARITHMETIC_FUNCTIONS[], LOGIC_FUNCTIONS[], STRING_FUNCTIONS[], SEARCH_FUNCTIONS[],
    REGEX_FUNCTIONS[], ARRAY_FUNCTIONS[];

// These have no signature: whoever builds the node gives its type.
extern const Function LITERAL_FUNCTION, VARIABLE_FUNCTION, FIELD_FUNCTION, TUPLE_FUNCTION, CAST_FUNCTION,
    TRY_CAST_FUNCTION;

bool evaluate_operand(const Expr *expr, const Frame *frame, Operand *operand);
Column operand_to_column(Arena *arena, const Operand *operand, int64_t count);

// Fails with the cause and the expression's text.
bool call_fail(const Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Makes a row of a strict function's result null, and fills its cell.
void call_set_null(Call *call, int64_t row);

// Counts `count` items of `size` bytes against the batch's limit, and fails past it.
bool call_reserve(const Call *call, uint64_t count, size_t size);

// Leaves `nulls` NULL if none is set, which puts what follows on its fast path.
void column_drop_empty_nulls(Column *column);

// For a strict kernel.
#define FOR_EACH_PRESENT_ROW(call, row) \
    for (int64_t row = 0; (row) < (call)->count; (row)++) \
        if (!column_is_null((call)->out, row))

// The argument's one row, if it is a literal and not null.
static inline const Column *literal_argument(const Expr *expr, int32_t argument) {
    const Column *literal = expr->arguments[argument]->literal;
    return literal && !column_is_null(literal, 0) ? literal : NULL;
}

const Fold *find_folds(Arena *arena, const Expr *expr);
const Expr *const *find_field_steps(Arena *arena, const Expr *expr);
