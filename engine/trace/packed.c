// An event in msgpack: [type, wall time, each field that the type uses].
#include "engine/trace/fields.h"
#include "engine/trace/trace.h"

#include <string.h>

enum {
    LEADING_ITEMS = 2
};

static void pack_int32s(msgpack_packer *packer, const int32_t *numbers, size_t bytes) {
    const size_t count = bytes / sizeof *numbers;
    msgpack_pack_array(packer, count);
    for (size_t i = 0; i < count; i++) {
        msgpack_pack_int32(packer, numbers[i]);
    }
}

static void pack_metrics(msgpack_packer *packer, const TaskMetrics *metrics) {
    int64_t numbers[TASK_METRIC_COUNT];
    memcpy(numbers, metrics, sizeof numbers);
    msgpack_pack_array(packer, TASK_METRIC_COUNT);
    for (size_t i = 0; i < TASK_METRIC_COUNT; i++) {
        msgpack_pack_int64(packer, numbers[i]);
    }
}

static void pack_field(msgpack_packer *packer, const Event *event, Field field) {
    const void *value = field_of(event, field);
    const Shape shape = FIELDS[field].shape;
    if (shape == SHAPE_INT32) {
        msgpack_pack_int32(packer, *(const int32_t *)value);
    } else if (shape == SHAPE_INT64) {
        msgpack_pack_int64(packer, *(const int64_t *)value);
    } else if (shape == SHAPE_BOOL) {
        (*(const bool *)value ? msgpack_pack_true : msgpack_pack_false)(packer);
    } else if (shape == SHAPE_TASK) {
        pack_int32s(packer, value, sizeof(TaskId));
    } else if (shape == SHAPE_LIST) {
        pack_int32s(packer, event->partitions, (size_t)event->count * FIELDS[field].size);
    } else if (shape == SHAPE_METRICS && event->metrics) {
        pack_metrics(packer, event->metrics);
    } else if (shape == SHAPE_TEXT && event->text) {
        msgpack_pack_str_with_body(packer, event->text, strlen(event->text));
    } else {
        msgpack_pack_nil(packer);
    }
}

void event_pack(msgpack_packer *packer, const Event *event) {
    size_t items = LEADING_ITEMS;
    FOR_EACH_FIELD (field, event) {
        items += field_is_written(event, field);
    }
    msgpack_pack_array(packer, items);
    msgpack_pack_int32(packer, (int32_t)event->type);
    msgpack_pack_int64(packer, event->time_us);
    FOR_EACH_FIELD (field, event) {
        if (field_is_written(event, field)) {
            pack_field(packer, event, field);
        }
    }
}

static bool unpack_int64(const msgpack_object *packed, int64_t *number) {
    if (packed->type != MSGPACK_OBJECT_NEGATIVE_INTEGER &&
        (packed->type != MSGPACK_OBJECT_POSITIVE_INTEGER || packed->via.u64 > INT64_MAX)) {
        return false;
    }
    *number = packed->via.i64;
    return true;
}

static bool unpack_int32(const msgpack_object *packed, int32_t *number) {
    int64_t wide = 0;
    if (!unpack_int64(packed, &wide) || wide < INT32_MIN || wide > INT32_MAX) {
        return false;
    }
    *number = (int32_t)wide;
    return true;
}

static bool is_array_of(const msgpack_object *packed, size_t count) {
    return packed->type == MSGPACK_OBJECT_ARRAY && packed->via.array.size == count;
}

static bool unpack_int32s(const msgpack_object *packed, int32_t *numbers, size_t bytes) {
    const size_t count = bytes / sizeof *numbers;
    bool sound = is_array_of(packed, count);
    for (size_t i = 0; sound && i < count; i++) {
        sound = unpack_int32(&packed->via.array.ptr[i], &numbers[i]);
    }
    return sound;
}

static bool unpack_list(const msgpack_object *packed, size_t item_size, Arena *arena, Event *event) {
    if (packed->type != MSGPACK_OBJECT_ARRAY) {
        return false;
    }
    event->count = (int32_t)(packed->via.array.size * sizeof(int32_t) / item_size);
    const size_t bytes = (size_t)event->count * item_size;
    int32_t *numbers = bytes ? arena_alloc(arena, bytes) : NULL;
    event->partitions = numbers;
    return unpack_int32s(packed, numbers, bytes);
}

static bool unpack_metrics(const msgpack_object *packed, Arena *arena, Event *event) {
    int64_t numbers[TASK_METRIC_COUNT];
    bool sound = is_array_of(packed, TASK_METRIC_COUNT);
    for (size_t i = 0; sound && i < TASK_METRIC_COUNT; i++) {
        sound = unpack_int64(&packed->via.array.ptr[i], &numbers[i]);
    }
    event->metrics = sound ? arena_copy(arena, numbers, sizeof numbers) : NULL;
    return sound;
}

static bool unpack_text(const msgpack_object *packed, Arena *arena, Event *event) {
    if (packed->type != MSGPACK_OBJECT_STR) {
        return false;
    }
    const size_t length = packed->via.str.size;
    char *text = arena_alloc(arena, length + 1);
    event->text = length ? memcpy(text, packed->via.str.ptr, length) : text;
    return true;
}

static bool unpack_field(const msgpack_object *packed, Field field, Arena *arena, Event *event) {
    void *value = field_in(event, field);
    switch (FIELDS[field].shape) {
    case SHAPE_INT32:
        return unpack_int32(packed, value);
    case SHAPE_INT64:
        return unpack_int64(packed, value);
    case SHAPE_BOOL:
        *(bool *)value = packed->type == MSGPACK_OBJECT_BOOLEAN && packed->via.boolean;
        return packed->type == MSGPACK_OBJECT_BOOLEAN;
    case SHAPE_TASK:
        return unpack_int32s(packed, value, sizeof(TaskId));
    case SHAPE_LIST:
        return unpack_list(packed, FIELDS[field].size, arena, event);
    case SHAPE_METRICS:
        return packed->type == MSGPACK_OBJECT_NIL || unpack_metrics(packed, arena, event);
    case SHAPE_TEXT:
        return packed->type == MSGPACK_OBJECT_NIL || unpack_text(packed, arena, event);
    }
    return false;
}

bool event_unpack(const msgpack_object *packed, const Setup *setup, Arena *arena, Event *event,
                  GError **error) {
    *event = (Event){0};
    const msgpack_object_array *items = &packed->via.array;
    int32_t type = 0;
    if (packed->type != MSGPACK_OBJECT_ARRAY || items->size < LEADING_ITEMS ||
        !unpack_int32(&items->ptr[0], &type) || type < 0 || type >= EVENT_TYPE_COUNT ||
        !unpack_int64(&items->ptr[1], &event->time_us)) {
        return fail_input(error, "these bytes are not an event");
    }
    event->type = (EventType)type;
    uint32_t next = LEADING_ITEMS;
    FOR_EACH_FIELD (field, event) {
        if (next == items->size && !field_is_written(event, field)) {
            break;
        }
        if (next == items->size || !unpack_field(&items->ptr[next++], field, arena, event)) {
            return fail_input(error, "%s has a damaged '%s'", EVENT_TYPE_NAMES[type], FIELDS[field].name);
        }
    }
    if (next != items->size) {
        return fail_input(error, "%s has too many fields", EVENT_TYPE_NAMES[type]);
    }
    return event_validate(setup, event, error);
}
