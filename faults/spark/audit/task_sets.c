// A stage attempt takes the partitions that are missing when it is submitted.
#include "faults/spark/audit/tracker.h"

#include <inttypes.h>
#include <string.h>

// Spark 3.0 rolls back indeterminate stages and 2.4 barrier stages, before their logs mark either kind.
static bool may_roll_back_unmarked(const SparkLog *log, const LogStage *stage) {
    return !stage->determinism_known && stage->parents.count > 0 && spark_log_is_from(log, "3");
}

// The incident that had an indeterminate ancestor run again since the stage's own outputs were made.
static int32_t changed_input(const Tracker *tracker, const LogStage *logged, const TrackedStage *stage) {
    for (int32_t i = 0; i < logged->parents.count; i++) {
        const TrackedStage *parent =
            &tracker->stages.items[tracker->audit->graph_stages[logged->parents.items[i].stage]];
        const bool may_mismatch =
            logged->checksum_retry == CHECKSUM_RETRY_ON ||
            (logged->checksum_retry == CHECKSUM_RETRY_UNKNOWN && logged->parents.items[i].is_exchange);
        if ((parent->rolls_back || may_mismatch) && parent->incident != NONE &&
            parent->latest_set > stage->latest_set) {
            return parent->incident;
        }
    }
    return NONE;
}

// Spark drops a barrier stage's outputs when it fails, and keeps those of the tasks that succeed afterwards.
static void drop_before_barrier_failure(Tracker *tracker, const TrackedStage *stage) {
    for (int32_t partition = 0; stage->incident != NONE && partition < stage->partitions; partition++) {
        const int32_t task = stage->outputs[partition].registered;
        if (task != NONE && tracker->audit->tasks[task].registered_at < stage->barrier_failed_at) {
            drop_output(tracker, task, REASON_ROLLBACK, stage->incident);
        }
    }
}

static void roll_back(Tracker *tracker, int32_t set) {
    const LogTaskSet *submitted = &tracker->log->sets.items[set];
    const LogStage *logged = &tracker->log->stages.items[submitted->stage];
    TrackedStage *stage = stage_of_set(tracker, set);
    if (stage->is_map && logged->barrier && submitted->task_count < stage->partitions) {
        drop_before_barrier_failure(tracker, stage);
    }
    if (!stage->is_map || stage->set_count == 0 || submitted->task_count != stage->partitions) {
        return;
    }
    const bool unmarked = stage->missing < stage->partitions && may_roll_back_unmarked(tracker->log, logged);
    int32_t incident =
        logged->barrier && !logged->indeterminate ? NONE : changed_input(tracker, logged, stage);
    if (incident != NONE && logged->checksum_retry == CHECKSUM_RETRY_UNKNOWN && !logged->indeterminate &&
        stage->missing < stage->partitions) {
        spark_log_warn(tracker->log,
                       "stage %d ran again whole, as it does under checksum retry. Its job does not log the "
                       "session's settings, so this is counted as a rollback",
                       logged->id);
    }
    if (incident == NONE && stage->missing > 0 && (stage->rolls_back || unmarked)) {
        incident =
            stage->incident != NONE ? stage->incident : open_incident(tracker, INCIDENT_DISCARDED, NONE, "");
        if (!stage->rolls_back) {
            spark_log_warn(
                tracker->log,
                "cannot tell why stage %d ran again whole: Spark does that to an indeterminate stage, "
                "which logs before 3.2 do not mark. It is counted as a rollback",
                logged->id);
        }
    }
    if (incident == NONE) {
        return;
    }
    stage->rolls_back = true;
    stage->rolled_back_at = set;
    stage->incident = incident;
    for (int32_t partition = 0; partition < stage->partitions; partition++) {
        if (stage->outputs[partition].registered != NONE) {
            drop_output(tracker, stage->outputs[partition].registered, REASON_ROLLBACK, incident);
        }
    }
}

// How well a partition would account for one of a task set's tasks: 0 is best.
static int rank_as_task(const Tracker *tracker, const Output *output) {
    if (output->registered != NONE) {
        return 2;
    }
    return output->last_success != NONE && !tracker->audit->tasks[output->last_success].unusable;
}

// Before Spark 3.3 a task has only its index among the missing partitions. If the set is not as large as we
// make that list, the count of reruns is still right, but which partitions they were cannot be told.
static void infer_partitions(Tracker *tracker, int32_t set) {
    enum {
        RANKS = 3
    };
    const TrackedStage *stage = stage_of_set(tracker, set);
    TrackedSet *tracked = &tracker->sets[set];
    const int32_t wanted = tracker->log->sets.items[set].task_count;
    if (wanted <= 0 || wanted >= stage->partitions || tracked->tasks.count == 0 ||
        tracker->log->tasks.items[tracked->tasks.items[0]].partition != NONE) {
        return;
    }
    for (int rank = 0; rank < RANKS; rank++) {
        for (int32_t partition = 0; partition < stage->partitions && tracked->partitions.count < wanted;
             partition++) {
            if (rank_as_task(tracker, &stage->outputs[partition]) == rank) {
                *ARENA_PUSH(tracker->arena, tracked->partitions) = partition;
            }
        }
    }
    sort_indexes(tracked->partitions.items, wanted);
    tracked->unsure |= wanted != stage->missing;
    if (wanted != stage->missing) {
        const LogTaskSet *submitted = &tracker->log->sets.items[set];
        spark_log_warn(
            tracker->log,
            "cannot tell which partitions attempt %d of stage %d ran: it has %d tasks where %d outputs "
            "were missing, and logs before Spark 3.3 do not name them",
            submitted->attempt, tracker->log->stages.items[submitted->stage].id, wanted, stage->missing);
    }
}

void submit_task_set(Tracker *tracker, int32_t set) {
    const int32_t logged = tracker->log->sets.items[set].stage;
    resolve_lookalike(tracker, set);
    roll_back(tracker, set);
    infer_partitions(tracker, set);
    TrackedStage *stage = stage_of_set(tracker, set);
    tracker->sets[set].epoch = tracker->epoch;
    tracker->uses[logged].latest_set = stage->latest_set = set;
    stage->submitted_as = logged;
    Event *event = emit(tracker, EVENT_STAGE_STARTED);
    event->task.stage = tracker->audit->graph_stages[logged];
    event->number = ++stage->set_count;
}

// An executor that missed its heartbeats may be given work again before it is killed.
static void revive_executor(Tracker *tracker, int32_t executor) {
    TrackedExecutor *state = &tracker->executors[executor];
    if (state->lost && !state->removed && state->last_alive > tracker->record) {
        state->lost = state->files_lost = state->died = state->files_died = false;
        state->incarnation++;
        emit_about_executor(tracker, EVENT_EXECUTOR_ADDED, executor);
    }
}

// Spark drops events under load. A retry of a task that never ends shows that its failure was among them.
static void check_for_dropped_end(Tracker *tracker, int32_t earlier, int32_t retry) {
    const LogTask *tasks = tracker->log->tasks.items;
    if (earlier != NONE && tasks[earlier].ending == ENDING_NONE && tasks[earlier].set == tasks[retry].set &&
        !tasks[retry].speculative && !tracker->executors[tasks[earlier].executor].lost &&
        !tracker->log->has_gaps) {
        spark_log_note_gap(tracker->log, tracker->audit->tasks[earlier].started_at);
        spark_log_warn(tracker->log, "events are missing: task %" PRId64 " is retried, but never ends",
                       tasks[earlier].id);
    }
}

void start_task(Tracker *tracker, int32_t task) {
    const LogTask *logged = &tracker->log->tasks.items[task];
    const TrackedSet *set = &tracker->sets[logged->set];
    const int32_t stage = tracker->audit->graph_stages[tracker->log->sets.items[logged->set].stage];
    int32_t partition = logged->partition;
    if (partition == NONE) {
        partition =
            logged->index < set->partitions.count ? set->partitions.items[logged->index] : logged->index;
    }
    revive_executor(tracker, logged->executor);
    Output *output = &tracker->stages.items[stage].outputs[partition];
    check_for_dropped_end(tracker, output->last_launch, task);
    output->last_launch = task;
    const bool is_wanted = output->registered == NONE || output->discarded != CAUSE_FIRST;
    AuditTask *known = &tracker->audit->tasks[task];
    *known = (AuditTask){.id = {stage, partition, output->launches++},
                         .incarnation = tracker->executors[logged->executor].incarnation,
                         .holder = logged->executor,
                         .previous = output->last_success,
                         .cause = output->discarded,
                         .launched_for = is_wanted ? output->incident : NONE,
                         .failed_by = NONE,
                         .started_at = tracker->record,
                         .registered_at = NONE,
                         .partition_unsure = set->unsure};
    emit_about_task(tracker, EVENT_LAUNCH, task)->speculative = logged->speculative;
}

// A take asks for some partitions only, and the log shows which by running them.
IndexList job_partitions(const Tracker *tracker, const LogJob *job) {
    IndexList wanted = {0};
    const int32_t set = tracker->uses[job->final_stage].first_set;
    if (set == NONE || stage_of_set(tracker, set)->is_map ||
        tracker->log->sets.items[set].task_count >= stage_of_set(tracker, set)->partitions) {
        return wanted;
    }
    const IndexList *tasks = &tracker->sets[set].tasks;
    g_autofree bool *listed = g_new0(bool, stage_of_set(tracker, set)->partitions);
    for (int32_t i = 0; i < tasks->count; i++) {
        const LogTask *task = &tracker->log->tasks.items[tasks->items[i]];
        listed[task->partition != NONE ? task->partition : task->index] = true;
    }
    for (int32_t partition = 0; partition < stage_of_set(tracker, set)->partitions; partition++) {
        if (listed[partition]) {
            *ARENA_PUSH(tracker->audit->trace->arena, wanted) = partition;
        }
    }
    return wanted;
}
