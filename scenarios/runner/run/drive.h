// The driver's work: plays a scenario on a world, and appends what happens to a trace file.
#pragma once

#include "scenarios/runner/run/trial.h"

typedef struct {
    const Scenario *scenario;
    const TrialOptions *options;
    const char *folder;     // scratch: it leaves nothing here but the processes' logs
    const char *trace_path; // holds the header already
    int progress_fd;        // a terminal, or -1
    bool may_fork;          // see Spawner
} Drive;

// What a trace does not hold goes into `outcome`: see outcome.h.
void drive(const Drive *request, GString *outcome);

// The folders inside `folder` that are gone when a driver has finished.
typedef enum {
    WORK_FOLDER,
    REFERENCE_FOLDER,

    DRIVE_FOLDER_COUNT
} DriveFolder;

extern const char *const DRIVE_FOLDERS[DRIVE_FOLDER_COUNT];
