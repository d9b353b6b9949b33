// The folder that a run leaves behind: enough to debug it on another machine.
#pragma once

#include "scenarios/runner/run/trial.h"

// Makes a new folder, named after the scenario, and notes it and its trace's path in the verdict.
bool evidence_open(Verdict *verdict, const TrialOptions *options, GError **error);

// Writes the trace, the resolved scenario, small inputs, the logs in `scratch` and how to replay it.
bool evidence_write(const Verdict *verdict, const TrialOptions *options, const char *scratch, GError **error);

// For a run that never began, or whose evidence could not be written.
void evidence_discard(Verdict *verdict);
