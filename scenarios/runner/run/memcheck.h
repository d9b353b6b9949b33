// Reads valgrind's reports, since its exit status says nothing of a process that was killed.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// Adds a failure for each process whose report in `logs` is not empty.
void memcheck_read_reports(Verdict *verdict, const char *logs);
