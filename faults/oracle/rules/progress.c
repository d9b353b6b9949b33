// progress: every job ends. It aborts when a limit is used up, it is cancelled or no executor is left, and
// only then. At a stage's limit, a job that is waiting for the stage must abort, and any other with the stage
// in its lineage may.
#include "faults/oracle/rules/rules.h"

typedef struct {
    int32_t count;
    int32_t since; // they count only if this is the stage's `counts_since`
} Failures;

typedef struct {
    int32_t charges; // against max_stage_attempts
    int32_t last_charge_at;
    int32_t counts_since;
    const char *limit_reached; // which one, at this event
    // Of the job that ends in this stage:
    bool may_abort;
    const char *why; // it must
} Limits;

typedef struct Progress {
    Failures *partitions;
    Limits *stages;
    ARENA_LIST(Stage *) exhausted; // at this event
} Progress;

void progress_start(Judge *judge) {
    Progress *state = judge->progress = ARENA_NEW(judge->arena, Progress, 1);
    state->partitions = ARENA_NEW(judge->arena, Failures, judge->launch_count);
    state->stages = ARENA_NEW(judge->arena, Limits, judge->graph->stage_count);
    for (int32_t i = 0; i < judge->graph->stage_count; i++) {
        state->stages[i].last_charge_at = NONE;
    }
}

static Limits *limits_of(const Judge *judge, const Stage *stage) {
    return &judge->progress->stages[stage->index];
}

void progress_job_submitted(Judge *judge, const Stage *stage) {
    limits_of(judge, stage)->may_abort = false;
}

void progress_set_may_abort(Judge *judge, const Stage *stage, bool may_abort) {
    limits_of(judge, stage)->may_abort = may_abort;
}

void progress_forget_limits(Judge *judge) {
    judge->progress->exhausted.count = 0;
}

static void require_abort(Judge *judge, Stage *stage, const char *why) {
    g_assert(stage->job.running);
    if (!happened(stage->job.must_abort_at)) {
        stage->job.must_abort_at = judge->now;
        limits_of(judge, stage)->may_abort = true;
        limits_of(judge, stage)->why = why;
        judge->search_holds = false;
    }
}

static void exhaust(Judge *judge, Stage *stage, const char *why) {
    if (!limits_of(judge, stage)->limit_reached) {
        limits_of(judge, stage)->limit_reached = why;
        *ARENA_PUSH(judge->arena, judge->progress->exhausted) = stage;
    }
}

void progress_task_failed(Judge *judge, const Attempt *attempt, Reason reason) {
    Failures *failures = &judge->progress->partitions[attempt->partition->index];
    if (reason == REASON_FATAL) {
        exhaust(judge, attempt->stage,
                arena_printf(judge->arena, "%s failed beyond retrying", judge_attempt_name(judge, attempt)));
    } else if (reason != REASON_COMMIT_DENIED && reason != REASON_CANCELLED) {
        failures->count =
            failures->since == limits_of(judge, attempt->stage)->counts_since ? failures->count + 1 : 1;
        failures->since = limits_of(judge, attempt->stage)->counts_since;
        if (failures->count >= judge->policy->max_task_failures) {
            exhaust(judge, attempt->stage,
                    arena_printf(judge->arena, "%s used up max_task_failures (%d)",
                                 judge_partition_name(judge, attempt->stage, attempt->record->task.partition),
                                 failures->count));
        }
    }
}

void progress_charge(Judge *judge, const Attempt *reader) {
    Stage *stage = reader->stage;
    if (reader->record->launched_at > limits_of(judge, stage)->last_charge_at) {
        limits_of(judge, stage)->last_charge_at = judge->now;
        if (++limits_of(judge, stage)->charges >= judge->policy->max_stage_attempts) {
            exhaust(judge, stage,
                    arena_printf(judge->arena, "%s used up max_stage_attempts (%d)", stage->graph->name,
                                 limits_of(judge, stage)->charges));
        }
    }
}

void progress_register(Judge *judge, const Attempt *attempt) {
    judge->progress->partitions[attempt->partition->index].count = 0;
    if (attempt->stage->registered == attempt->stage->graph->partitions) {
        limits_of(judge, attempt->stage)->charges = 0;
    }
}

void progress_job_cancelled(Judge *judge, Stage *stage) {
    if (stage->job.running) {
        require_abort(judge, stage, "it was cancelled");
    }
}

// Marks the stage and all that have it in their lineage, as far up as the running jobs.
static void mark_descendants(Judge *judge, Stage *ancestor, int32_t mark) {
    int32_t last = 0;
    for (int32_t i = 0; i < judge->running.count; i++) {
        last = MAX(last, judge->running.items[i]->index);
    }
    ancestor->marked_at = mark;
    for (Stage *stage = ancestor + 1; stage <= &judge->stages[last]; stage++) {
        const Reach *whole = judge_whole_reach(judge, stage);
        for (int32_t i = 0; i < whole->shuffles.count; i++) {
            stage->marked_at = whole->shuffles.items[i]->marked_at == mark ? mark : stage->marked_at;
        }
    }
}

static void apply_limit(Judge *judge, Stage *exhausted) {
    mark_descendants(judge, exhausted, judge->now);
    for (int32_t i = 0; i < judge->running.count; i++) {
        Stage *stage = judge->running.items[i];
        if (stage->marked_at != judge->now) {
            continue;
        }
        limits_of(judge, stage)->may_abort = true;
        judge_search_need(judge, stage);
        if (stage == exhausted || exhausted->needed_in == judge->search) {
            require_abort(judge, stage, limits_of(judge, exhausted)->limit_reached);
        }
    }
    limits_of(judge, exhausted)->limit_reached = NULL;
    limits_of(judge, exhausted)->charges = 0;
    limits_of(judge, exhausted)->counts_since = judge->now;
}

void progress_after_told(Judge *judge) {
    for (int32_t i = 0; i < judge->progress->exhausted.count; i++) {
        apply_limit(judge, judge->progress->exhausted.items[i]);
    }
    judge->progress->exhausted.count = 0;
    for (int32_t i = 0; judge->executors_left == 0 && i < judge->running.count; i++) {
        limits_of(judge, judge->running.items[i])->may_abort = true;
    }
}

void progress_launch(Judge *judge, const Attempt *attempt) {
    if (happened(attempt->process->known_lost_at)) {
        BLAME(judge, RULE_PROGRESS, attempt,
              "expected %s to go to a live executor; it went to one known to be lost since %s",
              judge_attempt_name(judge, attempt), judge_cite(judge, attempt->process->known_lost_at));
    }
}

static void blame_no_abort(Judge *judge, const Stage *stage, const Attempt *launched) {
    BLAME(judge, RULE_PROGRESS, launched, "expected %s to abort, as %s at #%d; %s %s", stage->graph->name,
          limits_of(judge, stage)->why, stage->job.must_abort_at,
          launched ? judge_attempt_name(judge, launched) : "it", launched ? "was launched" : "succeeded");
}

bool progress_blame_overrun(Judge *judge, const Attempt *attempt) {
    for (int32_t i = 0; i < judge->running.count; i++) {
        if (happened(judge->running.items[i]->job.must_abort_at)) {
            blame_no_abort(judge, judge->running.items[i], attempt);
            return true;
        }
    }
    return false;
}

void progress_job_ended(Judge *judge, Stage *stage, const Event *end) {
    if (!stage->job.running) {
        BLAME(judge, RULE_PROGRESS, NULL, "expected only a running job to end; %s was not running",
              stage->graph->name);
    } else if (end->type == EVENT_JOB_SUCCEEDED) {
        if (happened(stage->job.must_abort_at)) {
            blame_no_abort(judge, stage, NULL);
        }
        limits_of(judge, stage)->charges = 0;
    } else if (!limits_of(judge, stage)->may_abort) {
        BLAME(judge, RULE_PROGRESS, NULL,
              "expected %s to go on, as no limit was used up, it was not cancelled and an executor was left; "
              "it aborted (%s%s%s)",
              stage->graph->name, REASON_NAMES[end->reason], end->text ? ": " : "",
              end->text ? end->text : "");
    }
}

// The lowest stage that the job is waiting for is where it is stuck.
static const char *describe_wait(Judge *judge, Stage *job) {
    if (happened(job->job.must_abort_at)) {
        return arena_printf(judge->arena, "%s at #%d and it never aborted", limits_of(judge, job)->why,
                            job->job.must_abort_at);
    }
    if (judge->executors_left == 0) {
        return "no executor is left and it never aborted";
    }
    judge_search_need(judge, job);
    Stage *stuck = job;
    for (int32_t i = 0; i < judge->queue.count; i++) {
        stuck = MIN(stuck, judge->queue.items[i]);
    }
    for (int32_t i = 0; i < stuck->graph->partitions; i++) {
        const Partition *partition = &judge_partitions(judge, stuck)[i];
        if (!partition->registered && (stuck != job || job_wants(job, partition))) {
            const char *state =
                partition->live > 0 ? "has an attempt that never reported" : "is missing and not running";
            return arena_printf(judge->arena, "%s %s", judge_partition_name(judge, stuck, i),
                                partition->standing ? "succeeded and was never registered" : state);
        }
    }
    return stuck == job
               ? "every partition is done"
               : arena_printf(judge->arena, "%s has a lost output still registered", stuck->graph->name);
}

void progress_run_ended(Judge *judge, const Event *end) {
    judge->run_ended = true;
    if (end->reason == REASON_HELD) {
        judge_lacks(judge, RULE_PROGRESS, "an end to a hold");
        return;
    }
    for (int32_t i = 0; i < judge->running.count; i++) {
        Stage *stage = judge->running.items[i];
        BLAME(judge, RULE_PROGRESS, NULL, "expected %s to end; it hung: %s", stage->graph->name,
              describe_wait(judge, stage));
    }
    if (end->reason == REASON_HUNG && judge->running.count == 0) {
        BLAME(judge, RULE_PROGRESS, NULL, "expected the run to end; it hung with no job running");
    }
}
