// The scheduler under test and the threads that test it, from which any scenario can be made a Subject.
#pragma once

#include "faults/explore/subject.h"
#include "scenarios/runner/backends/backends.h"
#include "scenarios/runner/run/trial.h"

typedef struct Harness Harness;

// Of the options it heeds the defect, scheduler, program, scratch folder, timeout and assume_full_blocks.
Harness *harness_new(const TrialOptions *options, int32_t threads, GError **error);
void harness_free(Harness *harness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Harness, harness_free)

const TrialOptions *harness_options(const Harness *harness);

typedef enum {
    SUBJECT_SIMULATED,   // with the blocks of a run without faults, unless the options assume full ones
    SUBJECT_FULL_BLOCKS, // simulated, and free to make
    SUBJECT_REAL,
} SubjectKind;

// It borrows the scenario, whose faults it ignores, and lives in `arena`.
const Subject *harness_subject(Harness *harness, const Scenario *scenario, SubjectKind kind, Arena *arena,
                               GError **error);

// A simulated subject's job and model, under the built-in scheduler.
bool simulate_built_in(const Subject *simulated, Schedule schedule, Arena *arena, Execution *execution,
                       GError **error);
