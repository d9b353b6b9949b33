// The operators that work on a record, or a partition, at a time.
#pragma once

#include "engine/task/stream.h"

Stream *source_stream(Task *task, int32_t dataset, int32_t partition);
Stream *map_stream(Stream *input, Evaluator evaluator); // and mapValues
Stream *filter_stream(Stream *input, Evaluator evaluator);
Stream *flat_map_stream(Stream *input, Evaluator evaluator);
Stream *map_partitions_stream(Stream *input, Evaluator evaluator);

// Keeps the keys, and gives each record the value of `expr` over its own.
Stream *map_values_with(Stream *input, Evaluator evaluator, const Expr *expr);
