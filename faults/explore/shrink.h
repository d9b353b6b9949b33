// Makes a failing schedule as short and as plain as it can be.
#pragma once

#include "faults/explore/subject.h"

typedef struct {
    OracleRule rule; // of the earliest violation, which must stay the same
    uint64_t seed;
    int64_t effort; // events to spend on each search for another way to the same failure
} Goal;

// Sets `fails` to whether the schedule meets the goal with every fault firing.
bool goal_is_met(const Subject *subject, const Goal *goal, Schedule schedule, bool *fails, GError **error);

// Looks for any schedule of at most `most_faults` that meets the goal. It is in `arena`.
bool goal_search(const Subject *subject, const Goal *goal, int32_t most_faults, Arena *arena,
                 Schedule *schedule, bool *found, GError **error);

// Afterwards no fault can go, and no field of one can be left to its default. The result is in `arena`.
bool shrink_schedule(const Subject *subject, const Goal *goal, Schedule *schedule, Arena *arena,
                     GError **error);
