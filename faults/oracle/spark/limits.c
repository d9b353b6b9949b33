// progress under Spark, which counts a task's failures within one set. It also aborts where it cannot roll
// back, and for many reasons of its own, so only an abort that cites a limit can be checked.
#include "faults/oracle/follow.h"
#include "faults/oracle/rules/rules.h"
#include "faults/oracle/spark/spark.h"

static SetPartition *counts_of(SparkJudge *spark, const Attempt *attempt) {
    SetPartition *partition = spark_partition(spark, attempt->record->task);
    const int32_t set = spark->stages[attempt->stage->index].submitted_at;
    if (partition->counted_in != set) {
        partition->counted_in = set;
        partition->failures = partition->possible_failures = 0;
    }
    return partition;
}

void spark_count_failure(SparkJudge *spark, const Attempt *attempt, const Event *report) {
    const Judge *judge = spark->judge;
    SparkStage *stage = &spark->stages[attempt->stage->index];
    const bool is_fetch = report->type == EVENT_FETCH_FAILED || report->reason == REASON_FETCH_FAILED;
    if (attempt->record->launched_at < stage->submitted_at ||
        (!is_fetch && (report->reason == REASON_CANCELLED || report->reason == REASON_COMMIT_DENIED))) {
        return;
    }
    // Any failure fails a barrier stage's set, so all are taken as ones that may have.
    stage->failed_sets += stage->last_failed_set != stage->submitted_at;
    stage->last_failed_set = stage->submitted_at;
    if (stage->failed_sets >= judge->policy->max_stage_attempts) {
        spark->out_of_attempts = judge->now;
    }
    if (!is_fetch) {
        SetPartition *counts = counts_of(spark, attempt);
        counts->failures += report->reason != REASON_EXECUTOR_LOST;
        if (++counts->possible_failures >= judge->policy->max_task_failures) {
            spark->out_of_tries = judge->now;
        }
    }
}

void spark_check_retry(SparkJudge *spark, const Attempt *attempt) {
    Judge *judge = spark->judge;
    if (counts_of(spark, attempt)->failures >= judge->policy->max_task_failures) {
        BLAME(judge, RULE_PROGRESS, attempt,
              "expected an abort, as its partition had used up max_task_failures (%d); %s was launched",
              judge->policy->max_task_failures, judge_attempt_name(judge, attempt));
    }
}

void spark_job_ended(SparkJudge *spark, const Event *end) {
    Judge *judge = spark->judge;
    Stage *stage = &judge->stages[end->task.stage];
    // Several jobs may wait for one map stage.
    if (--spark->stages[end->task.stage].jobs > 0) {
        return;
    }
    const bool too_soon =
        (end->reason == REASON_TASK_FAILURES && spark->out_of_tries < stage->job.submitted_at) ||
        (end->reason == REASON_STAGE_ATTEMPTS && spark->out_of_attempts < stage->job.submitted_at);
    progress_set_may_abort(judge, stage, !too_soon);
    stage->job.must_abort_at = NONE;
    stage->job.wants_all &= !is_map(stage); // its outputs may go at any time
    judge_follow(judge, end);
    for (int32_t i = 0; judge->running.count == 0 && i < spark->in_repair.count; i++) {
        spark->stages[spark->in_repair.items[i]].in_repair = false;
    }
}
