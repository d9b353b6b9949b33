#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

Test(usage, help_and_version_succeed_and_no_command_is_a_usage_error) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    Ran ran = RESTAGE(sandbox, "--version");
    assert_status(ran, 0);
    cr_assert_str_eq(ran.out, "restage " RESTAGE_VERSION "\n");
    ran = RESTAGE(sandbox, "--help");
    assert_status(ran, 0);
    assert_contains(ran.out, "Exit status");
    ran = RESTAGE(sandbox, "help", "run");
    assert_status(ran, 0);
    assert_contains(ran.out, "--junit");
    ran = RUN(sandbox, RESTAGE_BINARY);
    assert_status(ran, 2);
}
