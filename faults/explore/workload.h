// A subject, with what a random search has worked out about its job. Threads share it by reference.
#pragma once

#include "faults/explore/lineage.h"
#include "faults/explore/subject.h"

typedef struct {
    Arena *arena;
    const Subject *subject;
    const Lineage *lineage;
    // These are set only if it came from a source.
    const SubjectSource *source;
    uint64_t number;
    const uint32_t *stage_labels; // see history_read
} Workload;

Workload *workload_of(const Subject *subject);
Workload *workload_open(const SubjectSource *source, uint64_t number, GError **error);

Workload *workload_ref(Workload *workload);
void workload_unref(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_unref)
