// The sorted runs of one operator, all in one temporary file.
#pragma once

#include "engine/task/stream.h"

typedef struct Spills Spills;

Spills *spills_new(bool descending);
void spills_free(Spills *spills);

// Sorts the records and writes them as the next run.
bool spills_add(Spills *spills, Task *task, Batch records);
bool spills_are_empty(const Spills *spills);

// All the runs in key order; of equal keys, those spilled earlier come first. `like` gives the types.
Stream *spills_merge(Spills *spills, const Stream *like);
