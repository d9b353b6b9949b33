// What a scenario may ask for. docs/limits.md lists the same figures.
#pragma once

enum {
    MAX_DOCUMENT_BYTES = 16 << 20, // on disk, and again once aliases and includes are expanded
    MAX_DOCUMENT_NODES = 2000000,
    MAX_DOCUMENT_DEPTH = 64,
    MAX_KEY_BYTES = 255,
    MAX_INCLUDES = 64,
    MAX_COMBINATIONS = 1000,
    MAX_MATRIX_VARIABLES = 32,
    MAX_DATASETS = 10000,
    MAX_JOBS = 1000,
    MAX_FAULTS = 10000,
    MAX_INPUT_FILES = 100000,
    MAX_DATASET_PARTITIONS = 1000000,
    MAX_TOTAL_PARTITIONS = 20000000, // of all datasets
    MAX_TOTAL_TASKS = 5000000,       // of all stages
    MAX_CLUSTER_EXECUTORS = 1024,
    MAX_EXECUTOR_CORES = 256,
    MAX_TRIES = 1000,
    MIN_MEMORY_BYTES = 1024,
};
