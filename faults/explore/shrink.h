// Makes a failing schedule as short and as plain as it can be, while it fails in the same way.
#pragma once

#include "faults/explore/symptom.h"

typedef struct {
    SymptomPattern pattern;
    uint64_t seed;
    int64_t effort;   // events to spend on each search for another way to the same failure
    int64_t deadline; // after it, nothing meets the goal
} Goal;

// Each of these leaves the counterexample as it is, or gives it a schedule that meets the goal and the
// failure that came of it. Those are in `arena`.

// Tries `schedule`.
bool goal_try(const Subject *subject, const Goal *goal, Schedule schedule, Counterexample *example, bool *met,
              Arena *arena, GError **error);

// Looks for any schedule of at most `most_faults`.
bool goal_search(const Subject *subject, const Goal *goal, int32_t most_faults, Counterexample *example,
                 bool *met, Arena *arena, GError **error);

// Only takes faults away, which is cheap and cannot bring in another cause.
bool trim_schedule(const Subject *subject, const Goal *goal, Counterexample *example, Arena *arena,
                   GError **error);

// Afterwards no fault can go, and no field of one can be left to its default.
bool shrink_schedule(const Subject *subject, const Goal *goal, Counterexample *example, Arena *arena,
                     GError **error);
