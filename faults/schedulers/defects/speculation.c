// Mistakes that take two copies of a task to show.
#include "faults/schedulers/defects/catalog.h"
#include "faults/schedulers/defects/wrapper.h"

// If the event is such a report from a live attempt, the other copy that is still running.
static Attempt *surviving_twin(const Wrapper *wrapper, const Event *event, EventType report) {
    return event->type == report && wrapper->was_live
               ? partition_live_attempt(wrapper_partition(wrapper, event->task), NULL)
               : NULL;
}

static void rerun_parent_at_once(Wrapper *wrapper, const Event *event) {
    const bool has_twin = surviving_twin(wrapper, event, EVENT_FETCH_FAILED);
    wrapper_tell(wrapper, event);
    if (has_twin) {
        EACH_PARTITION (partition, &wrapper->stages[event->copy.stage]) {
            if (partition->latest && !partition_live_attempt(partition, NULL)) {
                wrapper_launch_again(wrapper, partition->latest);
            }
        }
    }
}

// The first copy that a task of the dataset fetches, or NULL.
static const Attempt *first_input(const Wrapper *wrapper, int32_t index) {
    const GraphDataset *dataset = &wrapper->setup->graph.datasets[index];
    while (dataset->dependency_count > 0 && dataset->dependencies[0].kind != DEPENDENCY_SHUFFLE) {
        dataset = &wrapper->setup->graph.datasets[dataset->dependencies[0].parent];
    }
    const StageView *parent =
        dataset->dependency_count > 0 ? &wrapper->stages[dataset->dependencies[0].stage] : NULL;
    return parent && parent->partition_count > 0 ? parent->partitions[0].registered : NULL;
}

static void report_kill_as_loss(Wrapper *wrapper, const Event *event) {
    const Attempt *loser = surviving_twin(wrapper, event, EVENT_TASK_SUCCEEDED);
    const Attempt *input =
        loser ? first_input(wrapper, wrapper->setup->graph.stages[event->task.stage].dataset) : NULL;
    if (input) {
        wrapper_issue_for(wrapper, EVENT_CANCEL_TASK, loser);
        wrapper_tell(wrapper, &(Event){.type = EVENT_FETCH_FAILED, .task = loser->task, .copy = input->task});
    }
    wrapper_tell(wrapper, event);
}

// A stage is marked from a failure of one copy until it next launches something.
static void mark_idle_resubmission(Wrapper *wrapper, const Event *event) {
    if (surviving_twin(wrapper, event, EVENT_FETCH_FAILED)) {
        wrapper->stages[event->task.stage].marked = true;
    }
    wrapper_tell(wrapper, event);
}

static void keep_job_waiting(Wrapper *wrapper, const Event *command) {
    if (command->type == EVENT_LAUNCH) {
        wrapper->stages[command->task.stage].marked = false;
    }
    if (command->type != EVENT_JOB_SUCCEEDED || !wrapper->stages[command->task.stage].marked) {
        wrapper_issue(wrapper, command);
    }
}

static void carry_on_repairs(Wrapper *wrapper) {
    for (int32_t stage = 0; stage < wrapper->setup->graph.stage_count; stage++) {
        EACH_PARTITION (partition, &wrapper->stages[stage]) {
            if (partition->marked) {
                partition->marked = false;
                wrapper_launch_again(wrapper, partition->latest);
            }
        }
    }
}

// A marked partition is queued for repair.
static void leave_repair_queued(Wrapper *wrapper, const Event *command) {
    wrapper_issue(wrapper, command);
    if (command->type == EVENT_UNREGISTER || command->type == EVENT_LAUNCH) {
        wrapper_partition(wrapper, command->task)->marked =
            command->type == EVENT_UNREGISTER &&
            (command->reason == REASON_FETCH_FAILED || command->reason == REASON_FOUND_MISSING);
    } else if (command->type == EVENT_JOB_SUCCEEDED) {
        carry_on_repairs(wrapper);
    }
}

// A stage is marked once a copy has outlasted it, and a partition once that old attempt has promised a rerun.
static void leave_rerun_to_old_attempt(Wrapper *wrapper, const Event *command) {
    if (command->type == EVENT_LAUNCH && wrapper_partition(wrapper, command->task)->marked) {
        return;
    }
    wrapper_issue(wrapper, command);
    if (command->type == EVENT_UNREGISTER) {
        wrapper_partition(wrapper, command->task)->marked =
            command->reason == REASON_EXECUTOR_LOST && wrapper->stages[command->task.stage].marked;
    }
}

static void mark_leftover_twin(Wrapper *wrapper, const Event *event) {
    const bool has_twin = surviving_twin(wrapper, event, EVENT_TASK_SUCCEEDED);
    wrapper_tell(wrapper, event);
    if (has_twin && stage_is_complete(&wrapper->stages[event->task.stage])) {
        wrapper->stages[event->task.stage].marked = true;
    }
}

const Defect SPECULATION_DEFECTS[] = {
    {"twin-failure-reruns-parent", "one attempt's fetch failure reruns the parent while another runs on",
     "CELEBORN-1720", CELEBORN_PULL(2921), RULE_ONLY_NEEDED, .on_event = rerun_parent_at_once},
    {"killed-read-is-a-loss", "the read of an attempt that was killed for losing is reported as lost data",
     "CELEBORN-1838", CELEBORN_PULL(3070), RULE_ONLY_MISSING, .on_event = report_kill_as_loss},
    {"job-not-notified", "a resubmitted stage with nothing left to run does not end its job", "SPARK-23948",
     SPARK_PULL(21019), RULE_PROGRESS, .on_event = mark_idle_resubmission, .on_command = keep_job_waiting},
    {"repair-outlives-job", "a repair goes ahead after the job that wanted it has finished", "SPARK-30388",
     SPARK_PULL(27050), RULE_ONLY_NEEDED, .on_command = leave_repair_queued},
    {"leftover-twin-blocks-rerun",
     "a stage attempt kept alive by a speculative attempt promises reruns it never starts", "SPARK-13931",
     SPARK_PULL(16855), RULE_PROGRESS, .on_event = mark_leftover_twin,
     .on_command = leave_rerun_to_old_attempt},
    {0},
};
