// progress: every job ends. It aborts when a limit is used up, it is cancelled or no executor is left, and
// only then. At a stage's limit, a job that is waiting for the stage must abort, and any other with the stage
// in its lineage may.
#include "faults/oracle/rules/rules.h"

static void doom(Judge *judge, Job *job, const char *why) {
    if (!happened(job->must_abort)) {
        job->may_abort = job->must_abort = judge->now;
        job->why = why;
        judge->search_holds = false;
    }
}

static void exhaust(Judge *judge, Stage *stage, const char *why) {
    if (!stage->limit_reached) {
        stage->limit_reached = why;
        *ARENA_PUSH(judge->arena, judge->exhausted) = stage;
    }
}

void progress_task_failed(Judge *judge, const Attempt *attempt, Reason reason) {
    Partition *partition = attempt->partition;
    if (reason == REASON_FATAL) {
        exhaust(judge, attempt->stage,
                arena_printf(judge->arena, "%s failed beyond retrying", judge_attempt_name(judge, attempt)));
    } else if (reason != REASON_COMMIT_DENIED && reason != REASON_CANCELLED) {
        partition->failures =
            partition->failures_since == attempt->stage->counts_since ? partition->failures + 1 : 1;
        partition->failures_since = attempt->stage->counts_since;
        if (partition->failures >= judge->policy->max_task_failures) {
            exhaust(judge, attempt->stage,
                    arena_printf(judge->arena, "%s used up max_task_failures (%d)",
                                 judge_partition_name(judge, attempt->stage, attempt->record->task.partition),
                                 partition->failures));
        }
    }
}

void progress_charge(Judge *judge, const Attempt *reader) {
    Stage *stage = reader->stage;
    if (reader->record->launched > stage->last_charge) {
        stage->last_charge = judge->now;
        if (++stage->charges >= judge->policy->max_stage_attempts) {
            exhaust(judge, stage,
                    arena_printf(judge->arena, "%s used up max_stage_attempts (%d)", stage->graph->name,
                                 stage->charges));
        }
    }
}

void progress_register(const Attempt *attempt) {
    attempt->partition->failures = 0;
    if (attempt->stage->registered == attempt->stage->graph->partitions) {
        attempt->stage->charges = 0;
    }
}

void progress_job_cancelled(Judge *judge, Stage *stage) {
    if (stage->job.running) {
        doom(judge, &stage->job, "it was cancelled");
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
        stage->job.may_abort = judge->now;
        judge_search_need(judge, stage);
        if (stage == exhausted || exhausted->needed_in == judge->search) {
            doom(judge, &stage->job, exhausted->limit_reached);
        }
    }
    exhausted->limit_reached = NULL;
    exhausted->charges = 0;
    exhausted->counts_since = judge->now;
}

void progress_after_told(Judge *judge) {
    for (int32_t i = 0; i < judge->exhausted.count; i++) {
        apply_limit(judge, judge->exhausted.items[i]);
    }
    judge->exhausted.count = 0;
    for (int32_t i = 0; judge->executors_left == 0 && i < judge->running.count; i++) {
        judge->running.items[i]->job.may_abort = judge->now;
    }
}

void progress_launch(Judge *judge, const Attempt *attempt) {
    if (happened(attempt->process->known_lost)) {
        BLAME(judge, RULE_PROGRESS, attempt,
              "expected %s to go to a live executor; it went to one known to be lost since %s",
              judge_attempt_name(judge, attempt), judge_cite(judge, attempt->process->known_lost));
    }
}

static void blame_no_abort(Judge *judge, const Stage *stage, const Attempt *launched) {
    BLAME(judge, RULE_PROGRESS, launched, "expected %s to abort, as %s at #%d; %s %s", stage->graph->name,
          stage->job.why, stage->job.must_abort, launched ? judge_attempt_name(judge, launched) : "it",
          launched ? "was launched" : "succeeded");
}

bool progress_blame_overrun(Judge *judge, const Attempt *attempt) {
    for (int32_t i = 0; i < judge->running.count; i++) {
        if (happened(judge->running.items[i]->job.must_abort)) {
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
        if (happened(stage->job.must_abort)) {
            blame_no_abort(judge, stage, NULL);
        }
        stage->charges = 0;
    } else if (!happened(stage->job.may_abort)) {
        BLAME(judge, RULE_PROGRESS, NULL,
              "expected %s to go on, as no limit was used up, it was not cancelled and an executor was left; "
              "it aborted (%s%s%s)",
              stage->graph->name, REASON_NAMES[end->reason], end->text ? ": " : "",
              end->text ? end->text : "");
    }
}

// The lowest stage that the job is waiting for is where it is stuck.
static const char *describe_wait(Judge *judge, Stage *job) {
    if (happened(job->job.must_abort)) {
        return arena_printf(judge->arena, "%s at #%d and it never aborted", job->job.why,
                            job->job.must_abort);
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
    for (int32_t i = 0; i < judge->running.count; i++) {
        Stage *stage = judge->running.items[i];
        BLAME(judge, RULE_PROGRESS, NULL, "expected %s to end; it hung: %s", stage->graph->name,
              describe_wait(judge, stage));
    }
    if (end->reason == REASON_HUNG && judge->running.count == 0) {
        BLAME(judge, RULE_PROGRESS, NULL, "expected the run to end; it hung with no job running");
    }
}
