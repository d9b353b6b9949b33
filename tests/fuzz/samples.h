// Sound data, for the targets to work on and for their seeds.
#pragma once

#include "engine/data/column.h"
#include "engine/trace/event.h"

#define FUZZED_WRITER ((TaskId){0, 0, 0})
enum {
    FUZZED_BLOCKS = 2,
    SAMPLE_COLUMNS = 13,
};

// A few awkward rows of each kind of type.
Column sample_column(Arena *arena, int32_t which);
// Writes FUZZED_WRITER's output, with a sample column for its values, to an executor's disk under `folder`.
char *sample_output(const char *folder, int32_t which);
