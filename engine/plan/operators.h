// What sets one operator apart from another. The rows are in operators.def. Code switches on a column, with
// no default, and never on the operator itself, so the compiler names each place that a new value must reach.
#pragma once

#include <stdbool.h>

typedef enum {
#define OPERATOR(constant, ...) constant,
#include "engine/plan/operators.def"
#undef OPERATOR
    OPERATOR_COUNT
} Operator;

// What follows the operator's name in a scenario.
typedef enum {
    READS_RANGE,   // how many numbers to count
    READS_RECORDS, // the records themselves
    READS_FILES,
    READS_ONE_DATASET,
    READS_TWO_DATASETS,
    READS_DATASET_LIST, // one or more
} OperatorInput;

// Where its records go, and so whether it shuffles.
typedef enum {
    PARTITIONING_SOURCE,      // it has no dependency
    PARTITIONING_NARROW,      // each partition reads the same partition of its input
    PARTITIONING_UNION,       // narrow: the inputs' partitions end to end, or side by side if co-partitioned
    PARTITIONING_COALESCE,    // narrow: runs of partitions, unless the user asks for a shuffle
    PARTITIONING_ROUND_ROBIN, // always shuffles
    PARTITIONING_BY_KEY,      // shuffles each input that lacks the partitioner
    PARTITIONING_BY_RECORD,   // shuffles by key and value, unless equal records are already together
    PARTITIONING_BY_RANGE,    // samples its input, and always shuffles
} Partitioning;

// What a task does with the records, which also decides their types.
typedef enum {
    COMPUTE_SOURCE,
    COMPUTE_IDENTITY,
    COMPUTE_CONCATENATE,
    COMPUTE_MAP,
    COMPUTE_FILTER,
    COMPUTE_FLAT_MAP,
    COMPUTE_MAP_PARTITIONS,
    COMPUTE_COMBINE, // by `with`, and by `zero`, `seq` and `create` where it requires them
    COMPUTE_GROUP,
    COMPUTE_DISTINCT,
    COMPUTE_SORT,
    COMPUTE_JOIN,
    COMPUTE_COGROUP,
} Computation;

typedef struct {
    const char *name; // as in scenario files, and in Spark
    OperatorInput input;
    Partitioning partitioning;
    Computation computation;
    // Beside those that every dataset takes. Each list ends with NULL.
    const char *const *required_keys;
    const char *const *optional_keys;
    bool keeps_partitioner;       // a narrow operator that cannot change a key
    bool keeps_left, keeps_right; // an outer join keeps that side's unmatched records
} OperatorInfo;

extern const OperatorInfo OPERATORS[OPERATOR_COUNT];
extern const char *const OPERATOR_NAMES[OPERATOR_COUNT]; // the first column alone, for looking a name up

bool operator_requires(Operator op, const char *key);
bool operator_takes(Operator op, const char *key); // required or optional

// How many datasets it reads: exactly, or at least for READS_DATASET_LIST.
int operator_input_count(Operator op);
