// What recovery did on another engine, beside what it did on restage's own.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// Appends nothing for a verdict with no counterpart.
void side_by_side_describe(GString *out, const Verdict *verdict);
