#include "engine/base/json.h"

#include "engine/base/utf8.h"

#include <math.h>
#include <string.h>

// yajl writes a few bytes at a time, and g_string_append_len takes longer over them than yajl does.
static void append(void *context, const char *bytes, size_t length) {
    GString *out = context;
    if (out->len + length < out->allocated_len) {
        *(char *)mempcpy(out->str + out->len, bytes, length) = '\0';
        out->len += length;
    } else {
        g_string_append_len(out, bytes, (gssize)length);
    }
}

Json *json_new(GString *out) {
    Json *json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_print_callback, append, out);
    return json;
}

void json_free(Json *json) {
    yajl_gen_free(json);
}

void json_end_line(Json *json) {
    yajl_gen_reset(json, "\n");
}

static void write_string(Json *json, const char *bytes, size_t length) {
    if (utf8_is_valid(bytes, length)) {
        yajl_gen_string(json, (const unsigned char *)bytes, length);
        return;
    }
    g_autoptr(GString) valid = utf8_repair(bytes, length);
    yajl_gen_string(json, (const unsigned char *)valid->str, valid->len);
}

static void write_key(Json *json, const char *key) {
    if (key) {
        write_string(json, key, strlen(key));
    }
}

void json_open_object(Json *json, const char *key) {
    write_key(json, key);
    yajl_gen_map_open(json);
}

void json_close_object(Json *json) {
    yajl_gen_map_close(json);
}

void json_open_array(Json *json, const char *key) {
    write_key(json, key);
    yajl_gen_array_open(json);
}

void json_close_array(Json *json) {
    yajl_gen_array_close(json);
}

void json_null(Json *json, const char *key) {
    write_key(json, key);
    yajl_gen_null(json);
}

void json_bool(Json *json, const char *key, bool value) {
    write_key(json, key);
    yajl_gen_bool(json, value);
}

void json_int(Json *json, const char *key, int64_t value) {
    write_key(json, key);
    yajl_gen_integer(json, value);
}

void json_double(Json *json, const char *key, double value) {
    if (!isfinite(value)) {
        const char *infinity = value > 0 ? "Infinity" : "-Infinity";
        json_string(json, key, isnan(value) ? "NaN" : infinity);
        return;
    }
    // yajl would print twenty digits; fifteen are enough whenever they read back as the same double.
    char digits[G_ASCII_DTOSTR_BUF_SIZE + 2];
    if (g_ascii_strtod(g_ascii_formatd(digits, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", value), NULL) != value) {
        g_ascii_dtostr(digits, G_ASCII_DTOSTR_BUF_SIZE, value);
    }
    if (!strpbrk(digits, ".e")) {
        g_strlcat(digits, ".0", sizeof digits);
    }
    json_raw(json, key, digits, strlen(digits));
}

void json_string(Json *json, const char *key, const char *value) {
    if (value) {
        json_text(json, key, value, strlen(value));
    } else {
        json_null(json, key);
    }
}

void json_text(Json *json, const char *key, const char *bytes, size_t length) {
    write_key(json, key);
    write_string(json, bytes, length);
}

void json_raw(Json *json, const char *key, const char *encoded, size_t length) {
    write_key(json, key);
    yajl_gen_number(json, encoded, length);
}

void json_int32s(Json *json, const char *key, const int32_t *numbers, int32_t count) {
    json_open_array(json, key);
    for (int32_t i = 0; i < count; i++) {
        json_int(json, NULL, numbers[i]);
    }
    json_close_array(json);
}
