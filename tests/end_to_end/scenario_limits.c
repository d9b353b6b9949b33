#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static void expect_refused(const Sandbox *sandbox, GString *text, const char *cause) {
    sandbox_write(sandbox, "s.yaml", text->str);
    const Ran ran = sandbox_run_capped(sandbox, "exec \"$0\" plan s.yaml");
    assert_status(ran, 2);
    assert_contains(ran.err, "s.yaml:");
    assert_contains(ran.err, cause);
    g_string_truncate(text, 0);
}

static GString *repeat(GString *text, const char *part, int times) {
    for (int i = 0; i < times; i++) {
        g_string_append(text, part);
    }
    return text;
}

Test(scenario_limits, input_past_a_limit_is_refused_at_once) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) text = g_string_new(NULL);
    expect_refused(sandbox, repeat(text, "# sixteen bytes\n", (1 << 20) + 1), "limit of 16 MiB");
    expect_refused(sandbox, repeat(text, "[", 1000000), "limit of 64 levels");
    expect_refused(sandbox, g_string_append(repeat(text, "k", 256), ": 1"), "limit of 255 bytes");

    g_string_append(text, "a0: &a0 [x]\n");
    for (int i = 1; i < 40; i++) {
        g_string_append_printf(text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    }
    expect_refused(sandbox, text, "with aliases expanded");

    g_string_append(text, "matrix:\n");
    for (int i = 0; i < 10; i++) {
        g_string_append_printf(text, "  v%d: [0, 1]\n", i);
    }
    expect_refused(sandbox, text, "limit of 1000 combinations");

    repeat(g_string_append(text, "matrix: {v: "), "x", 100000);
    expect_refused(sandbox, repeat(g_string_append(text, "}\nname: "), "${v}", 1000),
                   "with its matrix filled in");

    sandbox_write(sandbox, "_part.yaml", "seed: 1\n");
    expect_refused(sandbox, repeat(g_string_append(text, "include:\n"), "- _part.yaml\n", 65), "limit of 64");

    g_string_append(text, "datasets: {a: {range: 1, partitions: 1000000}}\njobs:\n");
    expect_refused(sandbox, repeat(text, "- count: a\n", 6), "6000000 tasks in all");
}
