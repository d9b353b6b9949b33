// Which partitions a narrow dependency reads. The oracle works that out for itself.
#pragma once

#include "engine/model/graph.h"

#include <glib.h>

// Empty unless `first` is below `end`.
typedef struct {
    int32_t first;
    int32_t end; // past the last
} PartitionRange;

static inline PartitionRange narrow_parents_of_range(const Graph *graph, const GraphDataset *child,
                                                     const Dependency *dependency, PartitionRange range) {
    const int64_t parents = graph->datasets[dependency->parent].partitions;
    if (dependency->kind == DEPENDENCY_COALESCE) {
        return (PartitionRange){(int32_t)(range.first * parents / child->partitions),
                                (int32_t)(range.end * parents / child->partitions)};
    }
    const int32_t offset = dependency->kind == DEPENDENCY_RANGE ? dependency->offset : 0;
    return (PartitionRange){MAX(range.first - offset, 0), (int32_t)MIN(range.end - offset, parents)};
}

static inline PartitionRange narrow_parents(const Graph *graph, const GraphDataset *child,
                                            const Dependency *dependency, int32_t partition) {
    return narrow_parents_of_range(graph, child, dependency, (PartitionRange){partition, partition + 1});
}

typedef struct {
    int32_t first;
    int32_t end; // past the last
} DependencyRange;

// The dependencies through which a partition may read anything. A union lists its inputs in the order of
// their offsets, so a binary search finds the only one.
static inline DependencyRange dependencies_of_partition(const GraphDataset *child, int32_t partition) {
    DependencyRange range = {0, child->dependency_count};
    while (range.first + 1 < range.end && child->dependencies[0].kind == DEPENDENCY_RANGE) {
        const int32_t middle = range.first + (range.end - range.first) / 2;
        *(child->dependencies[middle].offset <= partition ? &range.first : &range.end) = middle;
    }
    return range;
}
