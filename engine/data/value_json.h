#pragma once

#include "engine/base/json.h"
#include "engine/data/value.h"

void value_to_json(const Value *value, Json *json);
// As JSON, cut short to fit in a line.
char *value_preview(const Value *value);
