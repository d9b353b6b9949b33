#include "engine/trace/fields.h"

const char *const EVENT_TYPE_NAMES[EVENT_TYPE_COUNT] = {
#define EVENT_TYPE(constant, name, role, fields) [EVENT_##constant] = #name,
#include "engine/trace/event_types.def"
};

const EventRole EVENT_ROLES[EVENT_TYPE_COUNT] = {
#define EVENT_TYPE(constant, name, role, fields) [EVENT_##constant] = ROLE_##role,
#include "engine/trace/event_types.def"
};

const char *const REASON_NAMES[REASON_COUNT] = {
    [REASON_NONE] = "none",
    [REASON_KILLED] = "killed",
    [REASON_ERROR] = "error",
    [REASON_DISK_FULL] = "disk_full",
    [REASON_COMMIT_DENIED] = "commit_denied",
    [REASON_CANCELLED] = "cancelled",
    [REASON_FATAL] = "fatal",
    [REASON_FETCH_FAILED] = "fetch_failed",
    [REASON_FOUND_MISSING] = "found_missing",
    [REASON_EXECUTOR_LOST] = "executor_lost",
    [REASON_COLLATERAL] = "collateral",
    [REASON_ROLLBACK] = "rollback",
    [REASON_TASK_FAILURES] = "task_failures",
    [REASON_STAGE_ATTEMPTS] = "stage_attempts",
    [REASON_NO_EXECUTORS] = "no_executors",
    [REASON_DELETED] = "deleted",
    [REASON_CORRUPTED] = "corrupted",
    [REASON_TRUNCATED] = "truncated",
    [REASON_DROPPED] = "dropped",
    [REASON_TIMED_OUT] = "timed_out",
    [REASON_HUNG] = "hung",
    [REASON_HELD] = "held",
};

const char *const POINT_NAMES[POINT_COUNT] = {
    [POINT_START] = "start",
    [POINT_FETCH] = "fetch",
    [POINT_AFTER_FETCH] = "after_fetch",
    [POINT_RECORD] = "record",
    [POINT_WRITE] = "write",
    [POINT_BEFORE_COMMIT] = "before_commit",
    [POINT_AFTER_COMMIT] = "after_commit",
};

const char *const TASK_METRIC_NAMES[TASK_METRIC_COUNT] = {"records", "bytes",         "records_read",
                                                          "spills",  "spilled_bytes", "peak_memory"};

const FieldInfo FIELDS[FIELD_COUNT] = {
    [FIELD_STAGE] = {"stage", SHAPE_INT32, offsetof(Event, task.stage), sizeof(int32_t)},
    [FIELD_PARTITION] = {"partition", SHAPE_INT32, offsetof(Event, task.partition), sizeof(int32_t)},
    [FIELD_ATTEMPT] = {"attempt", SHAPE_INT32, offsetof(Event, task.attempt), sizeof(int32_t)},
    [FIELD_EXECUTOR] = {"executor", SHAPE_INT32, offsetof(Event, executor), sizeof(int32_t)},
    [FIELD_INCARNATION] = {"incarnation", SHAPE_INT32, offsetof(Event, incarnation), sizeof(int32_t)},
    [FIELD_POINT] = {"point", SHAPE_INT32, offsetof(Event, point), sizeof(int32_t)},
    [FIELD_COPY] = {"copy", SHAPE_TASK, offsetof(Event, copy), sizeof(TaskId)},
    [FIELD_NUMBER] = {"number", SHAPE_INT64, offsetof(Event, number), sizeof(int64_t)},
    [FIELD_REASON] = {"reason", SHAPE_INT32, offsetof(Event, reason), sizeof(int32_t)},
    [FIELD_SPECULATIVE] = {"speculative", SHAPE_BOOL, offsetof(Event, speculative), sizeof(bool)},
    [FIELD_REPLACED] = {"replaced", SHAPE_BOOL, offsetof(Event, replaced), sizeof(bool)},
    [FIELD_FILES_LOST] = {"files_lost", SHAPE_BOOL, offsetof(Event, files_lost), sizeof(bool)},
    [FIELD_GRANTED] = {"granted", SHAPE_BOOL, offsetof(Event, granted), sizeof(bool)},
    [FIELD_FORCED] = {"forced", SHAPE_BOOL, offsetof(Event, forced), sizeof(bool)},
    [FIELD_DELAY] = {"delay", SHAPE_INT64, offsetof(Event, delay), sizeof(int64_t)},
    [FIELD_DIGEST] = {"digest", SHAPE_INT64, offsetof(Event, digest), sizeof(int64_t)},
    [FIELD_PARTITIONS] = {"partitions", SHAPE_LIST, offsetof(Event, partitions), sizeof(int32_t)},
    [FIELD_BLOCKS] = {"blocks", SHAPE_LIST, offsetof(Event, blocks), sizeof(BlockId)},
    [FIELD_COPIES] = {"copies", SHAPE_LIST, offsetof(Event, copies), sizeof(TaskId)},
    [FIELD_METRICS] = {"metrics", SHAPE_METRICS, offsetof(Event, metrics), sizeof(TaskMetrics)},
    [FIELD_TEXT] = {"text", SHAPE_TEXT, offsetof(Event, text), sizeof(char)},
};

#define USES(name) (1U << FIELD_##name)
#define TASK (USES(STAGE) | USES(PARTITION) | USES(ATTEMPT))
#define PROCESS (USES(EXECUTOR) | USES(INCARNATION))

static const uint32_t FIELDS_OF_TYPE[EVENT_TYPE_COUNT] = {
#define EVENT_TYPE(constant, name, role, fields) [EVENT_##constant] = (fields),
#include "engine/trace/event_types.def"
};

uint32_t event_fields(const Event *event) {
    const uint32_t fields = FIELDS_OF_TYPE[event->type];
    if (event->type != EVENT_TASK_AT) {
        return fields;
    }
    return fields | (event->point == POINT_FETCH ? USES(COPY) | USES(NUMBER) : 0) |
           (event->point == POINT_RECORD ? USES(NUMBER) : 0);
}
