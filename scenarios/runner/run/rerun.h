// Says whether a result that differs from the reference is right all the same.
//
// A retry draws other random numbers, and a spill adds doubles up in another order. So the attempts that the
// result came from run again in this process, each with its own draws and groupings, where nothing is lost.
// The result is right if that gives it to the last bit. What a rerun would only repeat is ruled out
// separately:
//
// - A partition was counted twice or not at all: there is no rerun.
// - A partition drew twice, and both versions were used: the rerun draws it once.
// - Two copies of a map output were read that send records to different reducers, if only by rounding.
// - A fold was regrouped, and changed by more than rounding explains.
#pragma once

#include "engine/cluster/results.h"

typedef struct {
    bool right;
    bool only_rounded; // it is right, its draws are those of the reference, and it has a fold over doubles
    char *why_not;     // more than the reference can say, or NULL; the caller frees it
} RerunVerdict;

// `settings` are a reference's, with a folder that does not exist yet and is gone afterwards. It fails only
// if the machine does.
bool rerun_judge(const Results *run, int32_t job, const TaskSettings *settings, RerunVerdict *verdict,
                 GError **error);
