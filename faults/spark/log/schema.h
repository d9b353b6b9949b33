// The few fields of Spark's events that are read. Nothing else in a log is ever copied, so this list is also
// the allow-list that keeps the environment, command lines and SQL text out of every output.
#pragma once

#include <stddef.h>

typedef enum {
    FIELD_NONE,

    // Objects, and arrays of them.
    FIELD_ROOT,
    FIELD_ROOT_WITH_LINEAGE, // stands for the root where a lone stage's RDDs are wanted too
    FIELD_STAGE,
    FIELD_LISTED_STAGE,
    FIELD_RDD,
    FIELD_STORAGE,
    FIELD_TASK,
    FIELD_ENDING,
    FIELD_ADDRESS,
    FIELD_METRICS,
    FIELD_EXECUTOR_INFO,
    FIELD_JOB_RESULT,
    FIELD_SETTINGS,
    FIELD_JOB_PROPERTIES,

    // Arrays of numbers.
    FIELD_STAGE_PARENTS,
    FIELD_RDD_PARENTS,

    // A listed stage's and an RDD's own scalars are kept together, to be cleared after each.
    FIELD_STAGE_ID,
    FIELD_STAGE_ATTEMPT,
    FIELD_STAGE_NAME,
    FIELD_TASK_COUNT,
    FIELD_RDD_ID,
    FIELD_RDD_NAME,
    FIELD_RDD_CALL_SITE,
    FIELD_RDD_SCOPE,
    FIELD_RDD_PARTITIONS,
    FIELD_RDD_BARRIER,
    FIELD_RDD_DETERMINISM,
    FIELD_RDD_ON_DISK,
    FIELD_RDD_IN_MEMORY,

    FIELD_EVENT,
    FIELD_VERSION,
    FIELD_START_TIME,
    FIELD_END_TIME,
    FIELD_JOB_ID,
    FIELD_TASK_ID,
    FIELD_TASK_TYPE,
    FIELD_INDEX,
    FIELD_PARTITION,
    FIELD_SPECULATIVE,
    FIELD_EXECUTOR,
    FIELD_HOST,
    FIELD_PEER_EXECUTOR,
    FIELD_PEER_HOST,
    FIELD_CORES,
    FIELD_REASON,
    FIELD_MESSAGE,
    FIELD_EXCEPTION_CLASS,
    FIELD_SHUFFLE_ID,
    FIELD_MAP_ID,
    FIELD_MAP_INDEX,
    FIELD_RECORDS_READ,
    FIELD_RECORDS_WRITTEN,
    FIELD_BYTES_WRITTEN,
    FIELD_BYTES_SPILLED,
    FIELD_FAULT,
    FIELD_FORCED,
    FIELD_APPLICATION_NAME,
    FIELD_APPLICATION_ID,
    FIELD_APPLICATION_ATTEMPT,
    FIELD_USER,
    FIELD_QUERY_ID,
    FIELD_CALL_SITE,
    FIELD_CALL_STACK,
    FIELD_ROLLOVER,
    FIELD_DIGEST,

    FIELD_SET_MASTER,
    FIELD_SET_TASK_FAILURES,
    FIELD_SET_STAGE_ATTEMPTS,
    FIELD_SET_FETCH_RETRIES,
    FIELD_SET_SHUFFLE_SERVICE,
    FIELD_SET_HOST_RECOVERY,
    FIELD_SET_SPECULATION,
    FIELD_SET_CHECKSUM_RETRY,
    FIELD_SET_DECOMMISSION,
    FIELD_SET_BLOCK_MIGRATION,
    FIELD_SET_SHUFFLE_MIGRATION,
    FIELD_SET_SHUFFLE_MANAGER,
    FIELD_SET_SHUFFLE_STORAGE,
    FIELD_SET_EXCLUSION,
    FIELD_SET_FETCH_EXCLUSION,

    FIELD_COUNT
} Field;

// Must have been called once before the next; any thread may call it at any time.
void schema_prepare(void);

// What `key` means inside `parent`, or FIELD_NONE.
Field schema_find(Field parent, const char *key, size_t length);
