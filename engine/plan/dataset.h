// What tasks need of a plan. Datasets, dependencies and stages have the same indexes as in its Graph.
#pragma once

#include "engine/data/expr.h"
#include "engine/plan/plan.h"

typedef enum {
    PARTITIONER_NONE,
    PARTITIONER_HASH,        // of the key: hash_partitions()
    PARTITIONER_RANGE,       // of the key, by the bounds that `sample_stage` picked
    PARTITIONER_RECORD_HASH, // of key and value together, for distinct: hash_record_partitions()
    PARTITIONER_ROUND_ROBIN, // record k of a map task, from 1, goes to (round_robin_start() + k) mod
                             // partitions
} PartitionerKind;

typedef struct {
    PartitionerKind kind;
    int32_t partitions;
    int32_t sample_stage; // NONE unless it is a range partitioner of several partitions
    bool descending;
} Partitioner;

// reduceByKey, foldByKey, aggregateByKey and combineByKey all come down to these; a zero is part of `create`.
// Each gives exactly the accumulator's type, which is the dataset's value_type.
typedef struct {
    const Expr *create; // over (value)
    const Expr *seq;    // over (accumulator, value)
    const Expr *with;   // over (accumulator, accumulator)
} CombineFunctions;

// Inputs are the graph dataset's dependencies, in order. Those of a union have exactly its types, and those
// of a join exactly its key type: the plan puts a map of its own in between where one has to be widened.
typedef struct {
    const DatasetSpec *spec; // for the sources' data
    const OperatorInfo *op;
    const Type *key_type;
    const Type *value_type;
    Partitioner partitioner; // what is known of where its keys are: none, hash or range

    // map, mapValues and filter read (key, value). flatMap's `explode` reads (key, value), and its `key` and
    // `value` (key, value, item). mapPartitions' `explode` reads (rows), and the other two (rows, item).
    // For map and mapValues a NULL `key` or `value` is kept; for the exploding two they are never NULL.
    const Expr *key, *value, *where, *explode;
    CombineFunctions combine; // all NULL unless it is one of the four

    bool keys_ordered;    // its keys come in sorted order, partition after partition
    bool arrays_are_bags; // it may hold arrays in the order that a shuffle happened to deliver
} PlanDataset;

// A map stage writes for `reader`; a sample stage picks the bounds of `reader`, a sort.
typedef struct {
    int32_t reader;          // a dataset, or NONE for the other stages
    Partitioner partitioner; // the shuffle's, whose `partitions` are the reducers
    bool map_side_combine;   // by the reader's `combine`, or dropping duplicates for a distinct
    int32_t job;             // of a STAGE_RESULT, else NONE
} PlanStage;

typedef struct {
    const JobSpec *spec;
    int32_t dataset;
    // A reduce: its functions, as for a reduceByKey of one key, and the type that they give.
    CombineFunctions reduce;
    const Type *reduce_type;
} PlanJob;

const PlanDataset *plan_dataset(const Plan *plan, int32_t dataset);
const PlanStage *plan_stage(const Plan *plan, int32_t stage);
const PlanJob *plan_job(const Plan *plan, int32_t job);

// Why a dependency is narrow or wide, in words.
const char *plan_dependency_reason(const Plan *plan, int32_t dataset, int32_t dependency);

// A map that the user did not write: it widens types, or marks where records are dealt out by position.
bool plan_dataset_is_internal(const Plan *plan, int32_t dataset);
