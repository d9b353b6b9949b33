// Turns a partition's narrow lineage into one tree of streams.
#pragma once

#include "engine/task/stream.h"

Stream *pipeline_open(Task *task, int32_t dataset, int32_t partition);

// What a dataset with one input reads; and whether that is accumulators, which map tasks have combined.
Stream *pipeline_open_input(Task *task, int32_t dataset, int32_t partition);
bool pipeline_reads_accumulators(const Task *task, int32_t dataset);

// What a dataset's pipeline asks of a task, at most.
typedef struct {
    int32_t shares;         // of the memory, held at one time
    int32_t depth;          // in datasets
    bool stores_or_fetches; // it has a shuffle, a cache or a checkpoint in it
} PipelineNeeds;

// For each dataset. The caller frees the list.
PipelineNeeds *pipeline_needs(const Plan *plan);
