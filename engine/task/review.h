// A second look at an attempt that has succeeded, in a folder that still has all that it read.
#pragma once

#include "engine/task/task.h"

typedef struct {
    TaskRunner *runner;
    const Launch *launch; // with no armed fetch
    const Event *success;
} Review;

// One place where an attempt folded the values of each key.
typedef struct {
    int32_t dataset;     // the one with the functions
    int32_t partition;   // of it; or before the shuffle, of its input
    bool before_shuffle; // the map side
} FoldSite;

// Folds the same values twice: in the pieces that the attempt's faults made, and as a run without them does.
// An ERROR_INPUT says how the two differ by more than rounding explains.
bool review_fold(const Review *review, FoldSite site, GError **error);

// Of a map task: covers which records go to which reducer, but neither their doubles nor their order.
bool review_routing(const Review *review, uint64_t *digest, GError **error);
