// What `audit` and `submit` print and write about an event log.
#pragma once

#include "scenarios/runner/cli/command.h"

#include <stdint.h>

typedef struct {
    bool json, redact;
    const char *html_path, *trace_path, *scenario_path; // each may be NULL
    const char *job, *stage; // Spark's ids, to look at those alone; each may be NULL
    const char *incident;    // which to make the scenario of, from 1; NULL: the costliest
} AuditRequest;

// Prints any error too.
ExitStatus audit_present(const char *log_path, const AuditRequest *request);
