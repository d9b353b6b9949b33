// What a search covered and found, for people and for scripts.
#pragma once

#include "scenarios/runner/findings/finding.h"

typedef struct {
    const char *name;
    const Backend *backend;
    int32_t depth; // of an exhaustive search, or 0
    SearchScope scope;
    uint64_t seed;
    Exploration exploration;
    double seconds; // of the search, without shrinking
    Findings findings;
    bool shrinking_cut_short;
} ExploreReport;

// Why a search with no finding shows nothing, or NULL if it does.
const char *explore_report_doubt(const ExploreReport *report);

void explore_report_text(GString *out, const ExploreReport *report);
void explore_report_json(GString *out, const ExploreReport *report);
