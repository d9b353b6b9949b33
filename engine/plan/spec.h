// Datasets and jobs as the user wrote them, before any name, type or partitioner is worked out.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"
#include "engine/data/located.h"
#include "engine/data/value.h"
#include "engine/plan/actions.h"
#include "engine/plan/operators.h"

#include <msgpack.h>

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
    bool cache, checkpoint, declared_determinate, barrier;
} DatasetSpec;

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
    bool seeded_fetch_order;
} PlanSpec;

// Executors get the spec, and build the same plan from it.
void plan_spec_pack(msgpack_packer *packer, const PlanSpec *spec);
bool plan_spec_unpack(const msgpack_object *packed, Arena *arena, PlanSpec *spec, GError **error);
