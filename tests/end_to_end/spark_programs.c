// Generated programs, with the results, stage graphs and shuffle record counts that Spark 4.1.2 gave.
// The comparisons here share no code with restage's own.
#include "engine/base/random.h"
#include "scenarios/runner/load/scenario.h"
#include "tests/support/json_tree.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

#define FOLDER SOURCE_DIR "/tests/data/spark-programs"

enum {
    PROGRAMS = 140
};

#define FOR_EACH_ITEM(item, list) \
    for (Tree **item = (list)->u.array.values; item && item < (list)->u.array.values + (list)->u.array.len; \
         item++)

static Tree *read_answers(const char *program) {
    g_autofree char *path = g_strdup_printf("%.*s.json", (int)(strlen(program) - strlen(".yaml")), program);
    const char *text = text_of_file(path);
    return tree_parse(text);
}

static GPtrArray *find_programs(void) {
    GPtrArray *programs = scenario_files_find((const char *const[]){FOLDER, NULL}, NULL);
    cr_assert_eq(programs->len, PROGRAMS);
    return programs;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

// Frees the items.
static char *join_items(GPtrArray *items, bool sorted) {
    if (sorted) {
        g_ptr_array_sort(items, compare_texts);
    }
    g_ptr_array_add(items, NULL);
    g_auto(GStrv) texts = (GStrv)g_ptr_array_free(items, false);
    g_autofree char *joined = g_strjoinv(",", texts);
    return g_strdup_printf("[%s]", joined);
}

// Equal values give equal text. `sorted` applies to the outermost list.
static char *text_of(Tree *value, bool sorted) {
    if (YAJL_IS_ARRAY(value)) {
        GPtrArray *items = g_ptr_array_new();
        FOR_EACH_ITEM(item, value) {
            g_ptr_array_add(items, text_of(*item, false));
        }
        return join_items(items, sorted);
    }
    if (YAJL_IS_NUMBER(value)) {
        return YAJL_IS_INTEGER(value) ? g_strdup(value->u.number.r)
                                      : g_strdup_printf("%.11e", value->u.number.d);
    }
    if (YAJL_IS_STRING(value)) {
        return g_strdup_printf("%zu:%s", strlen(value->u.string), value->u.string);
    }
    return g_strdup(YAJL_IS_NULL(value) ? "null" : YAJL_IS_TRUE(value) ? "true" : "false");
}

static char *keys_of(Tree *records) {
    GPtrArray *keys = g_ptr_array_new();
    FOR_EACH_ITEM(record, records) {
        g_ptr_array_add(keys, text_of((*record)->u.array.values[0], false));
    }
    return join_items(keys, false);
}

// Frees the texts.
static void expect_same(const char *program, const char *what, char *ours, char *sparks) {
    cr_expect(strcmp(ours, sparks) == 0, "%s, %s:\n%.600s\nSpark has:\n%.600s", program, what, ours, sparks);
    g_free(ours);
    g_free(sparks);
}

// [partitions, [parents]], with the parents sorted as text.
static char *graph_of_answer(Tree *stage) {
    GPtrArray *parents = g_ptr_array_new();
    FOR_EACH_ITEM(parent, stage->u.array.values[1]) {
        g_ptr_array_add(parents, graph_of_answer(*parent));
    }
    g_autofree char *joined = join_items(parents, true);
    return g_strdup_printf("[%s,%s]", stage->u.array.values[0]->u.number.r, joined);
}

static Tree *find_stage(Tree *stages, const char *name) {
    FOR_EACH_ITEM(stage, stages) {
        if (strcmp(tree_member(*stage, "name")->u.string, name) == 0) {
            return *stage;
        }
    }
    cr_assert_fail("no stage %s", name);
    return NULL;
}

static char *graph_of_plan(Tree *stages, const char *name) {
    Tree *stage = find_stage(stages, name);
    GPtrArray *parents = g_ptr_array_new();
    FOR_EACH_ITEM(parent, tree_member(stage, "parents")) {
        g_ptr_array_add(parents, graph_of_plan(stages, (*parent)->u.string));
    }
    g_autofree char *joined = join_items(parents, true);
    return g_strdup_printf("[%s,%s]", tree_member(stage, "partitions")->u.number.r, joined);
}

Test(spark_programs, are_cut_into_the_same_stages) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GPtrArray) programs = find_programs();
    for (guint i = 0; i < programs->len; i++) {
        const Ran ran = RESTAGE(sandbox, "plan", "--json", programs->pdata[i]);
        assert_status(ran, 0);
        g_autoptr(Tree) plan = tree_parse(ran.out);
        g_autoptr(Tree) answers = read_answers(programs->pdata[i]);
        int number = 0;
        FOR_EACH_ITEM(answer, tree_member(answers, "jobs")) {
            g_autofree char *name = g_strdup_printf("job%d", number++);
            Tree *job = find_stage(tree_member(plan, "jobs"), name);
            expect_same(programs->pdata[i], name, graph_of_plan(tree_member(job, "stages"), name),
                        graph_of_answer(tree_member(*answer, "stages")));
        }
    }
}

static void check_shuffle_records(const char *program, const Graph *graph, Tree *run, Tree *counts) {
    GPtrArray *ours = g_ptr_array_new();
    for (int32_t i = 0; i < graph->stage_count; i++) {
        if (graph->stages[i].kind == STAGE_MAP) {
            Tree *stage = find_stage(tree_member(run, "stages"), graph->stages[i].name);
            g_ptr_array_add(ours, text_of(tree_member(stage, "shuffle_records"), false));
        }
    }
    expect_same(program, "shuffle records", join_items(ours, true), text_of(counts, true));
}

static void check_run(const char *program, const Plan *plan, Tree *run, bool shuffle_records) {
    g_autoptr(Tree) answers = read_answers(program);
    cr_assert_eq(tree_member(run, "results")->u.array.len, tree_member(answers, "jobs")->u.array.len);
    for (int32_t job = 0; job < plan_spec(plan)->job_count; job++) {
        Tree *answer = tree_member(answers, "jobs")->u.array.values[job];
        Tree *ours = tree_member(run, "results")->u.array.values[job];
        Tree *sparks = tree_member(answer, "result");
        const bool records = plan_spec(plan)->jobs[job].action == ACTION_COLLECT;
        expect_same(program, "result", text_of(ours, records), text_of(sparks, records));
        if (records && YAJL_IS_TRUE(tree_member(answer, "ordered"))) {
            expect_same(program, "order of keys", keys_of(ours), keys_of(sparks));
        }
    }
    if (shuffle_records && !YAJL_IS_NULL(tree_member(answers, "shuffle_records"))) {
        check_shuffle_records(program, plan_graph(plan), run, tree_member(answers, "shuffle_records"));
    }
}

// What a variant adds to a program's scenario.
typedef void (*Variant)(GString *text, const Graph *graph, Random *random);

// Returns the runs' JSON.
static const char *run_programs(Variant vary, bool shuffle_records) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GPtrArray) programs = find_programs();
    g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    Random random = {g_ascii_strtoull(g_getenv("SPARK_PROGRAMS_SEED") ?: "1", NULL, 10)};
    for (guint i = 0; i < programs->len; i++) {
        GPtrArray *scenarios = scenarios_load(programs->pdata[i], NULL, NULL);
        cr_assert(scenarios);
        g_ptr_array_add(loaded, scenarios);
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "include: '%s'\nname: '%u'\n", (char *)programs->pdata[i], i);
        vary(text, plan_graph(((Scenario *)scenarios->pdata[0])->plan), &random);
        g_autofree char *name = g_path_get_basename(programs->pdata[i]);
        sandbox_write(sandbox, name, text->str);
    }
    const Ran ran = RESTAGE(sandbox, "run", "--json", "-j", "2", ".");
    g_auto(GStrv) lines = g_strsplit(ran.out, "\n", -1);
    cr_assert_eq(g_strv_length(lines), PROGRAMS + 1, "%s", ran.err);
    for (guint i = 0; i < PROGRAMS; i++) {
        g_autoptr(Tree) run = tree_parse(lines[i]);
        const guint index = (guint)g_ascii_strtoull(tree_member(run, "scenario")->u.string, NULL, 10);
        if (strcmp(tree_member(run, "verdict")->u.string, "pass") != 0) {
            g_autofree char *name = g_path_get_basename(programs->pdata[index]);
            cr_expect_fail("%s%.1000s", sandbox_read(sandbox, name), lines[i]);
            continue;
        }
        const Scenario *scenario = ((GPtrArray *)loaded->pdata[index])->pdata[0];
        check_run(programs->pdata[index], scenario->plan, run, shuffle_records);
    }
    return ran.out;
}

static void as_written(GString *text, const Graph *graph, Random *random) {
    (void)text, (void)graph, (void)random;
}

Test(spark_programs, give_the_same_results_and_shuffle_as_many_records) {
    run_programs(as_written, true);
}

static void with_little_memory(GString *text, const Graph *graph, Random *random) {
    (void)graph, (void)random;
    g_string_append(text, "cluster: {memory: 1KiB}\n");
}

static int count_matches(const char *text, const char *pattern) {
    g_auto(GStrv) pieces = g_regex_split_simple(pattern, text, 0, 0);
    return (int)g_strv_length(pieces) - 1;
}

Test(spark_programs, do_so_too_when_they_spill) {
    cr_assert_gt(count_matches(run_programs(with_little_memory, true), "\"spills\":[1-9]"), PROGRAMS / 2);
}

static void add_random_fault(GString *text, const Graph *graph, Random *random) {
    static const char *const POINTS[] = {"start", "after_fetch", "{record: 2}", "before_commit",
                                         "after_commit"};
    static const char *const DAMAGE[] = {"delete_output", "corrupt_output", "truncate_output"};
    static const char *const FETCHES[] = {"drop_fetch", "corrupt_fetch", "truncate_fetch"};
    const GraphStage *stage = &graph->stages[random_below(random, graph->stage_count)];
    g_autofree char *task = g_strdup_printf("stage: '%s', partitions: [%d]", stage->name,
                                            random_below(random, stage->partitions));
    g_autofree char *done = g_strdup_printf("at: {stage_done: '%s'}", stage->name);
    g_string_append(text, "  - {optional: true, ");
    switch (random_below(random, stage->kind == STAGE_MAP ? 8 : 3)) {
    case 0:
        g_string_append_printf(text, "kill_task: {%s, point: %s}", task, POINTS[random_below(random, 5)]);
        break;
    case 1:
        g_string_append_printf(text, "kill_executor: %d, %s", random_below(random, 3), done);
        break;
    case 2:
        g_string_append_printf(text, "force_spill: {stage: '%s', every: %d}", stage->name,
                               1 + random_below(random, 9));
        break;
    case 3:
        g_string_append_printf(text, "%s: {%s, times: %d}", FETCHES[random_below(random, 3)], task,
                               1 + random_below(random, 5));
        break;
    case 4:
        g_string_append_printf(text, "skip_combine: {stage: '%s'}", stage->name);
        break;
    default:
        g_string_append_printf(text, "%s: {%s}, %s", DAMAGE[random_below(random, 3)], task, done);
    }
    g_string_append(text, "}\n");
}

static void with_random_faults(GString *text, const Graph *graph, Random *random) {
    g_string_append_printf(text,
                           "seed: %d\ncluster: {executors: 3, order: seeded, max_task_failures: 100, "
                           "max_stage_attempts: 100}\nfaults:\n",
                           random_below(random, 1000));
    for (int fault = 0; fault < 4; fault++) {
        add_random_fault(text, graph, random);
    }
}

// SPARK_PROGRAMS_SEED draws other faults.
Test(spark_programs, give_the_same_results_under_random_faults) {
    cr_assert_gt(count_matches(run_programs(with_random_faults, false), "\"recomputed\":\\{\""),
                 PROGRAMS / 2);
}
