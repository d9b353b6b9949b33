// Many scenarios: finding, choosing and running them, several at a time.
#pragma once

#include "scenarios/runner/run/trial.h"

typedef struct {
    int32_t index; // from 0
    int32_t count;
} Shard;

// Keeps the scenarios whose name, file or file's base name matches a glob (all, for NULL), then the shard's.
// Matching none is an error; an empty shard is not.
bool suite_choose(GPtrArray *scenarios, const char *const *filters, Shard shard, GError **error);

// Gets each verdict in the scenarios' order, on one thread at a time. Returning false starts no more runs.
typedef bool (*VerdictFunction)(const Verdict *verdict, void *context);

void suite_run(const GPtrArray *scenarios, const TrialOptions *options, int32_t jobs, VerdictFunction take,
               void *context);
