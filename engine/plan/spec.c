// The packed form is positional: both ends are the same binary.
#include "engine/plan/spec.h"

#include <string.h>

// One walk over the fields serves both directions, so they cannot drift apart. The spec travels as one flat
// array; packing walks it twice, first only to count.
typedef struct {
    bool unpacking;
    msgpack_packer *packer; // NULL while counting
    size_t fields;
    const msgpack_object *next, *end;
    Arena *arena;
    bool damaged;
} Codec;

static const msgpack_object *take_field(Codec *walk) {
    static const msgpack_object NIL = {.type = MSGPACK_OBJECT_NIL};
    if (walk->next == walk->end) {
        walk->damaged = true;
        return &NIL;
    }
    return walk->next++;
}

static int64_t walk_integer(Codec *walk, int64_t value) {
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

static int64_t walk_below(Codec *walk, int64_t value, int64_t bound) {
    value = walk_integer(walk, value);
    if (value < 0 || value >= bound) {
        walk->damaged = true;
        return 0;
    }
    return value;
}

static const char *walk_bytes(Codec *walk, const char *bytes, size_t *length) {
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

static const char *walk_text(Codec *walk, const char *text) {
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

static void walk_located(Codec *walk, Located *located) {
    located->text = walk_text(walk, located->text);
    if (located->text) {
        located->file = walk_text(walk, located->file);
        walk->damaged |= walk->unpacking && !located->file;
        located->line = (int32_t)walk_integer(walk, located->line);
        located->column = (int32_t)walk_integer(walk, located->column);
    }
}

static void walk_name(Codec *walk, Located *name) {
    walk_located(walk, name);
    walk->damaged |= walk->unpacking && !name->text;
}

static void walk_value(Codec *walk, Value *value) {
    value->kind = (ValueKind)walk_below(walk, value->kind, INT32_MAX);
    switch (value->kind) {
    case VALUE_NULL:
        return;
    case VALUE_BOOL:
        value->boolean = walk_integer(walk, value->boolean) != 0;
        return;
    case VALUE_INT:
    case VALUE_DOUBLE: // by its bits
        value->integer = walk_integer(walk, value->integer);
        return;
    case VALUE_STRING:
        value->string = walk_bytes(walk, value->string ? value->string : "", &value->length);
        return;
    case VALUE_LIST:
        WALK_LIST(walk, Value, value->items, value->length, walk_value);
        return;
    }
    walk->damaged = true;
}

static void walk_record(Codec *walk, LiteralRecord *record) {
    walk_value(walk, &record->key);
    walk_value(walk, &record->value);
}

static void walk_file(Codec *walk, InputFile *file) {
    file->path = walk_text(walk, file->path);
    file->size = walk_integer(walk, file->size);
}

static void walk_source(Codec *walk, DatasetSpec *dataset) {
    dataset->range = walk_integer(walk, dataset->range);
    WALK_LIST(walk, LiteralRecord, dataset->records, dataset->record_count, walk_record);
    WALK_LIST(walk, InputFile, dataset->files, dataset->file_count, walk_file);
}

static void walk_dataset(Codec *walk, DatasetSpec *dataset) {
    walk_name(walk, &dataset->name);
    Located *const texts[] = {&dataset->key,  &dataset->value, &dataset->where, &dataset->explode,
                              &dataset->with, &dataset->zero,  &dataset->seq,   &dataset->create};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        walk_located(walk, texts[i]);
    }
    bool *const flags[] = {&dataset->descending, &dataset->shuffle,    &dataset->preserves_partitioning,
                           &dataset->cache,      &dataset->checkpoint, &dataset->declared_determinate,
                           &dataset->barrier};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        *flags[i] = walk_integer(walk, *flags[i]) != 0;
    }
    dataset->op = (Operator)walk_below(walk, dataset->op, OPERATOR_COUNT);
    dataset->partitions = (int32_t)walk_below(walk, dataset->partitions, INT32_MAX);
    WALK_LIST(walk, Located, dataset->inputs, dataset->input_count, walk_name);
    walk_source(walk, dataset);
}

static void walk_job(Codec *walk, JobSpec *job) {
    job->action = (Action)walk_below(walk, job->action, ACTION_KIND_COUNT);
    walk_name(walk, &job->dataset);
    walk_located(walk, &job->with);
    walk_located(walk, &job->path);
    job->n = walk_integer(walk, job->n);
    job->concurrent = walk_integer(walk, job->concurrent) != 0;
}

static void walk_spec(Codec *walk, PlanSpec *spec) {
    WALK_LIST(walk, DatasetSpec, spec->datasets, spec->dataset_count, walk_dataset);
    WALK_LIST(walk, JobSpec, spec->jobs, spec->job_count, walk_job);
    spec->seeded_fetch_order = walk_integer(walk, spec->seeded_fetch_order) != 0;
}

void plan_spec_pack(msgpack_packer *packer, const PlanSpec *spec) {
    PlanSpec walked = *spec;
    Codec counting = {0};
    walk_spec(&counting, &walked);
    msgpack_pack_array(packer, counting.fields);
    walk_spec(&(Codec){.packer = packer}, &walked);
}

bool plan_spec_unpack(const msgpack_object *packed, Arena *arena, PlanSpec *spec, GError **error) {
    *spec = (PlanSpec){0};
    if (packed->type == MSGPACK_OBJECT_ARRAY && packed->via.array.size > 0) {
        const msgpack_object *fields = packed->via.array.ptr;
        Codec walk = {
            .unpacking = true, .next = fields, .end = fields + packed->via.array.size, .arena = arena};
        walk_spec(&walk, spec);
        if (!walk.damaged && walk.next == walk.end) {
            return true;
        }
    }
    return fail_testbed(error, "the plan arrived damaged");
}
