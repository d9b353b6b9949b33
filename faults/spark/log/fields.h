// One line of a log, parsed into the fields of the schema.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/index_list.h"
#include "faults/spark/log/schema.h"

#include <stdbool.h>

// Strings are never NULL in these two.
typedef struct {
    int32_t id, partitions;
    const char *name, *call_site;
    const char *scope; // JSON within a string, with its escapes left in
    IndexList parents;
    bool cached, barrier, indeterminate, determinism_known;
} RddInfo;

typedef struct {
    int32_t id, task_count;
    const char *name;
    IndexList parents;
    bool names_parents;
    ARENA_LIST(RddInfo) rdds; // the stage's own comes first
} StageInfo;

typedef struct {
    bool present[FIELD_COUNT];
    int64_t numbers[FIELD_COUNT]; // booleans too
    const char *texts[FIELD_COUNT];
    ARENA_LIST(StageInfo) stages;
} Fields;

// All that it points to is in `arena`. Fails unless the line is a JSON object. Of an object or array that the
// schema does not know, only the brackets and quotes are checked.
bool fields_parse(const char *line, size_t length, Field root, Arena *arena, Fields *fields);

// NONE where the field is absent or negative, and for an id also where it is too large.
int64_t field_number(const Fields *fields, Field field);
int32_t field_id(const Fields *fields, Field field);
bool field_flag(const Fields *fields, Field field);
const char *field_text(const Fields *fields, Field field); // "" where absent
