// Everything that later code takes on trust when it indexes by what an event names.
#include "engine/model/bounds.h"
#include "engine/trace/fields.h"
#include "engine/trace/trace.h"

static bool check_copy(const Graph *graph, TaskId copy, GError **error) {
    return validate_stage_partition(graph, copy.stage, copy.partition, error) &&
           validate_count("a copy's attempt", copy.attempt, NONE, error);
}

static bool check_block(const Setup *setup, BlockId block, GError **error) {
    const GraphDataset *datasets = setup->graph.datasets;
    return validate_index("dataset", block.dataset, setup->graph.dataset_count, error) &&
           validate_partition(datasets[block.dataset].name, datasets[block.dataset].partitions,
                              block.partition, error) &&
           (block.executor == NONE ||
            validate_index("executor", block.executor, setup->cluster.executors, error));
}

static bool check_list(const Setup *setup, const Event *event, Field field, GError **error) {
    bool sound = validate_count("a list's length", event->count, 0, error);
    for (int32_t i = 0; sound && i < event->count; i++) {
        if (field == FIELD_PARTITIONS) {
            sound = validate_stage_partition(&setup->graph, event->task.stage, event->partitions[i], error);
        } else if (field == FIELD_BLOCKS) {
            sound = check_block(setup, event->blocks[i], error);
        } else {
            sound = check_copy(&setup->graph, event->copies[i], error);
        }
    }
    return sound;
}

static bool check_field(const Setup *setup, const Event *event, Field field, GError **error) {
    switch (field) {
    case FIELD_STAGE:
        return validate_index("stage", event->task.stage, setup->graph.stage_count, error);
    case FIELD_PARTITION:
        return validate_stage_partition(&setup->graph, event->task.stage, event->task.partition, error);
    case FIELD_ATTEMPT:
        return validate_count("an attempt", event->task.attempt, 0, error);
    case FIELD_EXECUTOR:
        return (event->type == EVENT_SPECULATE && event->executor == NONE) ||
               validate_index("executor", event->executor, setup->cluster.executors, error);
    case FIELD_INCARNATION:
        return validate_count("an incarnation", event->incarnation, 0, error);
    case FIELD_POINT:
        return validate_index("point", event->point, POINT_COUNT, error);
    case FIELD_REASON:
        return validate_index("reason", event->reason, REASON_COUNT, error);
    case FIELD_COPY:
        return check_copy(&setup->graph, event->copy, error);
    case FIELD_PARTITIONS:
    case FIELD_BLOCKS:
    case FIELD_COPIES:
        return check_list(setup, event, field, error);
    case FIELD_NUMBER:
    case FIELD_SPECULATIVE:
    case FIELD_REPLACED:
    case FIELD_FILES_LOST:
    case FIELD_GRANTED:
    case FIELD_FORCED:
    case FIELD_DELAY:
    case FIELD_DIGEST:
    case FIELD_OUTPUT_DIGEST:
    case FIELD_METRICS:
    case FIELD_TEXT:
    case FIELD_COUNT:
        break;
    }
    return true;
}

bool event_validate(const Setup *setup, const Event *event, GError **error) {
    if (!validate_index("event type", event->type, EVENT_TYPE_COUNT, error)) {
        return false;
    }
    FOR_EACH_FIELD (field, event) {
        if (!check_field(setup, event, field, error)) {
            g_prefix_error(error, "%s: ", EVENT_TYPE_NAMES[event->type]);
            return false;
        }
    }
    return true;
}
