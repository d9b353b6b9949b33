// Mistakes about executors that are gone.
#include "faults/schedulers/defects/catalog.h"
#include "faults/schedulers/defects/wrapper.h"

static bool executor_is_lost(const Wrapper *wrapper, const Attempt *attempt) {
    const ExecutorView *executor = &wrapper->executors[attempt->executor];
    return executor->lost || executor->incarnation > attempt->incarnation;
}

// If the command is the retry of an attempt that went with its executor, that attempt.
static const Attempt *lost_attempt_behind(const Wrapper *wrapper, const Event *command) {
    const Attempt *latest =
        command->type == EVENT_LAUNCH ? wrapper_partition(wrapper, command->task)->latest : NULL;
    return latest && latest->state == EVENT_EXECUTOR_LOST ? latest : NULL;
}

static void drop_retry(Wrapper *wrapper, const Event *command) {
    if (!lost_attempt_behind(wrapper, command)) {
        wrapper_issue(wrapper, command);
    }
}

static void retry_on_the_dead(Wrapper *wrapper, const Event *command) {
    Event issued = *command;
    const Attempt *lost = lost_attempt_behind(wrapper, command);
    if (lost) {
        issued.executor = lost->executor;
        issued.incarnation = lost->incarnation;
    }
    wrapper_issue(wrapper, &issued);
    if (lost) {
        wrapper_partition(wrapper, command->task)->latest->marked = true;
    }
}

// The dead executor's connection was never closed, so sending to it raises no error.
static void miss_failed_launch(Wrapper *wrapper, const Event *event) {
    if (event->type != EVENT_LAUNCH_FAILED || !wrapper_attempt(wrapper, event->task)->marked) {
        wrapper_tell(wrapper, event);
    }
}

static void wait_for_an_executor(Wrapper *wrapper, const Event *command) {
    if (command->type != EVENT_JOB_ABORTED || command->reason != REASON_NO_EXECUTORS) {
        wrapper_issue(wrapper, command);
    }
}

static void trust_the_service(Wrapper *wrapper, const Event *event) {
    Event told = *event;
    if (event->type == EVENT_EXECUTOR_LOST && wrapper->setup->policy.shuffle_service) {
        told.files_lost = false;
    }
    wrapper_tell(wrapper, &told);
}

static void dismiss_news_of_the_lost(Wrapper *wrapper, const Event *command) {
    const Attempt *failed =
        command->type == EVENT_CHECK_OUTPUTS ? wrapper_attempt(wrapper, wrapper->event->copy) : NULL;
    const bool is_repeat =
        failed && wrapper->setup->policy.shuffle_service && executor_is_lost(wrapper, failed);
    (is_repeat ? wrapper_skip_check : wrapper_issue)(wrapper, command);
}

// The zombie takes the place of the partition's copy or running retry. With neither, it is marked and waits.
static void believe_zombie(Wrapper *wrapper, const Event *event) {
    Attempt *zombie = event->type == EVENT_TASK_SUCCEEDED ? wrapper_attempt(wrapper, event->task) : NULL;
    if (zombie && zombie->state == EVENT_EXECUTOR_LOST && wrapper->stages[event->task.stage].is_map) {
        const PartitionView *partition = wrapper_partition(wrapper, event->task);
        Attempt *retry = partition_live_attempt(partition, NULL);
        if (partition->registered) {
            attempt_hand_over(partition->registered, zombie);
            wrapper_issue_for(wrapper, EVENT_REGISTER, zombie);
        } else if (retry) {
            attempt_hand_over(retry, zombie);
            wrapper_issue_for(wrapper, EVENT_CANCEL_TASK, retry);
        } else {
            zombie->marked = true;
        }
    }
    wrapper_tell(wrapper, event);
}

static void let_zombie_stand_in(Wrapper *wrapper, const Event *command) {
    Attempt *latest =
        command->type == EVENT_LAUNCH ? wrapper_partition(wrapper, command->task)->latest : NULL;
    if (latest && latest->marked) {
        latest->marked = false;
        wrapper_stand_in(wrapper, latest);
    } else {
        wrapper_issue(wrapper, command);
    }
}

const Defect EXECUTOR_LOSS_DEFECTS[] = {
    {"lost-task-not-requeued", "a task whose executor dies before its report is never replaced",
     "Trino 22472", "https://github.com/trinodb/trino/pull/22472", RULE_PROGRESS, .on_command = drop_retry},
    {"dead-executor-keeps-slots", "a lost executor's task is sent to that executor again", "SPARK-27348",
     SPARK_PULL(26980), RULE_PROGRESS, .on_event = miss_failed_launch, .on_command = retry_on_the_dead},
    {"waits-without-executors", "with no executor left, a job waits for ever", "Ballista 2029",
     "https://github.com/apache/datafusion-ballista/issues/2029", RULE_PROGRESS,
     .on_command = wait_for_an_executor},
    {"service-outlives-host", "with a shuffle service, outputs are kept even when their host is lost",
     "SPARK-17370", SPARK_PULL(14931), RULE_PARENTS_FIRST, .on_event = trust_the_service},
    {"file-loss-dismissed", "news that a lost executor's files are gone is dismissed as a repeat",
     "SPARK-32003", SPARK_PULL(28848), RULE_ONE_ROUND, .on_command = dismiss_news_of_the_lost},
    {"zombie-output-accepted", "a map output reported from a lost executor is registered",
     "DAGSchedulerSuite",
     "https://github.com/apache/spark/blob/master/core/src/test/scala/org/apache/spark/scheduler/"
     "DAGSchedulerSuite.scala",
     RULE_NO_STALE, .on_event = believe_zombie, .on_command = let_zombie_stand_in},
    {0},
};
