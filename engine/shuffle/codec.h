// A batch as the payload of a frame: its row count, then whole columns. Both ends know the types.
#pragma once

#include "engine/data/column.h"

void batch_encode(GString *out, Arena *scratch, const Batch *batch);

// False if the payload is no batch of these types. Strings point into it.
bool batch_decode(Arena *arena, Text payload, const Type *key, const Type *value, Batch *batch);
