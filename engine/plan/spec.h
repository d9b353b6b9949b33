// Datasets and jobs as the user wrote them, before any name, type or partitioner is worked out.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"
#include "engine/data/located.h"
#include "engine/data/value.h"

#include <msgpack.h>

typedef enum {
    OPERATOR_RANGE,
    OPERATOR_PARALLELIZE,
    OPERATOR_TEXT_FILE,
    OPERATOR_MAP,
    OPERATOR_MAP_VALUES,
    OPERATOR_FILTER,
    OPERATOR_FLAT_MAP,
    OPERATOR_MAP_PARTITIONS,
    OPERATOR_UNION,
    OPERATOR_COALESCE,
    OPERATOR_REPARTITION,
    OPERATOR_PARTITION_BY,
    OPERATOR_REDUCE_BY_KEY,
    OPERATOR_FOLD_BY_KEY,
    OPERATOR_AGGREGATE_BY_KEY,
    OPERATOR_COMBINE_BY_KEY,
    OPERATOR_GROUP_BY_KEY,
    OPERATOR_DISTINCT,
    OPERATOR_SORT_BY_KEY,
    OPERATOR_JOIN,
    OPERATOR_LEFT_OUTER_JOIN,
    OPERATOR_RIGHT_OUTER_JOIN,
    OPERATOR_FULL_OUTER_JOIN,
    OPERATOR_COGROUP,

    OPERATOR_COUNT
} Operator;

extern const char *const OPERATOR_NAMES[OPERATOR_COUNT]; // as in scenario files

typedef struct {
    Value key;
    Value value;
} LiteralRecord;

typedef struct {
    const char *path; // absolute
    int64_t size;
} InputFile;

typedef struct {
    Located name;
    Operator op;
    const Located *inputs; // names of datasets, which may be declared in any order
    int32_t input_count;
    int32_t partitions; // 0 if left out
    int64_t range;
    const LiteralRecord *records;
    int64_t record_count;
    const InputFile *files; // textFile, with folders and globs expanded, in order
    int32_t file_count;
    Located key, value, where, explode, with, zero, seq, create;
    bool descending, shuffle, preserves_partitioning;
    bool cache, checkpoint, declared_determinate;
} DatasetSpec;

typedef enum {
    ACTION_COLLECT,
    ACTION_COUNT,
    ACTION_TAKE,
    ACTION_REDUCE,
    ACTION_SAVE,
} Action;

typedef struct {
    Action action;
    Located dataset;
    int64_t n;
    Located with;
    Located path; // relative, and without ".."
    bool concurrent;
} JobSpec;

typedef struct {
    const DatasetSpec *datasets;
    int32_t dataset_count;
    const JobSpec *jobs;
    int32_t job_count;
} PlanSpec;

// Executors get the spec, and build the same plan from it.
void plan_spec_pack(msgpack_packer *packer, const PlanSpec *spec);
bool plan_spec_unpack(const msgpack_object *packed, Arena *arena, PlanSpec *spec, GError **error);
