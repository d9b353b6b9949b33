// Which successes Spark registers, and which it ignores or drops.
#include "faults/spark/audit/tracker.h"

// Notes what the partition's next launch is owed to.
static void give_up_on(Tracker *tracker, int32_t task, Cause cause, int32_t incident) {
    Output *output = output_of(tracker, task);
    output->discarded = cause;
    output->incident = incident;
    *ARENA_PUSH(tracker->audit->trace->arena, tracker->audit->incidents.items[incident].dropped) = task;
}

static void discard(Tracker *tracker, int32_t task, Cause cause, int32_t incident) {
    if (output_of(tracker, task)->registered == NONE) {
        give_up_on(tracker, task, cause, incident);
    }
}

static void register_output(Tracker *tracker, int32_t task) {
    const LogTask *logged = &tracker->log->tasks.items[task];
    TrackedStage *stage = stage_of_set(tracker, logged->set);
    Output *output = output_of(tracker, task);
    stage->missing -= output->registered == NONE;
    output->registered = task;
    output->discarded = CAUSE_FIRST;
    tracker->audit->tasks[task].registered_at = tracker->record;
    emit_about_task(tracker, EVENT_REGISTER, task);
    if (stage->is_map) {
        *ARENA_PUSH(tracker->arena, tracker->executors[logged->executor].held) = task;
    }
}

// The first result for a partition wins, and the last map output that Spark has no reason to distrust.
void accept_success(Tracker *tracker, int32_t task) {
    const LogTask *logged = &tracker->log->tasks.items[task];
    TrackedStage *stage = stage_of_set(tracker, logged->set);
    const TrackedExecutor *executor = &tracker->executors[logged->executor];
    Output *output = output_of(tracker, task);
    Event *event = emit_about_task(tracker, EVENT_TASK_SUCCEEDED, task);
    event->metrics = logged->metrics;
    event->digest = logged->digest;
    count_written(tracker, task);
    stage->ever_succeeded += output->last_success == NONE;
    output->last_success = task;
    const bool job_ended = tracker->uses[tracker->log->sets.items[logged->set].stage].running_jobs == 0;
    if (!stage->is_map) {
        if (!job_ended && output->registered == NONE) {
            register_output(tracker, task);
        }
    } else if (job_ended) {
        discard(tracker, task, CAUSE_ROLLBACK, stage_incident(tracker, INCIDENT_DISCARDED, task));
    } else if (logged->set < stage->rolled_back_at) {
        discard(tracker, task, CAUSE_ROLLBACK, stage->incident);
    } else if (executor->lost || tracker->sets[logged->set].epoch <= executor->failure_epoch) {
        discard(tracker, task, executor->died ? CAUSE_LOST : CAUSE_COLLATERAL, executor->incident);
    } else {
        register_output(tracker, task);
    }
}

void move_output(Tracker *tracker, int32_t task, int32_t executor) {
    tracker->audit->tasks[task].holder = executor;
    *ARENA_PUSH(tracker->arena, tracker->executors[executor].held) = task;
    emit_about_executor(tracker, EVENT_OUTPUT_MOVED, executor)->copy = tracker->audit->tasks[task].id;
}

void drop_output(Tracker *tracker, int32_t task, Reason reason, int32_t incident) {
    Output *output = output_of(tracker, task);
    if (output->registered != task) {
        return;
    }
    TrackedStage *stage = stage_of_set(tracker, tracker->log->tasks.items[task].set);
    stage->missing++;
    stage->incident = incident;
    output->registered = NONE;
    emit_about_task(tracker, EVENT_UNREGISTER, task)->reason = reason;
    give_up_on(tracker, task, CAUSE_FIRST, incident);
}

void requeue_output(Tracker *tracker, int32_t task, int32_t incident) {
    give_up_on(tracker, task, CAUSE_COLLATERAL, incident);
}

void presume_dropped(Tracker *tracker, int32_t task, Cause cause, int32_t incident) {
    Output *output = output_of(tracker, task);
    if (output->registered != task) {
        return;
    }
    Event *destroyed = emit(tracker, EVENT_OUTPUT_DESTROYED);
    destroyed->copy = tracker->audit->tasks[task].id;
    destroyed->reason = REASON_DELETED;
    drop_output(tracker, task, REASON_FOUND_MISSING, incident);
    output->discarded = cause;
}
