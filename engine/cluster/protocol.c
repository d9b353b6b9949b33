// Both ends are the same program on the same machine, so arrays of plain structs travel as they are.
#include "engine/cluster/protocol.h"

#include <string.h>

static void pack_integers(msgpack_packer *packer, const int64_t *integers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        msgpack_pack_int64(packer, integers[i]);
    }
}

static void pack_items(msgpack_packer *packer, const void *items, int32_t count, size_t item_size) {
    msgpack_pack_bin_with_body(packer, count ? items : "", (size_t)count * item_size);
}
#define PACK_ITEMS(packer, items, count) pack_items((packer), (items), (count), sizeof *(items))

static void pack_configure(msgpack_packer *packer, const Request *request) {
    const TaskSettings *settings = &request->settings;
    const int64_t fields[] = {
        REQUEST_CONFIGURE,         (int64_t)settings->seed,   settings->memory,
        settings->max_result_size, settings->max_scratch,     settings->fetch_retries,
        settings->hosts,           settings->shuffle_service, settings->scratch_limited_by_disk,
        settings->checksums,       settings->remote_shuffle,  settings->blames_own_link};
    msgpack_pack_array(packer, G_N_ELEMENTS(fields) + 1);
    pack_integers(packer, fields, G_N_ELEMENTS(fields));
    plan_spec_pack(packer, &request->spec);
}

static void pack_launch(msgpack_packer *packer, const Request *request) {
    const Launch *launch = &request->launch;
    const Arming *arming = &launch->arming;
    const int64_t fields[] = {REQUEST_LAUNCH,         request->id,          launch->task.stage,
                              launch->task.partition, launch->task.attempt, launch->executor,
                              launch->incarnation,    arming->points,       arming->spill_every,
                              arming->skip_combine,   launch->collected,    (int64_t)launch->fetch_seed};
    size_t inputs = 0;
    for (int32_t s = 0; s < request->stage_count; s++) {
        inputs += launch->inputs[s] != NULL;
    }
    msgpack_pack_array(packer, G_N_ELEMENTS(fields) + 3 + 2 * inputs);
    pack_integers(packer, fields, G_N_ELEMENTS(fields));
    PACK_ITEMS(packer, arming->records, arming->record_count);
    PACK_ITEMS(packer, arming->fetches, arming->fetch_count);
    PACK_ITEMS(packer, launch->blocks, launch->block_count);
    for (int32_t s = 0; s < request->stage_count; s++) {
        if (launch->inputs[s]) {
            msgpack_pack_int32(packer, s);
            PACK_ITEMS(packer, launch->inputs[s]->copies, launch->inputs[s]->partitions);
        }
    }
}

void request_pack(msgpack_packer *packer, const Request *request) {
    if (request->kind == REQUEST_CONFIGURE) {
        pack_configure(packer, request);
    } else if (request->kind == REQUEST_LAUNCH) {
        pack_launch(packer, request);
    } else {
        const int64_t fields[] = {request->kind, request->id, request->resume};
        msgpack_pack_array(packer, G_N_ELEMENTS(fields) + 2);
        pack_integers(packer, fields, G_N_ELEMENTS(fields));
        PACK_ITEMS(packer, request->outputs, request->output_count);
        PACK_ITEMS(packer, request->transfers, request->transfer_count);
    }
}

void answer_pack(msgpack_packer *packer, const Answer *answer) {
    msgpack_pack_array(packer, answer->kind == ANSWER_EVENT ? 4 : 3);
    msgpack_pack_int32(packer, answer->kind);
    msgpack_pack_int32(packer, answer->id);
    if (answer->kind == ANSWER_EVENT) {
        msgpack_pack_int64(packer, answer->kept_bytes);
        event_pack(packer, &answer->event);
    } else {
        PACK_ITEMS(packer, answer->intact, answer->intact_count);
    }
}

// Reading goes on past a mistake with harmless values; the caller looks at `damaged` once.
typedef struct {
    const msgpack_object *next, *end;
    Arena *arena;
    bool damaged;
} Fields;

static Fields fields_of(const msgpack_object *packed, Arena *arena) {
    if (packed->type != MSGPACK_OBJECT_ARRAY || packed->via.array.size == 0) {
        return (Fields){.arena = arena, .damaged = true};
    }
    return (Fields){packed->via.array.ptr, packed->via.array.ptr + packed->via.array.size, arena, false};
}

static const msgpack_object *take(Fields *fields) {
    static const msgpack_object NIL = {.type = MSGPACK_OBJECT_NIL};
    return fields->next == fields->end ? &NIL : fields->next++;
}

static int64_t take_between(Fields *fields, int64_t least, int64_t most) {
    const msgpack_object *field = take(fields);
    const bool integer =
        field->type == MSGPACK_OBJECT_POSITIVE_INTEGER || field->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
    if (integer && field->via.i64 >= least && field->via.i64 <= most) {
        return field->via.i64;
    }
    fields->damaged = true;
    return least;
}

static int32_t take_below(Fields *fields, int32_t bound) {
    return (int32_t)take_between(fields, 0, bound - 1);
}

static msgpack_object_bin take_bytes(Fields *fields) {
    const msgpack_object *field = take(fields);
    fields->damaged |= field->type != MSGPACK_OBJECT_BIN;
    return field->type == MSGPACK_OBJECT_BIN ? field->via.bin : (msgpack_object_bin){0};
}

static const void *take_items(Fields *fields, int32_t *count, size_t item_size) {
    const msgpack_object_bin bytes = take_bytes(fields);
    fields->damaged |= bytes.size % item_size != 0;
    *count = (int32_t)(bytes.size / item_size);
    return arena_copy(fields->arena, bytes.ptr, bytes.size);
}
#define TAKE_ITEMS(fields, items, count) ((items) = take_items((fields), &(count), sizeof *(items)))

static void take_settings(Fields *fields, TaskSettings *settings) {
    settings->seed = (uint64_t)take_between(fields, INT64_MIN, INT64_MAX);
    settings->memory = take_between(fields, 0, INT64_MAX);
    settings->max_result_size = take_between(fields, 0, INT64_MAX);
    settings->max_scratch = take_between(fields, 0, INT64_MAX);
    settings->fetch_retries = take_below(fields, INT32_MAX);
    settings->hosts = (int32_t)take_between(fields, 1, INT32_MAX);
    settings->shuffle_service = take_below(fields, 2);
    settings->scratch_limited_by_disk = take_below(fields, 2);
    settings->checksums = take_below(fields, 2);
    settings->remote_shuffle = take_below(fields, 2);
    settings->blames_own_link = take_below(fields, 2);
}

static void take_input(Fields *fields, const Graph *graph, const Snapshot **inputs) {
    const int32_t stage = take_below(fields, graph->stage_count);
    const msgpack_object_bin bytes = take_bytes(fields);
    const int32_t partitions = graph->stages[stage].partitions;
    fields->damaged |= bytes.size != (size_t)partitions * sizeof(Copy);
    if (fields->damaged) {
        return;
    }
    Snapshot *snapshot = arena_take(fields->arena, sizeof *snapshot + bytes.size);
    *snapshot = (Snapshot){.stage = stage, .partitions = partitions};
    memcpy(snapshot->copies, bytes.ptr, bytes.size);
    for (int32_t p = 0; p < partitions; p++) {
        snapshot->missing += snapshot->copies[p].attempt == NONE;
    }
    inputs[stage] = snapshot;
}

static void take_launch(Fields *fields, const Graph *graph, Launch *launch) {
    Arming *arming = &launch->arming;
    launch->task.stage = take_below(fields, graph->stage_count);
    launch->task.partition = take_below(fields, graph->stages[launch->task.stage].partitions);
    launch->task.attempt = take_below(fields, INT32_MAX);
    launch->executor = take_below(fields, INT32_MAX);
    launch->incarnation = take_below(fields, INT32_MAX);
    arming->points = (uint32_t)take_below(fields, 1 << POINT_COUNT);
    arming->spill_every = take_between(fields, 0, INT64_MAX);
    arming->skip_combine = take_below(fields, 2);
    launch->collected = take_between(fields, 0, INT64_MAX);
    launch->fetch_seed = (uint64_t)take_between(fields, INT64_MIN, INT64_MAX);
    TAKE_ITEMS(fields, arming->records, arming->record_count);
    TAKE_ITEMS(fields, arming->fetches, arming->fetch_count);
    TAKE_ITEMS(fields, launch->blocks, launch->block_count);
    const Snapshot **inputs = ARENA_NEW(fields->arena, const Snapshot *, graph->stage_count);
    while (fields->next != fields->end && !fields->damaged) {
        take_input(fields, graph, inputs);
    }
    launch->inputs = inputs;
}

bool request_unpack(const msgpack_object *packed, const Graph *graph, Arena *arena, Request *request,
                    GError **error) {
    Fields fields = fields_of(packed, arena);
    *request = (Request){.kind = (RequestKind)take_below(&fields, REQUEST_KIND_COUNT)};
    if (request->kind == REQUEST_CONFIGURE) {
        take_settings(&fields, &request->settings);
        if (!fields.damaged && !graph) {
            return plan_spec_unpack(take(&fields), arena, &request->spec, error);
        }
        fields.damaged = true;
    } else if (request->kind == REQUEST_LAUNCH && graph) {
        request->id = take_below(&fields, INT32_MAX);
        take_launch(&fields, graph, &request->launch);
    } else {
        fields.damaged |= request->kind == REQUEST_LAUNCH;
        request->id = take_below(&fields, INT32_MAX);
        request->resume = (Resume)take_below(&fields, RESUME_COUNT);
        TAKE_ITEMS(&fields, request->outputs, request->output_count);
        TAKE_ITEMS(&fields, request->transfers, request->transfer_count);
    }
    return !fields.damaged || fail_testbed(error, "the driver sent a damaged message");
}

bool answer_unpack(const msgpack_object *packed, const Setup *setup, Arena *arena, Answer *answer,
                   GError **error) {
    Fields fields = fields_of(packed, arena);
    *answer = (Answer){.kind = (AnswerKind)take_below(&fields, ANSWER_DONE + 1)};
    answer->id = take_below(&fields, INT32_MAX);
    if (answer->kind == ANSWER_DONE) {
        TAKE_ITEMS(&fields, answer->intact, answer->intact_count);
    } else {
        answer->kept_bytes = take_between(&fields, 0, INT64_MAX);
        if (!fields.damaged) {
            return event_unpack(take(&fields), setup, arena, &answer->event, error);
        }
    }
    return !fields.damaged || fail_testbed(error, "it sent a damaged message");
}
