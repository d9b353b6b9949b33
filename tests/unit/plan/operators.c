#include "engine/plan/plan.h"

#include <criterion/criterion.h>

Test(operators, the_columns_of_each_row_agree) {
    for (Operator op = 0; op < OPERATOR_COUNT; op++) {
        const OperatorInfo *info = &OPERATORS[op];
        const bool source = operator_input_count(op) == 0;
        const bool joins = info->computation == COMPUTE_JOIN || info->computation == COMPUTE_COGROUP;
        cr_expect_eq(info->computation == COMPUTE_SOURCE, source, "%s", info->name);
        cr_expect_eq(info->partitioning == PARTITIONING_SOURCE, source, "%s", info->name);
        cr_expect_eq(info->input == READS_TWO_DATASETS, joins, "%s", info->name);
        cr_expect_eq(info->computation == COMPUTE_COMBINE, operator_requires(op, "with"), "%s", info->name);
    }
}

Test(operators, the_planner_refuses_a_wrong_number_of_inputs) {
    const struct {
        Operator op;
        int32_t inputs;
        const char *message;
    } cases[] = {
        {OPERATOR_TEXT_FILE, 1, "textFile takes 0 inputs, not 1"},
        {OPERATOR_SORT_BY_KEY, 2, "sortByKey takes 1 input, not 2"},
        {OPERATOR_COGROUP, 1, "cogroup takes 2 inputs, not 1"},
        {OPERATOR_UNION, 0, "union needs an input"},
    };
    const Located names[] = {{"a", "job.yaml", 1, 1}, {"a", "job.yaml", 1, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DatasetSpec dataset = {
            .name = names[0], .op = cases[i].op, .inputs = names, .input_count = cases[i].inputs};
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GError) error = NULL;
        cr_assert_null(plan_build(&(PlanSpec){.datasets = &dataset, .dataset_count = 1}, arena, &error));
        cr_expect(g_str_has_suffix(error->message, cases[i].message), "%s", error->message);
    }
}
