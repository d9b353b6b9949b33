// The syntax of Hadoop's paths: commas between them, and globs with {a,b} in them.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    MAX_GLOB_ALTERNATIVES = 10000
};

// Cuts at each comma that is outside braces.
GStrv glob_split_paths(const char *paths);

// What follows `file:` or `file://` in the URL of a local file, or else the whole path.
const char *glob_without_scheme(const char *path);

typedef enum {
    EXPAND_ALL,
    EXPAND_ACROSS_FOLDERS, // only braces with a slash in them
} Expansion;

// The globs that braces stand for, in order; NULL past MAX_GLOB_ALTERNATIVES. A brace that is never closed is
// plain text.
GStrv glob_expand_braces(const char *glob, Expansion expansion);

// `glob` has no braces. A `?` or a class stands for a character of UTF-8.
bool glob_matches(const char *glob, const char *name);
