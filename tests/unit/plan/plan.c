#include "engine/plan/partition.h"
#include "tests/support/plans.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static const char SOURCES[] = "datasets:\n"
                              "  ids: {range: 10, partitions: 3}\n"
                              "  a: {map: ids, key: value}\n"
                              "  two: {partitionBy: a, partitions: 2}\n";

static Scenario *scenario_ending_in(const char *datasets) {
    g_autofree char *text = g_strdup_printf("%s%sjobs: [{collect: z}]\n", SOURCES, datasets);
    return scenario_from_text(text, "/");
}

// "name:tasks" for each stage, with ">reducers" for a map stage and "+" if it combines.
static char *describe_stages(const Plan *plan) {
    GString *out = g_string_new(NULL);
    for (int32_t i = 0; i < plan_graph(plan)->stage_count; i++) {
        const GraphStage *stage = &plan_graph(plan)->stages[i];
        g_string_append_printf(out, "%s%s:%d", i ? " " : "", stage->name, stage->partitions);
        if (stage->kind == STAGE_MAP) {
            g_string_append_printf(out, ">%d%s", plan_stage(plan, i)->partitioner.partitions,
                                   plan_stage(plan, i)->map_side_combine ? "+" : "");
        }
    }
    return g_string_free(out, false);
}

Test(plan, stages_follow_spark_rules_and_are_named_after_what_they_write) {
    const char *const cases[][2] = {
        {"  z: {reduceByKey: two, with: a + b}\n", "a:3>2 job0:2"},
        {"  z: {reduceByKey: two, with: a + b, partitions: 4}\n", "a:3>2 two:2>4+ job0:4"},
        {"  z: {reduceByKey: a, with: a + floor(rand())}\n", "a:3>3 job0:3"},
        {"  z: {join: [a, a]}\n", "a->z:3>3 a->z#2:3>3 job0:3"},
        {"  z: {join: [two, a]}\n", "a->two:3>2 a->z:3>2 job0:2"},
        {"  w: {range: 1, partitions: 21}\n  z: {cogroup: [two, w]}\n", "a:3>2 two:2>21 w:21>21 job0:21"},
        {"  w: {range: 1, partitions: 40}\n  f: {groupByKey: a, partitions: 4}\n  z: {join: [f, w]}\n",
         "a:3>4 w:40>4 job0:4"},
        {"  u: {union: [two, two]}\n  z: {distinct: u}\n", "a:3>2 job0:2"},
        {"  u: {union: [two, ids]}\n  z: {distinct: u}\n", "a:3>2 u:5>5+ job0:5"},
        {"  c: {coalesce: two, partitions: 9}\n  z: {groupByKey: c}\n", "a:3>2 c:2>2 job0:2"},
        {"  s: {sortByKey: a, checkpoint: true}\n  z: {join: [s, ids]}\n",
         "s.sample:3 a:3>3 s.checkpoint:3 ids:3>3 job0:3"},
        {"  s: {sortByKey: a, partitions: 1}\n  t: {sortByKey: ids, partitions: 1}\n  z: {union: [s, t]}\n",
         "a:3>1 ids:3>1 job0:1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Scenario) scenario = scenario_ending_in(cases[i][0]);
        g_autofree char *stages = describe_stages(scenario->plan);
        cr_expect_str_eq(stages, cases[i][1], "%s gives %s", cases[i][0], stages);
    }

    g_autoptr(Scenario) scenario = scenario_ending_in(cases[10][0]);
    const Partitioner *borrowed = &plan_stage(scenario->plan, stage_named(scenario, "ids->z"))->partitioner;
    cr_assert(borrowed->kind == PARTITIONER_RANGE &&
              borrowed->sample_stage == stage_named(scenario, "s.sample"));
    const GraphJob *job = &plan_graph(scenario->plan)->jobs[0];
    cr_assert(job->sample_count == 1 && job->checkpoint_count == 1);
    cr_assert_eq(job->checkpoints[0], stage_named(scenario, "s.checkpoint"));
    g_autoptr(GError) error = NULL;
    cr_assert_eq(plan_find_stage(scenario->plan, &(Located){"z", "s.yaml", 9, 2}, &error), NONE);
    cr_assert_str_eq(error->message,
                     "s.yaml:9:2: unknown stage 'z', which is a dataset; did you mean 'job0'?");
}

Test(plan, types_widen_until_they_settle) {
    const char *const cases[][2] = {
        {"  z: {reduceByKey: a, with: (a + b) / 2}\n", "double"},
        {"  z: {aggregateByKey: a, zero: array(), seq: 'concat(acc, array(value))', with: 'concat(a, b)'}\n",
         "array<int>"},
        {"  z: {aggregateByKey: a, zero: 'null', seq: '(value, acc._1 / 2)', with: a}\n", "(int, double)"},
        {"  d: {mapValues: a, value: value / 2}\n  z: {union: [ids, d]}\n", "double"},
        {"  z: {cogroup: [a, ids]}\n", "(array<int>, array<int>)"},
        {"  e: {parallelize: [], partitions: 1}\n  z: {flatMap: e, explode: value._2}\n", "null"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Scenario) scenario = scenario_ending_in(cases[i][0]);
        const Type *type = plan_dataset(scenario->plan, dataset_named(scenario, "z"))->value_type;
        cr_expect_str_eq(type_name(scenario->arena, type), cases[i][1]);
    }
}

// d0 is `ids`; each of the others is `link`, with PREVIOUS for the one before.
static char *chain_of(const char *link, int length) {
    GString *text = g_string_new("  d0: {map: ids, key: value}\n");
    g_auto(GStrv) pieces = g_strsplit(link, "PREVIOUS", -1);
    for (int i = 1; i <= length; i++) {
        g_autofree char *previous = g_strdup_printf("d%d", i - 1);
        g_autofree char *dataset = g_strjoinv(previous, pieces);
        g_string_append_printf(text, "  d%d: %s\n", i, dataset);
    }
    g_string_append_printf(text, "  z: {filter: d%d, where: 'true'}\n", length);
    return g_string_free(text, false);
}

Test(plan, mistakes_name_their_place_and_cause) {
    g_autofree char *doubling_partitions = chain_of("{union: [PREVIOUS, PREVIOUS]}", 40);
    g_autofree char *doubling_types = chain_of("{join: [PREVIOUS, PREVIOUS]}", 40);
    const char *const cases[][2] = {
        {"  z: {distinct: tow}\n", "s.yaml:5:17: unknown dataset 'tow'; did you mean 'two'?"},
        {"  z: {distinct: y}\n  y: {join: [a, z]}\n",
         "s.yaml:6:17: the datasets form a cycle: z reads y reads z"},
        {"  z: {filter: a, where: value}\n", "s.yaml:5:25: 'where' must be a boolean, not int"},
        {"  z: {flatMap: a, explode: value}\n", "'explode' must be an array"},
        {"  z: {distinct: a}\n  unused: {map: a, key: kye}\n", "s.yaml:6:25: unknown name 'kye'"},
        {"  z: {reduceByKey: a, with: a > b}\n", "this gives boolean, but what it accumulates is int"},
        {"  z: {foldByKey: ids, zero: value, with: a}\n", "unknown name 'value'"},
        {"  z: {aggregateByKey: a, zero: 'null', seq: array(acc), with: a}\n",
         "nests deeper with every value"},
        {"  z: {parallelize: [1, x], partitions: 1}\n", "must be of one type"},
        {"  s: {map: a, key: string(key)}\n  z: {join: [a, s]}\n", "the keys of 's' are string"},
        {doubling_partitions, "limit of 1000000 partitions"},
        {doubling_types, "limit of 256 parts"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("%s%sjobs: [{collect: z}]\n", SOURCES, cases[i][0]);
        g_autoptr(GError) error = NULL;
        cr_assert_null(scenario_parse(text, "s.yaml", "/", false, &error), "%s", cases[i][0]);
        assert_contains(error->message, cases[i][1]);
    }
}

Test(plan, a_packed_spec_builds_the_same_plan_and_a_cut_one_is_refused) {
    g_autoptr(Scenario) scenario = scenario_ending_in(
        "  p: {parallelize: [{key: -1, value: é}, ''], partitions: 2}\n  z: {join: [p, two], cache: true}\n");
    msgpack_sbuffer bytes = {0};
    plan_spec_pack(&(msgpack_packer){&bytes, msgpack_sbuffer_write}, plan_spec(scenario->plan));
    msgpack_unpacked packed = {0};
    cr_assert_eq(msgpack_unpack_next(&packed, bytes.data, bytes.size, NULL), MSGPACK_UNPACK_SUCCESS);
    PlanSpec spec;
    cr_assert(plan_spec_unpack(&packed.data, scenario->arena, &spec, NULL));
    g_autofree char *before = describe_stages(scenario->plan);
    g_autofree char *after = describe_stages(plan_build(&spec, scenario->arena, NULL));
    cr_assert_str_eq(after, before);
    const LiteralRecord *records = spec.datasets[3].records;
    cr_assert(records[0].key.integer == -1 && strcmp(records[0].value.string, "é") == 0 &&
              spec.datasets[4].cache);
    while (packed.data.via.array.size-- > 0) {
        cr_assert_not(plan_spec_unpack(&packed.data, scenario->arena, &spec, NULL));
    }
    msgpack_unpacked_destroy(&packed);
    msgpack_sbuffer_destroy(&bytes);
}

// The answers are those of Spark's HashPartitioner and XORShiftRandom.
Test(plan, records_go_to_the_partitions_that_spark_picks) {
    const struct {
        const char *record;
        int32_t partitions, by_key, by_record; // NONE: not asked
    } cases[] = {
        {"(-2, 0)", 7, 1, NONE},
        {"('abc', 0)", 7, 6, NONE},
        {"(null, 0)", 7, 0, NONE},
        {"('polygenelubricants', 0)", 1000, 352, NONE},
        {"('~~~~~~~~~~~~~~~~', 0)", 1000, 968, NONE},
        {"('s3://bucket/events/part-00017', 0)", 1000, 799, NONE},
        {"('12345678éabcdefghij', 0)", 1000, 18, NONE},
        {"((-3, 'a'), 0)", 1000, 779, NONE},
        {"((1099511627776, 1.5), 0)", 1000, 270, NONE},
        {"('😀é', 0)", 1000, 102, NONE},
        {"(1099511627781, 0)", 1000, 261, NONE},
        {"(-1099511627776, 0)", 1000, 744, NONE},
        {"(0.1, 0)", 1000, 715, NONE},
        {"(true, 0)", 1000, 231, NONE},
        {"(null, 5)", 1000, NONE, 373},
        {"(-3, 'a')", 1000, NONE, 779},
        {"(1099511627776, 1.5)", 1000, NONE, 270},
        {"(2.0, 0.1)", 1000, NONE, 336},
        {"(true, null)", 1000, NONE, 671},

    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Column *fields =
            expr_node(expr_compile(arena, &(Located){.text = cases[i].record}, NULL, 0, NULL))
                .literal->children;
        int32_t partition = NONE;
        if (cases[i].by_key != NONE) {
            hash_partitions(&fields[0], cases[i].partitions, &partition);
        } else {
            hash_record_partitions(&fields[0], &fields[1], cases[i].partitions, &partition);
        }
        cr_expect_eq(partition, MAX(cases[i].by_key, cases[i].by_record), "%s: %d", cases[i].record,
                     partition);
    }
    const int32_t starts[][3] = {{0, 7, 2}, {1, 7, 5}, {2, 8, 7}, {3, 1000, 447}, {999, 3, 2}, {5, 1, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        cr_expect_eq(round_robin_start(starts[i][0], starts[i][1]), starts[i][2]);
    }
}
