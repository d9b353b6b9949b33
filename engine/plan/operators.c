#include "engine/plan/operators.h"

#include <glib.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_KEYS ((const char *const[]){NULL})

// The columns are named parameters so that a row which is too short does not compile.
const OperatorInfo OPERATORS[OPERATOR_COUNT] = {
#define OPERATOR(constant, text, reads, rule, computes, required, ...) \
    [constant] = {.name = (text), \
                  .input = (reads), \
                  .partitioning = (rule), \
                  .computation = (computes), \
                  .required_keys = (required), \
                  .optional_keys = __VA_ARGS__},
#include "engine/plan/operators.def"
#undef OPERATOR
};

const char *const OPERATOR_NAMES[OPERATOR_COUNT] = {
#define OPERATOR(constant, text, ...) [constant] = (text),
#include "engine/plan/operators.def"
#undef OPERATOR
};

bool operator_requires(Operator op, const char *key) {
    return g_strv_contains(OPERATORS[op].required_keys, key);
}

bool operator_takes(Operator op, const char *key) {
    return operator_requires(op, key) || g_strv_contains(OPERATORS[op].optional_keys, key);
}

int operator_input_count(Operator op) {
    switch (OPERATORS[op].input) {
    case READS_RANGE:
    case READS_RECORDS:
    case READS_FILES:
        return 0;
    case READS_ONE_DATASET:
    case READS_DATASET_LIST:
        return 1;
    case READS_TWO_DATASETS:
        return 2;
    }
    g_assert_not_reached();
}
