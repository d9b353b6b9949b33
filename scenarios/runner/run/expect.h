// Holds a finished run against the scenario's `expect` and against its own faults.
#pragma once

#include "scenarios/runner/run/verdict.h"

// Adds a failure for each miss. `results` is checked by the driver, which alone has them.
void expectations_check(Verdict *verdict);
