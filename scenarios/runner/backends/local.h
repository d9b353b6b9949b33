// The back end `local`: restage's own engine, on executor processes of this machine.
#pragma once

#include "scenarios/runner/run/backend.h"

bool local_backend_run(Driver *driver, GError **error);
