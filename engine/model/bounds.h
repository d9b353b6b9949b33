// Checks that a number from a file is in range. Each fails with an input error that names it.
#pragma once

#include "engine/base/error.h"
#include "engine/model/graph.h"

bool validate_index(const char *what, int64_t index, int32_t count, GError **error);
bool validate_partition(const char *owner, int32_t partitions, int32_t partition, GError **error);
bool validate_stage_partition(const Graph *graph, int32_t stage, int32_t partition, GError **error);
bool validate_count(const char *what, int32_t number, int32_t least, GError **error);
