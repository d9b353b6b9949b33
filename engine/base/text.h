#pragma once

#include <stdio.h>

#include <glib.h>

// printf for terminals: control characters other than newline, and bytes that are not UTF-8, come out as
// visible escapes, so names from scenarios and logs stay text.
void print_text(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The known name that `name` is most likely a slip for, or NULL if there are none.
const char *nearest_name(const char *name, const char *const *known, size_t count);
