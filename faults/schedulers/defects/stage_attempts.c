// Mistakes in starting, counting and ending the attempts of a stage.
#include "faults/schedulers/defects/catalog.h"
#include "faults/schedulers/defects/wrapper.h"

static bool is_live_fetch_failure(const Wrapper *wrapper, const Event *event) {
    return event->type == EVENT_FETCH_FAILED && wrapper->was_live;
}

// A stage is marked from a fetch failure until its next attempt. Its stragglers, the attempts that were
// running at the failure, are marked too.
static void mark_failed_stage(Wrapper *wrapper, const Event *event) {
    if (is_live_fetch_failure(wrapper, event)) {
        StageView *stage = &wrapper->stages[event->task.stage];
        stage->marked = true;
        EACH_PARTITION (partition, stage) {
            Attempt *straggler = partition_live_attempt(partition, NULL);
            if (straggler) {
                straggler->marked = true;
            }
        }
    }
    wrapper_tell(wrapper, event);
}

// Issues the command. If it opens a failed stage's next attempt, that attempt also takes in whatever `extra`
// picks from each partition.
static void widen_retry(Wrapper *wrapper, const Event *command, Attempt *(*extra)(const PartitionView *)) {
    wrapper_issue(wrapper, command);
    if (command->type != EVENT_LAUNCH || !wrapper->stages[command->task.stage].marked) {
        return;
    }
    StageView *stage = &wrapper->stages[command->task.stage];
    stage->marked = false;
    EACH_PARTITION (partition, stage) {
        Attempt *attempt = extra(partition);
        if (attempt) {
            attempt->marked = false;
            wrapper_launch_again(wrapper, attempt);
        }
    }
}

static Attempt *finished_attempt(const PartitionView *partition) {
    return partition->registered;
}

static Attempt *finished_straggler(const PartitionView *partition) {
    return partition->registered && partition->registered->marked ? partition->registered : NULL;
}

static Attempt *running_straggler(const PartitionView *partition) {
    Attempt *live = partition_live_attempt(partition, NULL);
    return live && live->marked ? live : NULL;
}

static void retry_finished_partitions(Wrapper *wrapper, const Event *command) {
    widen_retry(wrapper, command, finished_attempt);
}

static void retry_finished_stragglers(Wrapper *wrapper, const Event *command) {
    widen_retry(wrapper, command, finished_straggler);
}

static void retry_running_stragglers(Wrapper *wrapper, const Event *command) {
    widen_retry(wrapper, command, running_straggler);
}

// A marked partition is on the list of finished ones, which is kept until the stage completes.
static void skip_once_finished(Wrapper *wrapper, const Event *command) {
    if (command->type == EVENT_LAUNCH && wrapper->stages[command->task.stage].marked &&
        wrapper_partition(wrapper, command->task)->marked) {
        return;
    }
    wrapper_issue(wrapper, command);
    if (command->type == EVENT_REGISTER && wrapper->stages[command->task.stage].is_map) {
        StageView *stage = &wrapper->stages[command->task.stage];
        wrapper_partition(wrapper, command->task)->marked = true;
        if (stage_is_complete(stage)) {
            stage->marked = false;
            EACH_PARTITION (partition, stage) {
                partition->marked = false;
            }
        }
    }
}

// The tally is of successes that still count although their outputs are gone. When they make up the number,
// the tasks still running are marked, and passed off as done.
static void count_successes(Wrapper *wrapper, const Event *command) {
    if (command->type == EVENT_REGISTER && wrapper_attempt(wrapper, command->task)->marked) {
        return;
    }
    wrapper_issue(wrapper, command);
    if (command->type != EVENT_REGISTER && command->type != EVENT_UNREGISTER) {
        return;
    }
    StageView *stage = &wrapper->stages[command->task.stage];
    if (command->type == EVENT_UNREGISTER) {
        stage->tally += stage->is_map && stage->live_count > 0;
    } else if (stage->tally > 0 && stage->registered_count + stage->tally >= stage->partition_count) {
        stage->tally = 0;
        EACH_PARTITION (partition, stage) {
            Attempt *running = partition->registered ? NULL : partition_live_attempt(partition, NULL);
            if (running) {
                running->marked = true;
                wrapper_tell_of(wrapper, EVENT_TASK_SUCCEEDED, running);
            }
        }
    }
}

static void publish_late(Wrapper *wrapper, const Event *event) {
    Event told = *event;
    if (event->type == EVENT_TASK_SUCCEEDED && wrapper->was_live &&
        wrapper_attempt(wrapper, event->task)->marked) {
        wrapper_issue_for(wrapper, EVENT_REGISTER, wrapper_attempt(wrapper, event->task));
    } else if (event->type == EVENT_FETCH_FAILED && event->copy.attempt == NONE) {
        // The real scheduler will only repair a copy that it is given the name of.
        const Attempt *latest = wrapper_partition(wrapper, event->copy)->latest;
        told.copy = latest ? latest->task : told.copy;
    }
    wrapper_tell(wrapper, &told);
}

static void lift_stage_limit(Setup *setup, G_GNUC_UNUSED Arena *arena) {
    setup->policy.max_stage_attempts = INT32_MAX;
}

static void charge_each_failure(Wrapper *wrapper, const Event *event) {
    if (is_live_fetch_failure(wrapper, event) &&
        ++wrapper->stages[event->task.stage].tally >= wrapper->setup->policy.max_stage_attempts) {
        wrapper->stages[event->task.stage].tally = 0;
        wrapper_abort_jobs(wrapper, REASON_STAGE_ATTEMPTS, "a stage has had too many fetch failures");
    }
    wrapper_tell(wrapper, event);
    if (event->type == EVENT_TASK_SUCCEEDED && stage_is_complete(&wrapper->stages[event->task.stage])) {
        wrapper->stages[event->task.stage].tally = 0;
    }
}

static void mark_stage_abort(Wrapper *wrapper, const Event *command) {
    wrapper->marked |= command->type == EVENT_JOB_ABORTED && command->reason == REASON_STAGE_ATTEMPTS;
    wrapper_issue(wrapper, command);
}

static void never_resubmit_again(Wrapper *wrapper, const Event *event) {
    if (!wrapper->marked || event->type != EVENT_FETCH_FAILED) {
        wrapper_tell(wrapper, event);
    }
}

const Defect STAGE_ATTEMPT_DEFECTS[] = {
    {"rerun-finished-reducers", "a stage's retry takes in the partitions that had finished", "Ballista 184",
     "https://github.com/apache/datafusion-ballista/pull/184", RULE_ONLY_MISSING,
     .on_event = mark_failed_stage, .on_command = retry_finished_partitions},
    {"straggler-success-forgotten", "a stage's retry is not told what the last attempt's stragglers finished",
     "SPARK-23433", SPARK_PULL(21131), RULE_ONLY_MISSING, .on_event = mark_failed_stage,
     .on_command = retry_finished_stragglers},
    {"relaunch-running-tasks", "a stage's retry takes in the partitions that are still running",
     "SPARK-14649", SPARK_PULL(17297), RULE_NO_DUPLICATE, .on_event = mark_failed_stage,
     .on_command = retry_running_stragglers},
    {"finished-list-never-shrinks", "a stage's retry skips a finished partition whose output was lost since",
     "SPARK-25250", SPARK_PULL(24359), RULE_PROGRESS, .on_event = mark_failed_stage,
     .on_command = skip_once_finished},
    {"child-starts-early", "a stage counts successful tasks and not finished partitions", "SPARK-5259",
     SPARK_PULL(7699), RULE_PARENTS_FIRST, .on_event = publish_late, .on_command = count_successes},
    {"endless-stage-retries", "stage attempts have no limit", "SPARK-5945", SPARK_PULL(5636), RULE_PROGRESS,
     .edit_setup = lift_stage_limit},
    {"every-failure-is-an-attempt", "each fetch failure of one stage attempt counts against the limit",
     "SPARK-5945", SPARK_PULL(5636), RULE_PROGRESS, .on_event = charge_each_failure},
    {"abort-blocks-resubmit", "once a stage has aborted, no stage is ever resubmitted", "SPARK-17644",
     SPARK_PULL(15213), RULE_PROGRESS, .on_event = never_resubmit_again, .on_command = mark_stage_abort},
    {0},
};
