// A spark-submit command line, read as Spark will read it, so that it can be checked and added to.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"

typedef struct {
    const char *name; // "--master", or a property such as "spark.master"
    const char *value;
    const char *origin; // for messages: "--conf", a file, a variable
} SubmitSetting;

typedef struct {
    const char *const *options; // spark-submit's own
    int32_t option_count;
    const char *const *application;     // its file or none, then its arguments; NULL-terminated
    ARENA_LIST(SubmitSetting) settings; // the last of a name wins
} SubmitLine;

// `spark_home` is where to look for conf/spark-defaults.conf, and may be NULL.
bool submit_line_read(SubmitLine *line, const char *const *arguments, const char *spark_home, Arena *arena,
                      GError **error);

// What the option says, or else the property; either may be NULL, and so may the result.
const SubmitSetting *submit_line_find(const SubmitLine *line, const char *option, const char *property);
