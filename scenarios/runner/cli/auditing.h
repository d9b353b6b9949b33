// What `audit` and `submit` print and write about event logs.
#pragma once

#include "faults/spark/log/sources.h"
#include "scenarios/runner/cli/command.h"
#include "scenarios/runner/report/audit/view.h"

#include <stdint.h>

// All zeros asks for the text of the whole application.
typedef struct {
    bool json, redact, names;
    const char *html_path, *junit_path, *trace_path, *scenario_path; // each may be NULL
    const char *job, *stage; // Spark's ids, to look at those alone; each may be NULL
    const char *incident;    // which to make the scenario of, from 1; NULL: the costliest
    const char *max_waste;   // a percentage; may be NULL
    const char *const *failures, *const *unchecked; // as in ViewOptions
    bool tolerates_doubt; // an inconclusive verdict on a log that holds a job exits with 0, and not 3
    // For many logs:
    bool summary;        // the JSON is the totals, and not the applications
    const char *top;     // may be NULL
    const char *threads; // likewise
} AuditRequest;

// Each prints any error too.
ExitStatus audit_present(const char *log_path, const AuditRequest *request);
ExitStatus audit_present_source(const LogSource *source, const AuditRequest *request);
// Takes the sources out of the array.
ExitStatus audit_present_many(GPtrArray *sources, const char *title, const AuditRequest *request);

// The rest is shared by those.

bool parse_view_options(const AuditRequest *request, ViewOptions *options, GError **error);
bool check_output_paths(const AuditRequest *request, const LogSource *source, GError **error);
const char *shown_path(const AuditRequest *request, const char *path);
ExitStatus audit_exit_status(const AuditRequest *request, VerdictKind verdict, bool has_jobs);
