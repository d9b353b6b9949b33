// The inside of a SimModel, for the world to read.
#pragma once

#include "faults/sim/sim.h"

typedef struct {
    TaskMetrics metrics;
    TaskUsage usage;
    bool measured;
    Reason failure; // REASON_NONE, or how every attempt ends
    const char *failure_text;
    const uint8_t *empty_blocks; // a bit for each reducer; NULL if none is empty
} PartitionModel;

struct SimModel {
    const Setup *setup;
    PartitionModel **partitions; // by stage; NULL for a stage that is full throughout
    const bool *shared;          // by dataset: one task may reach it along several narrow paths
};

const PartitionModel *sim_model_partition(const SimModel *model, int32_t stage, int32_t partition);

static inline bool sim_block_is_empty(const SimModel *model, int32_t stage, int32_t map, int32_t reducer) {
    const uint8_t *empty = model->partitions[stage] ? model->partitions[stage][map].empty_blocks : NULL;
    return empty && (empty[reducer / 8] & (1U << ((unsigned)reducer % 8U)));
}
