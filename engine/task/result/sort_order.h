// Whether a dataset's records are in the order of a sort, and where that sort's key has got to.
#pragma once

#include "engine/plan/plan.h"

enum {
    LONGEST_RECORD_PATH = 8
};

// A part of a record: 0 for its key or 1 for its value, and then a field of each tuple on the way.
typedef struct {
    int32_t steps[LONGEST_RECORD_PATH];
    int32_t length; // 0: the whole record
} RecordPath;

typedef struct {
    bool sorted;
    RecordPath key; // the whole record if the key is no longer in it, and ties cannot be told
} SortOrder;

SortOrder sort_order_of(const Plan *plan, int32_t dataset);
