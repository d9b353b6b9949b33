#include "faults/schedulers/defects/defect.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static const char KNOWN_BUGS[] = SOURCE_DIR "/scenarios/known-bugs";

Test(defects, each_breaks_its_rule_in_a_scenario_that_otherwise_passes) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    Ran ran = RESTAGE(sandbox, "run", KNOWN_BUGS);
    assert_status(ran, 0);
    const Defect *defect;
    for (size_t i = 0; (defect = defect_at(i)); i++) {
        g_autofree char *path = g_strdup_printf("%s/%s.yaml", KNOWN_BUGS, defect->name);
        g_autofree char *rule = g_strdup_printf("{\"rule\":\"%s\"", ORACLE_RULE_NAMES[defect->breaks]);
        ran = RESTAGE(sandbox, "run", path, "--json", "--defect", defect->name);
        assert_status(ran, 1);
        assert_contains(ran.out, rule);
        const char *scenario = text_of_file(path);
        assert_contains(scenario, defect->url);
    }
}

Test(defects, none_shows_without_its_trigger) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *path = sandbox_write(sandbox, "calm.yaml",
                                     "cluster: {cores: 2, speculation: true, shuffle_service: true}\n"
                                     "datasets:\n"
                                     "  numbers: {range: 64, partitions: 5}\n"
                                     "  salted: {map: numbers, key: 'floor(rand() * 8)', cache: true}\n"
                                     "  sums: {reduceByKey: salted, with: a + b, partitions: 3}\n"
                                     "  sorted: {sortByKey: sums, partitions: 2, checkpoint: true}\n"
                                     "jobs:\n"
                                     "  - {take: sums, n: 5}\n"
                                     "  - {saveAsTextFile: sorted, path: out}\n"
                                     "  - {count: sums, concurrent: true}\n");
    const Defect *defect;
    for (size_t i = 0; (defect = defect_at(i)); i++) {
        const Ran ran = RESTAGE(sandbox, "run", path, "--on", "sim", "--defect", defect->name);
        cr_assert_eq(ran.status, 0, "%s:\n%s%s", defect->name, ran.out, ran.err);
    }
}

Test(defects, all_are_listed_and_between_them_break_every_rule_that_a_scheduler_can) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran listing = RESTAGE(sandbox, "defects");
    const Ran json = RESTAGE(sandbox, "defects", "--json");
    const char *manual = text_of_file(SOURCE_DIR "/docs/defects.md");
    bool broken[ORACLE_RULE_COUNT] = {0};
    const Defect *defect;
    for (size_t i = 0; (defect = defect_at(i)); i++) {
        assert_contains(listing.out, defect->summary);
        assert_contains(json.out, defect->url);
        g_autofree char *row = g_strdup_printf("| `%s` | %s | `%s` |", defect->name, defect->summary,
                                               ORACLE_RULE_NAMES[defect->breaks]);
        assert_contains(manual, row);
        broken[defect->breaks] = true;
    }
    for (int rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        // The task-set scheduler's mistakes break these three.
        const bool of_task_sets = rule == RULE_WITHIN_CORES || rule == RULE_NO_IDLE || rule == RULE_NO_WASTE;
        cr_assert(of_task_sets || broken[rule] == (rule != RULE_CLEAN_EXIT), "%s", ORACLE_RULE_NAMES[rule]);
    }
    const Ran slip = RESTAGE(sandbox, "run", KNOWN_BUGS, "--defect", "ignore-cahce");
    assert_status(slip, 2);
    assert_contains(slip.err, "\"ignore-cache\"");
}

Test(defects, one_that_is_not_triggered_keeps_the_outputs_of_an_aborted_map_stage_job) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *path =
        sandbox_write(sandbox, "aborted.yaml",
                      "cluster: {executors: 1, recovery: executor}\n"
                      "datasets:\n"
                      "  numbers: {range: 10, partitions: 2}\n"
                      "  sums: {reduceByKey: numbers, with: a + b, partitions: 1}\n"
                      "jobs: [{materialize: sums}, {count: sums}]\n"
                      "faults:\n"
                      "  - {cancel_job: 0, at: {task_done: numbers}}\n"
                      "  - {delete_output: {stage: numbers, partitions: 1}, at: {stage_done: numbers}}\n"
                      "expect: {outcome: [aborted, succeeded], recomputed: {numbers: [0, 1]}}\n");
    const Ran ran = RESTAGE(sandbox, "run", path, "--defect", "checksum-ignored");
    assert_status(ran, 0);
}
