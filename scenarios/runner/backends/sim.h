// The back end `sim`: a model of the cluster, with no data.
#pragma once

#include "scenarios/runner/run/backend.h"

bool sim_backend_run(Driver *driver, GError **error);
