// UTF-8 as Java decodes it, and so Spark. GLib differs: it takes NUL for a mistake, and replaces each byte of
// a character that is cut short.
#pragma once

#include <stdbool.h>

#include <glib.h>

bool utf8_is_valid(const char *bytes, size_t length);

// A copy with U+FFFD for each malformed sequence. Free it.
GString *utf8_repair(const char *bytes, size_t length);
