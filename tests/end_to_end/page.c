// `show --html` in a real browser.
#include "tests/support/large_run.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <unistd.h>

// Clicks the stage graph's first cell, and keeps what the page said before that.
static const char CLICK[] =
    "<script>document.body.dataset.before = document.getElementById('causes').innerText;"
    "const grid = document.querySelector('.stage canvas'), box = grid.getBoundingClientRect();"
    "grid.dispatchEvent(new MouseEvent('click', {clientX: box.x + 2, clientY: box.y + 2}));"
    "document.querySelectorAll('script, style').forEach(node => node.remove());</script>";

static void need_chromium(void) {
    g_autofree char *chromium = g_find_program_in_path("chromium");
    if (!chromium) {
        // Not cr_log_warn: a warning makes Criterion exit with a failure.
        fputs("NOT RUN: show --html in a browser, since chromium is not on PATH (ci/setup chromium)\n",
              stderr);
        cr_skip_test("no chromium on PATH");
    }
}

TestSuite(page, .init = need_chromium);

// Returns the document as the browser has it after the click, without its scripts.
static const char *render(const Sandbox *sandbox, const char *trace) {
    Ran ran = RESTAGE(sandbox, "show", trace, "--html", "page.html");
    assert_status(ran, 0);
    cr_assert_lt(strlen(sandbox_read(sandbox, "page.html")), 3 * 1000 * 1000);
    g_autofree char *clicking = g_strconcat(sandbox_read(sandbox, "page.html"), CLICK, NULL);
    g_autofree char *address =
        g_filename_to_uri(sandbox_write(sandbox, "clicking.html", clicking), NULL, NULL);
    ran = RUN(sandbox, "/usr/bin/env", "chromium", "--headless", "--disable-gpu", "--disable-quic",
              "--no-first-run", "--disable-background-networking", "--disable-component-update",
              "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=profile",
              "--window-size=1200,900", "--dump-dom", address, geteuid() == 0 ? "--no-sandbox" : NULL);
    assert_status(ran, 0);
    assert_contains(ran.out, "data-drawn=");
    return ran.out;
}

Test(page, shows_a_real_run_and_keeps_its_names_as_text) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran ran = RESTAGE(sandbox, "run", SOURCE_DIR "/scenarios/example.yaml", "--trace-dir", "kept");
    assert_status(ran, 0);
    g_autoptr(GString) trace = g_string_new(
        RESTAGE(sandbox, "show", "--json", "kept/a-deleted-map-output-is-recomputed-alone/run.trace").out);
    g_string_replace(trace, "pairs", "</script><!--<u>é", 0);
    const char *page = render(sandbox, sandbox_write(sandbox, "run.jsonl", trace->str));
    assert_contains(page, "<b>&lt;/script&gt;&lt;!--&lt;u&gt;é</b>");
    assert_contains(page, "é[3] ran again: deleted at #");
    assert_contains(page, "é[0] attempt 0 on executor 0");
    assert_contains(page, "Needed<b>1</b>");
}

// One map in eight is redone. At the larger size a cell is 157 maps, and only 12,000 repeats are listed.
Test(page, lists_ten_thousand_tasks_and_aggregates_beyond) {
    const struct {
        int32_t maps, reducers;
        const char *expected[3];
    } cases[] = {
        {8000, 1000, {"data-drawn=\"10001\"", "Actual<b>1,000</b>", "pairs[0] attempt 1 on executor 0"}},
        {160000, 20000, {"200,000 attempts", "leaves out 8,000 repeats", "pairs[0 to 156]"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox = sandbox_new();
        g_autoptr(Trace) trace = large_run(cases[i].maps, cases[i].reducers);
        cr_assert(trace_write(trace, sandbox_path(sandbox, "large.trace"), NULL));
        const char *page = render(sandbox, "large.trace");
        for (size_t j = 0; j < G_N_ELEMENTS(cases[i].expected); j++) {
            assert_contains(page, cases[i].expected[j]);
        }
    }
}
