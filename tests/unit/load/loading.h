// What the loader's tests share.
#pragma once

#include "scenarios/runner/load/faults.h"
#include "scenarios/runner/load/scenario.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

// Five lines. The map stage `pairs` has 8 partitions and 4 reducers.
#define JOB \
    "datasets:\n" \
    "  ids: {range: 100, partitions: 8, cache: true}\n" \
    "  pairs: {map: ids, key: \"value % 4\"}\n" \
    "  counts: {reduceByKey: pairs, with: \"a + b\", partitions: 4}\n" \
    "jobs: [{collect: counts}]\n"

static inline Scenario *parsed(const char *text) {
    g_autoptr(GError) error = NULL;
    Scenario *scenario = scenario_parse(text, "s.yaml", ".", false, &error);
    cr_assert_not_null(scenario, "%s in:\n%s", error ? error->message : "", text);
    return scenario;
}

static inline GPtrArray *loaded(const char *path, const char *const *overrides) {
    g_autoptr(GError) error = NULL;
    GPtrArray *scenarios = scenarios_load(path, overrides, &error);
    cr_assert_not_null(scenarios, "%s", error ? error->message : "");
    return scenarios;
}

static inline void expect_mistake(const GError *error, const char *part) {
    cr_assert_not_null(error, "accepted, but expected \"%s\"", part);
    cr_expect_eq(error_code(error), ERROR_INPUT);
    cr_expect(strstr(error->message, part), "no \"%s\" in: %s", part, error->message);
}
