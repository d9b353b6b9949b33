#include "scenarios/runner/verdict/summary.h"

#include "engine/trace/partitions.h"

typedef struct Attempt {
    const Event *launch;
    const TaskMetrics *metrics;
    bool live;
    struct Attempt *earlier;       // of its partition
    struct Attempt *launched_here; // before it, on its executor, since that was last lost
} Attempt;

typedef struct {
    Attempt *latest;
    const Attempt *registered; // last
} Partition;

typedef struct {
    Summary summary;
    const Graph *graph;
    Arena *arena;   // the summary's
    Arena *working; // the rest's
    Partition **partitions;
    Attempt **by_executor;
} Counter;

static Partition *partition_of(const Counter *counter, TaskId task) {
    return &counter->partitions[task.stage][task.partition];
}

static Attempt *find_attempt(const Counter *counter, TaskId task) {
    Attempt *attempt = partition_of(counter, task)->latest;
    while (attempt && attempt->launch->task.attempt != task.attempt) {
        attempt = attempt->earlier;
    }
    return attempt;
}

static void count_launch(Counter *counter, const Event *launch) {
    Partition *partition = partition_of(counter, launch->task);
    Attempt *attempt = ARENA_NEW(counter->working, Attempt, 1);
    *attempt = (Attempt){launch, NULL, true, partition->latest, counter->by_executor[launch->executor]};
    partition->latest = counter->by_executor[launch->executor] = attempt;
    counter->summary.launches++;
    counter->summary.stages[launch->task.stage].metrics[METRIC_TASKS_LAUNCHED]++;
}

static void end_attempt(Counter *counter, Attempt *attempt, bool died) {
    if (attempt && attempt->live) {
        attempt->live = false;
        if (died) {
            *ARENA_PUSH(counter->arena, counter->summary.retried) = attempt->launch->task;
        }
    }
}

static void count_loss(Counter *counter, const Event *loss) {
    for (Attempt **link = &counter->by_executor[loss->executor]; *link;) {
        if ((*link)->launch->incarnation <= loss->incarnation) {
            end_attempt(counter, *link, true);
            *link = (*link)->launched_here;
        } else {
            link = &(*link)->launched_here;
        }
    }
}

static void count_success(Counter *counter, const Event *report) {
    Attempt *attempt = find_attempt(counter, report->task);
    if (attempt && !attempt->metrics && report->metrics) {
        int64_t *metrics = counter->summary.stages[report->task.stage].metrics;
        attempt->metrics = report->metrics;
        metrics[METRIC_SPILLS] += report->metrics->spills;
        metrics[METRIC_SPILLED_BYTES] += report->metrics->spilled_bytes;
        metrics[METRIC_PEAK_MEMORY] = MAX(metrics[METRIC_PEAK_MEMORY], report->metrics->peak_memory);
    }
    end_attempt(counter, attempt, false);
}

static void count_registration(Counter *counter, TaskId task) {
    Partition *partition = partition_of(counter, task);
    if (partition->registered && counter->graph->stages[task.stage].kind == STAGE_MAP) {
        *ARENA_PUSH(counter->arena, counter->summary.recomputed) = task;
    }
    partition->registered = find_attempt(counter, task);
}

static void count_job_event(Counter *counter, const Event *event) {
    if (event->number < 0 || event->number >= counter->graph->job_count) {
        return;
    }
    JobSummary *job = &counter->summary.jobs[event->number];
    *(event->type == EVENT_RESULT ? &job->result : &job->done) = event;
    counter->summary.aborted |= event->type == EVENT_JOB_DONE && event->reason != REASON_NONE;
}

static void count_event(Counter *counter, const Event *event) {
    switch (event->type) {
    case EVENT_LAUNCH:
        count_launch(counter, event);
        break;
    case EVENT_TASK_SUCCEEDED:
        count_success(counter, event);
        break;
    case EVENT_TASK_FAILED:
        end_attempt(counter, find_attempt(counter, event->task),
                    event->reason != REASON_CANCELLED && event->reason != REASON_COMMIT_DENIED);
        break;
    case EVENT_FETCH_FAILED:
    case EVENT_CACHE_MISSED:
    case EVENT_CANCEL_TASK:
        end_attempt(counter, find_attempt(counter, event->task), false);
        break;
    case EVENT_LAUNCH_FAILED:
    case EVENT_EXECUTOR_SILENT:
    case EVENT_EXECUTOR_LOST:
        count_loss(counter, event);
        break;
    case EVENT_REGISTER:
        count_registration(counter, event->task);
        break;
    case EVENT_STAGE_STARTED:
        counter->summary.stages[event->task.stage].metrics[METRIC_ATTEMPTS]++;
        break;
    case EVENT_FAULT_FIRED:
        counter->summary.faults++;
        break;
    case EVENT_JOB_DONE:
    case EVENT_RESULT:
        count_job_event(counter, event);
        break;
    case EVENT_RUN_ENDED:
        counter->summary.ended = true;
        counter->summary.held = event->reason == REASON_HELD;
        counter->summary.hung = event->reason == REASON_HUNG || event->reason == REASON_HELD;
        break;
    default:
        break;
    }
}

// Only the copies registered last count, so a recomputation adds nothing.
static void count_outputs(Counter *counter, int32_t stage) {
    int64_t *metrics = counter->summary.stages[stage].metrics;
    const bool map = counter->graph->stages[stage].kind == STAGE_MAP;
    for (int32_t p = 0; p < counter->graph->stages[stage].partitions; p++) {
        const Attempt *attempt = counter->partitions[stage][p].registered;
        if (attempt && attempt->metrics) {
            metrics[METRIC_RECORDS_READ] += attempt->metrics->records_read;
            metrics[METRIC_SHUFFLE_RECORDS] += map ? attempt->metrics->records : 0;
            metrics[METRIC_SHUFFLE_BYTES] += map ? attempt->metrics->bytes : 0;
        }
    }
}

Summary summarize(const Trace *trace, Arena *arena) {
    const Setup *setup = &trace->header.setup;
    const Graph *graph = &setup->graph;
    g_autoptr(Arena) working = arena_new();
    Counter counter = {.summary = {.simulated = g_strcmp0(trace->header.engine, "sim") == 0,
                                   .stages = ARENA_NEW(arena, StageSummary, graph->stage_count),
                                   .jobs = ARENA_NEW(arena, JobSummary, graph->job_count)},
                       .graph = graph,
                       .arena = arena,
                       .working = working,
                       .partitions = ARENA_NEW(working, Partition *, graph->stage_count),
                       .by_executor = ARENA_NEW(working, Attempt *, setup->cluster.executors)};
    for (int32_t s = 0; s < graph->stage_count; s++) {
        counter.partitions[s] = ARENA_NEW(working, Partition, graph->stages[s].partitions);
    }
    for (int32_t i = 0; i < trace->events.count; i++) {
        count_event(&counter, &trace->events.items[i]);
    }
    for (int32_t s = 0; s < graph->stage_count; s++) {
        count_outputs(&counter, s);
    }
    partitions_sort(counter.summary.recomputed.items, counter.summary.recomputed.count);
    partitions_sort(counter.summary.retried.items, counter.summary.retried.count);
    return counter.summary;
}
