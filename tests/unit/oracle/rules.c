// Each case is an opening with two endings that differ little: one breaks the rule, and one breaks nothing.
#include "tests/unit/oracle/graphs.h"
#include "tests/unit/oracle/script.h"

#include <criterion/criterion.h>

typedef struct {
    const char *header;
    const char *opening;
    const char *bad;
    const char *message; // a part of it
    const char *good;
} Case;

static void check_ending(OracleRule rule, const Case *test, bool bad) {
    g_autofree char *script = g_strconcat(test->opening, bad ? test->bad : test->good, NULL);
    g_autoptr(Trace) trace = script_trace(test->header, script);
    const Judgement *judgement = oracle_judge(&trace->header, &trace->events, trace->arena);
    for (int32_t i = 0; i < judgement->violations.count; i++) {
        const Violation *violation = &judgement->violations.items[i];
        cr_assert(bad && violation->rule == rule && violation->event == trace->events.count - 1 &&
                      strstr(violation->message, test->message),
                  "%s\n%s at #%d: %s", script, ORACLE_RULE_NAMES[violation->rule], violation->event,
                  violation->message);
    }
    cr_assert_eq(judgement->status[rule] == RULE_BROKEN, bad, "nothing was blamed in: %s", script);
}

static void check_cases(OracleRule rule, const Case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        check_ending(rule, &cases[i], true);
        check_ending(rule, &cases[i], false);
    }
}
#define CHECK(rule, cases) check_cases((rule), (cases), G_N_ELEMENTS(cases))

#define DROP "fetch_dropped r0 <a0;"
#define FAIL_A0 "fetch_failed r0 <a0; unregister a0; launch a0.1"

static const Case ONLY_MISSING[] = {
    {PAIR POLICY("'recovery':'executor'"), MAPS "launch r0;", FAIL_A0, "never lost",
     "output_destroyed <a0;" FAIL_A0},
    {PAIR, MAPS A0_LOST, "unregister a1; launch a1.1", "a[1] to stay done", "launch a0.1"},
    {PAIR, "job_submitted r; launch a0;", "task_succeeded a0; launch a0.1", "never lost",
     "task_failed a0 :killed; launch a0.1"},
    {PAIR, "job_submitted r; launch a0; launch a1; task_failed a1;",
     "task_succeeded a0; cancel_task a0; launch a0.1", "never lost",
     "cancel_task a0; task_succeeded a0; launch a0.1"},
    {PAIR, REPAIRED, "launch r1.1", "result still counts", "launch r0.1"},
    {PAIR, MAPS "do r0 @2;" KILL(2), "unregister r0; launch r0.1", "result still counts", "launch r1"},
    {PAIR, MAPS "do r0; job_cancelled r;", "launch r0.1", "result still counts",
     "job_aborted r; job_submitted r; launch r0.1"},
    {PAIR, REPAIRED, "unregister a0.1; launch a0.2", "attempt 1 succeeded", "launch r0.1"},
    {PAIR, MAPS "launch r0;" DROP DROP DROP, FAIL_A0, "never lost", DROP FAIL_A0},
    {PAIR, MAPS "launch r0; launch r1;" DROP DROP DROP, "fetch_dropped r1 <a0;" FAIL_A0, "never lost",
     DROP FAIL_A0},
    {PAIR, MAPS "launch r0;" DROP DROP DROP, "fetch_dropped r0 <a1;" FAIL_A0, "never lost", DROP FAIL_A0},
    {PAIR, MAPS, "executor_lost @1 +replaced; launch a1.1", "never lost",
     "executor_stopped @1; executor_lost @1 +replaced; launch a1.1"},
    {PAIR POLICY("'shuffle_service':true"), MAPS,
     "executor_died @1; executor_lost @1 +replaced; unregister a1; launch a1.1", "never lost",
     "executor_died @1; executor_died @1.1 +files_lost; executor_lost @1.1 +replaced +files_lost; launch "
     "a1.1"},
    {PAIR POLICY("'recovery':'executor'"), "job_submitted r; do a0;",
     "do a1 @2;" A0_LOST "unregister a1; launch a1.1", "never lost",
     "do a1;" A0_LOST "unregister a1; launch a1.1"},
    {PAIR POLICY("'recovery':'host'"), "job_submitted r; do a0;",
     "do a1 @1;" A0_LOST "unregister a1; launch a1.1", "never lost",
     "do a1 @2;" A0_LOST "unregister a1; launch a1.1"},
    {PAIR POLICY("'recovery':'executor'"), MAPS "launch r1;" A0_LOST "do a0.1;",
     "fetch_failed r1 <a0; unregister a0.1; launch a0.2", "never lost", "fetch_failed r1 <a0; launch r1.1"},
    {RANDOM, REPAIRED, "unregister a1; launch a1.1", "never lost", "unregister r1; launch r1.1"},
    {PAIR ",'ground_truth':false", MAPS "launch r0;", "unregister a0; launch a0.1", "never lost", FAIL_A0},
    {CHECKPOINTED, STORED KILL(0), "job_submitted k; launch k0.1 @1", "k[0] to stay done", "launch s0 @1"},
};

static const Case ONLY_NEEDED[] = {
    {CHAIN, "job_submitted s; do a0; do a1;", "launch b0", "no waiting partition", "launch s0"},
    {CHAIN, MAPS "do b0 @2; do b1 @2;", KILL(0) "launch a0.1 @1", "no waiting partition",
     KILL(0) KILL(2) "launch a0.1 @1"},
    {PAIR, MAPS "launch r0 @1;", "launch r1 @1;" KILL(0) "launch a0.1 @1", "no waiting partition",
     KILL(0) "launch a0.1 @1"},
    {PAIR, MAPS, "output_destroyed <a0; launch a0.1", "heard of no loss", A0_LOST "launch a0.1"},
    {PAIR, "job_submitted r (0); do a0; do a1;", "launch r1", "no waiting partition",
     "do r0; job_succeeded r; job_submitted r (0) (1); launch r1"},
    {PAIR, "job_submitted r; launch a0;", "job_cancelled r; job_aborted r; launch a1", "no waiting partition",
     "launch a1"},
    {CACHED, FILLED, "launch s0", "to read the cache block c[0]", "launch s0 @1 [c0@0]"},
    {CACHED, FILLED "block_evicted [c0];", "launch s0", "to read the cache block c[0]",
     "launch s0 [c0]; cache_missed s0 [c0]; launch s0.1"},
    {CACHED, FILLED, KILL(1) "launch a1.1", "no waiting partition", KILL(1) KILL(2) "launch a1.1"},
    {CACHED, FILLED "launch s0 [c0]; launch s1 [c1@2]; task_failed s1; cancel_task s0;", "launch s0.1",
     "to read the cache block", "cache_missed s0 [c0]; launch s0.1"},
    {CHECKPOINTED, STORED KILL(1), "launch a1.1", "no waiting partition", "launch s0"},
};

static const Case ONE_ROUND[] = {
    {PAIR, MAPS, "output_destroyed <a1;" A0_LOST "do a0.1; launch r0.1", "a[1] attempt 0 was destroyed",
     A0_LOST "output_destroyed <a1; do a0.1; launch r0.1"},
    {PAIR, MAPS "executor_died @1;" A0_LOST "do a0.1;", "launch r0.1", "a[1] attempt 0 was destroyed",
     "executor_silent @1; do a1.1; launch r0.1"},
    {PAIR, "job_submitted r; do a0; launch a1; output_destroyed <a1; ok a1;" A0_LOST "do a0.1;", "launch r1",
     "a[1] attempt 0 was destroyed", "outputs_checked a {a1}; unregister a1; do a1.1; launch r1"},
    {PAIR, MAPS "launch r1;" A0_LOST "do a0.1; output_destroyed <a1; fetch_failed r1 <a0;",
     "check_outputs a; launch r1.1", "was destroyed", "launch r1.1"},
};

static const Case PARENTS_FIRST[] = {
    {PAIR, "job_submitted r; do a0; launch a1;", "launch r0", "a[1], which has no registered output",
     "ok a1; launch r0"},
    {PAIR, "job_submitted r; do a0; launch a1; task_succeeded a1;", "launch r0", "no registered output",
     "register a1; launch r0"},
    {PAIR, MAPS, KILL(1) "launch r0", "known to be lost", "executor_died @1; launch r0"},
    {PAIR, MAPS "launch r0; launch r1; task_failed r1;", "fetch_failed r0 <a0; launch r0.1",
     "known to be lost", "cancel_task r0; fetch_failed r0 <a0; launch r0.1"},
    {PAIR, MAPS, "outputs_checked a {a1}; launch r0", "known to be lost", "outputs_checked a; launch r0"},
    {PAIR POLICY("'shuffle_service':true"), MAPS, KILL(1) "launch r0", "known to be lost",
     "executor_lost @1 +replaced; launch r0"},
    {CACHED, FILLED KILL(2), "launch s1 [c1@2]", "known to be gone", "launch s1"},
    {CACHED, FILLED "launch s0 [c0]; cache_missed s0 [c0];", "launch s0.1 [c0]", "known to be gone",
     "launch s0.1"},
    {CACHED, FILLED, "launch s0 [c0@1]", "that a live attempt reported", "launch s0 [c0@0]"},
    {CACHED, FILLED KILL(1) KILL(2), "launch s1", "known to be lost", "launch s0 [c0]"},
};

static const Case NO_DUPLICATE[] = {
    {PAIR, "job_submitted r; launch a0;", "launch a0.1 @1", "is live", "cancel_task a0; launch a0.1 @1"},
    {PAIR, "job_submitted r; launch a0; executor_died @0;", "launch a0.1 @1", "is live",
     "launch_failed a0; launch a0.1 @1"},
    {PAIR, "job_submitted r; launch a0;", "launch a0.1 @1 +speculative", "nothing called for",
     "speculate a0; launch a0.1 @1 +speculative"},
    {PAIR POLICY("'speculation':true"), "job_submitted r; launch a0; launch a0.1 @1 +speculative;",
     "launch a0.2 @2 +speculative", "nothing called for", "task_failed a0; launch a0.2 @2 +speculative"},
    {PAIR, "job_submitted r; launch a0; task_failed a0;", "launch a0", "already launched", "launch a0.1"},
    {PAIR, "job_submitted r; launch a0; task_failed a0; launch a0.1;", "task_failed a0; launch a0.2",
     "is live", "task_failed a0.1; launch a0.2"},
};

static const Case NO_STALE[] = {
    {PAIR, "job_submitted r; launch a0;", "register a0", "has not succeeded", "ok a0"},
    {PAIR, "job_submitted r;", "ok a0", "never launched", "do a0"},
    {PAIR, "job_submitted r; launch a0; executor_stopped @0;", "executor_lost @0 +replaced; ok a0",
     "to be ignored", "ok a0; executor_lost @0 +replaced"},
    {PAIR, MAPS A0_LOST, "register a0", "to be given up", "do a0.1"},
    {RANDOM, MAPS "launch r1;" A0_LOST, "do a0.1; ok r1", "input was replaced",
     "do a0.1; task_succeeded r1; do r1.1"},
    {CHAIN_WITH(",'indeterminate':true"), MAPS "do b0 @1; do b1 @1; job_submitted s;" KILL(0) "do a0.1 @1;",
     "launch r0 @1", "b[0] attempt 0 to be discarded", "do b0.1 @1; do b1.1 @1; launch r0 @1"},
    {KEPT(",'indeterminate':true", "'cached':true"), FILLED KILL(0) "do a0.1 @1;", "launch s1 @1 [c1@2]",
     "c[1] to be discarded", "launch s1 @1"},
};

static const Case ONE_VERSION[] = {
    {RANDOM, REPAIRED "do r0.1;", "job_succeeded r",
     "r[1] attempt 0 read attempt 0 and r[0] attempt 1 read attempt 1",
     "unregister r1; do r1.1; job_succeeded r"},
    {UNDECLARED, MAPS, "do r1;" A0_LOST "do a0.1; do r0.1; job_succeeded r", "declared determinate",
     A0_LOST "do a0.1; do r0.1; do r1; job_succeeded r"},
    {CHAIN_WITH(",'indeterminate':true,'declared_indeterminate':false"), MAPS "do b0 @1;",
     KILL(0) "do a0.1 @1; do b1 @1; do r0 @1; do r1 @1; job_succeeded r", "b[0] attempt 0 read attempt 0",
     "do b1 @1; job_submitted s;" KILL(0) "do a0.1 @1; do r0 @1; do r1 @1; job_succeeded r"},
    {KEPT(",'indeterminate':true,'declared_indeterminate':false", "'cached':true"),
     FILLED KILL(0) "do a0.1 @1; do s0 @1;", "launch s1 @1 [c1@2]; ok s1; job_succeeded s",
     "r[1] attempt 0 read attempt 0", "do s1 @1; job_succeeded s"},
};

#define TWINS MAPS "launch r0; speculate r0; launch r0.1 @2 +speculative;"

static const Case COMMIT_ONCE[] = {
    {PAIR, MAPS "do r0; launch r1; task_succeeded r1;", "job_succeeded r", "without r[1]",
     "register r1; job_succeeded r"},
    {PAIR, TWINS "ok r0;", "ok r0.1", "counted once", "task_succeeded r0.1"},
    {PAIR, MAPS "do r0;", "ok r0", "counted once", "task_succeeded r0"},
    {SAVE, TWINS "commit_reply r0 +granted;", "commit_reply r0.1 +granted", "attempt 0 holds it",
     "task_failed r0; commit_reply r0.1 +granted"},
    {SAVE, TWINS "commit_reply r0 +granted; ok r0;", "commit_reply r0.1 +granted", "has committed",
     "commit_reply r0.1; commit_reply r0 +granted"},
    {SAVE, TWINS KILL(2), "commit_reply r0.1 +granted", "not live", "commit_reply r0 +granted"},
    {SAVE, TWINS "commit_reply r0 +granted;", "commit_reply r0", "it was refused",
     "commit_reply r0 +granted"},
    {SAVE, MAPS "launch r0;", "ok r0", "never granted", "commit_reply r0 +granted; ok r0"},
};

#define TWO_TRIES PAIR POLICY("'max_task_failures':2,'max_stage_attempts':2")
#define FAILED_ONCE "job_submitted r; launch a0; task_failed a0 :killed; launch a0.1 @1;"
#define CHARGED_ONCE MAPS "launch r1;" A0_LOST "do a0.1; output_destroyed <a1;"

static const Case PROGRESS[] = {
    {TWO_TRIES, FAILED_ONCE "task_failed a0.1 :error;", "launch a0.2", "used up max_task_failures (2)",
     "job_aborted r; run_ended"},
    {TWO_TRIES, FAILED_ONCE, "task_failed a0.1 :cancelled; job_aborted r", "no limit was used up",
     "task_failed a0.1 :disk_full; job_aborted r"},
    {TWO_TRIES, FAILED_ONCE, "task_failed a0 :killed; job_aborted r", "no limit was used up",
     KILL(1) "job_aborted r"},
    {TWO_TRIES, FAILED_ONCE, "launch_failed a0.1 @1; job_aborted r", "no limit was used up",
     "launch_failed a0.1 @1; launch a0.2"},
    {TWO_TRIES, FAILED_ONCE "ok a0.1;" KILL(1) "launch a0.2; task_failed a0.2;", "job_aborted r",
     "no limit was used up", "launch a0.3"},
    {TWO_TRIES,
     FAILED_ONCE "task_failed a0.1; job_aborted r; job_submitted r; launch a0.2; task_failed a0.2;",
     "job_aborted r", "no limit", "launch a0.3"},
    {TWO_TRIES, CHARGED_ONCE, "fetch_failed r1 <a1; job_aborted r", "no limit was used up",
     "launch r0.1; fetch_failed r0.1 <a1; job_aborted r"},
    {TWO_TRIES, CHARGED_ONCE, "launch r0.1; fetch_failed r0.1 <a1; launch a1.1",
     "used up max_stage_attempts (2)", "fetch_failed r1 <a1; launch a1.1"},
    {CHAIN, "job_submitted r; job_submitted s; do a0; do a1; launch b0; task_failed b0 :fatal;",
     "job_aborted s", "no limit", "job_aborted r; launch s0"},
    {PAIR, MAPS "do r0; launch r1; job_cancelled r; ok r1;", "job_succeeded r", "it was cancelled",
     "job_aborted r"},
    {PAIR, "job_submitted r; executor_lost @0; executor_lost @1;",
     "executor_lost @2 +replaced; job_aborted r", "an executor was left", "executor_lost @2; job_aborted r"},
    {PAIR, "job_submitted r; executor_lost @0; executor_lost @1; executor_lost @2;", "run_ended :hung",
     "no executor is left", "job_aborted r; run_ended"},
    {PAIR, "job_submitted r;" KILL(0), "launch a0", "known to be lost",
     "executor_added @0.1; launch a0 @0.1"},
    {PAIR, MAPS A0_LOST, "run_ended", "a[0] is missing and not running",
     "do a0.1; do r0.1; do r1; job_succeeded r; run_ended"},
    {PAIR, MAPS "do r0; do r1; job_succeeded r;", "job_succeeded r", "was not running", "run_ended"},
    {PAIR, MAPS "do r0; do r1; job_succeeded r;", "run_ended :hung", "no job running", "run_ended"},
};

static const Case SAME_RESULT[] = {
    {PAIR, "result =0 #a; result =1 #b; reference =1 #b;", "reference =0 #b", "digest 000000000000000a",
     "reference =0 #a"},
};

static const Case CLEAN_EXIT[] = {
    {PAIR, "run_ended;", "leftover", "outlive the run", "cleanup_checked"},
};

Test(oracle, rules_about_launches_reject_bad_traces_and_pass_near_misses) {
    CHECK(RULE_ONLY_MISSING, ONLY_MISSING);
    CHECK(RULE_ONLY_NEEDED, ONLY_NEEDED);
    CHECK(RULE_ONE_ROUND, ONE_ROUND);
    CHECK(RULE_PARENTS_FIRST, PARENTS_FIRST);
    CHECK(RULE_NO_DUPLICATE, NO_DUPLICATE);
}

Test(oracle, rules_about_results_and_endings_reject_bad_traces_and_pass_near_misses) {
    CHECK(RULE_NO_STALE, NO_STALE);
    CHECK(RULE_ONE_VERSION, ONE_VERSION);
    CHECK(RULE_COMMIT_ONCE, COMMIT_ONCE);
    CHECK(RULE_PROGRESS, PROGRESS);
    CHECK(RULE_SAME_RESULT, SAME_RESULT);
    CHECK(RULE_CLEAN_EXIT, CLEAN_EXIT);
}
