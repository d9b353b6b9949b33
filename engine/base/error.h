#pragma once

#include <glib.h>
#include <stdbool.h>

#define RESTAGE_ERROR restage_error_quark()

// The codes are the exit statuses that they lead to.
typedef enum {
    ERROR_INPUT = 2,   // the user's file or command line is wrong
    ERROR_TESTBED = 3, // restage itself could not run
} ErrorCode;

GQuark restage_error_quark(void);

// Each sets the error and returns false, so that a caller can `return fail_input(...)`.
bool fail_input(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_testbed(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
// A testbed error that ends in the meaning of the current errno.
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Errors from other libraries count as the testbed's.
ErrorCode error_code(const GError *error);
