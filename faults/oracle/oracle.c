#include "faults/oracle/follow.h"
#include "faults/oracle/rules/rules.h"
#include "faults/oracle/spark/spark.h"

enum {
    KEPT_FOR_EACH_RULE = 5
};

const char *const ORACLE_RULE_NAMES[ORACLE_RULE_COUNT] = {
    [RULE_ONLY_MISSING] = "only-missing", [RULE_ONLY_NEEDED] = "only-needed",
    [RULE_ONE_ROUND] = "one-round",       [RULE_PARENTS_FIRST] = "parents-first",
    [RULE_NO_DUPLICATE] = "no-duplicate", [RULE_NO_STALE] = "no-stale",
    [RULE_ONE_VERSION] = "one-version",   [RULE_COMMIT_ONCE] = "commit-once",
    [RULE_SAME_RESULT] = "same-result",   [RULE_PROGRESS] = "progress",
    [RULE_CLEAN_EXIT] = "clean-exit",
};

const char *const RULE_STATUS_NAMES[RULE_SKIPPED + 1] = {"held", "broken", "not judged", "skipped"};

const char *const CAUSE_NAMES[CAUSE_COUNT] = {
    [CAUSE_FIRST] = "first",
    [CAUSE_RETRY] = "retry",
    [CAUSE_SPECULATIVE] = "speculative",
    [CAUSE_LOST] = "lost",
    [CAUSE_COLLATERAL] = "collateral",
    [CAUSE_ROLLBACK] = "rollback",
    [CAUSE_UNEXPLAINED] = "unexplained",
};

bool judge_count_violation(Judge *judge, OracleRule rule) {
    judge->judgement->status[rule] = RULE_BROKEN;
    judge->judgement->lacking[rule] = NULL;
    return judge->judgement->times_broken[rule]++ < KEPT_FOR_EACH_RULE;
}

void judge_keep_violation(Judge *judge, OracleRule rule, const Attempt *attempt, const char *message) {
    *ARENA_PUSH(judge->arena, judge->judgement->violations) = (Violation){
        .rule = rule, .event = judge->now, .message = message, .attempt = attempt ? attempt->index : NONE};
}

void judge_lacks(Judge *judge, OracleRule rule, const char *events) {
    if (judge->judgement->status[rule] == RULE_HELD) {
        judge->judgement->status[rule] = RULE_NOT_JUDGED;
        judge->judgement->lacking[rule] = events;
    }
}

static void prepare(Judge *judge, const EventList *events) {
    for (int32_t i = 0; i < events->count; i++) {
        judge->launch_count += events->items[i].type == EVENT_LAUNCH;
    }
    const int32_t launches = judge->launch_count;
    Arena *arena = judge->arena;
    judge->judgement = ARENA_NEW(arena, Judgement, 1);
    judge->judgement->attempts.items = ARENA_NEW(arena, AttemptRecord, launches);
    judge->judgement->attempts.capacity = launches;
    judge->attempts = ARENA_NEW(arena, Attempt, launches);
    judge->executors_left = judge->header->setup.cluster.executors;
    judge->executors = ARENA_NEW(arena, Executor, judge->executors_left);

    const Graph *graph = judge->graph;
    judge->datasets = ARENA_NEW(arena, Dataset, graph->dataset_count);
    for (int32_t i = 0; i < graph->dataset_count; i++) {
        judge->any_indeterminate |=
            graph->datasets[i].indeterminate || graph->datasets[i].declared_indeterminate;
    }
    judge->stages = ARENA_NEW(arena, Stage, graph->stage_count);
    for (int32_t i = 0; i < graph->stage_count; i++) {
        Stage *stage = &judge->stages[i];
        stage->graph = &graph->stages[i];
        stage->index = i;
        stage->last_read_at = stage->last_outdated_at = stage->last_stale_at = stage->marked_at = NONE;
    }
    only_missing_start(judge);
    one_round_start(judge);
    no_duplicate_start(judge);
    one_version_start(judge);
    commit_once_start(judge);
    same_result_start(judge);
    progress_start(judge);
    clean_exit_start(judge);
}

static void finish(Judge *judge) {
    if (judge->judgement->attempts.count == 0 && !(judge->any_job && judge->run_ended)) {
        static const OracleRule ABOUT_LAUNCHES[] = {RULE_ONLY_MISSING,  RULE_ONLY_NEEDED,  RULE_ONE_ROUND,
                                                    RULE_PARENTS_FIRST, RULE_NO_DUPLICATE, RULE_NO_STALE,
                                                    RULE_ONE_VERSION,   RULE_COMMIT_ONCE};
        for (size_t i = 0; i < G_N_ELEMENTS(ABOUT_LAUNCHES); i++) {
            judge_lacks(judge, ABOUT_LAUNCHES[i], "launch events");
        }
    }
    if (judge->policy->recovery != RECOVERY_PRECISE) {
        judge_lacks(judge, RULE_ONE_ROUND, "a run under precise recovery");
    }
    if (judge->running.count > 0 && !judge->run_ended) {
        judge_lacks(judge, RULE_COMMIT_ONCE, "the end of a running job");
        if (judge->any_replaced) {
            judge_lacks(judge, RULE_ONE_VERSION, "the end of a running job");
        }
    }
    if (!judge->run_ended || !judge->any_job) {
        judge_lacks(judge, RULE_PROGRESS, judge->run_ended ? "job_submitted events" : "a run_ended event");
    }
    same_result_finish(judge);
    clean_exit_finish(judge);
}

const Judgement *oracle_judge(const TraceHeader *header, const EventList *events, Arena *arena) {
    Judge judge = {.arena = arena,
                   .header = header,
                   .graph = &header->setup.graph,
                   .policy = &header->setup.policy,
                   .events = events->items,
                   .last_told_at = NONE,
                   .search = 1};
    prepare(&judge, events);
    SparkJudge *spark = header->source == SOURCE_LOG ? spark_judge_new(&judge) : NULL;
    for (; judge.now < events->count; judge.now++) {
        const Event *event = &events->items[judge.now];
        spark ? spark_follow(spark, event) : judge_follow(&judge, event);
    }
    finish(&judge);
    g_clear_pointer(&judge.visited, g_hash_table_unref);
    return judge.judgement;
}
