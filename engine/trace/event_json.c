// An event as a JSON object. Writing spells out every field; reading needs only those without a default.
#include "engine/trace/fields.h"
#include "engine/trace/json_reader.h"

#include <string.h>

static void write_index(Json *json, const char *key, int32_t index) {
    if (index == NONE) {
        json_null(json, key);
    } else {
        json_int(json, key, index);
    }
}

static void write_copy(Json *json, const char *key, const Graph *graph, TaskId copy) {
    json_open_object(json, key);
    json_string(json, "stage", graph->stages[copy.stage].name);
    json_int(json, "partition", copy.partition);
    write_index(json, "attempt", copy.attempt);
    json_close_object(json);
}

static void write_block(Json *json, const Graph *graph, BlockId block) {
    json_open_object(json, NULL);
    json_string(json, "dataset", graph->datasets[block.dataset].name);
    json_int(json, "partition", block.partition);
    write_index(json, "executor", block.executor);
    json_close_object(json);
}

static void write_objects(Json *json, const Graph *graph, const Event *event, Field field) {
    json_open_array(json, FIELDS[field].name);
    for (int32_t i = 0; i < event->count; i++) {
        if (field == FIELD_BLOCKS) {
            write_block(json, graph, event->blocks[i]);
        } else {
            write_copy(json, NULL, graph, event->copies[i]);
        }
    }
    json_close_array(json);
}

static void write_metrics(Json *json, const TaskMetrics *metrics) {
    int64_t numbers[TASK_METRIC_COUNT];
    memcpy(numbers, metrics, sizeof numbers);
    json_open_object(json, "metrics");
    for (size_t i = 0; i < TASK_METRIC_COUNT; i++) {
        json_int(json, TASK_METRIC_NAMES[i], numbers[i]);
    }
    json_close_object(json);
}

static void write_field(Json *json, const Graph *graph, const Event *event, Field field) {
    const char *key = FIELDS[field].name;
    const Shape shape = FIELDS[field].shape;
    if (field == FIELD_STAGE) {
        json_string(json, key, graph->stages[event->task.stage].name);
    } else if (field == FIELD_POINT) {
        json_string(json, key, POINT_NAMES[event->point]);
    } else if (field == FIELD_REASON) {
        json_string(json, key, REASON_NAMES[event->reason]);
    } else if (field == FIELD_DIGEST || field == FIELD_OUTPUT_DIGEST) {
        json_digest(json, key, event->digest);
    } else if (field == FIELD_PARTITIONS) {
        json_int32s(json, key, event->partitions, event->count);
    } else if (shape == SHAPE_INT32) {
        write_index(json, key, *(const int32_t *)field_of(event, field));
    } else if (shape == SHAPE_INT64) {
        json_int(json, key, *(const int64_t *)field_of(event, field));
    } else if (shape == SHAPE_BOOL) {
        json_bool(json, key, *(const bool *)field_of(event, field));
    } else if (shape == SHAPE_TASK) {
        write_copy(json, key, graph, event->copy);
    } else if (shape == SHAPE_LIST) {
        write_objects(json, graph, event, field);
    } else if (shape == SHAPE_METRICS && event->metrics) {
        write_metrics(json, event->metrics);
    } else if (shape == SHAPE_TEXT && event->text) {
        json_string(json, key, event->text);
    }
}

void event_to_json(Json *json, const Setup *setup, const Event *event) {
    json_open_object(json, NULL);
    json_string(json, "event", EVENT_TYPE_NAMES[event->type]);
    FOR_EACH_FIELD (field, event) {
        if (field_is_written(event, field)) {
            write_field(json, &setup->graph, event, field);
        }
    }
    if (event->time_us) {
        json_int(json, "time_us", event->time_us);
    }
    json_close_object(json);
}

// A copy's attempt is 0 when left out, and NONE when it is null.
static int32_t read_copy_attempt(JsonReader *reader, JsonNode *object) {
    JsonNode *attempt = json_node_member(object, "attempt");
    FOR_EACH_NODE (member, object) {
        if (member->kind == JSON_NULL && strcmp(member->key, "attempt") == 0) {
            return NONE;
        }
    }
    return json_node_int32(reader, attempt, 0);
}

static TaskId read_copy(JsonReader *reader, JsonNode *node) {
    JsonNode *object = json_node_of_kind(reader, node, JSON_OBJECT);
    TaskId copy;
    copy.stage = json_node_stage(reader, json_node_required(reader, object, "stage"));
    copy.partition = json_node_int32(reader, json_node_required(reader, object, "partition"), 0);
    copy.attempt = read_copy_attempt(reader, object);
    json_node_finish(reader, object, "a copy");
    return copy;
}

static BlockId read_block(JsonReader *reader, JsonNode *node, int32_t executor) {
    JsonNode *object = json_node_of_kind(reader, node, JSON_OBJECT);
    BlockId block;
    block.dataset = json_node_dataset(reader, json_node_required(reader, object, "dataset"));
    block.partition = json_node_int32(reader, json_node_required(reader, object, "partition"), 0);
    block.executor = json_node_int32(reader, json_node_member(object, "executor"), executor);
    json_node_finish(reader, object, "a block");
    return block;
}

static void read_blocks(JsonReader *reader, JsonNode *array, Event *event) {
    BlockId *next = json_node_items(reader, array, sizeof *next, &event->count);
    event->blocks = next;
    FOR_EACH_NODE (item, array) {
        *next++ = read_block(reader, item, event_has(event, FIELD_EXECUTOR) ? event->executor : NONE);
    }
}

static void read_copies(JsonReader *reader, JsonNode *array, Event *event) {
    TaskId *next = json_node_items(reader, array, sizeof *next, &event->count);
    event->copies = next;
    FOR_EACH_NODE (item, array) {
        *next++ = read_copy(reader, item);
    }
}

static const TaskMetrics *read_metrics(JsonReader *reader, JsonNode *object) {
    if (!json_node_of_kind(reader, object, JSON_OBJECT)) {
        return NULL;
    }
    int64_t numbers[TASK_METRIC_COUNT];
    for (size_t i = 0; i < TASK_METRIC_COUNT; i++) {
        numbers[i] = json_node_int64(reader, json_node_member(object, TASK_METRIC_NAMES[i]), 0);
    }
    json_node_finish(reader, object, "metrics");
    return arena_copy(reader->arena, numbers, sizeof numbers);
}

static bool is_required(const Event *event, Field field) {
    return field == FIELD_STAGE || field == FIELD_PARTITION || field == FIELD_POINT || field == FIELD_COPY ||
           field == FIELD_GRANTED || field == FIELD_DIGEST ||
           (field == FIELD_EXECUTOR && event->type != EVENT_SPECULATE);
}

static void read_field(JsonReader *reader, JsonNode *node, const Setup *setup, Field field, Event *event) {
    const Shape shape = FIELDS[field].shape;
    if (field == FIELD_STAGE) {
        event->task.stage = json_node_stage(reader, node);
    } else if (field == FIELD_POINT) {
        event->point = (Point)json_node_choice(reader, node, POINT_NAMES, POINT_COUNT, POINT_START);
    } else if (field == FIELD_REASON) {
        event->reason = (Reason)json_node_choice(reader, node, REASON_NAMES, REASON_COUNT, REASON_NONE);
    } else if (field == FIELD_DIGEST || field == FIELD_OUTPUT_DIGEST) {
        event->digest = node ? json_node_digest(reader, node) : 0;
    } else if (field == FIELD_PARTITIONS) {
        event->partitions = json_node_int32s(reader, node, &event->count);
    } else if (field == FIELD_BLOCKS) {
        read_blocks(reader, node, event);
    } else if (field == FIELD_COPIES) {
        read_copies(reader, node, event);
    } else if (shape == SHAPE_INT32) {
        *(int32_t *)field_in(event, field) =
            json_node_int32(reader, node, field == FIELD_EXECUTOR ? NONE : 0);
    } else if (shape == SHAPE_INT64) {
        *(int64_t *)field_in(event, field) = json_node_int64(reader, node, 0);
    } else if (shape == SHAPE_BOOL) {
        const bool usual =
            field == FIELD_REPLACED || (field == FIELD_FILES_LOST && !setup->policy.shuffle_service);
        *(bool *)field_in(event, field) = json_node_bool(reader, node, usual);
    } else if (shape == SHAPE_TASK) {
        event->copy = read_copy(reader, node);
    } else if (shape == SHAPE_METRICS) {
        event->metrics = read_metrics(reader, node);
    } else {
        event->text = json_node_text(reader, node);
    }
}

void event_from_node(JsonReader *reader, JsonNode *object, const Setup *setup, Event *event) {
    *event = (Event){0};
    JsonNode *type = json_node_required(reader, object, "event");
    event->type = (EventType)json_node_choice(reader, type, EVENT_TYPE_NAMES, EVENT_TYPE_COUNT, 0);
    if (reader->error) {
        return;
    }
    FOR_EACH_FIELD (field, event) {
        const char *key = FIELDS[field].name;
        JsonNode *node = is_required(event, field) ? json_node_required(reader, object, key)
                                                   : json_node_member(object, key);
        read_field(reader, node, setup, field, event);
    }
    event->time_us = json_node_int64(reader, json_node_member(object, "time_us"), 0);
    json_node_finish(reader, object, "this kind of event");
    if (reader->error) {
        g_prefix_error(&reader->error, "%s: ", EVENT_TYPE_NAMES[event->type]);
    } else {
        event_validate(setup, event, &reader->error);
    }
}

bool event_from_json(const char *line, size_t length, const Setup *setup, Arena *arena, Event *event,
                     GError **error) {
    g_autoptr(Arena) scratch = arena_new();
    JsonReader reader = {.arena = arena, .scratch = scratch, .graph = &setup->graph};
    event_from_node(&reader, json_reader_parse(&reader, line, length), setup, event);
    return json_reader_succeeded(&reader, error);
}
