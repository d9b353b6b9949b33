#include "engine/trace/fields.h"

#include <string.h>

Event event_clone(Arena *arena, const Event *event) {
    Event clone = *event;
    FOR_EACH_FIELD (field, event) {
        if (FIELDS[field].shape == SHAPE_LIST) {
            clone.partitions =
                arena_copy(arena, event->partitions, (size_t)event->count * FIELDS[field].size);
        }
    }
    const bool measured = event_has(event, FIELD_METRICS) && event->metrics;
    clone.metrics = measured ? arena_copy(arena, event->metrics, sizeof *event->metrics) : NULL;
    clone.text = event_has(event, FIELD_TEXT) ? arena_strdup(arena, event->text) : NULL;
    return clone;
}

static bool field_equal(const Event *a, const Event *b, Field field) {
    const size_t size = FIELDS[field].size;
    switch (FIELDS[field].shape) {
    case SHAPE_LIST:
        return a->count == b->count &&
               (a->count == 0 || memcmp(a->partitions, b->partitions, (size_t)a->count * size) == 0);
    case SHAPE_METRICS:
        return a->metrics && b->metrics ? memcmp(a->metrics, b->metrics, size) == 0
                                        : a->metrics == b->metrics;
    case SHAPE_TEXT:
        return g_strcmp0(a->text, b->text) == 0;
    case SHAPE_INT32:
    case SHAPE_INT64:
    case SHAPE_BOOL:
    case SHAPE_TASK:
        return memcmp(field_of(a, field), field_of(b, field), size) == 0;
    }
    g_assert_not_reached();
}

bool event_equal(const Event *a, const Event *b) {
    if (a->type != b->type) {
        return false;
    }
    FOR_EACH_FIELD (field, a) {
        if (!field_equal(a, b, field)) {
            return false;
        }
    }
    return true;
}
