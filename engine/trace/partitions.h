// Lists of partitions, as expectations and reports have them: attempts do not count, and repeats do.
#pragma once

#include "engine/model/graph.h"
#include "engine/trace/event.h"

// By stage, then by partition.
void partitions_sort(TaskId *tasks, int32_t count);

// Appends "pairs[3, 3, 5], counts[0]", or "nothing".
void partitions_describe(GString *out, const Graph *graph, const TaskId *tasks, int32_t count);
