#include "tests/unit/oracle/graphs.h"
#include "tests/unit/oracle/script.h"

#include <criterion/criterion.h>

// MAPS is the events #0 to #6.
Test(oracle, the_last_launch_has_its_chain_of_causes) {
    const struct {
        const char *header, *script, *explanation;
    } cases[] = {
        {PAIR POLICY("'spark':true"), "job_submitted r; stage_started a; launch a0",
         "a[0] ran for the first time: needed by r[0]"},
        {PAIR, MAPS A0_LOST "launch a0.1",
         "a[0] ran again: deleted at #7, fetch by r[0] failed at #9, needed by r[0]"},
        {PAIR, MAPS "do r0;" KILL(1) "launch a1.1",
         "a[1] ran again: executor 1 died at #10, executor 1 was reported lost at #11, needed by r[1]"},
        {CHAIN, MAPS "do b0; do b1 @1;" KILL(1) "launch a1.1",
         "a[1] ran again: executor 1 died at #13, executor 1 was reported lost at #14, needed by r[0]"},
        {PAIR, MAPS "output_destroyed <a1 :truncated; outputs_checked a {a1}; launch a1.1",
         "a[1] ran again: truncated at #7, found missing by a check at #8, needed by r[0]"},
        {PAIR POLICY("'recovery':'executor'"),
         "job_submitted r; do a0; do a1;" A0_LOST "unregister a1; launch a1.1",
         "a[1] ran again as collateral: fetch of a[0] by r[0] failed at #9, needed by r[0]"},
        {RANDOM, REPAIRED "launch r1.1",
         "r[1] ran again in a rollback: the indeterminate a[0] was replaced at #16"},
        {PAIR, MAPS "launch r0; task_failed r0 :killed; launch r0.1",
         "r[0] was retried: attempt 0 failed (killed) at #8"},
        {PAIR, MAPS "launch a0.1", "a[0] ran again with no loss to explain it: needed by nothing"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Trace) trace = script_trace(cases[i].header, cases[i].script);
        const Judgement *judgement = oracle_judge(&trace->header, &trace->events, trace->arena);
        g_autoptr(GString) text = g_string_new(NULL);
        oracle_explain(text, &trace->header, &trace->events,
                       &judgement->attempts.items[judgement->attempts.count - 1]);
        cr_expect_str_eq(text->str, cases[i].explanation, "%s", text->str);
    }
}

#define FINISHED MAPS A0_LOST "do a0.1; do r0.1; do r1; job_succeeded r;"

Test(oracle, a_rule_is_not_judged_without_the_events_that_it_needs) {
    const struct {
        const char *header, *script;
        OracleRule rule;
        const char *lacking; // NULL: it holds
    } cases[] = {
        {PAIR, "", RULE_NO_DUPLICATE, "launch"},
        {PAIR, "do a0", RULE_ONLY_NEEDED, "job_submitted"},
        {PAIR, FINISHED, RULE_PROGRESS, "run_ended"},
        {PAIR, FINISHED "run_ended", RULE_PROGRESS, NULL},
        {PAIR, MAPS, RULE_COMMIT_ONCE, "the end of a running job"},
        {RANDOM, REPAIRED, RULE_ONE_VERSION, "the end of a running job"},
        {PAIR, FINISHED, RULE_SAME_RESULT, "reference"},
        {PAIR, "result =0; result =1; reference =0", RULE_SAME_RESULT, "reference"},
        {PAIR, "result =0; reference =0", RULE_SAME_RESULT, NULL},
        {PAIR, FINISHED "run_ended", RULE_CLEAN_EXIT, "cleanup_checked"},
        {PAIR ",'ground_truth':false", MAPS "launch r0; fetch_failed r0 <a0; launch a0.1", RULE_ONLY_MISSING,
         "ground truth"},
        {PAIR ",'ground_truth':false", FINISHED, RULE_ONE_ROUND, "ground truth"},
        {PAIR POLICY("'recovery':'host'"), FINISHED, RULE_ONE_ROUND, "precise"},
        {PAIR, FINISHED, RULE_ONE_ROUND, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Trace) trace = script_trace(cases[i].header, cases[i].script);
        const Judgement *judgement = oracle_judge(&trace->header, &trace->events, trace->arena);
        cr_assert_eq(judgement->status[cases[i].rule], cases[i].lacking ? RULE_NOT_JUDGED : RULE_HELD,
                     "case %zu", i);
        cr_assert(!cases[i].lacking || strstr(judgement->lacking[cases[i].rule], cases[i].lacking),
                  "case %zu", i);
    }
}
