#include "faults/spark/log/schema.h"

#include <glib.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *name;
    size_t length;
    Field field;
} Key;

// clang-format off
#define KEY(name, field) {name, sizeof(name) - 1, FIELD_##field}
#define KEYS(...) (const Key[]){__VA_ARGS__, {0}}
#define CHECKSUM_RETRY_KEY "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch"

static const Key *const CHILDREN[FIELD_COUNT] = {
    [FIELD_ROOT] = KEYS(
        KEY("Event", EVENT), KEY("Stage ID", STAGE_ID), KEY("Stage Attempt ID", STAGE_ATTEMPT),
        KEY("Task Info", TASK), KEY("Task Type", TASK_TYPE), KEY("Task End Reason", ENDING),
        KEY("Task Metrics", METRICS), KEY("Stage Info", STAGE), KEY("Stage Infos", LISTED_STAGE),
        KEY("Job ID", JOB_ID), KEY("Job Result", JOB_RESULT), KEY("Submission Time", START_TIME),
        KEY("Completion Time", END_TIME), KEY("Timestamp", START_TIME), KEY("Executor ID", EXECUTOR),
        KEY("Executor Info", EXECUTOR_INFO), KEY("Removed Reason", MESSAGE), KEY("Block Manager ID", ADDRESS),
        KEY("Spark Version", VERSION), KEY("Spark Properties", SETTINGS), KEY("Properties", JOB_PROPERTIES),
        KEY("App Name", APPLICATION_NAME), KEY("App ID", APPLICATION_ID), KEY("User", USER),
        KEY("App Attempt ID", APPLICATION_ATTEMPT), KEY("executionId", QUERY_ID), KEY("description", CALL_SITE),
        KEY("details", CALL_STACK), KEY("Rollover Number", ROLLOVER),
        // The lines that restage's own plugin adds.
        KEY("Task ID", TASK_ID), KEY("Map Task ID", MAP_ID), KEY("Name", STAGE_NAME), KEY("Reason", REASON),
        KEY("Rule", FAULT), KEY("Text", MESSAGE), KEY("Forced", FORCED), KEY("Digest", DIGEST)),
    [FIELD_ROOT_WITH_LINEAGE] = KEYS(KEY("Stage Info", LISTED_STAGE)),
    [FIELD_STAGE] = KEYS(
        KEY("Stage ID", STAGE_ID), KEY("Stage Attempt ID", STAGE_ATTEMPT), KEY("Number of Tasks", TASK_COUNT),
        KEY("Submission Time", START_TIME), KEY("Completion Time", END_TIME), KEY("Failure Reason", MESSAGE)),
    [FIELD_LISTED_STAGE] = KEYS(
        KEY("Stage ID", STAGE_ID), KEY("Stage Name", STAGE_NAME), KEY("Number of Tasks", TASK_COUNT),
        KEY("RDD Info", RDD), KEY("Parent IDs", STAGE_PARENTS)),
    [FIELD_RDD] = KEYS(
        KEY("RDD ID", RDD_ID), KEY("Name", RDD_NAME), KEY("Callsite", RDD_CALL_SITE), KEY("Scope", RDD_SCOPE),
        KEY("Parent IDs", RDD_PARENTS), KEY("Storage Level", STORAGE), KEY("Barrier", RDD_BARRIER),
        KEY("DeterministicLevel", RDD_DETERMINISM), KEY("Number of Partitions", RDD_PARTITIONS)),
    [FIELD_STORAGE] = KEYS(KEY("Use Disk", RDD_ON_DISK), KEY("Use Memory", RDD_IN_MEMORY)),
    [FIELD_TASK] = KEYS(
        KEY("Task ID", TASK_ID), KEY("Index", INDEX), KEY("Partition ID", PARTITION),
        KEY("Launch Time", START_TIME), KEY("Finish Time", END_TIME), KEY("Executor ID", EXECUTOR),
        KEY("Host", HOST), KEY("Speculative", SPECULATIVE)),
    [FIELD_ENDING] = KEYS(
        KEY("Reason", REASON), KEY("Block Manager Address", ADDRESS), KEY("Shuffle ID", SHUFFLE_ID),
        KEY("Map ID", MAP_ID), KEY("Map Index", MAP_INDEX), KEY("Message", MESSAGE), KEY("Description", MESSAGE),
        KEY("Class Name", EXCEPTION_CLASS), KEY("Loss Reason", MESSAGE), KEY("Kill Reason", MESSAGE)),
    [FIELD_ADDRESS] = KEYS(KEY("Executor ID", PEER_EXECUTOR), KEY("Host", PEER_HOST)),
    [FIELD_METRICS] = KEYS(
        KEY("Shuffle Read Metrics", METRICS), KEY("Shuffle Write Metrics", METRICS),
        KEY("Total Records Read", RECORDS_READ), KEY("Shuffle Records Written", RECORDS_WRITTEN),
        KEY("Shuffle Bytes Written", BYTES_WRITTEN), KEY("Disk Bytes Spilled", BYTES_SPILLED)),
    [FIELD_EXECUTOR_INFO] = KEYS(KEY("Host", HOST), KEY("Total Cores", CORES)),
    [FIELD_JOB_RESULT] = KEYS(KEY("Result", REASON), KEY("Exception", JOB_RESULT), KEY("Message", MESSAGE)),
    [FIELD_SETTINGS] = KEYS(
        KEY("spark.master", SET_MASTER),
        KEY("spark.task.maxFailures", SET_TASK_FAILURES),
        KEY("spark.stage.maxConsecutiveAttempts", SET_STAGE_ATTEMPTS),
        KEY("spark.shuffle.io.maxRetries", SET_FETCH_RETRIES),
        KEY("spark.shuffle.service.enabled", SET_SHUFFLE_SERVICE),
        KEY("spark.files.fetchFailure.unRegisterOutputOnHost", SET_HOST_RECOVERY),
        KEY("spark.speculation", SET_SPECULATION),
        KEY("spark.decommission.enabled", SET_DECOMMISSION),
        KEY("spark.storage.decommission.enabled", SET_BLOCK_MIGRATION),
        KEY("spark.storage.decommission.shuffleBlocks.enabled", SET_SHUFFLE_MIGRATION),
        KEY("spark.shuffle.manager", SET_SHUFFLE_MANAGER),
        KEY("spark.shuffle.sort.io.plugin.class", SET_SHUFFLE_STORAGE),
        KEY("spark.excludeOnFailure.enabled", SET_EXCLUSION),
        KEY("spark.blacklist.enabled", SET_EXCLUSION),
        KEY("spark.excludeOnFailure.application.fetchFailure.enabled", SET_FETCH_EXCLUSION),
        KEY("spark.blacklist.application.fetchFailure.enabled", SET_FETCH_EXCLUSION),
        KEY(CHECKSUM_RETRY_KEY, SET_CHECKSUM_RETRY)),
    [FIELD_JOB_PROPERTIES] = KEYS(
        KEY("spark.sql.execution.id", QUERY_ID), KEY("callSite.short", CALL_SITE),
        KEY(CHECKSUM_RETRY_KEY, SET_CHECKSUM_RETRY)),
};
// clang-format on

enum {
    SLOTS = 128 // well above the number of keys in any object
};

// For each object, a hash table of its keys' positions plus one. Every key of every line is looked up in it.
static uint8_t slots[FIELD_COUNT][SLOTS];

static size_t slot_of(const char *key, size_t length) {
    const uint8_t *bytes = (const uint8_t *)key;
    return length == 0
               ? 0
               : (length * 11 + (size_t)bytes[0] * 5 + (size_t)bytes[length / 2] * 3 + bytes[length - 1]) %
                     SLOTS;
}

static void fill_slots(void) {
    for (Field parent = 0; parent < FIELD_COUNT; parent++) {
        for (uint8_t i = 0; CHILDREN[parent] && CHILDREN[parent][i].name; i++) {
            size_t slot = slot_of(CHILDREN[parent][i].name, CHILDREN[parent][i].length);
            while (slots[parent][slot]) {
                slot = (slot + 1) % SLOTS;
            }
            slots[parent][slot] = i + 1;
        }
    }
}

void schema_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_slots);
}

Field schema_find(Field parent, const char *key, size_t length) {
    for (size_t slot = slot_of(key, length); slots[parent][slot]; slot = (slot + 1) % SLOTS) {
        const Key *child = &CHILDREN[parent][slots[parent][slot] - 1];
        if (child->length == length && memcmp(child->name, key, length) == 0) {
            return child->field;
        }
    }
    return FIELD_NONE;
}
