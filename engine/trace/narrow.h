// Which partitions a narrow dependency reads, for all that runs tasks. The oracle works that out for itself.
#pragma once

#include "engine/trace/graph.h"

typedef struct {
    int32_t first;
    int32_t end; // past the last
} PartitionRange;

static inline PartitionRange narrow_parents(const Graph *graph, const GraphDataset *child,
                                            const Dependency *dependency, int32_t partition) {
    const int64_t parents = graph->datasets[dependency->parent].partitions;
    if (dependency->kind == DEPENDENCY_COALESCE) {
        return (PartitionRange){(int32_t)(partition * parents / child->partitions),
                                (int32_t)((partition + 1) * parents / child->partitions)};
    }
    const int32_t first = dependency->kind == DEPENDENCY_RANGE ? partition - dependency->offset : partition;
    return (PartitionRange){first, first + (first >= 0 && first < parents)};
}
