#include "tests/unit/load/loading.h"

typedef struct {
    const char *text;
    const char *message;
} Mistake;

#define DATASET(entry) "jobs: {count: a}\ndatasets:\n  z: {range: 1, partitions: 1}\n  a: " entry "\n"
#define JOBS(list) "datasets: {a: {range: 1, partitions: 1}}\njobs: " list "\n"
#define FAULT(fault) JOB "faults: [" fault "]\n"
#define ONCE(fault) FAULT("{" fault ", at: {stage_done: pairs}}")
#define AT(moment) FAULT("{cancel_job: 0, at: " moment "}")
#define EXPECT(entries) JOB "expect: {" entries "}\n"

static const Mistake MISTAKES[] = {
    {"", "s.yaml:1:1: the file is empty"},
    {"# nothing\n---\n", "the file is empty"},
    {"hello", "s.yaml:1:1: this must be a scenario"},
    {"name: x\n", "s.yaml:1:1: a scenario needs 'datasets'"},
    {JOB "---\n" JOB, "s.yaml:7:1: a second YAML document"},
    {"datasets:\n\ta: 1\n", "s.yaml:2:1: not valid YAML"},
    {"datasets:\n\ta: 1\n", "spaces, not tabs"},
    {"jobs: [a\nname: b\n", "close every bracket"},
    {"seed: 1\nname: caf\xe9\n", "s.yaml:2:10: byte 0xe9 is not UTF-8"},
    {"name: \x01\n", "s.yaml:1:7: not valid YAML: control characters"},
    {"name: \"a\\0b\"\n", "NUL"},
    {"name: !shell ls\n", "tag '!shell'"},
    {"a: &x [*x]\n", "s.yaml:1:8: the alias '*x'"},
    {"%YAML 1.2\n%TAG !a! b\n---\n", "s.yaml:2:1: %TAG directives"},
    {"```yaml\n" JOB "```\n", "Markdown"},
    {"name:\u00a0x\n" JOB, "no-break space"},
    {JOB "cluster: {cores:\u00a02}\n", "no-break space"},
    {"[a]: 1\n", "a key must be a name"},
    {"a: {<<: 1}\n", "'<<' merges a map"},
    {JOB "jobs: []\n", "s.yaml:6:1: duplicate key 'jobs': it is already on line 5"},
    {JOB "fault: []\n", "s.yaml:6:1: unknown scenario key 'fault'; did you mean 'faults'?"},
    {JOB "seed: soon\n", "s.yaml:6:7: 'seed' must be a whole number"},
    {JOB "name:\n", "s.yaml:6:1: 'name' has no value"},

    {JOB "cluster: {executers: 3}\n",
     "s.yaml:6:11: unknown cluster key 'executers'; did you mean 'executors'?"},
    {JOB "cluster: {executors:3}\n", "space after the colon"},
    {JOB "cluster: {executors: 0}\n", "s.yaml:6:22: 'executors' must be a whole number from 1"},
    {JOB "cluster: {executors: 1025}\n", "the limit of 1024"},
    {JOB "cluster: {executors: [1, 2]}\n", "not a list"},
    {JOB "cluster: {cores: 1.5}\n", "not '1.5'"},
    {JOB "cluster: {hosts: 3}\n", "3 hosts need at least as many executors"},
    {JOB "cluster: {memory: 256}\n", "a size such as 256MiB"},
    {JOB "cluster: {memory: 2 bananas}\n", "a size such as 256MiB"},
    {JOB "cluster: {memory: nan}\n", "a size such as 256MiB"},
    {JOB "cluster: {recovery: executors}\n", "did you mean 'executor'?"},
    {JOB "cluster: {speculation: maybe}\n", "true or false"},
    {JOB "cluster: 3\n", "'cluster' must be a map"},
    {JOB "cluster: {pin: {pairs: {8: [0]}}}\n", "s.yaml:6:25: stage 'pairs' has no partition 8"},
    {JOB "cluster: {pin: {pairs: {1: [0, 2]}}}\n", "s.yaml:6:32: the cluster has no executor 2"},
    {JOB "cluster: {pin: {pairs: {1: 0}, pairs->counts: {1: 1}}}\n", "already pinned"},

    {DATASET("{reduceBykey: z}"), "s.yaml:4:7: unknown operator 'reduceBykey'; did you mean 'reduceByKey'?"},
    {DATASET("{partitions: 2}"), "no operator is named"},
    {DATASET("{map: z, filter: z}"), "s.yaml:4:15: only one operator"},
    {DATASET("{map: z, partitions: 2}"), "s.yaml:4:15: unknown map key 'partitions'"},
    {DATASET("{filter: z}"), "s.yaml:4:6: filter needs 'where'"},
    {DATASET("{map: z, key: pmod(value, 2)}"), "put quotes around the expression"},
    {DATASET("{map: z, key: [1]}"), "must be an expression"},
    {DATASET("{map: [z, z]}"), "map reads one dataset, but names 2"},
    {DATASET("{join: z}"), "join reads two datasets"},
    {DATASET("{map: zz}"), "s.yaml:4:12: "},
    {DATASET("\n    map: z\n    key: |\n      1 + nobody"), "s.yaml:7:11: "},
    {DATASET("{map: a}"), "cycle"},
    {DATASET("{range: -1, partitions: 1}"), "'range' must be a whole number from 0"},
    {DATASET("{range: 1, partitions: 1000001}"), "the limit of 1000000"},
    {DATASET("{range: 1, partitions: 1000000}\n  b: {union: [a, z]}"), "1000000"},
    {DATASET("{parallelize: [[1, 2]], partitions: 1}"), "{key: ..., value: ...}"},
    {DATASET("{parallelize: [{key: 1, val: 2}], partitions: 1}"), "did you mean 'value'?"},
    {DATASET("{parallelize: [9223372036854775808], partitions: 1}"), "fits in 64 bits"},
    {DATASET("{textFile: absent.log, partitions: 1}"), "s.yaml:4:17: no input file found for 'absent.log'"},
    {DATASET("{textFile: /dev/null, partitions: 1}"), "not a regular file"},

    {JOBS("[]"), "there are 0 jobs"},
    {JOBS("[{colect: a}]"), "did you mean 'collect'?"},
    {JOBS("[{take: a}]"), "take needs 'n'"},
    {JOBS("[{count: a, n: 1}]"), "unknown count key 'n'"},
    {JOBS("[{saveAsTextFile: a, path: ../out}]"), "s.yaml:2:34: the path '../out' must name a folder inside"},
    {JOBS("[{saveAsTextFile: a, path: /out}]"), "must name a folder inside"},
    {JOBS("[{saveAsTextFile: a, path: ./}]"), "must name a folder inside"},
    {JOBS("[{saveAsTextFile: a, path: o/}, {saveAsTextFile: a, path: ./o/p}]"), "job 0 already saves to 'o'"},

    {FAULT("{kil_task: pairs}"), "s.yaml:6:11: unknown fault 'kil_task'; did you mean 'kill_task'?"},
    {FAULT("{kill_task: pairs, drop_fetch: pairs}"), "only one fault"},
    {FAULT("{kill_task: {partitions: 1}}"), "kill_task needs 'stage'"},
    {FAULT("{drop_fetch: {executor: 1, reducers: 0}}"), "a partition needs a 'stage'"},
    {FAULT("{skip_combine: {executor: 1}}"), "skip_combine needs 'stage'"},
    {FAULT("{kill_task: {executor: 1, host: 0}}"), "executor 1 is not on host 0"},
    {FAULT("{drop_fetch: {host: 0}}") "cluster: {shuffle_service: remote}", "none serves any block"},
    {ONCE("isolate: {executor: 0, from: peer}"), "did you mean 'peers'?"},
    {JOB "cluster: {shuffle_service: remtoe}", "true, false or remote"},
    {JOB "cluster: {fetch_order: random}", "fixed, seeded"},
    {"datasets: {a: {range: 9, partitions: 3, barrier: true}}\njobs: [{count: a}]",
     "starts its 3 tasks together, but the cluster has only 2 cores"},
    {"datasets: {a: {range: 9, partitions: 2, barrier: true}}\njobs: [{take: a, n: 1}]",
     "a barrier stage runs them all"},
    {FAULT("{kill_task: piars}"), "'pairs'"},
    {FAULT("{kill_task: {stage: pairs, partitions: [8]}}"), "s.yaml:6:50: stage 'pairs' has no partition 8"},
    {FAULT("{kill_task: {stage: pairs, partitions: []}}"), "leave it out to mean all"},
    {FAULT("{kill_task: {stage: pairs, partitions: [1, 1]}}"), "listed twice"},
    {FAULT("{kill_task: {stage: pairs, times: 1}, times: 2}"), "given twice"},
    {FAULT("{kill_task: {stage: pairs, times: often}}"), "or 'always'"},
    {FAULT("{kill_task: {stage: pairs, point: record}}"), "{record: N}"},
    {FAULT("{kill_task: {stage: pairs, point: after_comit}}"), "did you mean 'after_commit'?"},
    {FAULT("{kill_task: pairs, until: never}"), "unknown kill_task key 'until'"},
    {FAULT("{drop_fetch: {stage: pairs, reducers: [4]}}"), "the reduce side of 'pairs' has no partition 4"},
    {FAULT("{drop_fetch: job0}"), "'job0' is a ResultStage"},
    {FAULT("{force_spill: pairs}"), "force_spill needs 'every'"},
    {FAULT("{hold: {message: timer, stage: pairs}}"), "unknown hold key 'stage'"},
    {FAULT("{hold: {message: report, partition: 1}}"), "a partition needs a 'stage'"},
    {FAULT("{delete_output: pairs}"), "s.yaml:6:11: delete_output strikes once, so it needs 'at'"},
    {ONCE("delete_output: job0"), "'job0' is a ResultStage"},
    {ONCE("evict_cache: pairs"), "'pairs' is not cached"},
    {ONCE("evict_cache: {dataset: ids, partitions: 8}"), "dataset 'ids' has no partition 8"},
    {ONCE("kill_executor: 2"), "the cluster has no executor 2"},
    {ONCE("kill_host: 2"), "the cluster has no host 2"},
    {ONCE("cancel_job: 1"), "the scenario has no job 1"},
    {AT("never"), "'at' must be one moment"},
    {AT("{stage_end: pairs}"), "unknown moment 'stage_end'"},
    {AT("{stage_done: }"), "stage_done needs 'stage'"},
    {AT("{stage_done: pairs, nth: 0}"), "'nth' must be a whole number from 1"},
    {AT("{task_done: {stage: pairs, point: start}}"), "unknown task_done key 'point'"},
    {AT("{task_done: {stage: pairs, partitions: [1, 2]}}"), "one partition number"},

    {EXPECT("outcome: abort"), "did you mean 'aborted'?"},
    {EXPECT("error: boom"), "'error' needs 'outcome: aborted'"},
    {EXPECT("outcome: [aborted, aborted]"), "one entry for each job: 1 here, not 2"},
    {EXPECT("recomputed: {job0: [0]}"), "'job0' is a ResultStage"},
    {EXPECT("retried: {job0: [4]}"), "stage 'job0' has no partition 4"},
    {EXPECT("results: [[0, 1], [1, 1]]"), "one entry for each job"},
    {EXPECT("results: [[0, 1]]"), "a [key, value] pair"},
    {EXPECT("stages: {pairs: {attempt: 1}}"), "did you mean 'attempts'?"},
    {EXPECT("stages: {pairs: {spills: {min: 2, max: 1}}}"), "cannot be above"},
    {EXPECT("violations: [only_missing]"), "did you mean 'only-missing'?"},

    {JOB "matrix: {p: []}\n", "the matrix gives 'p' no values"},
    {JOB "matrix: {part: [1]}\nseed: ${prat}\n",
     "s.yaml:7:7: unknown matrix variable 'prat'; did you mean 'part'?"},
    {JOB "matrix: {k: [cores]}\ncluster: {cores: 1, ${k}: 2}\n", "duplicate key 'cores'"},
    {JOB "include: s.yaml\n", "include cycle"},
    {JOB "include: absent.yaml\n", "s.yaml:6:10: cannot include"},
    {JOB "include: /dev/null\n", "not a regular file"},
};

static void expect_refused(const char *path, const char *override, const char *part) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) scenarios = scenarios_load(path, (const char *const[]){override, NULL}, &error);
    cr_expect_null(scenarios);
    expect_mistake(error, part);
}

Test(load, each_mistake_names_its_place_and_cause) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(MISTAKES); i++) {
        expect_refused(sandbox_write(sandbox, "s.yaml", MISTAKES[i].text), NULL, MISTAKES[i].message);
    }
    const Mistake overrides[] = {
        {"cluster.recovery", "--set takes KEY=VALUE"},
        {"cluster.recovry=host", "--set cluster.recovry:1:1: unknown cluster key 'recovry'"},
        {"cluster.executors=[", "--set cluster.executors:"},
        {"jobs.1.count=ids", "a list of 1"},
        {"datasets.ids.range.x=1", "a single value"},
        {"cluster..cores=1", "an empty part"},
        {"include=other.yaml", "only when written in a scenario file"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(overrides); i++) {
        expect_refused(sandbox_write(sandbox, "s.yaml", JOB), overrides[i].text, overrides[i].message);
    }
    expect_refused(sandbox_path(sandbox, "absent.yaml"), NULL, "No such file");
    expect_refused(sandbox->path, NULL, "Is a directory");
}
