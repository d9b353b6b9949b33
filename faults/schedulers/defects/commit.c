// Mistakes in counting a result, or committing its file, exactly once.
#include "faults/schedulers/defects/catalog.h"
#include "faults/schedulers/defects/wrapper.h"

static void count_every_success(Wrapper *wrapper, const Event *event) {
    if (event->type == EVENT_TASK_SUCCEEDED && wrapper->stages[event->task.stage].job_running &&
        wrapper_partition(wrapper, event->task)->registered) {
        Attempt *counted = wrapper_partition(wrapper, event->task)->registered;
        Attempt *repeat = wrapper_attempt(wrapper, event->task);
        attempt_hand_over(counted, repeat);
        wrapper_issue_for(wrapper, EVENT_REGISTER, repeat);
    }
    wrapper_tell(wrapper, event);
}

static void take_any_writer_for_the_holder(Wrapper *wrapper, const Event *command) {
    Event issued = *command;
    issued.granted |= command->type == EVENT_COMMIT_REPLY && wrapper->was_live;
    wrapper_issue(wrapper, &issued);
}

// A marked attempt has been granted the right; a marked partition's right is taken for good.
static void refuse_second_request(Wrapper *wrapper, const Event *command) {
    Event issued = *command;
    if (command->type == EVENT_COMMIT_REPLY && command->granted) {
        PartitionView *partition = wrapper_partition(wrapper, command->task);
        Attempt *asker = wrapper_attempt(wrapper, command->task);
        partition->marked |= asker->marked;
        asker->marked = true;
        issued.granted = !partition->marked;
    }
    wrapper_issue(wrapper, &issued);
}

// A marked partition's right is held by a zombie, whose end is never heard of. A marked attempt is a holder.
static void grant_to_zombie(Wrapper *wrapper, const Event *command) {
    Event issued = *command;
    if (command->type == EVENT_COMMIT_REPLY) {
        PartitionView *partition = wrapper_partition(wrapper, command->task);
        Attempt *asker = wrapper_attempt(wrapper, command->task);
        const Attempt *retry = partition_live_attempt(partition, NULL);
        const bool is_free = !partition->marked && !partition->registered && !(retry && retry->marked);
        if (asker->state == EVENT_EXECUTOR_LOST && is_free) {
            partition->marked = issued.granted = true;
        } else {
            issued.granted &= !partition->marked;
        }
        asker->marked = issued.granted;
    }
    wrapper_issue(wrapper, &issued);
}

const Defect COMMIT_DEFECTS[] = {
    {"success-counted-twice", "every success of a result partition is counted", "SPARK-22681",
     SPARK_PULL(19877), RULE_COMMIT_ONCE, .on_event = count_every_success},
    {"writers-share-an-identity", "two attempts at a partition both pass for the holder of its commit right",
     "SPARK-24589", SPARK_PULL(21577), RULE_COMMIT_ONCE, .on_command = take_any_writer_for_the_holder},
    {"repeat-request-refused", "the holder of a commit right is refused when it asks again, and keeps it",
     "SPARK-18113", SPARK_PULL(16503), RULE_COMMIT_ONCE, .on_command = refuse_second_request},
    {"zombie-may-commit", "an attempt written off with its executor still gets the commit right",
     "SPARK-19631", SPARK_PULL(16959), RULE_COMMIT_ONCE, .on_command = grant_to_zombie},
    {0},
};
