// The events that mean something else under Spark. The rest are followed as in any trace.
#include "faults/oracle/follow.h"
#include "faults/oracle/rules/rules.h"
#include "faults/oracle/spark/spark.h"

SparkJudge *spark_judge_new(Judge *judge) {
    SparkJudge *spark = ARENA_NEW(judge->arena, SparkJudge, 1);
    *spark = (SparkJudge){.judge = judge,
                          .stages = ARENA_NEW(judge->arena, SparkStage, judge->graph->stage_count),
                          .out_of_tries = NONE,
                          .out_of_attempts = NONE};
    for (int32_t i = 0; i < judge->graph->stage_count; i++) {
        spark->stages[i] = (SparkStage){.submitted_at = NONE,
                                        .last_failed_set = NONE,
                                        .needed_by = i,
                                        .unready_parent = NONE,
                                        .searched_at = NONE};
    }
    judge_lacks(judge, RULE_NO_STALE, "Spark's registrations, which can only be inferred from its events");
    return spark;
}

SetPartition *spark_partition(SparkJudge *spark, TaskId task) {
    SparkStage *stage = &spark->stages[task.stage];
    if (!stage->partitions) {
        stage->partitions =
            ARENA_NEW(spark->judge->arena, SetPartition, spark->judge->graph->stages[task.stage].partitions);
    }
    return &stage->partitions[task.partition];
}

static void set_usable(SparkJudge *spark, TaskId task, bool usable) {
    SetPartition *partition = spark_partition(spark, task);
    spark->stages[task.stage].usable += usable - partition->usable;
    partition->usable = usable;
    partition->failures = usable ? 0 : partition->failures;
}

static void start_repair(SparkJudge *spark, int32_t stage) {
    if (!spark->stages[stage].in_repair) {
        spark->stages[stage].in_repair = true;
        *ARENA_PUSH(spark->judge->arena, spark->in_repair) = stage;
    }
}

static void on_report(SparkJudge *spark, const Event *event) {
    Judge *judge = spark->judge;
    judge->last_told_at = judge->now;
    Attempt *attempt = judge_find(judge, event->task);
    if (!attempt) {
        return;
    }
    if (event->type == EVENT_TASK_SUCCEEDED) {
        note_first(&attempt->succeeded_at, judge->now);
        set_usable(spark, event->task, true);
    } else {
        spark_count_failure(spark, attempt, event);
    }
    if (event->type == EVENT_FETCH_FAILED) {
        // Spark retries no local read, and counts its tries by request, so one spoiled try may be the last.
        only_missing_believe_spoiled_tries(judge, attempt);
        start_repair(spark, event->task.stage);
        start_repair(spark, event->copy.stage);
    }
    judge_end_attempt(judge, attempt);
}

static void on_register(Judge *judge, const Event *event) {
    Attempt *attempt = judge_find(judge, event->task);
    no_stale_register(judge, event->task, attempt);
    if (!attempt) {
        return;
    }
    commit_once_register(judge, attempt);
    if (attempt->partition->finished &&
        judge->graph->datasets[attempt->stage->graph->dataset].indeterminate) {
        judge_lacks(judge, RULE_ONE_VERSION, "which copies Spark's tasks read");
    }
    note_first(&attempt->record->registered_at, judge->now);
    judge_set_copies(judge, attempt->stage, attempt->partition, attempt, attempt);
}

static bool in_scope(const Judge *judge, const Attempt *named, const Attempt *copy) {
    const Cluster *cluster = &judge->header->setup.cluster;
    return judge->policy->recovery == RECOVERY_HOST ? cluster_host_of(cluster, named->process->executor) ==
                                                          cluster_host_of(cluster, copy->process->executor)
                                                    : named->process->executor == copy->process->executor;
}

// A task set gives a partition back to its queue if any of its attempts was on an executor that is lost.
static int32_t requeued_at(const SparkJudge *spark, const Attempt *copy) {
    const SparkStage *stage = &spark->stages[copy->stage->index];
    for (const Attempt *attempt = copy->partition->latest;
         !stage->done && attempt && attempt->record->launched_at > stage->submitted_at;
         attempt = attempt->earlier) {
        if (attempt->process->known_lost_at > copy->record->registered_at) {
            return attempt->process->known_lost_at;
        }
    }
    return NONE;
}

// Spark heeds only some fetch failures, so a copy is excused only if it was both in scope and dropped.
static void on_unregister(SparkJudge *spark, const Event *event) {
    Judge *judge = spark->judge;
    Attempt *copy = judge_find(judge, event->task);
    if (!copy || copy->partition->registered != copy || !is_map(copy->stage)) {
        return;
    }
    const Event *cause = happened(judge->last_told_at) ? &judge->events[judge->last_told_at] : event;
    const Attempt *named = cause->type == EVENT_FETCH_FAILED ? judge_find(judge, cause->copy) : NULL;
    if (event->reason == REASON_ROLLBACK) {
        if (judge->graph->datasets[copy->stage->graph->dataset].declared_indeterminate) {
            note_first(&copy->outdated_at, judge->now);
        }
    } else if (named && in_scope(judge, named, copy)) {
        only_missing_in_scope(judge, copy, judge->last_told_at);
        if (named == copy && event->reason == REASON_FETCH_FAILED) {
            note_first(&copy->reported_lost_at, judge->last_told_at);
            set_usable(spark, event->task, false);
        }
    } else if (event->reason == REASON_COLLATERAL) {
        only_missing_in_scope(judge, copy, requeued_at(spark, copy));
    }
    judge_set_copies(judge, copy->stage, copy->partition, NULL, NULL);
}

void spark_follow(SparkJudge *spark, const Event *event) {
    Judge *judge = spark->judge;
    switch (event->type) {
    case EVENT_JOB_SUBMITTED:
        spark->stages[event->task.stage].jobs++;
        judge_follow(judge, event);
        break;
    case EVENT_JOB_SUCCEEDED:
    case EVENT_JOB_ABORTED:
        spark_job_ended(spark, event);
        break;
    case EVENT_STAGE_STARTED:
        spark_set_submitted(spark, event->task.stage);
        break;
    case EVENT_STAGE_DONE:
        spark->stages[event->task.stage].done = true;
        spark->stages[event->task.stage].in_repair = false;
        break;
    case EVENT_LAUNCH:
        spark_launch(spark, event);
        break;
    case EVENT_TASK_SUCCEEDED:
    case EVENT_TASK_FAILED:
    case EVENT_FETCH_FAILED:
        on_report(spark, event);
        break;
    case EVENT_REGISTER:
        on_register(judge, event);
        break;
    case EVENT_UNREGISTER:
        on_unregister(spark, event);
        break;
    case EVENT_EXECUTOR_LOST:
        judge->last_told_at = judge->now;
        judge_process_lost(judge, event);
        progress_forget_limits(judge); // Spark counts failures its own way
        break;
    default:
        judge_follow(judge, event);
    }
}
