#include "engine/trace/fields.h"

#include "engine/model/enum_table.h"

const char *const EVENT_TYPE_NAMES[EVENT_TYPE_COUNT] = {
#define EVENT_TYPE(constant, name, role, fields) [EVENT_##constant] = #name,
#include "engine/trace/event_types.def"
};

const EventRole EVENT_ROLES[EVENT_TYPE_COUNT] = {
#define EVENT_TYPE(constant, name, role, fields) [EVENT_##constant] = ROLE_##role,
#include "engine/trace/event_types.def"
};

#define REASON_ROWS(ROW) \
    ROW(REASON_NONE, "none") \
    ROW(REASON_KILLED, "killed") \
    ROW(REASON_ERROR, "error") \
    ROW(REASON_DISK_FULL, "disk_full") \
    ROW(REASON_COMMIT_DENIED, "commit_denied") \
    ROW(REASON_CANCELLED, "cancelled") \
    ROW(REASON_FATAL, "fatal") \
    ROW(REASON_FETCH_FAILED, "fetch_failed") \
    ROW(REASON_FOUND_MISSING, "found_missing") \
    ROW(REASON_EXECUTOR_LOST, "executor_lost") \
    ROW(REASON_COLLATERAL, "collateral") \
    ROW(REASON_ROLLBACK, "rollback") \
    ROW(REASON_TASK_FAILURES, "task_failures") \
    ROW(REASON_STAGE_ATTEMPTS, "stage_attempts") \
    ROW(REASON_NO_EXECUTORS, "no_executors") \
    ROW(REASON_DELETED, "deleted") \
    ROW(REASON_CORRUPTED, "corrupted") \
    ROW(REASON_TRUNCATED, "truncated") \
    ROW(REASON_DROPPED, "dropped") \
    ROW(REASON_TIMED_OUT, "timed_out") \
    ROW(REASON_HUNG, "hung") \
    ROW(REASON_HELD, "held") \
    ROW(REASON_EXCLUDED, "excluded") \
    ROW(REASON_BARRIER, "barrier")
const char *const REASON_NAMES[REASON_COUNT] = {REASON_ROWS(ENUM_ROW)};
ASSERT_EVERY_CASE(REASON_NAMES, Reason, REASON_ROWS(ENUM_CASE) ENUM_CASE(REASON_COUNT, NULL))

#define POINT_ROWS(ROW) \
    ROW(POINT_START, "start") \
    ROW(POINT_FETCH, "fetch") \
    ROW(POINT_AFTER_FETCH, "after_fetch") \
    ROW(POINT_RECORD, "record") \
    ROW(POINT_WRITE, "write") \
    ROW(POINT_BEFORE_COMMIT, "before_commit") \
    ROW(POINT_AFTER_COMMIT, "after_commit")
const char *const POINT_NAMES[POINT_COUNT] = {POINT_ROWS(ENUM_ROW)};
ASSERT_EVERY_CASE(POINT_NAMES, Point, POINT_ROWS(ENUM_CASE) ENUM_CASE(POINT_COUNT, NULL))

const char *const TASK_METRIC_NAMES[TASK_METRIC_COUNT] = {"records", "bytes",         "records_read",
                                                          "spills",  "spilled_bytes", "peak_memory"};

#define FIELD_ROWS(ROW) \
    ROW(FIELD_STAGE, {"stage", SHAPE_INT32, offsetof(Event, task.stage), sizeof(int32_t)}) \
    ROW(FIELD_PARTITION, {"partition", SHAPE_INT32, offsetof(Event, task.partition), sizeof(int32_t)}) \
    ROW(FIELD_ATTEMPT, {"attempt", SHAPE_INT32, offsetof(Event, task.attempt), sizeof(int32_t)}) \
    ROW(FIELD_EXECUTOR, {"executor", SHAPE_INT32, offsetof(Event, executor), sizeof(int32_t)}) \
    ROW(FIELD_INCARNATION, {"incarnation", SHAPE_INT32, offsetof(Event, incarnation), sizeof(int32_t)}) \
    ROW(FIELD_POINT, {"point", SHAPE_INT32, offsetof(Event, point), sizeof(int32_t)}) \
    ROW(FIELD_COPY, {"copy", SHAPE_TASK, offsetof(Event, copy), sizeof(TaskId)}) \
    ROW(FIELD_NUMBER, {"number", SHAPE_INT64, offsetof(Event, number), sizeof(int64_t)}) \
    ROW(FIELD_REASON, {"reason", SHAPE_INT32, offsetof(Event, reason), sizeof(int32_t)}) \
    ROW(FIELD_SPECULATIVE, {"speculative", SHAPE_BOOL, offsetof(Event, speculative), sizeof(bool)}) \
    ROW(FIELD_REPLACED, {"replaced", SHAPE_BOOL, offsetof(Event, replaced), sizeof(bool)}) \
    ROW(FIELD_FILES_LOST, {"files_lost", SHAPE_BOOL, offsetof(Event, files_lost), sizeof(bool)}) \
    ROW(FIELD_GRANTED, {"granted", SHAPE_BOOL, offsetof(Event, granted), sizeof(bool)}) \
    ROW(FIELD_FORCED, {"forced", SHAPE_BOOL, offsetof(Event, forced), sizeof(bool)}) \
    ROW(FIELD_DELAY, {"delay", SHAPE_INT64, offsetof(Event, delay), sizeof(int64_t)}) \
    ROW(FIELD_DIGEST, {"digest", SHAPE_INT64, offsetof(Event, digest), sizeof(int64_t)}) \
    ROW(FIELD_PARTITIONS, {"partitions", SHAPE_LIST, offsetof(Event, partitions), sizeof(int32_t)}) \
    ROW(FIELD_BLOCKS, {"blocks", SHAPE_LIST, offsetof(Event, blocks), sizeof(BlockId)}) \
    ROW(FIELD_COPIES, {"copies", SHAPE_LIST, offsetof(Event, copies), sizeof(TaskId)}) \
    ROW(FIELD_METRICS, {"metrics", SHAPE_METRICS, offsetof(Event, metrics), sizeof(TaskMetrics)}) \
    ROW(FIELD_TEXT, {"text", SHAPE_TEXT, offsetof(Event, text), sizeof(char)}) \
    ROW(FIELD_OUTPUT_DIGEST, {"digest", SHAPE_INT64, offsetof(Event, digest), sizeof(int64_t)})
const FieldInfo FIELDS[FIELD_COUNT] = {FIELD_ROWS(ENUM_ROW)};
ASSERT_EVERY_CASE(FIELDS, Field, FIELD_ROWS(ENUM_CASE) ENUM_CASE(FIELD_COUNT, NULL))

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
