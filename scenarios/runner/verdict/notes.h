// What a verdict does not cover, so that a pass is never taken for more than it is.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// Fills in the notes of a run that reached its end.
void notes_gather(Verdict *verdict);
