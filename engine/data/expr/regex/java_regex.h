// Spark's regular expressions are Java's, and much that PCRE2 also accepts means something else there.
#pragma once

#include "engine/data/column.h"

// What a pattern has to be right for. On plain text PCRE2's own . and \b do, and it is many times faster with
// them.
typedef enum {
    SUBJECT_ANY,
    SUBJECT_PLAIN, // ASCII with no CR
} Subject;

// A pattern with the same matches and groups, to be compiled with PCRE2_UTF and LF as the newline; free it.
// NULL, with the cause in `mistake`, for one that Java refuses or that has no such twin.
char *java_regex_translate(Text pattern, Subject subject, const char **mistake);
