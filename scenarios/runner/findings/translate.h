#pragma once

#include "faults/explore/subject.h"

// The same faults for a smaller job or cluster. Stages and datasets are matched by name, numbers that are now
// too high become the highest, and a fault on what is gone is left out. `dropped_job` is the number that a
// job had which is gone, or NONE. The result is in `arena`.
Schedule schedule_translate(Schedule schedule, const Setup *from, const Setup *to, int32_t dropped_job,
                            Arena *arena);
