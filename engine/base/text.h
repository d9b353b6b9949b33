#pragma once

#include <stdint.h>
#include <stdio.h>

#include <glib.h>

// Control characters other than newline, and bytes that are not UTF-8, become visible escapes, so names from
// scenarios and logs stay text.
char *visible_text(const char *text);

// printf for terminals, through visible_text.
void print_text(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

// "s", or nothing for one.
const char *plural(int64_t count);
