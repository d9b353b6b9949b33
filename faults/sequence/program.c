// Plays the user's program: turns each of their jobs into samples, an action and checkpoints.
//
// A job starts when those before it have ended, or with them if it is concurrent. It submits its stages one
// at a time, a take's several times over, and ends after the last.
//
// - Another job has submitted the same stage: both wait for it.
// - The scheduler aborts a stage, or its result cannot be put together: every job that waits for it fails.
// - It is cancelled: the scheduler is told, unless another job still wants that stage.
#include "faults/sequence/run.h"

#include <math.h>

// Spark's take: after one partition, up to four times as many as it has scanned so far.
enum {
    TAKE_GROWTH = 4
};
static const double TAKE_MARGIN = 1.5;

// NONE once there is nothing left to do.
static int32_t current_stage(const Run *run, int32_t index) {
    const GraphJob *job = &run->setup->graph.jobs[index];
    const int32_t step = run->jobs[index].step;
    if (step <= job->sample_count) {
        return step < job->sample_count ? job->samples[step] : job->stage;
    }
    const int32_t checkpoint = step - job->sample_count - 1;
    return checkpoint < job->checkpoint_count ? job->checkpoints[checkpoint] : NONE;
}

static void end_job(Run *run, int32_t index, Reason reason, const char *text) {
    g_assert(run->jobs[index].state != JOB_ENDED);
    run->jobs[index].state = JOB_ENDED;
    record(run, &(Event){.type = EVENT_JOB_DONE, .number = index, .reason = reason, .text = text});
    while (!program_is_over(run) && run->jobs[run->first_open_job].state == JOB_ENDED) {
        run->first_open_job++;
    }
    run->jobs_may_advance = true;
}

static int64_t records_found(const Run *run, int32_t stage) {
    const Snapshot *registered = run->stages[stage].registered;
    int64_t found = 0;
    for (int32_t p = 0; p < registered->partitions; p++) {
        const int32_t attempt = registered->copies[p].attempt;
        found += attempt == NONE ? 0 : ledger_find(run, (TaskId){stage, p, attempt})->records;
    }
    return found;
}

// How many partitions a take should have scanned after its next round; no more than now if it is satisfied.
static int32_t take_scan(const Run *run, int32_t index) {
    const GraphJob *job = &run->setup->graph.jobs[index];
    const int32_t scanned = run->jobs[index].scanned;
    const int64_t found = records_found(run, job->stage);
    double more = scanned ? (double)scanned * TAKE_GROWTH : 1;
    if (scanned && found >= job->take) {
        more = 0;
    } else if (found > 0) {
        more = MIN(more, ceil(TAKE_MARGIN * (double)(job->take - found) * scanned / (double)found));
    }
    return (int32_t)MIN(scanned + more, run->setup->graph.stages[job->stage].partitions);
}

static bool is_take(const Run *run, int32_t index, int32_t stage) {
    return run->setup->graph.jobs[index].stage == stage && run->setup->graph.jobs[index].take != NONE;
}

static void tell_cancel_unless_shared(Run *run, int32_t index) {
    const int32_t stage = current_stage(run, index);
    for (int32_t j = run->first_open_job; j < run->setup->graph.job_count; j++) {
        if (run->jobs[j].state == JOB_WAITING && !run->jobs[j].cancelled && current_stage(run, j) == stage) {
            return;
        }
    }
    if (run->stages[stage].running) {
        post_urgent(run, &(Event){.type = EVENT_JOB_CANCELLED, .task = {stage, NONE, NONE}});
    }
}

static void submit(Run *run, int32_t index, int32_t stage) {
    Job *job = &run->jobs[index];
    Event submitted = {.type = EVENT_JOB_SUBMITTED, .task = {stage, NONE, NONE}};
    if (is_take(run, index, stage)) {
        job->scanned = submitted.count = take_scan(run, index);
        int32_t *partitions = ARENA_NEW(run->arena, int32_t, job->scanned);
        for (int32_t p = 0; p < job->scanned; p++) {
            partitions[p] = p;
        }
        submitted.partitions = partitions;
        run->stages[stage].unwanted = run->setup->graph.stages[stage].partitions - job->scanned;
    }
    g_assert(!run->stages[stage].running);
    run->stages[stage].running = true;
    deliver(run, &submitted);
}

static void advance(Run *run, int32_t index) {
    Job *job = &run->jobs[index];
    int32_t stage = current_stage(run, index);
    while (stage != NONE && run->stages[stage].finished) {
        job->step++;
        stage = current_stage(run, index);
    }
    if (stage == NONE) {
        end_job(run, index, REASON_NONE, NULL);
        return;
    }
    job->state = JOB_WAITING;
    if (!run->stages[stage].running) {
        submit(run, index, stage);
    }
    if (job->cancelled) {
        tell_cancel_unless_shared(run, index);
    }
}

// Moves one job on, so that faults can strike between any two.
bool program_advance(Run *run) {
    const Graph *graph = &run->setup->graph;
    for (int32_t j = run->first_open_job; run->jobs_may_advance && j < graph->job_count; j++) {
        if (run->jobs[j].state == JOB_UNSTARTED && j > run->first_open_job && !graph->jobs[j].concurrent) {
            break;
        }
        if (run->jobs[j].state == JOB_UNSTARTED || run->jobs[j].state == JOB_READY) {
            advance(run, j);
            return true;
        }
    }
    run->jobs_may_advance = false;
    return false;
}

// A result that the scheduler registered twice counts twice, as it would in a real engine.
static const char *finish_stage(Run *run, int32_t index) {
    StageLedger *stage = &run->stages[index];
    ARENA_LIST(TaskId) parts = {0};
    for (int32_t p = 0; p < stage->registered->partitions; p++) {
        for (const Task *task = stage->latest[p]; task; task = task->earlier) {
            for (int32_t i = 0; i < task->registrations; i++) {
                *ARENA_PUSH(run->arena, parts) = task->launch.task;
            }
        }
    }
    const char *failure = run->world->methods->finish_stage(run->world, index, parts.items, parts.count);
    stage->finished = !failure;
    return arena_strdup(run->arena, failure);
}

void program_stage_ended(Run *run, const Event *end) {
    const int32_t stage = end->task.stage;
    const bool succeeded = end->type == EVENT_JOB_SUCCEEDED;
    for (int32_t j = run->first_open_job; j < run->setup->graph.job_count && !run->stages[stage].running;
         j++) {
        Job *job = &run->jobs[j];
        if (job->state != JOB_WAITING || current_stage(run, j) != stage) {
            continue;
        }
        job->state = JOB_READY;
        run->jobs_may_advance = true;
        if (!succeeded) {
            end_job(run, j, end->reason == REASON_NONE ? REASON_ERROR : end->reason, end->text);
        } else if (run->setup->graph.stages[stage].kind == STAGE_MAP) {
            job->step++; // never finished for good: a later job of it makes whatever has been lost since
        } else if (!run->stages[stage].finished &&
                   !(is_take(run, j, stage) && take_scan(run, j) > job->scanned)) {
            const char *failure = finish_stage(run, stage);
            if (failure) {
                end_job(run, j, REASON_FATAL, failure);
            }
        }
    }
}

// While it has anything left to run. A job that is not running a stage of its own is cancelled at its next.
bool program_can_cancel(const Run *run, int32_t job) {
    const GraphJob *planned = &run->setup->graph.jobs[job];
    const StageLedger *action = &run->stages[planned->stage];
    bool more = action->running || !action->succeeded ||
                (planned->take != NONE && take_scan(run, job) > run->jobs[job].scanned);
    if (run->setup->graph.stages[planned->stage].kind == STAGE_MAP) {
        more = run->jobs[job].step < planned->sample_count ||
               (run->jobs[job].step == planned->sample_count &&
                (run->jobs[job].state != JOB_WAITING || action->running));
    }
    for (int32_t i = 0; i < planned->checkpoint_count; i++) {
        more |= !run->stages[planned->checkpoints[i]].succeeded;
    }
    return more && run->jobs[job].state != JOB_ENDED && !run->jobs[job].cancelled;
}

void program_cancel(Run *run, int32_t job) {
    run->jobs[job].cancelled = true;
    if (run->jobs[job].state == JOB_WAITING) {
        tell_cancel_unless_shared(run, job);
    }
}
