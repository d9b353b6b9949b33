// The records of one partition of a range, parallelize or textFile.
#pragma once

#include "engine/data/column.h"
#include "engine/plan/plan.h"

typedef struct Source Source;

Source *source_open(const Plan *plan, int32_t dataset, int32_t partition);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

// A batch of no rows is the end. Its strings last until the next call, and the rest is in `arena`.
bool source_next(Source *source, Arena *arena, Batch *batch, GError **error);
