// The user's own application under faults: what `submit` and `verify` check before anything starts.
#pragma once

#include "faults/spark/launch/application.h"

typedef struct {
    const char *faults_path;      // or NULL
    const char *const *arguments; // spark-submit's; or spark-sql, pytest or python, and its own
    bool allow_damage;
    bool allow_cluster;
} Submission;

// Fills in the list, its names and `verify_setup`.
bool submission_load_faults(const char *path, Arena *arena, SparkFaults *faults, GError **error);

// What to call the application: "job.py".
const char *submission_name(Arena *arena, const char *const *arguments);

// Fills in all of `application` but its arena, which it uses, and its folder.
bool submission_prepare(const Submission *submission, SparkApplication *application, GError **error);
