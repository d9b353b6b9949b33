// Mistakes about indeterminate outputs.
#include "faults/schedulers/defects/catalog.h"
#include "faults/schedulers/defects/wrapper.h"

static bool is_rollback(const Event *command) {
    return command->type == EVENT_UNREGISTER && command->reason == REASON_ROLLBACK;
}

static void trust_datasets(Setup *setup, Arena *arena, bool only_order_sensitive) {
    Graph *graph = &setup->graph;
    GraphDataset *datasets =
        arena_copy(arena, graph->datasets, sizeof *datasets * (size_t)graph->dataset_count);
    for (int32_t i = 0; i < graph->dataset_count; i++) {
        datasets[i].declared_indeterminate &= only_order_sensitive && !datasets[i].order_sensitive;
    }
    graph->datasets = datasets;
}

static void trust_every_dataset(Setup *setup, Arena *arena) {
    trust_datasets(setup, arena, false);
}

static void trust_positions(Setup *setup, Arena *arena) {
    trust_datasets(setup, arena, true);
}

static void ignore_checksums(Setup *setup, G_GNUC_UNUSED Arena *arena) {
    setup->policy.checksums = false;
}

static void keep_finished_results(Wrapper *wrapper, const Event *command) {
    const bool concerns_result =
        (is_rollback(command) || command->type == EVENT_LAUNCH || command->type == EVENT_REGISTER) &&
        !wrapper->stages[command->task.stage].is_map;
    Attempt *kept = concerns_result ? wrapper_partition(wrapper, command->task)->registered : NULL;
    if (!kept) {
        wrapper_issue(wrapper, command);
    } else if (command->type == EVENT_LAUNCH) {
        wrapper_stand_in(wrapper, kept);
    }
}

static void give_up_on_rollback(Wrapper *wrapper, const Event *command) {
    wrapper_issue(wrapper, command);
    if (is_rollback(command) && wrapper->stages[command->task.stage].is_map) {
        wrapper_abort_jobs(wrapper, REASON_ROLLBACK, "a partly finished map stage cannot be rolled back");
    }
}

// A success cancels attempts of another stage in two cases: a rollback, and the end of a job.
static bool cancels_for_rollback(const Wrapper *wrapper, const Event *command) {
    const Event *cause = wrapper->event;
    return command->type == EVENT_CANCEL_TASK && cause->type == EVENT_TASK_SUCCEEDED &&
           wrapper->stages[cause->task.stage].is_map && cause->task.stage != command->task.stage;
}

static void spare_straggler(Wrapper *wrapper, const Event *command) {
    if (cancels_for_rollback(wrapper, command)) {
        wrapper_attempt(wrapper, command->task)->marked = true;
        return;
    }
    Attempt *latest =
        command->type == EVENT_LAUNCH ? wrapper_partition(wrapper, command->task)->latest : NULL;
    if (latest && latest->marked &&
        (latest->state == EVENT_LAUNCH || latest->state == EVENT_TASK_SUCCEEDED)) {
        latest->marked = false;
        wrapper_stand_in(wrapper, latest);
    } else {
        wrapper_issue(wrapper, command);
    }
}

const Defect ROLLBACK_DEFECTS[] = {
    {"no-rollback", "only the lost partition of an indeterminate stage is redone", "SPARK-23207",
     SPARK_PULL(20393), RULE_ONE_VERSION, .edit_setup = trust_every_dataset},
    {"round-robin-trusted", "rows dealt out by position after a shuffle are taken to fall the same way again",
     "Comet 5449", "https://github.com/apache/datafusion-comet/pull/5449", RULE_ONE_VERSION,
     .edit_setup = trust_positions},
    {"checksum-ignored",
     "a rerun with another checksum rolls nothing back unless it was declared indeterminate", "Spark 53274",
     SPARK_PULL(53274), RULE_ONE_VERSION, .edit_setup = ignore_checksums},
    {"rollback-keeps-results", "a rollback leaves finished result partitions in place", "SPARK-23243",
     SPARK_PULL(22112), RULE_SAME_RESULT, .on_command = keep_finished_results},
    {"abort-instead-of-rollback", "a job aborts where a map stage would have to be rolled back",
     "SPARK-25341", SPARK_PULL(24892), RULE_PROGRESS, .on_command = give_up_on_rollback},
    {"straggler-survives-rollback", "a task that read the old input is accepted after a rollback",
     "SPARK-45182", SPARK_PULL(42950), RULE_NO_STALE, .on_command = spare_straggler},
    {0},
};
