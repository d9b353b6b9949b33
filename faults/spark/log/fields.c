#include "faults/spark/log/fields.h"

#include "engine/model/graph.h"
#include "faults/spark/log/scanner.h"

#include <string.h>
#include <yajl/yajl_parse.h>

enum {
    MAX_KEPT_DEPTH = 16
};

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
    Scanner scanner;
    Fields *fields;
    Arena *arena;
    int depth;
    StageInfo stage;
    IndexList rdd_parents;
} Parser;

static void keep(const Parser *parser, Field field, int64_t number, const char *text) {
    parser->fields->present[field] = true;
    parser->fields->numbers[field] = number;
    parser->fields->texts[field] = text;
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

// Each of the functions that read returns where its value ends, or NULL if the line is damaged.

static bool is_word(const char *start, const char *end, const char *word) {
    return (size_t)(end - start) == strlen(word) && memcmp(start, word, strlen(word)) == 0;
}

static const char *read_scalar(Parser *parser, Field field, const char *start) {
    const char *end = start;
    while (end < parser->scanner.end &&
           (g_ascii_isalnum(*end) || *end == '.' || *end == '-' || *end == '+')) {
        end++;
    }
    if (*start != '-' && !g_ascii_isdigit(*start)) {
        const bool is_true = is_word(start, end, "true");
        if (is_true || is_word(start, end, "false")) {
            keep(parser, field, is_true, NULL);
            return end;
        }
        return is_word(start, end, "null") ? end : NULL;
    }
    if (field == FIELD_NONE) {
        return end;
    }
    const int64_t number = natural_number(start, end - start);
    keep(parser, field, number, NULL);
    if (field == FIELD_STAGE_PARENTS || field == FIELD_RDD_PARENTS) {
        IndexList *ids = field == FIELD_STAGE_PARENTS ? &parser->stage.parents : &parser->rdd_parents;
        *ARENA_PUSH(parser->arena, *ids) = field_id(parser->fields, field);
    }
    return number == NONE && *start != '-' && is_identity(field) ? NULL : end;
}

static int copy_string(void *room, const unsigned char *bytes, size_t length) {
    *(char *)mempcpy(room, bytes, length) = '\0';
    return true;
}

// `room` is as long as the quoted text: no escape is shorter than what it stands for.
static bool unescape(const char *quoted, size_t length, char *room) {
    static const yajl_callbacks CALLBACKS = {.yajl_string = copy_string};
    yajl_handle handle = yajl_alloc(&CALLBACKS, NULL, room);
    yajl_config(handle, yajl_dont_validate_strings, 1);
    const bool parsed = yajl_parse(handle, (const unsigned char *)quoted, length) == yajl_status_ok;
    yajl_free(handle);
    return parsed;
}

static const char *read_string(Parser *parser, Field field, const char *quote) {
    const char *end = scanner_next(&parser->scanner);
    if (!end || field == FIELD_NONE) {
        return end ? end + 1 : NULL;
    }
    const size_t length = end - quote - 1;
    char *text = arena_take(parser->arena, length + 2);
    copy_string(text, (const unsigned char *)quote + 1, length);
    keep(parser, field, NONE, text);
    const bool is_plain = field == FIELD_RDD_SCOPE || !memchr(text, '\\', length);
    return !is_identity(field) && (is_plain || unescape(quote, length + 2, text)) ? end + 1 : NULL;
}

static const char *pass_over_brackets(Parser *parser) {
    int64_t depth = 1;
    for (const char *bracket; (bracket = scanner_next_bracket(&parser->scanner));) {
        depth += is_opening(*bracket) ? 1 : -1;
        if (depth == 0) {
            return bracket + 1;
        }
    }
    return NULL;
}

// NULL at the end of the line, and for NULL.
static inline const char *after_space(const Parser *parser, const char *at) {
    while (at && at < parser->scanner.end && (unsigned char)*at <= ' ' && g_ascii_isspace(*at)) {
        at++;
    }
    return at == parser->scanner.end ? NULL : at;
}

static const char *read_key(Parser *parser, Field object, const char *quote, Field *field) {
    const char *end =
        *quote == '"' && scanner_next(&parser->scanner) == quote ? scanner_next(&parser->scanner) : NULL;
    const char *colon = end ? after_space(parser, end + 1) : NULL;
    if (!colon || *colon != ':') {
        return NULL;
    }
    *field = schema_find(object, quote + 1, end - quote - 1);
    parser->stage.names_parents |= *field == FIELD_STAGE_PARENTS;
    return after_space(parser, colon + 1);
}

// NOLINTBEGIN(misc-no-recursion): no deeper than MAX_KEPT_DEPTH
static const char *read_value(Parser *parser, Field field, const char *at);

// An array's items take the field of the array.
static const char *read_items(Parser *parser, Field field, const char *bracket) {
    const bool is_object = *bracket == '{';
    const char closing = is_object ? '}' : ']';
    const char *at = after_space(parser, bracket + 1);
    for (bool has_more = at && *at != closing; has_more;) {
        Field item = field;
        at = is_object ? read_key(parser, field, at, &item) : at;
        at = at ? after_space(parser, read_value(parser, item, at)) : NULL;
        has_more = at && *at == ',' && (at = after_space(parser, at + 1));
    }
    if (!at || *at != closing || scanner_next(&parser->scanner) != at) {
        return NULL;
    }
    if (is_object && field == FIELD_RDD) {
        end_rdd(parser);
    } else if (is_object && field == FIELD_LISTED_STAGE) {
        end_stage(parser);
    }
    return at + 1;
}

static const char *read_value(Parser *parser, Field field, const char *at) {
    if (*at != '"' && !is_opening(*at)) {
        return read_scalar(parser, field, at);
    }
    if (scanner_next(&parser->scanner) != at) {
        return NULL;
    }
    if (*at == '"') {
        return read_string(parser, field, at);
    }
    if (field == FIELD_NONE) {
        return pass_over_brackets(parser);
    }
    const char *end = ++parser->depth <= MAX_KEPT_DEPTH ? read_items(parser, field, at) : NULL;
    parser->depth--;
    return end;
}
// NOLINTEND(misc-no-recursion)

bool fields_parse(const char *line, size_t length, Field root, Arena *arena, Fields *fields) {
    schema_prepare();
    clear_fields(fields, FIELD_NONE, FIELD_COUNT - 1);
    memset(&fields->stages, 0, sizeof fields->stages);
    Parser parser = {.scanner = scanner_over(line, length), .fields = fields, .arena = arena};
    const char *end = length > 0 && *line == '{' ? read_value(&parser, root, line) : NULL;
    return end && !after_space(&parser, end);
}
