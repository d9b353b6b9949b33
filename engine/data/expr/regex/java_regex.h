// Spark's regular expressions are Java's, and much that PCRE2 also accepts means something else there.
#pragma once

#include "engine/data/column.h"

// A pattern with the same matches and groups, to be compiled with PCRE2_UTF and PCRE2_DOTALL; free it. NULL,
// with the cause in `mistake`, for one that Java refuses or that has no such twin.
char *java_regex_translate(Text pattern, const char **mistake);
