// That each moment, cluster key, option and JSON field makes the difference that the manual says it does.
#include "tests/support/json_tree.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

// Left alone, executor 0 runs pairs[0], pairs[2] and job0[0], one at a time, and executor 1 the rest.
#define JOB \
    "datasets:\n" \
    "  ids: {range: 80, partitions: 4}\n" \
    "  pairs: {map: ids, key: 'value % 8', value: '1'}\n" \
    "  counts: {reduceByKey: pairs, with: 'a + b', partitions: 2}\n" \
    "jobs: [{count: counts}]\n"
#define KILL_AT(moment) "{kill_executor: 0, at: {" moment "}}"
#define KILL_AFTER_MAPS KILL_AT("stage_done: pairs")
#define STRAGGLER \
    "{hold_task: {stage: pairs, partitions: 0, until: {task_done: {stage: pairs, partition: 3}}}}, "

typedef struct {
    const char *cluster;
    const char *faults;
    const char *recomputed;
    const char *retried;
} Loss;

// What a dying executor takes with it shows when it died, and what had been placed there.
static void assert_losses(const Loss *losses, size_t count) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (const Loss *loss = losses; loss < losses + count; loss++) {
        g_autofree char *text =
            g_strdup_printf("%scluster: {%s}\nfaults: [%s]\nexpect: {recomputed: {%s}, retried: {%s}}\n", JOB,
                            loss->cluster, loss->faults, loss->recomputed, loss->retried);
        const Ran ran = RESTAGE(sandbox, "run", sandbox_write(sandbox, "loss.yaml", text));
        cr_expect_eq(ran.status, 0, "%s%s%s", text, ran.out, ran.err);
    }
}

Test(interface, each_moment_comes_when_it_should) {
    static const Loss LOSSES[] = {
        {"", KILL_AT("stage_start: pairs"), "", "pairs: [0]"},
        {"", KILL_AT("task_start: {stage: pairs, partition: 2}"), "pairs: [0]", "pairs: [2]"},
        {"", KILL_AT("task_at: {stage: pairs, partition: 2, point: {record: 3}}"), "pairs: [0]",
         "pairs: [2]"},
        {"", KILL_AT("task_done: {stage: 'pairs->counts', partition: 2}"), "pairs: [0, 2]", ""},
        {"", KILL_AT("task_done: pairs, nth: 3"), "pairs: [0, 2]", ""},
        {"", KILL_AT("report: {stage: pairs, partition: 2}"), "pairs: [0, 2]", ""},
        {"", KILL_AFTER_MAPS, "pairs: [0, 2]", "job0: [0]"},
        {"", KILL_AT("job_done: 0"), "", ""},
        {"", "{kill_task: {stage: pairs, partitions: 2}}, " KILL_AT("task_failed: pairs"), "pairs: [0]",
         "pairs: [2, 2]"},
        {"", "{kill_task: {stage: pairs, partitions: 2}}, " KILL_AT("task_start: {stage: pairs, attempt: 1}"),
         "pairs: [0]", "pairs: [2, 2]"},
        {"",
         "{delete_output: {stage: pairs, partitions: 1}, at: {stage_done: pairs}}, " KILL_AT(
             "fetch_failed: job0"),
         "pairs: [0, 1, 2]", ""},
        {"", "{kill_executor: 1, at: {stage_done: pairs}}, " KILL_AT("executor_lost: 1"),
         "pairs: [0, 1, 2, 3]", "job0: [0, 1]"},
        // The timer sends a copy of the straggler to executor 0.
        {"speculation: true", "{hold_task: {stage: pairs, partitions: 3}}, " KILL_AT("timer: {}"),
         "pairs: [0, 2]", "pairs: [3]"},
    };
    assert_losses(LOSSES, G_N_ELEMENTS(LOSSES));
}

Test(interface, each_cluster_key_moves_what_is_lost) {
    static const Loss LOSSES[] = {
        {"executors: 3", KILL_AFTER_MAPS, "pairs: [0, 3]", "job0: [0]"},
        {"cores: 2", KILL_AT("stage_start: pairs"), "", "pairs: [0, 2]"},
        {"pin: {pairs: {1: [0]}}", KILL_AFTER_MAPS, "pairs: [0, 1, 2]", "job0: [0]"},
        {"placement: fixed", STRAGGLER KILL_AFTER_MAPS, "pairs: [0, 2]", "job0: [0]"},
        {"placement: any", STRAGGLER KILL_AFTER_MAPS, "pairs: [0]", "job0: [0]"},
        {"shuffle_service: true", KILL_AFTER_MAPS, "", "job0: [0]"},
        {"executors: 4", "{kill_host: 0, at: {stage_done: pairs}}", "pairs: [0]", "job0: [0]"},
        {"executors: 4, hosts: 2", "{kill_host: 0, at: {stage_done: pairs}}", "pairs: [0, 2]", "job0: [0]"},
        {"fetch_retries: 1", "{drop_fetch: {stage: pairs, partitions: 1, reducers: 0}}", "", ""},
        {"fetch_retries: 0", "{drop_fetch: {stage: pairs, partitions: 1, reducers: 0}}", "pairs: [1]", ""},
        {"max_task_failures: 5", "{kill_task: {stage: job0, partitions: 1, times: 4}}", "",
         "job0: [1, 1, 1, 1]"},
        {"max_stage_attempts: 5", "{drop_fetch: {stage: pairs, partitions: 1, reducers: 0, times: 16}}",
         "pairs: [1, 1, 1, 1]", ""},
    };
    assert_losses(LOSSES, G_N_ELEMENTS(LOSSES));
}

static double draw(const Sandbox *sandbox, const char *override) {
    const Ran ran = RESTAGE(sandbox, "run", "--json", "--set", override, "draw.yaml");
    assert_status(ran, 0);
    g_autoptr(Tree) report = tree_parse(ran.out);
    return tree_member(report, "results")->u.array.values[0]->u.number.d;
}

Test(interface, rand_follows_the_seed_and_the_attempt) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "draw.yaml",
                  "datasets: {one: {range: 1, partitions: 1}, drawn: {map: one, value: rand()}}\n"
                  "jobs: [{reduce: drawn, with: a + b}]\n"
                  "expect: {same_result: false}\n");
    const double first = draw(sandbox, "name=default");
    cr_assert_eq(draw(sandbox, "seed=0"), first);
    cr_assert_neq(draw(sandbox, "seed=1"), first);
    cr_assert_neq(draw(sandbox, "faults=[{kill_task: job0}]"), first);
}

Test(interface, options_and_json_fields) {
    static const struct {
        const char *command;
        int status;
        const char *shown;
    } CASES[] = {
        {"run --trace-dir kept --json job.yaml", 0, "\"trace\":\"kept/job/run.trace\""},
        {"run --json job.yaml", 0,
         "{\"scenario\":\"job\",\"file\":\"job.yaml\",\"verdict\":\"pass\",\"outcome\":\"succeeded\""},
        {"run --json job.yaml", 0, "\"violations\":[]"},
        {"run --json job.yaml", 0, "\"results\":[8]"},
        {"run --json job.yaml", 0, "\"shuffle_records\":32,\"shuffle_bytes\":"},
        {"run --json --set 'faults=[{force_spill: {stage: pairs, every: 10}}]' job.yaml", 0, "\"spills\":8,"},
        {"run --json --scheduler true job.yaml", 2, "\"verdict\":\"error\""},
        {"run --stages job.yaml", 0, "peak_memory  stage\n"},
        {"replay --scheduler true kept/job/run.trace", 2, "the scheduler `true` exited"},
        {"plan --json job.yaml", 0,
         "\"jobs\":[{\"name\":\"job0\",\"sample\":false,\"stages\":[{\"name\":\"pairs\",\"kind\":"
         "\"ShuffleMapStage\","
         "\"partitions\":4,\"parents\":[],\"datasets\":[\"ids\",\"pairs\"]"},
        {"explore --runs 20 --seed 7 job.yaml", 0, "seed 7,"},
        {"explore --runs 20 --json job.yaml", 0, "\"runs\":20,\"seconds\":"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "job.yaml", "name: job\ncluster: {executors: 1}\n" JOB);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *script = g_strconcat("\"$0\" ", CASES[i].command, NULL);
        const Ran ran = RUN(sandbox, "sh", "-c", script, RESTAGE_BINARY);
        assert_status(ran, CASES[i].status);
        assert_contains(ran.out, CASES[i].shown);
    }
}
