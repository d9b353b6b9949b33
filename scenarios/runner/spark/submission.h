// The user's own application under faults: what `submit` checks before anything starts.
#pragma once

#include "faults/spark/launch/application.h"

typedef struct {
    const char *faults_path;
    const char *const *arguments; // spark-submit's
    bool allow_damage;
    bool allow_cluster;
} Submission;

// Fills in all of `application` but its arena, which it uses, and its folder.
bool submission_prepare(const Submission *submission, SparkApplication *application, GError **error);
