// Runs a program whose descendants all end with it.
#pragma once

#include "engine/base/error.h"

typedef struct {
    char **argv;
    char **environment;
    const char *working_folder; // NULL: ours
    int streams[3];             // its standard input, output and error
    double time_limit;          // in seconds; 0 for none
} ProcessRequest;

typedef struct {
    int status;       // its exit status, or 128 and the signal that ended it
    int interruption; // the signal that told restage to stop, or 0
    bool timed_out;
} ProcessEnd;

bool process_tree_run(const ProcessRequest *request, ProcessEnd *end, GError **error);
