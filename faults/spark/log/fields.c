#include "faults/spark/log/fields.h"

#include "engine/model/graph.h"
#include "faults/spark/log/prune.h"

#include <string.h>
#include <yajl/yajl_parse.h>

int64_t field_number(const Fields *fields, Field field) {
    return fields->present[field] ? fields->numbers[field] : NONE;
}

int32_t field_id(const Fields *fields, Field field) {
    const int64_t number = field_number(fields, field);
    return number < INT32_MAX ? (int32_t)number : NONE;
}

bool field_flag(const Fields *fields, Field field) {
    return field_number(fields, field) > 0;
}

const char *field_text(const Fields *fields, Field field) {
    return fields->present[field] && fields->texts[field] ? fields->texts[field] : "";
}

typedef struct {
    Fields *fields;
    Arena *arena;
    Field next; // what the coming value is
    Field scopes[MAX_KEPT_DEPTH + 1];
    int depth;
    StageInfo stage;
    IndexList rdd_parents;
} Parser;

static int keep(const Parser *parser, int64_t number, const char *text) {
    parser->fields->present[parser->next] = true;
    parser->fields->numbers[parser->next] = number;
    parser->fields->texts[parser->next] = text;
    return true;
}

static int on_boolean(void *parser, int value) {
    return keep(parser, value, NULL);
}

// Every number that is read is a count, an id or a time, so anything else counts as absent. Eighteen digits
// leave room to subtract.
static int64_t natural_number(const char *digits, size_t length) {
    enum {
        MAX_DIGITS = 18
    };
    int64_t number = 0;
    for (size_t i = 0; i < length; i++) {
        if (!g_ascii_isdigit(digits[i]) || i == MAX_DIGITS) {
            return NONE;
        }
        number = number * 10 + (digits[i] - '0');
    }
    return number;
}

// Spark writes these as plain integers. In a log that a tool has rewritten, every task would be the same one.
static bool is_identity(Field field) {
    return field == FIELD_STAGE_ID || field == FIELD_TASK_ID || field == FIELD_JOB_ID || field == FIELD_INDEX;
}

static int on_number(void *context, const char *digits, size_t length) {
    Parser *parser = context;
    if (parser->next == FIELD_NONE) {
        return true;
    }
    const int64_t number = natural_number(digits, length);
    if (number == NONE && *digits != '-' && is_identity(parser->next)) {
        return false;
    }
    keep(parser, number, NULL);
    if (parser->next == FIELD_STAGE_PARENTS || parser->next == FIELD_RDD_PARENTS) {
        IndexList *ids = parser->next == FIELD_STAGE_PARENTS ? &parser->stage.parents : &parser->rdd_parents;
        *ARENA_PUSH(parser->arena, *ids) = field_id(parser->fields, parser->next);
    }
    return true;
}

static int on_string(void *context, const unsigned char *bytes, size_t length) {
    const Parser *parser = context;
    return parser->next == FIELD_NONE ||
           (!is_identity(parser->next) &&
            keep(parser, NONE, memcpy(arena_alloc(parser->arena, length + 1), bytes, length)));
}

static int on_key(void *context, const unsigned char *key, size_t length) {
    Parser *parser = context;
    parser->next = schema_find(parser->scopes[parser->depth], (const char *)key, length);
    parser->stage.names_parents |= parser->next == FIELD_STAGE_PARENTS;
    return true;
}

static int on_object(void *context) {
    Parser *parser = context;
    if (parser->depth == MAX_KEPT_DEPTH) {
        return false;
    }
    parser->scopes[++parser->depth] = parser->next;
    return true;
}

static void clear_fields(Fields *fields, Field first, Field last) {
    memset(&fields->present[first], 0, last - first + 1);
}

static void end_rdd(Parser *parser) {
    Fields *fields = parser->fields;
    *ARENA_PUSH(parser->arena, parser->stage.rdds) = (RddInfo){
        .id = field_id(fields, FIELD_RDD_ID),
        .partitions = field_id(fields, FIELD_RDD_PARTITIONS),
        .name = field_text(fields, FIELD_RDD_NAME),
        .call_site = field_text(fields, FIELD_RDD_CALL_SITE),
        .scope = field_text(fields, FIELD_RDD_SCOPE),
        .parents = parser->rdd_parents,
        .cached = field_flag(fields, FIELD_RDD_ON_DISK) || field_flag(fields, FIELD_RDD_IN_MEMORY),
        .barrier = field_flag(fields, FIELD_RDD_BARRIER),
        .indeterminate = strcmp(field_text(fields, FIELD_RDD_DETERMINISM), "INDETERMINATE") == 0,
        .determinism_known = fields->present[FIELD_RDD_DETERMINISM],
    };
    parser->rdd_parents = (IndexList){0};
    clear_fields(fields, FIELD_RDD_ID, FIELD_RDD_IN_MEMORY);
}

static void end_stage(Parser *parser) {
    Fields *fields = parser->fields;
    parser->stage.id = field_id(fields, FIELD_STAGE_ID);
    parser->stage.task_count = field_id(fields, FIELD_TASK_COUNT);
    parser->stage.name = field_text(fields, FIELD_STAGE_NAME);
    *ARENA_PUSH(parser->arena, fields->stages) = parser->stage;
    parser->stage = (StageInfo){0};
    clear_fields(fields, FIELD_STAGE_ID, FIELD_TASK_COUNT);
}

static int on_object_end(void *context) {
    Parser *parser = context;
    parser->next = parser->scopes[parser->depth--]; // for the next item, if this is an array's
    if (parser->next == FIELD_RDD) {
        end_rdd(parser);
    } else if (parser->next == FIELD_LISTED_STAGE) {
        end_stage(parser);
    }
    return true;
}

bool fields_parse(const char *line, size_t length, Field root, Arena *arena, GString *scratch,
                  Fields *fields) {
    static const yajl_callbacks CALLBACKS = {.yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_object_end};
    clear_fields(fields, FIELD_NONE, FIELD_COUNT - 1);
    memset(&fields->stages, 0, sizeof fields->stages);
    if (!prune_line(line, length, root, scratch)) {
        return false;
    }
    Parser parser = {.fields = fields, .arena = arena, .next = root};
    yajl_handle handle = yajl_alloc(&CALLBACKS, NULL, &parser);
    yajl_config(handle, yajl_dont_validate_strings, 1);
    const bool parsed =
        yajl_parse(handle, (const unsigned char *)scratch->str, scratch->len) == yajl_status_ok &&
        yajl_complete_parse(handle) == yajl_status_ok;
    yajl_free(handle);
    return parsed;
}
