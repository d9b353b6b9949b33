// The rows of docs/limits.md that take a large input to reach. scenario_limits.c has those of YAML itself.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

#define DATASET "datasets: {a: {range: 1, partitions: 1}}"
#define JOB "echo '" DATASET "'; echo 'jobs: [{count: a}]'"
#define PLAN(commands) "{ " commands "; } >s.yaml; $0 plan s.yaml"
#define CHECK(commands) "{ " commands "; } | $0 check /dev/stdin"
#define ENDLESS "tr '\\0' x </dev/zero"
#define HEADER(executors, partitions) \
    "echo '{\"restage_trace\": 1, \"cluster\": {\"executors\": " #executors "}, \"stages\": [{\"name\": " \
    "\"a\", \"partitions\": " #partitions "}]}'"

typedef struct {
    const char *script;
    int status;
    const char *cause;
} Case;

static void expect_refusals(const Case *cases, size_t count) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < count; i++) {
        const Ran ran = sandbox_run_capped(sandbox, cases[i].script);
        cr_expect(ran.status == cases[i].status &&
                      (strstr(ran.err, cases[i].cause) || strstr(ran.out, cases[i].cause)),
                  "%s\nexit status %d: %.400s%.400s", cases[i].script, ran.status, ran.out, ran.err);
    }
}

Test(limits, of_scenarios) {
    static const Case CASES[] = {
        {ENDLESS " | $0 plan /dev/stdin", 2, "limit of 16 MiB"},
        {PLAN("echo matrix:; seq -f '  v%g: [0]' 33"), 2, "32 variables"},
        {PLAN("echo 'matrix: {v: ['$(seq -s, 200)']}'; " JOB "; printf 'description: %0100000d' 0"), 2,
         "over all combinations of its matrix"},
        {PLAN("echo 'jobs: []'; echo datasets:; seq -f '  d%g: {}' 10001"), 2, "10001 datasets"},
        {PLAN("echo '" DATASET "'; echo jobs:; yes -- '- count: a' | head -1001"), 2, "1001 jobs"},
        {PLAN(JOB "; echo faults:; yes -- '- kill_host: 0' | head -10001"), 2, "10001 faults"},
        {PLAN("echo '" DATASET "'; printf 'jobs: [{saveAsTextFile: a, path: x%0255d}]' 0"), 2,
         "limit of 255 bytes"},
        {PLAN("echo 'jobs: [{count: d21}]'; echo datasets:; echo '  d0: {range: 1, partitions: 1000000}'; "
              "for i in $(seq 21); do echo \"  d$i: {map: d$((i - 1))}\"; done"),
         2, "22000000 partitions in all"},
        {"mkdir in; touch $(seq -f in/_%g 1000) in/log; " PLAN(
             "echo 'jobs: [{count: a}]'; echo 'datasets: {a: {partitions: 1, textFile: ['; "
             "yes ' in,' | head -101; echo ' ]}}'"),
         2, "limit of 100000 files"},
        {PLAN(JOB "; echo 'cluster: {cores: 257}'"), 2, "limit of 256"},
        {PLAN(JOB "; echo 'cluster: {memory: 1023B}'"), 2, "from 1024B"},
        {PLAN(JOB "; echo 'cluster: {max_task_failures: 1001}'"), 2, "limit of 1000"},
        {PLAN(JOB "; echo 'cluster: {max_stage_attempts: 1001}'"), 2, "limit of 1000"},
        {PLAN(JOB "; echo 'cluster: {fetch_retries: 1001}'"), 2, "limit of 1000"},
        {PLAN("echo '" DATASET "'; printf 'jobs: [{reduce: a, with: a + %01048576d}]' 0"), 2,
         "limit of 1048576 bytes"},
    };
    expect_refusals(CASES, G_N_ELEMENTS(CASES));
}

Test(limits, of_traces_answers_and_lines) {
    static const Case CASES[] = {
        {CHECK("printf {; " ENDLESS), 2, "longer than 64 MiB"},
        {CHECK(HEADER(1, 1) "; " ENDLESS), 2, "longer than 64 MiB"},
        {CHECK("printf '\\247restage\\335\\377\\377\\377\\377'; " ENDLESS), 2, "longer than 64 MiB"},
        {CHECK(HEADER(1000001, 1)), 2, "1000000"},
        {"{ " JOB "; } >s.yaml; $0 run --on sim --scheduler 'cat /dev/zero' s.yaml", 2, "more than 64 MiB"},
        {"printf %09000d 0 >log; truncate -s 300M log; "
         "echo '{datasets: {a: {textFile: log, partitions: 1}}, jobs: [{count: a}], "
         "cluster: {max_task_failures: 1}}' >s.yaml; $0 run s.yaml",
         1, "limit of 256 MiB"},
    };
    expect_refusals(CASES, G_N_ELEMENTS(CASES));
}

// 31 lines of this many characters are just under 32 MiB, and just over.
Test(limits, a_save_too_large_to_keep_is_still_compared) {
    static const char *const CASES[][2] = {{"1080000", "(expected [\"0\","},
                                           {"1090000", "(the files differ"}};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(CASES); i++) {
        const bool differs = i % 2;
        g_autofree char *scenario = g_strdup_printf("datasets:\n"
                                                    "  numbers: {range: 1000, partitions: 2}\n"
                                                    "  pairs: {map: numbers, key: value %% 31}\n"
                                                    "  folded: {reduceByKey: pairs, with: a %c b}\n"
                                                    "  wide: {mapValues: folded, value: 'rpad(value, %s)'}\n"
                                                    "jobs: [{saveAsTextFile: wide, path: out}]\n"
                                                    "faults: [{skip_combine: {stage: pairs}}]\n",
                                                    differs ? '-' : '+', CASES[i / 2][0]);
        const Ran ran = RESTAGE(sandbox, "run", sandbox_write(sandbox, "s.yaml", scenario));
        assert_status(ran, differs);
        assert_contains(ran.out, differs ? CASES[i / 2][1] : "31 lines in 2 files");
    }
}
