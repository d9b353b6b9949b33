// Runs Spark's launcher, and ends its descendants with it. The command must have called interrupts_defer.
#pragma once

#include "engine/base/error.h"

typedef struct {
    char **argv;
    char **environment;
    const char *working_folder; // NULL: ours
    int streams[3];             // its standard input, output and error; -1: no input
    int64_t timeout_ms;         // 0: none
} ProcessRequest;

// `status` is its exit status, or 128 and the signal that ended it. Running out of time and being
// interrupted are errors.
bool process_tree_run(const ProcessRequest *request, int *status, GError **error);
