#include "tests/support/plans.h"

#include <criterion/criterion.h>

Scenario *scenario_from_text(const char *text, const char *folder) {
    g_autoptr(GError) error = NULL;
    Scenario *scenario = scenario_parse(text, "s.yaml", folder, false, &error);
    cr_assert(scenario, "%s in:\n%s", error ? error->message : "", text);
    return scenario;
}

int32_t dataset_named(const Scenario *scenario, const char *name) {
    const int32_t dataset = plan_find_dataset(scenario->plan, &(Located){.text = name}, NULL);
    cr_assert_neq(dataset, NONE, "no dataset %s", name);
    return dataset;
}

int32_t stage_named(const Scenario *scenario, const char *name) {
    const int32_t stage = plan_find_stage(scenario->plan, &(Located){.text = name}, NULL);
    cr_assert_neq(stage, NONE, "no stage %s", name);
    return stage;
}
