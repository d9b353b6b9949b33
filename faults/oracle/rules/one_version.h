// What the files of one-version share.
#pragma once

#include "faults/oracle/rules/rules.h"

typedef struct {
    int32_t event;
    const Attempt *copy;
} Registration;

typedef ARENA_LIST(Registration) History;

typedef struct OneVersion {
    History *histories; // by stage; kept only if the graph has something indeterminate
} OneVersion;

// Fills in the judgement's `changed_under_caches`.
void one_version_find_changes_under_caches(Judge *judge);
