// Brings the picture up to date with each event, and calls on the rules that the event concerns.
#include "faults/oracle/follow.h"

#include "faults/oracle/rules/rules.h"

static void read_inputs(Judge *judge, Attempt *attempt) {
    if (judge->any_indeterminate) {
        const Reach *lineage =
            judge_reach(judge, attempt->stage, attempt->record->task.partition, WALK_THROUGH_CACHES);
        attempt->indeterminate = lineage->indeterminate;
        attempt->declared_indeterminate = lineage->declared_indeterminate;
        for (int32_t i = 0; i < lineage->shuffles.count; i++) {
            lineage->shuffles.items[i]->last_read_at = judge->now;
        }
    }
    const Reach *inputs = judge_inputs(judge, attempt, NULL);
    only_needed_inputs(judge, attempt, inputs);
    parents_first_inputs(judge, attempt, inputs);
    one_round_inputs(judge, attempt, inputs);
}

static void on_launch(Judge *judge, const Event *event) {
    Attempt *attempt = judge_add_attempt(judge, event);
    no_duplicate_launch(judge, attempt);
    const bool permitted = only_missing_launch(judge, attempt);
    only_needed_launch(judge, attempt, !permitted);
    read_inputs(judge, attempt);
    progress_launch(judge, attempt);
    if (!happened(attempt->process->known_lost_at)) {
        attempt->live = true;
        attempt->partition->live++;
        judge_stop_waiting(judge, attempt->stage, attempt->partition);
    }
}

// The success of a live attempt makes its partition done, whatever the scheduler goes on to do with it.
static void on_success(Judge *judge, Attempt *attempt, const Event *event) {
    note_first(&attempt->succeeded_at, judge->now);
    if (!attempt->live) {
        return;
    }
    judge_add_blocks(judge, attempt, event);
    Partition *partition = attempt->partition;
    const bool has_a_use = is_map(attempt->stage) || attempt->stage->job.running;
    if (has_a_use && !partition->standing && !happened(attempt->known_lost_at)) {
        judge_set_copies(judge, attempt->stage, partition, partition->registered, attempt);
    }
}

static void on_fetch_failed(Judge *judge, const Attempt *reader, const Event *event) {
    Attempt *copy = judge_find(judge, event->copy);
    if (!copy || !is_map(copy->stage)) {
        return;
    }
    only_missing_fetch_failed(judge, reader, copy);
    if (!reader->live) {
        return;
    }
    if (copy->partition->registered == copy) {
        progress_charge(judge, reader);
        if (judge->policy->recovery == RECOVERY_PRECISE) {
            one_round_handled(judge, copy->stage, judge->now);
        } else {
            only_missing_widen_loss(judge, copy);
        }
    }
    judge_give_up(judge, copy);
}

static void on_report(Judge *judge, const Event *event) {
    Attempt *attempt = judge_find(judge, event->task);
    if (!attempt) {
        return;
    }
    if (event->type == EVENT_TASK_SUCCEEDED) {
        on_success(judge, attempt, event);
    } else if (event->type == EVENT_FETCH_FAILED) {
        on_fetch_failed(judge, attempt, event);
    } else if (event->type == EVENT_CACHE_MISSED) {
        judge_miss_blocks(judge, attempt, event);
    } else if (event->type == EVENT_TASK_FAILED && attempt->live) {
        progress_task_failed(judge, attempt, event->reason);
    }
    judge_end_attempt(judge, attempt);
}

static void on_outputs_checked(Judge *judge, const Event *event) {
    for (int32_t i = 0; i < event->count; i++) {
        Attempt *copy = judge_find(judge, event->copies[i]);
        if (copy && is_map(copy->stage)) {
            note_first(&copy->reported_lost_at, judge->now);
            judge_give_up(judge, copy);
        }
    }
}

// A failure that names an old copy may be ignored, but a scheduler that looks into it must finish the job.
static void on_check_outputs(Judge *judge, const Event *event) {
    if (judge->policy->recovery == RECOVERY_PRECISE && happened(judge->last_told_at) &&
        judge->events[judge->last_told_at].type == EVENT_FETCH_FAILED) {
        one_round_handled(judge, &judge->stages[event->task.stage], judge->last_told_at);
    }
}

static void keep_history(Judge *judge, Attempt *copy) {
    const Attempt *old = copy->partition->last_registered;
    if (old && old != copy) {
        judge_replace(judge, old, copy);
    }
    copy->partition->last_registered = copy;
    one_version_register(judge, copy);
}

static void on_register(Judge *judge, const Event *event) {
    Attempt *attempt = judge_find(judge, event->task);
    no_stale_register(judge, event->task, attempt);
    if (!attempt) {
        return;
    }
    commit_once_register(judge, attempt);
    if (!is_map(attempt->stage) && !attempt->stage->job.running) {
        return;
    }
    note_first(&attempt->record->registered_at, judge->now);
    judge_set_copies(judge, attempt->stage, attempt->partition, attempt, attempt);
    progress_register(judge, attempt);
    one_round_destroyed(judge, attempt);
    if (judge->any_indeterminate && is_map(attempt->stage)) {
        keep_history(judge, attempt);
    }
}

static void on_unregister(Judge *judge, const Event *event) {
    const Attempt *copy = judge_find(judge, event->task);
    if (copy && copy->partition->registered == copy) {
        Partition *partition = copy->partition;
        judge_set_copies(judge, copy->stage, partition, NULL,
                         partition->standing == copy ? NULL : partition->standing);
    }
}

static void on_destroyed(Judge *judge, TaskId id) {
    Attempt *copy = id.attempt == NONE
                        ? judge_partitions(judge, &judge->stages[id.stage])[id.partition].registered
                        : judge_find(judge, id);
    if (copy) {
        note_first(&copy->destroyed_at, judge->now);
        one_round_destroyed(judge, copy);
    }
}

static void on_job_submitted(Judge *judge, const Event *event) {
    Stage *stage = &judge->stages[event->task.stage];
    if (!stage->job.running) {
        stage->job = (Job){.running = true, .submitted_at = judge->now, .must_abort_at = NONE};
        *ARENA_PUSH(judge->arena, judge->running) = stage;
        progress_job_submitted(judge, stage);
    }
    stage->job.wants_all |= event->count == 0;
    Partition *partitions = judge_partitions(judge, stage);
    for (int32_t i = 0; i < event->count; i++) {
        partitions[event->partitions[i]].wanted_since = stage->job.submitted_at + 1;
    }
    judge->any_job = true;
}

static void discard_results(Judge *judge, Stage *stage) {
    for (int32_t i = 0; i < stage->graph->partitions; i++) {
        judge_set_copies(judge, stage, &stage->partitions[i], NULL, NULL);
        stage->partitions[i].finished = NULL;
    }
}

static void on_job_ended(Judge *judge, const Event *event) {
    Stage *stage = &judge->stages[event->task.stage];
    progress_job_ended(judge, stage, event);
    if (!stage->job.running) {
        return;
    }
    if (event->type == EVENT_JOB_SUCCEEDED) {
        commit_once_job_succeeded(judge, stage);
        one_version_job_succeeded(judge, stage);
        stage->stored = stage->graph->kind == STAGE_CHECKPOINT;
    } else if (!is_map(stage)) {
        discard_results(judge, stage);
    }
    stage->job.running = false;
    judge->search_holds = false;
    int32_t kept = 0;
    for (int32_t i = 0; i < judge->running.count; i++) {
        judge->running.items[kept] = judge->running.items[i];
        kept += judge->running.items[i] != stage;
    }
    g_assert(kept == judge->running.count - 1);
    judge->running.count = kept;
}

static void follow_told(Judge *judge, const Event *event) {
    judge->last_told_at = judge->now;
    switch (event->type) {
    case EVENT_JOB_SUBMITTED:
        on_job_submitted(judge, event);
        break;
    case EVENT_JOB_CANCELLED:
        progress_job_cancelled(judge, &judge->stages[event->task.stage]);
        break;
    case EVENT_TASK_SUCCEEDED:
    case EVENT_TASK_FAILED:
    case EVENT_FETCH_FAILED:
    case EVENT_CACHE_MISSED:
        on_report(judge, event);
        break;
    case EVENT_LAUNCH_FAILED:
    case EVENT_EXECUTOR_SILENT:
    case EVENT_EXECUTOR_LOST:
        judge_process_lost(judge, event);
        break;
    case EVENT_EXECUTOR_ADDED:
        judge_executor_added(judge, event);
        break;
    case EVENT_OUTPUTS_CHECKED:
        on_outputs_checked(judge, event);
        break;
    case EVENT_SPECULATE:
        no_duplicate_speculate(judge, event);
        break;
    default:
        break;
    }
    progress_after_told(judge);
}

static void follow_command(Judge *judge, const Event *event) {
    switch (event->type) {
    case EVENT_LAUNCH:
        on_launch(judge, event);
        break;
    case EVENT_CANCEL_TASK:
        on_report(judge, event);
        break;
    case EVENT_REGISTER:
        on_register(judge, event);
        break;
    case EVENT_UNREGISTER:
        on_unregister(judge, event);
        break;
    case EVENT_CHECK_OUTPUTS:
        on_check_outputs(judge, event);
        break;
    case EVENT_COMMIT_REPLY:
        commit_once_reply(judge, event);
        break;
    case EVENT_JOB_SUCCEEDED:
    case EVENT_JOB_ABORTED:
        on_job_ended(judge, event);
        break;
    default:
        break;
    }
}

static void follow_truth(Judge *judge, const Event *event) {
    switch (event->type) {
    case EVENT_OUTPUT_DESTROYED:
        on_destroyed(judge, event->copy);
        break;
    case EVENT_FETCH_DROPPED:
        only_missing_spoiled_try(judge, event);
        break;
    case EVENT_EXECUTOR_DIED:
    case EVENT_EXECUTOR_STOPPED:
        judge_process_down(judge, event);
        break;
    case EVENT_RESULT:
    case EVENT_REFERENCE:
        same_result_note(judge);
        break;
    case EVENT_LEFTOVER:
        clean_exit_leftover(judge, event);
        break;
    case EVENT_RUN_ENDED:
        progress_run_ended(judge, event);
        break;
    case EVENT_CLEANUP_CHECKED:
        clean_exit_checked(judge);
        break;
    default:
        break;
    }
}

void judge_follow(Judge *judge, const Event *event) {
    if (event_is_told(event->type)) {
        follow_told(judge, event);
    } else if (event_is_command(event->type)) {
        follow_command(judge, event);
    } else {
        follow_truth(judge, event);
    }
}
