// The beginnings and ends of jobs.
#include "state.h"

static void cancel_unused_stages(State *state) {
    bool *in_use = ARENA_NEW(state->arena, bool, state->setup->graph.stage_count);
    FOR_EACH_STAGE (stage, state) {
        in_use[stage->index] = stage->job_running;
    }
    ts_mark_ancestors(state, in_use);
    FOR_EACH_STAGE (stage, state) {
        if (in_use[stage->index]) {
            continue;
        }
        ts_set_retire(stage);
        FOR_EACH_PARTITION (partition, stage) {
            if (!state->on[DEAD_JOB_RUNS_ON]) {
                ts_partition_cancel(state, partition);
            }
        }
    }
}

static void end_job(State *state, Stage *stage) {
    stage->job_running = false;
    FOR_EACH_PARTITION (partition, stage) {
        partition->asked_for = false;
    }
    cancel_unused_stages(state);
}

void ts_job_finish_if_complete(State *state, Stage *stage) {
    FOR_EACH_PARTITION (partition, stage) {
        if (is_missing(partition)) {
            return;
        }
    }
    ts_command(state, EVENT_JOB_SUCCEEDED, (TaskId){stage->index, NONE, NONE});
    stage->job_succeeded = true;
    stage->charges = state->on[LIFELONG_CHARGES] ? stage->charges : 0;
    state->lineage_version++; // it may have been a checkpoint
    end_job(state, stage);
}

void ts_job_submit(State *state, const Event *event) {
    Stage *stage = &state->stages[event->task.stage];
    stage->job_running = true;
    FOR_EACH_PARTITION (partition, stage) {
        partition->asked_for = event->count == 0;
    }
    for (int32_t i = 0; i < event->count; i++) {
        stage->partitions[event->partitions[i]].asked_for = true;
    }
    ts_job_finish_if_complete(state, stage);
}

void ts_job_abort(State *state, Stage *stage, Reason reason) {
    ts_command(state, EVENT_JOB_ABORTED, (TaskId){stage->index, NONE, NONE})->reason =
        state->on[ABORT_SAYS_CANCELLED] ? REASON_CANCELLED : reason;
    FOR_EACH_PARTITION (partition, stage) {
        partition->output = NULL;
    }
    stage->outputs = 0;
    end_job(state, stage);
}

// As in Spark, a stage at its limit takes down every job that descends from it.
static void abort_dependants(State *state, Stage *failed) {
    FOR_EACH_STAGE (job, state) {
        bool *lineage = ARENA_NEW(state->arena, bool, state->setup->graph.stage_count);
        lineage[job->index] = job->job_running;
        ts_mark_ancestors(state, lineage);
        if (lineage[failed->index]) {
            ts_job_abort(state, job, failed->limit);
        }
    }
    failed->limit = REASON_NONE;
    failed->charges = 0;
    FOR_EACH_PARTITION (partition, failed) {
        partition->failures = 0;
        for (Task *task = partition->latest; task; task = task->earlier) {
            task->failed = false;
        }
    }
}

static bool every_executor_is_gone(const State *state) {
    for (int32_t e = 0; e < state->setup->cluster.executors; e++) {
        if (state->executors[e].state != EXECUTOR_GONE) {
            return false;
        }
    }
    return true;
}

void ts_jobs_abort_hopeless(State *state) {
    FOR_EACH_STAGE (stage, state) {
        if (stage->limit) {
            abort_dependants(state, stage);
        }
    }
    FOR_EACH_STAGE (stage, state) {
        if (stage->job_running && !state->on[WAIT_FOR_EXECUTORS] && every_executor_is_gone(state)) {
            ts_job_abort(state, stage, REASON_NO_EXECUTORS);
        }
    }
}
