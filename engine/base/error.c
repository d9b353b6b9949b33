#include "engine/base/error.h"

#include <errno.h>

GQuark restage_error_quark(void) {
    return g_quark_from_static_string("restage-error");
}

G_GNUC_PRINTF(3, 0)
static void set_error(GError **error, ErrorCode code, const char *format, va_list arguments) {
    g_propagate_error(error, g_error_new_valist(RESTAGE_ERROR, code, format, arguments));
}

bool fail_input(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(error, ERROR_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_testbed(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(error, ERROR_TESTBED, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *format, ...) {
    const int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail_testbed(error, "%s: %s", what, g_strerror(cause));
}

ErrorCode error_code(const GError *error) {
    return g_error_matches(error, RESTAGE_ERROR, ERROR_INPUT) ? ERROR_INPUT : ERROR_TESTBED;
}
