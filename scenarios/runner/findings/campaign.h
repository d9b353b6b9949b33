// One exploration from start to finish: the search, its progress line, and the findings.
#pragma once

#include "scenarios/runner/findings/explore_report.h"

enum {
    DEFAULT_EXPLORE_RUNS = 100000,
    DEFAULT_EXPLORE_MS = 30 * 1000,
};

typedef struct {
    const Backend *backend;
    Strategy strategy;
    int32_t depth;   // exhaustive, if above 0
    int64_t runs;    // of all shards together, or 0
    int64_t time_ms; // or 0; a random search with neither has both defaults, and ends soon after a finding
    bool stop_at_first;
    int32_t shard, shards;
    const char *folder;
    const char *const *overrides; // for generated scenarios
    bool progress;                // on standard error
} Campaign;

// With no scenario it generates its own. The report is in `arena`, and may have findings even after an error.
bool campaign_run(const Campaign *campaign, Harness *harness, const Scenario *scenario, Arena *arena,
                  ExploreReport *report, GError **error);
