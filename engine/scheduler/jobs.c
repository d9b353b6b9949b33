// How jobs begin and end.
#include "engine/scheduler/state.h"

void job_submit(State *state, const Event *event) {
    const int32_t index = event->task.stage;
    Stage *stage = &state->stages[index];
    const int32_t count = event->count ? event->count : state->setup->graph.stages[index].partitions;
    for (int32_t i = 0; i < count; i++) {
        Partition *partition = &stage->partitions[event->count ? event->partitions[i] : i];
        stage->missing += !partition->in_job && !partition->registered;
        partition->in_job = true;
    }
    stage->job_running = true;
    state->stale_survey = true;
    state->may_abort = true; // there may be no executor left for it
    if (stage->missing == 0) {
        job_succeed(state, index);
    }
}

static void end_job(State *state, int32_t stage) {
    state->stages[stage].job_running = false;
    state->stale_survey = true;
    lineage_mark_running_jobs(state);
    for (int32_t e = 0; e < state->setup->cluster.executors; e++) {
        for (Attempt *attempt = state->executors[e].attempts, *next; attempt; attempt = next) {
            next = attempt->next;
            if (!state->stages[attempt->partition->stage].marked) {
                attempt_cancel(state, attempt);
            }
        }
    }
}

void job_succeed(State *state, int32_t stage) {
    g_assert(state->stages[stage].job_running && state->stages[stage].missing == 0);
    command(state, EVENT_JOB_SUCCEEDED, whole_stage(stage));
    state->stages[stage].job_succeeded = true;
    end_job(state, stage);
}

void job_abort(State *state, int32_t stage, Reason reason, const char *why) {
    if (!state->stages[stage].job_running) {
        return;
    }
    Event *aborted = command(state, EVENT_JOB_ABORTED, whole_stage(stage));
    aborted->reason = reason;
    aborted->text = why;
    end_job(state, stage);
    if (is_map_stage(state, stage)) {
        return; // its outputs are as good to later jobs as any others
    }
    for (int32_t p = 0; p < state->setup->graph.stages[stage].partitions; p++) {
        Partition *partition = &state->stages[stage].partitions[p];
        partition->in_job = partition->registered = false;
    }
    state->stages[stage].missing = 0;
}

// Every job that waits for it is then aborted.
void jobs_exhaust_stage(State *state, int32_t stage, Reason reason, const char *why) {
    if (state->stages[stage].exhausted == REASON_NONE) {
        state->stages[stage].exhausted = reason;
        state->stages[stage].why_exhausted = why;
    }
    state->may_abort = true;
}

static void abort_if_it_needs_exhausted_stage(State *state, int32_t job) {
    dispatch_survey(state, job);
    for (int32_t s = 0; s <= job; s++) {
        const Stage *stage = &state->stages[s];
        if (stage->wanted && stage->exhausted != REASON_NONE) {
            job_abort(state, job, stage->exhausted, stage->why_exhausted);
            return;
        }
    }
}

static void start_counts_afresh(State *state, int32_t index) {
    Stage *stage = &state->stages[index];
    stage->exhausted = REASON_NONE;
    stage->charges = 0;
    for (int32_t p = 0; p < state->setup->graph.stages[index].partitions; p++) {
        stage->partitions[p].failures = 0;
    }
}

void jobs_abort_hopeless(State *state) {
    const int32_t stages = state->setup->graph.stage_count;
    bool any_exhausted = false;
    bool any_executor = false;
    for (int32_t s = 0; s < stages; s++) {
        any_exhausted |= state->stages[s].exhausted != REASON_NONE;
    }
    for (int32_t e = 0; e < state->setup->cluster.executors; e++) {
        any_executor |= state->executors[e].status != EXECUTOR_GONE;
    }
    for (int32_t s = 0; s < stages; s++) {
        if (!any_executor) {
            job_abort(state, s, REASON_NO_EXECUTORS, "no executor is left");
        } else if (any_exhausted && state->stages[s].job_running) {
            abort_if_it_needs_exhausted_stage(state, s);
        }
    }
    for (int32_t s = 0; s < stages; s++) {
        if (state->stages[s].exhausted != REASON_NONE) {
            start_counts_afresh(state, s);
        }
    }
    state->may_abort = false;
}
