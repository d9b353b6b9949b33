// A verdict in words. The text holds users' names as they are; whoever shows it escapes it.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// Every reason why it did not pass, a line or more each: the rule, expected against actual, the causes.
void story_of_failure(GString *out, const Verdict *verdict);

// One line on what recovery did, and one for each hold that had to be forced.
void story_of_run(GString *out, const Verdict *verdict);

// The command line that runs it again, given where its trace is.
char *rerun_command(const Verdict *verdict, const char *trace_path);
