// A verification in the user's terms: as text, JSON and JUnit, and a fault file for each finding.
#pragma once

#include "scenarios/runner/report/report.h"
#include "scenarios/runner/spark/verify/verification.h"

typedef struct {
    const char *name;             // of the application: "job.py"
    const char *const *arguments; // as they followed "--"
    const RunsOptions *options;
    bool allow_cluster;
    double seconds;
} VerifySubject;

// Makes `folder` if there is anything to put in it, and sets each finding's `fault_file`.
bool verification_write_faults(Verification *verification, const VerifySubject *subject, const char *folder,
                               GError **error);

void verification_to_text(GString *out, const Verification *verification, const VerifySubject *subject);
void verification_to_json(GString *out, const Verification *verification, const VerifySubject *subject);
void verification_to_junit(JunitReport *report, const Verification *verification,
                           const VerifySubject *subject);
