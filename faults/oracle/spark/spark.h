// Spark's policy. Spark decides what to run once for a whole task set, lets the tasks of a failed set run on,
// and drops outputs by executor, so its duties are judged by set. Permission to run again is judged as ever.
#pragma once

#include "faults/oracle/judge.h"

typedef struct {
    bool usable;               // it has succeeded, and no fetch failure has named it since
    int32_t counted_in;        // the set that these two are for
    int32_t failures;          // that are sure to count
    int32_t possible_failures; // with lost executors, which count only if the application is to blame
} SetPartition;

typedef struct {
    SetPartition *partitions; // NULL until one is looked at
    int32_t usable;
    int32_t submitted_at; // the stage_started of its latest set
    bool done;            // since then
    bool in_repair;       // a fetch by it or from it has failed since it was last done
    int32_t failed_sets, last_failed_set;
    int32_t jobs;
    // As of `submitted_at`:
    int32_t needed_by, unready_parent; // stages
    int32_t searched_at;
} SparkStage;

typedef struct {
    Judge *judge;
    SparkStage *stages;
    IndexList in_repair;
    IndexList queue;
    int32_t out_of_tries, out_of_attempts; // when a limit may last have been used up
} SparkJudge;

// follow.c
SparkJudge *spark_judge_new(Judge *judge);
void spark_follow(SparkJudge *spark, const Event *event);
SetPartition *spark_partition(SparkJudge *spark, TaskId task);

// sets.c
void spark_set_submitted(SparkJudge *spark, int32_t stage);
void spark_launch(SparkJudge *spark, const Event *launch);

// limits.c
void spark_count_failure(SparkJudge *spark, const Attempt *attempt, const Event *report);
void spark_check_retry(SparkJudge *spark, const Attempt *attempt);
void spark_job_ended(SparkJudge *spark, const Event *end);
