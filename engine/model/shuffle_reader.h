#pragma once

#include "engine/model/graph.h"

#include <stddef.h>

// The dataset on the reading side of the shuffle that a stage writes; NULL if it writes none.
static inline const GraphDataset *shuffle_reader(const Graph *graph, int32_t stage) {
    for (int32_t index = 0; index < graph->dataset_count; index++) {
        const GraphDataset *dataset = &graph->datasets[index];
        for (int32_t i = 0; i < dataset->dependency_count; i++) {
            const Dependency *dependency = &dataset->dependencies[i];
            if (dependency->kind == DEPENDENCY_SHUFFLE && dependency->stage == stage) {
                return dataset;
            }
        }
    }
    return NULL;
}
