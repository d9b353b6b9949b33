// The table of back ends.
#pragma once

#include "scenarios/runner/run/backend.h"

extern const Backend BACKEND_LOCAL;
extern const Backend BACKEND_SIM;

// Ends with NULL.
extern const Backend *const BACKENDS[];

// A BackendFinder.
const Backend *backend_named(const char *name);
