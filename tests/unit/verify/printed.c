#include "scenarios/runner/spark/verify/printed.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static const Printed *printed(Arena *arena, const Sandbox *sandbox, PrintedBy by, const char *text) {
    Printed *read = text ? ARENA_NEW(arena, Printed, 1) : NULL;
    cr_assert(!text || printed_read(arena, sandbox_write(sandbox, "printed", text), by, read, NULL));
    return read;
}

Test(printed, only_what_right_runs_agree_on_must_stay) {
    static const struct {
        PrintedBy by;
        const char *right, *other, *faulted, *difference;
        bool is_murky;
    } CASES[] = {
        {PRINTED_BY_APPLICATION, "a\n[1, 2]\n", NULL, "[2, 1]\na\na\n", NULL, false},
        {PRINTED_BY_APPLICATION, "2 passed in 3.1s\n", NULL, "2 passed in 75.0s (0:01:15)\n", NULL, false},
        {PRINTED_BY_APPLICATION, "mean 0.30000000000000004\n", NULL, "mean 0.3\n", NULL, false},
        {PRINTED_BY_APPLICATION, "ok\n", NULL, "27/01/02 10:00:00 WARN TaskSetManager: Lost task\nok\n", NULL,
         false},
        {PRINTED_BY_APPLICATION, "rows 400\n", NULL, "rows 700\n", "\"rows 700\" and not \"rows 400\"",
         false},
        {PRINTED_BY_APPLICATION, "total -5\n", NULL, "total 5\n", "\"total 5\" and not \"total -5\"", false},
        {PRINTED_BY_APPLICATION, "ok\n", "ok\n", "ok\nmismatch\n", "\"mismatch\" 1 times and not 0", false},
        {PRINTED_BY_APPLICATION, "pid 1 rows 4\n", "pid 2 rows 4\n", "pid 3 rows 4\n", NULL, true},
        {PRINTED_BY_APPLICATION, "pid 1 rows 4\n", "pid 2 rows 4\n", "pid 3 rows 7\n",
         "\"pid 3 rows 7\" and not \"pid 1 rows 4\"", false},
        {PRINTED_BY_APPLICATION, "|a|\n|b|\n", "|a|\n|c|\n", "|d|\n|e|\n", NULL, true},
        {PRINTED_BY_APPLICATION, "\xff\xfe 1\n", NULL, "\xff\xfe 1\r\n", NULL, false},
        {PRINTED_BY_CHECK, "a\nb\n", NULL, "b\na\n", NULL, false},
        {PRINTED_BY_CHECK, "a\n", NULL, "a\na\n", "\"a\" 2 times and not 1", false},
        {PRINTED_BY_CHECK, "1 2\n", NULL, "2 1\n", "\"2 1\" and not \"1 2\"", false},
        {PRINTED_BY_CHECK, "4000\n", "12650\n", "8650\n", NULL, true},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const PrintedBy by = CASES[i].by;
        const PrintedDifference found = printed_compare(arena, printed(arena, sandbox, by, CASES[i].right),
                                                        printed(arena, sandbox, by, CASES[i].other),
                                                        printed(arena, sandbox, by, CASES[i].faulted));
        cr_expect(g_strcmp0(found.text, CASES[i].difference) == 0, "case %zu: %s", i, found.text);
        cr_expect_eq(found.is_murky, CASES[i].is_murky, "case %zu", i);
    }
}
