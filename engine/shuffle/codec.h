// A batch as the payload of a frame: its row count, then whole columns. Both ends know the types.
#pragma once

#include "engine/data/column.h"

void batch_encode(GString *out, Arena *scratch, const Batch *batch);

// Only for a payload whose checksum held. Strings point into it.
Batch batch_decode(Arena *arena, const char *payload, const Type *key, const Type *value);
