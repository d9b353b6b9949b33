// What `restage audit --json` prints, as tests look into it.
#pragma once

#include "tests/support/json_tree.h"

#define SPARK_LOGS SOURCE_DIR "/tests/data/spark-logs/"
#define AUDIT_CASES SOURCE_DIR "/tests/data/audit-cases/"
#define AUDIT_RUNS SOURCE_DIR "/tests/data/audit-runs/"

// Checks each of the expectations in `expected`, which are separated by " | ". One is "PATH=VALUE", where
// PATH is keys and positions with dots between them, "#" gives an array's length, and what is absent is
// "none".
void expect_json(const char *json, const char *expected);
