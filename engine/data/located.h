#pragma once

#include "engine/base/error.h"

#include <stdint.h>

// Something the user wrote, and where: errors start "file:line:column: ". `text` is NULL if it was left out.
typedef struct {
    const char *text;
    const char *file;
    int32_t line;
    int32_t column; // of the first character, past any opening quote
} Located;

// Each sets an ERROR_INPUT at that place, and returns false.
bool located_fail(GError **error, const Located *place, const char *format, ...) G_GNUC_PRINTF(3, 4);
// "unknown KIND 'TEXT'; did you mean 'NEAREST'?"
bool located_fail_unknown(GError **error, const Located *name, const char *kind, const char *const *known,
                          size_t count);
