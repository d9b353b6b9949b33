// Each test passes, and has a memory bug that ci/memcheck must report. ci/test fails if it does not.
#include <criterion/criterion.h>
#include <stdlib.h>

// Volatile, so that the compiler neither warns of the bugs nor removes them.
static void *(*volatile const allocate)(size_t) = malloc;

Test(canary, leak) {
    for (int i = 0; i < 8; i++) { // the last pointer may linger in a register
        cr_assert_not_null(allocate(24));
    }
}

Test(canary, bad_write) {
    volatile char *bytes = allocate(4);
    cr_assert_not_null(bytes);
    bytes[4] = 1;
    free((char *)bytes);
}

Test(canary, clean) {
    char *bytes = allocate(4);
    cr_assert_not_null(bytes);
    free(bytes);
}
