// The keys at which a range partitioner cuts, as sample_finish stored them.
#pragma once

#include "engine/data/buffer.h"
#include "engine/task/task.h"

// Ascending, whichever way the sort goes, and widened to hold keys of `type`.
// That there are none yet is an ERROR_INPUT; any other failure is the machine's.
ColumnBuffer *bounds_load(const TaskSettings *settings, int32_t sample_stage, const Type *type,
                          GError **error);

void range_partitions(Arena *scratch, const Column *bounds, bool descending, const Column *keys,
                      int32_t *out);
