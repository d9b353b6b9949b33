// The back end `spark`: the scenario's jobs and faults on real Spark.
#pragma once

#include "scenarios/runner/run/backend.h"

bool spark_backend_check(const Scenario *scenario, const TrialOptions *options, GError **error);
bool spark_backend_run(Driver *driver, GError **error);
