// A whole trace on a terminal or down a pipe.
#pragma once

#include "faults/oracle/oracle.h"

// Every event as a sentence, each repeated launch with its causes, then the verdict.
void transcript_print(FILE *stream, const char *path, const Trace *trace, const Judgement *judgement);

void transcript_print_json(FILE *stream, const Trace *trace);
