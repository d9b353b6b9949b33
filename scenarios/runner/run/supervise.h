// Runs the driver as a process of its own, so that a hang or a crash costs one scenario and no more.
#pragma once

#include "scenarios/runner/run/drive.h"

// Besides standard error.
enum {
    DRIVER_PROGRESS_FD = 3,
    DRIVER_OUTCOME_FD = 4,
};

// Where a driver that is no fork finds its scenario, in its folder.
#define DRIVER_SCENARIO_FILE "scenario.yaml"

// In the driver's process: drives, and writes the outcome to a descriptor, which it closes.
bool drive_and_report(const Drive *request, int outcome_fd, GError **error);

// Adds the driver's outcome, or what became of it, to the verdict. No process that it started is left when
// this returns; the result is whether any had outlived the driver.
bool supervise_driver(const Drive *request, Verdict *verdict);
