// The packed form is positional: both ends are the same binary.
#include "engine/plan/spec.h"

#include <string.h>

const char *const OPERATOR_NAMES[OPERATOR_COUNT] = {
    [OPERATOR_RANGE] = "range",
    [OPERATOR_PARALLELIZE] = "parallelize",
    [OPERATOR_TEXT_FILE] = "textFile",
    [OPERATOR_MAP] = "map",
    [OPERATOR_MAP_VALUES] = "mapValues",
    [OPERATOR_FILTER] = "filter",
    [OPERATOR_FLAT_MAP] = "flatMap",
    [OPERATOR_MAP_PARTITIONS] = "mapPartitions",
    [OPERATOR_UNION] = "union",
    [OPERATOR_COALESCE] = "coalesce",
    [OPERATOR_REPARTITION] = "repartition",
    [OPERATOR_PARTITION_BY] = "partitionBy",
    [OPERATOR_REDUCE_BY_KEY] = "reduceByKey",
    [OPERATOR_FOLD_BY_KEY] = "foldByKey",
    [OPERATOR_AGGREGATE_BY_KEY] = "aggregateByKey",
    [OPERATOR_COMBINE_BY_KEY] = "combineByKey",
    [OPERATOR_GROUP_BY_KEY] = "groupByKey",
    [OPERATOR_DISTINCT] = "distinct",
    [OPERATOR_SORT_BY_KEY] = "sortByKey",
    [OPERATOR_JOIN] = "join",
    [OPERATOR_LEFT_OUTER_JOIN] = "leftOuterJoin",
    [OPERATOR_RIGHT_OUTER_JOIN] = "rightOuterJoin",
    [OPERATOR_FULL_OUTER_JOIN] = "fullOuterJoin",
    [OPERATOR_COGROUP] = "cogroup",
};

// One walk over the fields serves both directions, so they cannot drift apart. The spec travels as one flat
// array; packing walks it twice, first only to count.
typedef struct {
    bool unpacking;
    msgpack_packer *packer; // NULL while counting
    size_t fields;
    const msgpack_object *next, *end;
    Arena *arena;
    bool damaged;
} Walk;

static const msgpack_object *take_field(Walk *walk) {
    static const msgpack_object NIL = {.type = MSGPACK_OBJECT_NIL};
    if (walk->next == walk->end) {
        walk->damaged = true;
        return &NIL;
    }
    return walk->next++;
}

static int64_t walk_integer(Walk *walk, int64_t value) {
    if (!walk->unpacking) {
        walk->fields++;
        if (walk->packer) {
            msgpack_pack_int64(walk->packer, value);
        }
        return value;
    }
    const msgpack_object *field = take_field(walk);
    if (field->type != MSGPACK_OBJECT_POSITIVE_INTEGER && field->type != MSGPACK_OBJECT_NEGATIVE_INTEGER) {
        walk->damaged = true;
        return 0;
    }
    return field->via.i64;
}

static int64_t walk_below(Walk *walk, int64_t value, int64_t bound) {
    value = walk_integer(walk, value);
    if (value < 0 || value >= bound) {
        walk->damaged = true;
        return 0;
    }
    return value;
}

static const char *walk_bytes(Walk *walk, const char *bytes, size_t *length) {
    if (!walk->unpacking) {
        walk->fields++;
        if (walk->packer && bytes) {
            msgpack_pack_bin_with_body(walk->packer, bytes, *length);
        } else if (walk->packer) {
            msgpack_pack_nil(walk->packer);
        }
        return bytes;
    }
    const msgpack_object *field = take_field(walk);
    if (field->type != MSGPACK_OBJECT_BIN) {
        walk->damaged |= field->type != MSGPACK_OBJECT_NIL;
        return NULL;
    }
    *length = field->via.bin.size;
    char *copy = arena_alloc(walk->arena, *length + 1);
    return *length ? memcpy(copy, field->via.bin.ptr, *length) : copy;
}

static const char *walk_text(Walk *walk, const char *text) {
    size_t length = text ? strlen(text) : 0;
    return walk_bytes(walk, text, &length);
}

// Every item takes at least a field, which bounds what a damaged count can allocate.
#define WALK_LIST(walk, Type, list, count, walk_item) \
    do { \
        (count) = (__typeof__(count))walk_below((walk), (int64_t)(count), \
                                                (walk)->unpacking ? (walk)->end - (walk)->next : INT64_MAX); \
        Type *unpacked = (walk)->unpacking ? ARENA_NEW((walk)->arena, Type, count) : NULL; \
        for (int64_t i = 0; i < (int64_t)(count) && !(walk)->damaged; i++) { \
            Type item = unpacked ? unpacked[i] : (list)[i]; \
            walk_item((walk), &item); \
            if (unpacked) { \
                unpacked[i] = item; \
            } \
        } \
        (list) = unpacked ? unpacked : (list); \
    } while (0)

static void walk_located(Walk *walk, Located *located) {
    located->text = walk_text(walk, located->text);
    if (located->text) {
        located->file = walk_text(walk, located->file);
        walk->damaged |= walk->unpacking && !located->file;
        located->line = (int32_t)walk_integer(walk, located->line);
        located->column = (int32_t)walk_integer(walk, located->column);
    }
}

static void walk_name(Walk *walk, Located *name) {
    walk_located(walk, name);
    walk->damaged |= walk->unpacking && !name->text;
}

static void walk_value(Walk *walk, Value *value) {
    value->kind = (ValueKind)walk_below(walk, value->kind, VALUE_LIST + 1);
    switch (value->kind) {
    case VALUE_NULL:
        break;
    case VALUE_BOOL:
        value->boolean = walk_integer(walk, value->boolean) != 0;
        break;
    case VALUE_INT:
    case VALUE_DOUBLE: // by its bits
        value->integer = walk_integer(walk, value->integer);
        break;
    case VALUE_STRING:
        value->string = walk_bytes(walk, value->string ? value->string : "", &value->length);
        break;
    case VALUE_LIST:
        WALK_LIST(walk, Value, value->items, value->length, walk_value);
        break;
    }
}

static void walk_record(Walk *walk, LiteralRecord *record) {
    walk_value(walk, &record->key);
    walk_value(walk, &record->value);
}

static void walk_file(Walk *walk, InputFile *file) {
    file->path = walk_text(walk, file->path);
    file->size = walk_integer(walk, file->size);
}

static void walk_source(Walk *walk, DatasetSpec *dataset) {
    dataset->range = walk_integer(walk, dataset->range);
    WALK_LIST(walk, LiteralRecord, dataset->records, dataset->record_count, walk_record);
    WALK_LIST(walk, InputFile, dataset->files, dataset->file_count, walk_file);
}

static void walk_dataset(Walk *walk, DatasetSpec *dataset) {
    walk_name(walk, &dataset->name);
    Located *const texts[] = {&dataset->key,  &dataset->value, &dataset->where, &dataset->explode,
                              &dataset->with, &dataset->zero,  &dataset->seq,   &dataset->create};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        walk_located(walk, texts[i]);
    }
    bool *const flags[] = {&dataset->descending, &dataset->shuffle,    &dataset->preserves_partitioning,
                           &dataset->cache,      &dataset->checkpoint, &dataset->declared_determinate};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        *flags[i] = walk_integer(walk, *flags[i]) != 0;
    }
    dataset->op = (Operator)walk_below(walk, dataset->op, OPERATOR_COUNT);
    dataset->partitions = (int32_t)walk_below(walk, dataset->partitions, INT32_MAX);
    WALK_LIST(walk, Located, dataset->inputs, dataset->input_count, walk_name);
    walk_source(walk, dataset);
}

static void walk_job(Walk *walk, JobSpec *job) {
    job->action = (Action)walk_below(walk, job->action, ACTION_SAVE + 1);
    walk_name(walk, &job->dataset);
    walk_located(walk, &job->with);
    walk_located(walk, &job->path);
    job->n = walk_integer(walk, job->n);
    job->concurrent = walk_integer(walk, job->concurrent) != 0;
}

static void walk_spec(Walk *walk, PlanSpec *spec) {
    WALK_LIST(walk, DatasetSpec, spec->datasets, spec->dataset_count, walk_dataset);
    WALK_LIST(walk, JobSpec, spec->jobs, spec->job_count, walk_job);
}

void plan_spec_pack(msgpack_packer *packer, const PlanSpec *spec) {
    PlanSpec walked = *spec;
    Walk counting = {0};
    walk_spec(&counting, &walked);
    msgpack_pack_array(packer, counting.fields);
    walk_spec(&(Walk){.packer = packer}, &walked);
}

bool plan_spec_unpack(const msgpack_object *packed, Arena *arena, PlanSpec *spec, GError **error) {
    *spec = (PlanSpec){0};
    if (packed->type == MSGPACK_OBJECT_ARRAY && packed->via.array.size > 0) {
        const msgpack_object *fields = packed->via.array.ptr;
        Walk walk = {
            .unpacking = true, .next = fields, .end = fields + packed->via.array.size, .arena = arena};
        walk_spec(&walk, spec);
        if (!walk.damaged && walk.next == walk.end) {
            return true;
        }
    }
    return fail_testbed(error, "the plan arrived damaged");
}
