// Many sentences that differ mostly in their numbers, as JSON. "launch a[7]" after "launch a[6]" is its
// pattern's index and the difference: 0,1.
#pragma once

#include "engine/base/json.h"

typedef struct Sentences Sentences;

// Nothing else may be written to `json` until it is closed.
Sentences *sentences_open(Json *json, const char *key);
void sentences_add(Sentences *sentences, const char *sentence);
void sentences_close(Sentences *sentences);
