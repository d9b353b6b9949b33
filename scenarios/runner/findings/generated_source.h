// The scheduler under test on generated jobs and clusters, as a search takes them.
#pragma once

#include "scenarios/runner/findings/harness.h"

// What reports and findings call a search with no file.
#define GENERATED_NAME "generated"

typedef struct {
    SubjectSource source;
    Harness *harness;
    SubjectKind kind;
    const char *const *overrides; // as for scenarios_load; they go for every scenario
} GeneratedSource;

// Checks the overrides, sets `seed` to the one that they give, and asks the scheduler what it handles.
bool generated_source_init(GeneratedSource *self, Harness *harness, SubjectKind kind,
                           const char *const *overrides, uint64_t *seed, GError **error);

Scenario *generated_scenario(const GeneratedSource *self, uint64_t number, GError **error);
