// Mistakes about what a fetch failure calls for.
#include "faults/schedulers/defects/catalog.h"
#include "faults/schedulers/defects/wrapper.h"

static void condemn_every_output(Wrapper *wrapper, const Event *event) {
    Event told = *event;
    if (event->type == EVENT_OUTPUTS_CHECKED) {
        const StageView *stage = &wrapper->stages[event->task.stage];
        TaskId *copies = ARENA_NEW(wrapper->arena, TaskId, stage->registered_count);
        told.copies = copies;
        told.count = 0;
        EACH_PARTITION (partition, stage) {
            if (partition->registered) {
                copies[told.count++] = partition->registered->task;
            }
        }
    }
    wrapper_tell(wrapper, &told);
}

static void never_check(Wrapper *wrapper, const Event *command) {
    (command->type == EVENT_CHECK_OUTPUTS ? wrapper_skip_check : wrapper_issue)(wrapper, command);
}

static void forget_cached_blocks(Wrapper *wrapper, const Event *event) {
    Event told = *event;
    if (event->type == EVENT_TASK_SUCCEEDED) {
        told.count = 0;
    }
    wrapper_tell(wrapper, &told);
}

static void rewrap_fetch_failure(Wrapper *wrapper, const Event *event) {
    Event told = *event;
    if (event->type == EVENT_FETCH_FAILED) {
        told.type = EVENT_TASK_FAILED;
        told.reason = REASON_ERROR;
    }
    wrapper_tell(wrapper, &told);
}

static void blame_the_current_copy(Wrapper *wrapper, const Event *event) {
    Event told = *event;
    if (event->type == EVENT_FETCH_FAILED && wrapper_partition(wrapper, event->copy)->registered) {
        told.copy = wrapper_partition(wrapper, event->copy)->registered->task;
    }
    wrapper_tell(wrapper, &told);
}

const Defect REPAIR_DEFECTS[] = {
    {"resubmit-whole-stage", "a fetch failure reruns every partition of the parent stage", "CELEBORN-955",
     CELEBORN_PULL(1924), RULE_ONLY_MISSING, .on_event = condemn_every_output},
    {"one-output-a-round", "only the output named in a fetch failure is repaired", "FLINK-13055",
     "https://github.com/apache/flink/pull/9165", RULE_ONE_ROUND, .on_command = never_check},
    {"ignore-cache", "lineage is followed past cached partitions", "SPARK-7826", SPARK_PULL(6352),
     RULE_ONLY_NEEDED, .on_event = forget_cached_blocks},
    {"wrapped-fetch-failure", "a fetch failure passes for a task failure, so nothing is repaired",
     "SPARK-19276", SPARK_PULL(16639), RULE_PARENTS_FIRST, .on_event = rewrap_fetch_failure},
    {"stale-fetch-failure", "a late fetch failure is held against the copy that replaced the lost one",
     "SPARK-8103", SPARK_PULL(6750), RULE_ONLY_MISSING, .on_event = blame_the_current_copy},
    {0},
};
