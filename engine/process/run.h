// Runs a program to its end, on a loop of its own, so any thread may call it.
#pragma once

#include "engine/process/process.h"

typedef struct {
    int64_t timeout_ms; // 0: none
    int64_t grace_ms;   // between SIGTERM and SIGKILL; 0: SIGKILL at once
} ProcessLimits;

typedef enum {
    PROCESS_FINISHED = 0,
    PROCESS_TIMED_OUT,
    PROCESS_INTERRUPTED,
} ProcessEnding;

typedef struct {
    ProcessEnding ending;
    ProcessExit exit;
} ProcessResult;

// Fails only if the program could not be started. Nothing of its tree is left when this returns.
bool process_run(const ProcessOptions *options, ProcessLimits limits, ProcessResult *result, GError **error);
