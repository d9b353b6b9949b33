// The operators that bring equal keys together. They hold records within the task's share of memory, and past
// it spill sorted runs and merge them. Their output is in key order and keeps the input's order within a key,
// spilled or not, so that what follows does not depend on the budget. Each takes over its inputs.
#pragma once

#include "engine/plan/dataset.h"
#include "engine/task/stream.h"

Stream *sort_stream(Stream *input, bool descending);

typedef enum {
    COMBINE_VALUES,       // by `create` and `seq`
    COMBINE_ACCUMULATORS, // by `with`: the reduce side of a shuffle
    COMBINE_FOR_SHUFFLE,  // the map side: as for values, but the keys may come out in any order
    COMBINE_NOTHING,      // the map side under skip_combine: each value becomes an accumulator of its own
} CombineMode;

// By the functions of the evaluator's dataset, which may also be a distinct.
Stream *combine_stream(Stream *input, Evaluator evaluator, CombineMode mode);
// With no functions, a key keeps its first value.
Stream *combine_stream_by(Stream *input, Evaluator evaluator, CombineMode mode, CombineFunctions functions);

Stream *group_stream(Stream *input, int32_t dataset);
Stream *cogroup_stream(Stream *left, Stream *right, int32_t dataset);
Stream *join_stream(Stream *left, Stream *right, int32_t dataset);

// Fails the task because what one key has gathered is over task_whole_limit.
bool fail_for_large_key(Task *task, int32_t dataset, const Column *keys, int64_t row);
