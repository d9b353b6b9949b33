// The scheduler under test and the threads that test it, from which any scenario can be made a Subject.
#pragma once

#include "faults/explore/subject.h"
#include "scenarios/runner/run/trial.h"

typedef struct Rig Rig;

// Of the options it heeds the defect, scheduler, program, scratch folder, timeout and assume_full_blocks.
Rig *rig_new(const TrialOptions *options, int32_t threads, GError **error);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

const TrialOptions *rig_options(const Rig *rig);

typedef enum {
    SUBJECT_SIMULATED,   // with the blocks of a run without faults, unless the options assume full ones
    SUBJECT_FULL_BLOCKS, // simulated, and free to make
    SUBJECT_REAL,
} SubjectKind;

// It borrows the scenario, whose faults it ignores, and lives in `arena`.
const Subject *rig_subject(Rig *rig, const Scenario *scenario, SubjectKind kind, Arena *arena,
                           GError **error);

// A simulated subject's job and model, under the built-in scheduler.
bool probe_built_in(const Subject *simulated, Schedule schedule, Arena *arena, Probe *probe, GError **error);
