// The lineage of a run, as plain data. The scheduler and the oracle each walk it for themselves.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "engine/base/index_list.h"

// Which partitions of the parent a child's partition p reads.
typedef enum {
    DEPENDENCY_ONE_TO_ONE, // p
    DEPENDENCY_RANGE,      // p - offset, if the parent has such a partition: one input of a union
    DEPENDENCY_COALESCE,   // floor(p * P / n) up to floor((p + 1) * P / n), for P parents and n children
    DEPENDENCY_SHUFFLE,    // all of them, through the outputs of `stage`
} DependencyKind;

typedef struct {
    DependencyKind kind;
    int32_t parent; // a dataset, always at a lower index than its child
    int32_t offset;
    int32_t stage;
} Dependency;

typedef struct {
    const char *name;
    int32_t partitions;
    const Dependency *dependencies;
    int32_t dependency_count;
    bool cached;
    int32_t checkpoint_stage;    // or NONE; once that stage's job has succeeded, lineage stops here
    bool indeterminate;          // the truth: its own operator may give other records on another attempt
    bool declared_indeterminate; // what the scheduler is told
    bool order_sensitive;        // it is indeterminate because of the order in which shuffle blocks are read
    bool barrier;                // every stage that computes it is a barrier stage
} GraphDataset;

typedef enum {
    STAGE_MAP,        // a ShuffleMapStage; the other kinds are ResultStages
    STAGE_RESULT,     // a user's job
    STAGE_SAMPLE,     // picks the bounds of a sort
    STAGE_CHECKPOINT, // stores its dataset outside the executors
} StageKind;

// Computes `dataset`, and has as many partitions. It comes after every map stage that it reads.
typedef struct {
    const char *name;
    StageKind kind;
    int32_t dataset;
    int32_t partitions;
    bool commits; // its tasks need the scheduler's permission to commit a file
    bool barrier; // its tasks start together, and are rerun together
} GraphStage;

typedef struct {
    int32_t dataset;
    int32_t partition;
} DatasetPartition;

typedef struct {
    int32_t stage;
    int32_t partition;
} StagePartition;

// A user's job is a series of scheduler jobs, each named by its ResultStage: the samples in its lineage, its
// own stage (for a take, several times, each with more partitions), then the checkpoints in its lineage.
// A sample or checkpoint that is already done is skipped. The own stage of a `materialize` is a map stage.
typedef struct {
    int32_t stage;
    bool concurrent;
    int64_t take;           // records wanted, or NONE for any other action
    const int32_t *samples; // stages, ancestors first
    int32_t sample_count;
    const int32_t *checkpoints; // likewise
    int32_t checkpoint_count;
} GraphJob;

typedef struct {
    const GraphDataset *datasets;
    int32_t dataset_count;
    const GraphStage *stages;
    int32_t stage_count;
    const GraphJob *jobs; // may be empty in a trace from another engine
    int32_t job_count;
} Graph;

// As traces spell them.
extern const char *const DEPENDENCY_KIND_NAMES[4];
extern const char *const STAGE_KIND_NAMES[4];
