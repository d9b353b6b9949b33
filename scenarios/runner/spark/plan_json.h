// A plan as faults/spark/java/JobRunner.java reads it.
#pragma once

#include "engine/base/json.h"
#include "engine/plan/plan.h"

// Writes the members `datasets` and `jobs`. The lines of each textFile go into a file in `folder`, for Spark
// to ship: that way they are cut into the same partitions, and executors need not see the user's files.
bool plan_to_spark_json(const Plan *plan, const char *folder, Json *json, GError **error);
