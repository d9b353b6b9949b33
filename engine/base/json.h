// Writing JSON with yajl. A `key` is NULL for an array's item or a top-level value.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <yajl/yajl_gen.h>

typedef struct yajl_gen_t Json;

// Appends to `out` as values are written.
Json *json_new(GString *out);
void json_free(Json *json);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Json, json_free)

// Ends a top-level value with a newline; the next one may follow.
void json_end_line(Json *json);

void json_open_object(Json *json, const char *key);
void json_close_object(Json *json);
void json_open_array(Json *json, const char *key);
void json_close_array(Json *json);

void json_null(Json *json, const char *key);
void json_bool(Json *json, const char *key, bool value);
void json_int(Json *json, const char *key, int64_t value);
void json_double(Json *json, const char *key, double value);      // NaN and infinities become strings
void json_string(Json *json, const char *key, const char *value); // NULL becomes null
void json_text(Json *json, const char *key, const char *bytes, size_t length);
void json_raw(Json *json, const char *key, const char *encoded, size_t length);
void json_int32s(Json *json, const char *key, const int32_t *numbers, int32_t count);
