// The fields of events. Both file forms, comparison and validation follow from event_types.def.
#pragma once

#include "engine/trace/event.h"

// In the order that they are written. The point comes before the two fields that depend on it.
typedef enum {
    FIELD_STAGE,
    FIELD_PARTITION,
    FIELD_ATTEMPT,
    FIELD_EXECUTOR,
    FIELD_INCARNATION,
    FIELD_POINT,
    FIELD_COPY,
    FIELD_NUMBER,
    FIELD_REASON,
    FIELD_SPECULATIVE,
    FIELD_REPLACED,
    FIELD_FILES_LOST,
    FIELD_GRANTED,
    FIELD_FORCED,
    FIELD_DELAY,
    FIELD_DIGEST,
    FIELD_PARTITIONS,
    FIELD_BLOCKS,
    FIELD_COPIES,
    FIELD_METRICS,
    FIELD_TEXT,
    FIELD_OUTPUT_DIGEST, // written only where it is not 0, so it comes last

    FIELD_COUNT
} Field;

// How a field is held in an Event.
typedef enum {
    SHAPE_INT32,
    SHAPE_INT64,
    SHAPE_BOOL,
    SHAPE_TASK,
    SHAPE_LIST, // `count` items, each a run of int32_t
    SHAPE_METRICS,
    SHAPE_TEXT,
} Shape;

typedef struct {
    const char *name;
    Shape shape;
    size_t offset;
    size_t size; // of the value, or of a list's item
} FieldInfo;

extern const FieldInfo FIELDS[FIELD_COUNT];

enum {
    TASK_METRIC_COUNT = sizeof(TaskMetrics) / sizeof(int64_t)
};
extern const char *const TASK_METRIC_NAMES[TASK_METRIC_COUNT];

// A bit for each field. It depends on the type and, for task_at, the point.
uint32_t event_fields(const Event *event);

static inline bool event_has(const Event *event, Field field) {
    return (event_fields(event) >> (unsigned)field) & 1U;
}

// The first field of the event from `from` on, or FIELD_COUNT.
static inline Field event_next_field(const Event *event, unsigned from) {
    return (Field)(from + (unsigned)__builtin_ctz((event_fields(event) | 1U << FIELD_COUNT) >> from));
}

#define FOR_EACH_FIELD(field, event) \
    for (Field field = event_next_field((event), 0); (field) < FIELD_COUNT; \
         (field) = event_next_field((event), (field) + 1U))

static inline bool field_is_written(const Event *event, Field field) {
    return field != FIELD_OUTPUT_DIGEST || event->digest != 0;
}

static inline const void *field_of(const Event *event, Field field) {
    return (const char *)event + FIELDS[field].offset;
}

static inline void *field_in(Event *event, Field field) {
    return (char *)event + FIELDS[field].offset;
}
