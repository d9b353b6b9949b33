#include "engine/data/located.h"

#include "engine/base/names.h"

bool located_fail(GError **error, const Located *place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!place->file) {
        return fail_input(error, "%s", cause);
    }
    return fail_input(error, "%s:%d:%d: %s", place->file, place->line, place->column, cause);
}

bool located_fail_unknown(GError **error, const Located *name, const char *kind, const char *const *known,
                          size_t count) {
    const char *nearest = nearest_name(name->text, known, count);
    if (!nearest) {
        return located_fail(error, name, "unknown %s '%s'; there are none here", kind, name->text);
    }
    return located_fail(error, name, "unknown %s '%s'; did you mean '%s'?", kind, name->text, nearest);
}
