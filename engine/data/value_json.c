#include "engine/data/value_json.h"

#include "engine/data/format.h"

#include <float.h>
#include <math.h>

enum {
    PREVIEW_BYTES = 100
};

// Everyday numbers go round printf, which would be most of the cost of a large collect.
static void write_double(double real, Json *json) {
    if (fabs(real) >= 1e-3 && fabs(real) < 1e15) {
        char digits[DOUBLE_TEXT_ROOM];
        json_raw(json, NULL, digits, format_double_up_to(digits, real, DBL_DIG));
    } else {
        json_double(json, NULL, real);
    }
}

// Spends `budget` on values and on the bytes of strings, and leaves out what comes after.
static void write_json(const Value *value, Json *json, size_t *budget) {
    const size_t cost = MIN(value->kind == VALUE_STRING ? value->length + 1 : 1, *budget);
    *budget -= cost;
    switch (value->kind) {
    case VALUE_NULL:
        json_null(json, NULL);
        break;
    case VALUE_BOOL:
        json_bool(json, NULL, value->boolean);
        break;
    case VALUE_INT: { // yajl's own way is sprintf, which would be most of the cost of a large collect
        char digits[INT_TEXT_ROOM];
        json_raw(json, NULL, digits, format_int(digits, value->integer));
        break;
    }
    case VALUE_DOUBLE:
        write_double(value->real, json);
        break;
    case VALUE_STRING:
        json_text(json, NULL, value->length ? value->string : "", MIN(value->length, cost));
        break;
    case VALUE_LIST:
        json_open_array(json, NULL);
        for (size_t i = 0; *budget > 0 && i < value->length; i++) {
            write_json(&value->items[i], json, budget);
        }
        json_close_array(json);
        break;
    }
}

void value_to_json(const Value *value, Json *json) {
    write_json(value, json, &(size_t){SIZE_MAX});
}

char *value_preview(const Value *value) {
    GString *text = g_string_new(NULL);
    g_autoptr(Json) json = json_new(text);
    write_json(value, json, &(size_t){2 * (size_t)PREVIEW_BYTES});
    if (text->len > PREVIEW_BYTES) {
        const char *cut = g_utf8_find_prev_char(text->str, text->str + PREVIEW_BYTES);
        g_string_append(g_string_truncate(text, (size_t)(cut - text->str)), "...");
    }
    return g_string_free(text, false);
}
