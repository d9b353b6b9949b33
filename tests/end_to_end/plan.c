#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static const char SCENARIO[] =
    "datasets:\n"
    "  ids: {range: 9, partitions: 3}\n"
    "  'p\"&\\': {map: ids, key: value}\n"
    "  sums: {reduceByKey: 'p\"&\\', with: a + b, partitions: 2, checkpoint: true}\n"
    "  joined: {join: [sums, ids]}\n"
    "  sorted: {sortByKey: joined}\n"
    "jobs: [{collect: sorted}]\n";

Test(plan_command, explains_each_dependency_as_text_json_and_dot) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "s.yaml", SCENARIO);
    const Ran text = RESTAGE(sandbox, "plan", "s.yaml");
    assert_status(text, 0);
    assert_contains(text.out, "narrow on sums: sums is already partitioned by hash(2)\n");
    assert_contains(text.out, "wide on ids: join needs hash(2), and ids has no partitioner\n");

    const Ran json = RESTAGE(sandbox, "plan", "--json", "s.yaml");
    assert_contains(json.out, "\"jobs\":[{\"name\":\"sorted.sample\",\"sample\":true,");
    assert_contains(json.out,
                    "{\"name\":\"ids\",\"kind\":\"ShuffleMapStage\",\"partitions\":3,\"parents\":[],"
                    "\"datasets\":[\"ids\"],");
    assert_contains(json.out, "\"checkpoints\":[{\"name\":\"sums.checkpoint\"");
    cr_assert_null(strstr(json.out, "widened"));

    assert_contains(RESTAGE(sandbox, "plan", "--dot", "s.yaml").out,
                    "[label=\"p\\\"&amp;\\\\\\nmap, 3 partitions");
    assert_status(RESTAGE(sandbox, "plan", "--dot", "--json", "s.yaml"), 2);
}

Test(plan_command, takes_long_chains_and_stacked_diamonds) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) text = g_string_new("jobs: [{count: d3000}]\ndatasets:\n");
    for (int i = 3000; i > 0; i--) {
        g_string_append_printf(text, "  d%d: {union: [d%d, d%d]}\n", i, i - 1, i - 1);
    }
    g_string_append(text, "  d0: {partitionBy: ids, partitions: 2}\n  ids: {range: 1, partitions: 1}\n");
    const Ran ran = RESTAGE(sandbox, "plan", sandbox_write(sandbox, "s.yaml", text->str));
    assert_status(ran, 0);
    assert_contains(ran.out, "stage job0: ResultStage, 2 tasks, counts d3000");
}
