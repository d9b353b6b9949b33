#include "scenarios/runner/run/outcome.h"

#include <criterion/criterion.h>

static const char SCENARIO[] = "datasets: {ids: {range: 4, partitions: 2}}\n"
                               "jobs: [{count: ids}]\n";

Test(outcome, one_that_is_cut_short_anywhere_is_an_error) {
    g_autoptr(Scenario) scenario = scenario_parse(SCENARIO, "scenario", ".", false, NULL);
    g_autoptr(GString) whole = g_string_new(NULL);
    outcome_add(whole, NOTE_MISSED_RESULT, 0, "job 0: 4 is not 5");
    outcome_add(whole, NOTE_RESULTS, 0, "[4]");
    outcome_add(whole, NOTE_ENDED, 0, "");
    for (size_t length = 0; length < whole->len; length++) {
        g_autoptr(GString) part = g_string_new_len(whole->str, (gssize)length);
        g_autoptr(Verdict) verdict = verdict_new(scenario);
        outcome_apply(part, verdict);
        cr_assert_not_null(verdict->error, "%zu bytes passed for a whole outcome", length);
    }
    g_autoptr(Verdict) verdict = verdict_new(scenario);
    outcome_apply(whole, verdict);
    cr_assert_null(verdict->error);
    cr_assert_str_eq(verdict->results, "[4]");
    cr_assert_eq(verdict->failures.count, 1);
    cr_assert_str_eq(verdict->failures.items[0].message, "job 0: 4 is not 5");
}
