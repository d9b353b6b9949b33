// One accumulator for each key of a KeyTable. The values of a key are folded strictly from left to right.
#pragma once

#include "engine/plan/dataset.h"
#include "engine/task/context.h"
#include "engine/task/keyed/key_table.h"

typedef struct Accumulators Accumulators;

// With no functions, as for a distinct, a key keeps its first value.
Accumulators *accumulators_new(Evaluator evaluator, const Type *type, CombineFunctions functions);
void accumulators_free(Accumulators *accumulators);
void accumulators_clear(Accumulators *accumulators);

// By `create` and `seq`.
bool accumulators_add_values(Accumulators *accumulators, const Column *values, const KeyMatches *matches);
// By `with`.
bool accumulators_merge(Accumulators *accumulators, const Column *others, const KeyMatches *matches);

const Column *accumulators_column(Accumulators *accumulators); // until they next change
int64_t accumulators_size(const Accumulators *accumulators);
