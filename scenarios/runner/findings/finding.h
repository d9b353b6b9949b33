// From a search's counterexamples to scenario files, one for each cause, each tried on real processes.
#pragma once

#include "faults/explore/explore.h"
#include "scenarios/runner/findings/harness.h"

typedef struct {
    OracleRule rule;
    int64_t run;    // of the search, at which the rule first broke
    uint32_t also;  // a bit for each other OracleRule that the same cause was seen to break
    int32_t faults; // in its file, holds included
    const char *message;
    const char *const *fault_lines; // as in the file
    const char *path;
    const char *trace_path; // of the run on real processes, or NULL
    bool confirmed;
    const char *doubt; // why it is not confirmed
} Finding;

typedef ARENA_LIST(Finding) Findings;

typedef struct {
    Harness *harness;
    const Scenario *scenario;
    SubjectKind kind;
    const Subject *subject; // the one that was searched
    const char *folder;     // made when there is something to put in it
} FindingRequest;

// Fewest faults first. They are in `arena`.
bool findings_make(const FindingRequest *request, const Exploration *exploration, Arena *arena,
                   Findings *findings, GError **error);

// Writes the schedule under which the scheduler or the testbed gave up, as it is. Returns the path.
char *finding_write_fatal(const FindingRequest *request, Schedule schedule, GError **error);
