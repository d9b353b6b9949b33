#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

// The pages are a shell pattern, in which $1 is the source folder.
static Ran check_pages(const Sandbox *sandbox, const char *pages) {
    g_autofree char *script =
        g_strconcat("/usr/bin/python3 \"$1/tests/docs/examples.py\" \"$0\" \"$1\" ", pages, NULL);
    return RUN(sandbox, "sh", "-c", script, RESTAGE_BINARY, SOURCE_DIR);
}

Test(manual, its_examples_run_and_its_links_lead_somewhere) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran ran = check_pages(sandbox, "\"$1\"/*.md \"$1\"/docs/*.md");
    assert_status(ran, 0);
}

Test(manual, a_page_that_is_out_of_date_is_caught) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "page.md",
                  "[gone](#nowhere)\n"
                  "```console\n$ restage --version\nrestage 0.0.0\n```\n"
                  "```yaml\n# scenarios/example.yaml\nname: another\n```\n"
                  "```yaml\ndatasets: {a: {range: 1, partitions: 1}}\njobs: [{count: a}]\nexpect: {results: "
                  "[2]}\n```\n");
    const Ran ran = check_pages(sandbox, "page.md");
    assert_status(ran, 1);
    assert_contains(ran.err, "#nowhere leads nowhere");
    assert_contains(ran.err, "should print:\nrestage 0.0.0");
    assert_contains(ran.err, "does not say what the page shows");
    assert_contains(ran.err, "this scenario does not pass");
}
