// only-needed, parents-first and no-duplicate, for launches that come from task sets.
#include "faults/oracle/rules/rules.h"
#include "faults/oracle/spark/spark.h"

static void reach(SparkJudge *spark, int32_t stage) {
    if (spark->stages[stage].searched_at != spark->judge->now) {
        spark->stages[stage].searched_at = spark->judge->now;
        *ARENA_PUSH(spark->judge->arena, spark->queue) = stage;
    }
}

// After a fetch failure Spark submits both stages again, whatever has become of the reader by then.
static void reach_roots(SparkJudge *spark) {
    spark->queue.count = 0;
    for (int32_t i = 0; i < spark->judge->running.count; i++) {
        reach(spark, spark->judge->running.items[i]->index);
    }
    int32_t kept = 0;
    for (int32_t i = 0; i < spark->in_repair.count; i++) {
        const int32_t stage = spark->in_repair.items[i];
        if (spark->stages[stage].in_repair) {
            spark->in_repair.items[kept++] = stage;
            reach(spark, stage);
        }
    }
    spark->in_repair.count = kept;
}

// Goes through caches, since one missing block makes Spark repair the whole shuffle behind it.
static void search_need(SparkJudge *spark, int32_t wanted) {
    Judge *judge = spark->judge;
    SparkStage *result = &spark->stages[wanted];
    reach_roots(spark);
    result->needed_by = result->searched_at == judge->now ? wanted : NONE;
    for (int32_t i = 0; i < spark->queue.count && result->needed_by == NONE; i++) {
        const Reach *inputs = judge_whole_reach(judge, &judge->stages[spark->queue.items[i]]);
        for (int32_t j = 0; j < inputs->shuffles.count; j++) {
            const Stage *parent = inputs->shuffles.items[j];
            if (parent->index == wanted) {
                result->needed_by = spark->queue.items[i];
            } else if (parent->standing < parent->graph->partitions) {
                reach(spark, parent->index);
            }
        }
    }
}

// Only what Spark was sure to know counts: the news of a lost executor may reach the log before the
// scheduler.
static int32_t find_unready_parent(const SparkJudge *spark, int32_t stage) {
    const Graph *graph = spark->judge->graph;
    const GraphDataset *dataset = &graph->datasets[graph->stages[stage].dataset];
    for (int32_t i = 0; !dataset->cached && i < dataset->dependency_count; i++) {
        const Dependency *dependency = &dataset->dependencies[i];
        if (dependency->kind == DEPENDENCY_SHUFFLE &&
            spark->stages[dependency->stage].usable < graph->stages[dependency->stage].partitions) {
            return dependency->stage;
        }
    }
    return NONE;
}

void spark_set_submitted(SparkJudge *spark, int32_t stage) {
    spark->stages[stage].submitted_at = spark->judge->now;
    spark->stages[stage].done = false;
    spark->stages[stage].unready_parent = find_unready_parent(spark, stage);
    search_need(spark, stage);
}

// What the partition's other attempts in the current set have come to.
typedef struct {
    const Attempt *live;
    bool any_succeeded;
} Siblings;

static Siblings siblings_of(const Attempt *attempt, int32_t submitted) {
    Siblings siblings = {0};
    for (const Attempt *other = attempt->earlier; other && other->record->launched_at > submitted;
         other = other->earlier) {
        siblings.live = other->live ? other : siblings.live;
        siblings.any_succeeded |= happened(other->succeeded_at);
    }
    return siblings;
}

// A set does not look again at partitions that finish after it is submitted.
static bool is_late_twin(const SparkStage *stage, const Attempt *attempt, bool may_speculate,
                         Siblings siblings) {
    const Attempt *standing = attempt->partition->standing;
    return standing && standing->record->registered_at > stage->submitted_at &&
           (!siblings.any_succeeded || (may_speculate && !stage->done));
}

static void check_set(SparkJudge *spark, const Attempt *attempt) {
    Judge *judge = spark->judge;
    const SparkStage *stage = &spark->stages[attempt->stage->index];
    if (!judge->any_job) {
        judge_lacks(judge, RULE_ONLY_NEEDED, "job_submitted events");
    } else if (attempt->record->needed_by.stage == NONE && attempt->record->cause != CAUSE_UNEXPLAINED) {
        BLAME(judge, RULE_ONLY_NEEDED, attempt,
              "expected no launch of %s, as no running job was waiting for its task set; it was launched",
              judge_attempt_name(judge, attempt));
    }
    if (stage->unready_parent != NONE) {
        BLAME(judge, RULE_PARENTS_FIRST, attempt,
              "expected %s to wait for %s, which lacked an output at #%d; it was launched",
              judge_attempt_name(judge, attempt), judge->graph->stages[stage->unready_parent].name,
              stage->submitted_at);
    }
}

void spark_launch(SparkJudge *spark, const Event *launch) {
    Judge *judge = spark->judge;
    const SparkStage *stage = &spark->stages[launch->task.stage];
    Attempt *attempt = judge_add_attempt(judge, launch);
    const Siblings siblings = siblings_of(attempt, stage->submitted_at);
    const bool may_speculate = launch->speculative && judge->policy->speculation;
    if (is_late_twin(stage, attempt, may_speculate, siblings)) {
        attempt->record->cause = CAUSE_SPECULATIVE;
    } else {
        only_missing_launch(judge, attempt);
    }
    if (siblings.live && !may_speculate) {
        BLAME(judge, RULE_NO_DUPLICATE, attempt,
              "expected no other attempt in its task set while %s, launched at #%d, is live; attempt %d was "
              "launched",
              judge_attempt_name(judge, siblings.live), siblings.live->record->launched_at,
              launch->task.attempt);
    }
    // Once its stage is done, a set has no more use for the partitions that it has run.
    const bool set_is_over =
        stage->done && (siblings.any_succeeded ||
                        (attempt->partition->finished && attempt->record->cause != CAUSE_SPECULATIVE));
    attempt->record->needed_by = (TaskId){set_is_over ? NONE : stage->needed_by, NONE, NONE};
    check_set(spark, attempt);
    spark_check_retry(spark, attempt);
    attempt->live = !happened(attempt->process->known_lost_at);
    attempt->partition->live += attempt->live;
}
