#include "tests/unit/load/loading.h"

#include <stdio.h>
#include <unistd.h>

static void expect_text_loads_back(const Scenario *scenario) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) again = scenario_parse(scenario->text, "copy", scenario->folder, false, &error);
    cr_assert_not_null(again, "%s", error ? error->message : "");
    cr_expect_str_eq(again->text, scenario->text);
    cr_expect_str_eq(again->name, scenario->name);
}

Test(load, defaults_and_every_cluster_key) {
    g_autoptr(Scenario) plain = parsed(JOB);
    const Cluster *cluster = &plain->setup.cluster;
    const Policy *policy = &plain->setup.policy;
    cr_expect_str_eq(plain->name, "s.yaml");
    cr_expect(cluster->executors == 2 && cluster->cores == 1 && cluster->hosts == 2 && !cluster->pin_count);
    cr_expect(cluster->placement == PLACEMENT_FIXED && plain->order == ORDER_FIXED && plain->seed == 0);
    cr_expect(policy->recovery == RECOVERY_PRECISE && !policy->shuffle_service && !policy->speculation);
    cr_expect(policy->max_task_failures == 4 && policy->max_stage_attempts == 4 &&
              policy->fetch_retries == 3);
    cr_expect(plain->memory == 256 << 20 && plain->max_result_size == 256 << 20 && plain->max_scratch == 0);
    cr_expect(plain->expect.same_result && !plain->expect.outcomes[0].aborted &&
              !plain->expect.recomputed.given);

    g_autoptr(Scenario) full =
        parsed(JOB "seed: 18446744073709551615\n"
                   "cluster: {executors: [6], cores: '2', hosts: 3, memory: 64m, placement: any,\n"
                   "  pin: {job0: {3: [5, 4], 1: 2}}, recovery: host, shuffle_service: yes,\n"
                   "  max_task_failures: 5, max_stage_attempts: 1_000, fetch_retries: 0, order: seeded,\n"
                   "  max_result_size: 1.5 KB, max_scratch: 8GiB, speculation: true}\n");
    cluster = &full->setup.cluster;
    policy = &full->setup.policy;
    cr_expect(cluster->executors == 6 && cluster->cores == 2 && cluster->hosts == 3);
    cr_expect(cluster->placement == PLACEMENT_ANY && full->order == ORDER_SEEDED && full->seed == UINT64_MAX);
    cr_expect(policy->recovery == RECOVERY_HOST && policy->shuffle_service && policy->speculation);
    cr_expect(policy->max_task_failures == 5 && policy->max_stage_attempts == 1000 &&
              policy->fetch_retries == 0);
    cr_expect(full->memory == 64 << 20 && full->max_result_size == 1536 && full->max_scratch == 8LL << 30);
    cr_assert_eq(cluster->pin_count, 2);
    cr_expect_str_eq(full->setup.graph.stages[cluster->pins[0].stage].name, "job0");
    cr_expect(cluster->pins[0].partition == 3 && cluster->pins[0].count == 2 &&
              cluster->pins[0].executors[1] == 4);
    cr_expect(cluster->pins[1].partition == 1 && cluster->pins[1].count == 1 &&
              cluster->pins[1].executors[0] == 2);
    expect_text_loads_back(full);
}

Test(load, datasets_jobs_and_expectations) {
    g_autoptr(Scenario) scenario =
        parsed("datasets:\n"
               "  a: &source {parallelize: [{key: '1', value: 0x10}, {key: no}, -3], partitions: 2}\n"
               "  b: {<<: *source, partitions: 3, checkpoint: true, declared: determinate}\n"
               "  c: {sortByKey: [b], ascending: false, partitions: 1}\n"
               "jobs: [{take: c, n: 2}, {count: a, concurrent: true}, {saveAsTextFile: a, path: ./out//x/}]\n"
               "expect:\n"
               "  outcome: [succeeded, {aborted: first}, aborted]\n"
               "  error: [null, null, second]\n"
               "  recomputed: {}\n"
               "  retried: {job1: [1, 0, 1], b: 2}\n"
               "  results: [[['1', 1.5], {key: true, value: [~]}], 3, null]\n"
               "  stages: {b: {attempts: 2, shuffle_bytes: {max: 1k}}}\n"
               "  violations: progress\n"
               "  known_failure: not yet\n"
               "  same_result: false\n");
    const PlanSpec *spec = plan_spec(scenario->plan);
    const DatasetSpec *b = &spec->datasets[1];
    cr_expect(b->partitions == 3 && b->checkpoint && b->declared_determinate && spec->datasets[2].descending);
    cr_assert_eq(b->record_count, 3);
    cr_expect(b->records[0].key.kind == VALUE_STRING && b->records[0].value.integer == 16);
    cr_expect(b->records[1].key.kind == VALUE_STRING && b->records[1].value.kind == VALUE_NULL);
    cr_expect(b->records[2].key.kind == VALUE_NULL && b->records[2].value.integer == -3);
    cr_expect(spec->jobs[0].n == 2 && spec->jobs[1].concurrent && !spec->jobs[2].concurrent);
    cr_expect_str_eq(spec->jobs[2].path.text, "out/x");

    const Expectations *expect = &scenario->expect;
    cr_expect(expect->outcome_per_job && !expect->outcomes[0].aborted && expect->outcomes[2].aborted);
    cr_expect_str_eq(expect->outcomes[1].error, "first");
    cr_expect_str_eq(expect->outcomes[2].error, "second");
    cr_expect(expect->recomputed.given && expect->recomputed.count == 0);
    cr_assert_eq(expect->retried.count, 4);
    const TaskId *retried = expect->retried.tasks;
    cr_expect(retried[0].partition == 2 && retried[1].partition == 0 && retried[3].partition == 1);
    const Value *rows = expect->results[0].items;
    cr_expect(rows[0].items[0].kind == VALUE_STRING && rows[0].items[1].real == 1.5 &&
              rows[1].items[0].boolean);
    cr_expect(rows[1].items[1].items[0].kind == VALUE_NULL && expect->results[1].integer == 3);
    cr_assert_eq(expect->bound_count, 2);
    cr_expect(expect->bounds[0].metric == METRIC_ATTEMPTS && expect->bounds[0].min == 2 &&
              expect->bounds[0].max == 2);
    cr_expect(expect->bounds[1].min == 0 && expect->bounds[1].max == 1024);
    cr_expect(expect->violations[RULE_PROGRESS] && !expect->violations[RULE_NO_STALE] &&
              !expect->same_result);
    cr_expect_str_eq(expect->known_failure, "not yet");
    expect_text_loads_back(scenario);
}

Test(load, a_file_means_the_same_however_it_was_saved) {
    static const char CLEAN[] = "name: 集計\n"
                                "datasets:\n"
                                "  числа: {range: 8, partitions: ${n}}\n"
                                "jobs:\n"
                                "  - count: числа\n"
                                "matrix: {n: [4]}\n";
    static const char RESOLVED[] = "name: 集計 (n=4)\n"
                                   "datasets:\n"
                                   "  числа: {range: 8, partitions: 4}\n"
                                   "jobs:\n"
                                   "  - count: числа\n";
    const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    const char *const line_ends[] = {"\n", "\r\n", "\r", "  \n\n"};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *path = sandbox_path(sandbox, "s.yaml");
    for (size_t i = 0; i < G_N_ELEMENTS(encodings) * G_N_ELEMENTS(line_ends); i++) {
        g_autoptr(GString) text = g_string_new(CLEAN);
        g_string_replace(text, "\n", line_ends[i % G_N_ELEMENTS(line_ends)], 0);
        g_string_prepend(text, i ? "\xef\xbb\xbf" : "");
        gsize length = 0;
        g_autofree char *bytes =
            g_convert(text->str, -1, encodings[i / G_N_ELEMENTS(line_ends)], "UTF-8", NULL, &length, NULL);
        remove(path);
        cr_assert(
            g_file_set_contents_full(path, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        g_autoptr(GPtrArray) scenarios = loaded(path, NULL);
        cr_expect_str_eq(((Scenario *)scenarios->pdata[0])->text, RESOLVED);
    }
}

Test(load, includes_then_overrides_then_the_matrix) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "parts/in.log", "line\n");
    sandbox_write(sandbox, "parts/_cluster.yaml", "seed: 1\ncluster: {executors: 5, cores: 2}\n");
    sandbox_write(sandbox, "parts/_job.yaml",
                  "include: _cluster.yaml\nseed: 2\n"
                  "datasets: {a: {textFile: in.log, partitions: 4}, b: {map: a, key: \"${p} + 1\"}}\n"
                  "jobs: {count: b}\n");
    const char *path = sandbox_write(sandbox, "s.yaml",
                                     "include: parts/_job.yaml\ncluster: {executors: 3}\n"
                                     "matrix: {p: [0], fault: [kill_task, hold_task], on: [[1, 2]]}\n"
                                     "faults: [{${fault}: {stage: job0, partitions: \"${on}\"}}]\n");
    g_autoptr(GPtrArray) scenarios =
        loaded(path, (const char *const[]){"matrix.p=[0, 3]", "faults.0.optional=true", "cluster.order=free",
                                           "expect.retried.job0=[1]", NULL});
    cr_assert_eq(scenarios->len, 4);
    const Scenario *third = scenarios->pdata[2];
    cr_expect_str_eq(third->name, "s.yaml (p=3, fault=kill_task, on=[1, 2])");
    cr_expect(third->seed == 2 && third->setup.cluster.executors == 3 && third->setup.cluster.cores == 1);
    cr_expect(third->order == ORDER_FREE && third->order_overridden && third->expect.retried.count == 1);
    cr_expect(third->faults[0].kind == FAULT_KILL_TASK && third->faults[0].partitions.count == 2);
    cr_expect(third->faults[0].optional);
    cr_expect_str_eq(plan_spec(third->plan)->datasets[1].key.text, "3 + 1");
    cr_expect_str_eq(third->inputs[0].recorded.path, "parts/in.log");
    expect_text_loads_back(third);

    g_autoptr(GPtrArray) unchanged = loaded(path, (const char *const[]){"cluster.order=fixed", NULL});
    cr_expect_not(((Scenario *)unchanged->pdata[0])->order_overridden);

    g_autoptr(GError) error = NULL;
    cr_expect_null(scenario_parse("include: parts/_job.yaml\n", "trace", sandbox->path, false, &error));
    expect_mistake(error, "trace:1:1: 'include' works only");
}

// The inputs' paths as recorded, or the error.
static char *inputs_of(const char *pattern, const char *folder, bool confined) {
    g_autofree char *text =
        g_strdup_printf("datasets: {a: {textFile: %s, partitions: 1}}\njobs: {count: a}\n", pattern);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_parse(text, "s", folder, confined, &error);
    GString *paths = g_string_new(error ? error->message : "");
    for (int32_t i = 0; scenario && i < scenario->input_count; i++) {
        const ScenarioInput *input = &scenario->inputs[i];
        g_string_append_printf(paths, "%s=%d ", input->recorded.path, (int)input->found.size);
    }
    return g_string_free(paths, false);
}

Test(load, inputs_are_expanded_and_can_be_confined) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *const files[][2] = {
        {"secret", "123456"},      {"in[1]-more/x", ""},        {"in[1]/logs/b.log", "12"},
        {"in[1]/logs/a.gz", "1"},  {"in[1]/logs/_SUCCESS", ""}, {"in[1]/logs/.crc", ""},
        {"in[1]/x[1].log", "123"}, {"in[1]/_up/secret", "1"},   {"in[1]/_root/data/app.log", "12"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        sandbox_write(sandbox, files[i][0], files[i][1]);
    }
    cr_assert_eq(symlink("../secret", sandbox_path(sandbox, "in[1]/link")), 0);
    cr_assert_eq(symlink("../in[1]-more", sandbox_path(sandbox, "in[1]/next")), 0);
    const struct {
        const char *pattern;
        bool confined;
        const char *found;
    } cases[] = {
        {"logs/", false, "logs/a.gz=1 logs/b.log=2 "},
        {"'lo*/*.log'", true, "logs/b.log=2 "},
        {"[logs/b.log, logs]", false, "logs/b.log=2 logs/a.gz=1 "},
        {"'x[1].log'", false, "x[1].log=3 "},
        {"../secret", false, "../secret=6 "},
        {"../secret", true, "../secret=1 "},
        {"/data/app.log", true, "/data/app.log=2 "},
        {"file:///data/app.log", true, "/data/app.log=2 "},
        {"'logs/b.log,file:/data/*'", true, "logs/b.log=2 /data/app.log=2 "},
        {"file://data/app.log", true, "s:1:26: no input file found"},
        {"link", false, "link=6 "},
        {"link", true, "s:1:26: the input 'link' leads outside"},
        {"'li*'", true, "s:1:27: the input 'link' leads outside"},
        {"'next/*'", true, "s:1:27: the input 'next' leads outside"},
        {"'.*/secret'", true, "s:1:27: no input file found"},
        {"..", false, "s:1:26: the input '../in[1]' is a folder inside a folder"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found =
            inputs_of(cases[i].pattern, sandbox_path(sandbox, "in[1]"), cases[i].confined);
        cr_expect(g_str_has_suffix(cases[i].found, " ") ? strcmp(found, cases[i].found) == 0
                                                        : g_str_has_prefix(found, cases[i].found),
                  "%s gave: %s", cases[i].pattern, found);
    }
}

Test(load, inputs_take_hadoops_globs_and_commas) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *const names[] = {"a", "b", "ab", "é", "c,d", "{x}", "s*r", "x/1", "y/z/2"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        sandbox_write(sandbox, names[i], "");
    }
    const char *const cases[][2] = {
        // As Spark 4.1.2 reads them.
        {"'{b,a,a,nope}'", "a=0 b=0 "},
        {"'{a,{b,ab}}'", "a=0 ab=0 b=0 "},
        {"'a{,b}'", "a=0 ab=0 "},
        {"'{y/z/2,x/1}'", "x/1=0 y/z/2=0 "},
        {"'{x,y/z}'", "x/1=0 y/z/2=0 "},
        {"'{*,a}b'", "ab=0 b=0 "},
        {"'[^axy]'", "b=0 é=0 "},
        {"'\\{x\\}'", "{x}=0 "},
        {"'s\\*r'", "s*r=0 "},
        {"'b,{a,y/z},x'", "b=0 a=0 y/z/2=0 x/1=0 "},
        {"'a,nope'", "s:1:27: no input file found for 'nope'"},
        {"'a,'", "s:1:27: a comma in 'a,' has no path beside it"},
        {"'{a'", "s:1:27: no input file found"},
        // Spark cannot name these so.
        {"'c,d'", "c,d=0 "},
        {"'{x}'", "{x}=0 "},
        {"'{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}a'",
         "s:1:27: these braces stand for more than the limit"},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        const char *const *glob = cases[i / 2];
        g_autofree char *found = inputs_of(glob[0], sandbox->path, i % 2);
        cr_expect(g_str_has_prefix(glob[1], "s:") ? g_str_has_prefix(found, glob[1])
                                                  : strcmp(found, glob[1]) == 0,
                  "%s gave: %s", glob[0], found);
    }
}

Test(load, paths_between_commas_are_each_relative_to_an_included_file) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *const names[] = {"b", "in/a", "in/b", "in/c,d"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        sandbox_write(sandbox, names[i], "");
    }
    sandbox_write(sandbox, "in/job.yaml", "datasets: {d: {textFile: ['a,b', 'c,d'], partitions: 1}}\n");
    g_autoptr(GPtrArray) scenarios =
        loaded(sandbox_write(sandbox, "s.yaml", "include: in/job.yaml\njobs: [{count: d}]\n"), NULL);
    const Scenario *scenario = scenarios->pdata[0];
    cr_assert_eq(scenario->input_count, 3);
    for (int32_t i = 0; i < 3; i++) {
        cr_expect_str_eq(scenario->inputs[i].recorded.path, names[i + 1]);
    }
}

Test(load, folders_give_their_scenario_files_in_order) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *const names[] = {"b.yaml", "a/c.yml",     "a/_d.yaml",
                                 "e.txt",  ".git/f.yaml", "restage-failures/g.yaml"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        sandbox_write(sandbox, names[i], "");
    }
    cr_assert_eq(symlink("..", sandbox_path(sandbox, "a/loop")), 0);
    g_autoptr(GPtrArray) files = scenario_files_find(
        (const char *const[]){sandbox->path, sandbox_path(sandbox, "a/_d.yaml"), NULL}, NULL);
    cr_assert_eq(files->len, 3);
    cr_expect_str_eq(files->pdata[0], sandbox_path(sandbox, "a/c.yml"));
    cr_expect_str_eq(files->pdata[1], sandbox_path(sandbox, "b.yaml"));

    sandbox_write(sandbox, "none/_only.yaml", "");
    const char *const mistakes[][2] = {{"none", "no scenario found"}, {"absent", "No such file"}};
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(GError) error = NULL;
        cr_expect_null(
            scenario_files_find((const char *const[]){sandbox_path(sandbox, mistakes[i][0]), NULL}, &error));
        expect_mistake(error, mistakes[i][1]);
    }
}

Test(load, every_shipped_scenario_loads_back_from_its_text) {
    g_autoptr(GPtrArray) files =
        scenario_files_find((const char *const[]){SOURCE_DIR "/scenarios", NULL}, NULL);
    cr_assert_gt(files->len, 20);
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GPtrArray) scenarios = loaded(files->pdata[i], NULL);
        expect_text_loads_back(scenarios->pdata[scenarios->len - 1]);
    }
}
