#include "tests/support/large_run.h"

enum {
    EXECUTORS = 8,
    MICROSECONDS_AN_EVENT = 50,
};

typedef struct {
    Trace *trace;
    int32_t losses;
} Writer;

static void add(Writer *writer, EventType type, TaskId task, int32_t executor) {
    Trace *trace = writer->trace;
    const Event event = {.type = type,
                         .task = task,
                         .executor = executor,
                         .incarnation = executor == 0 ? writer->losses : 0,
                         .replaced = true,
                         .files_lost = true,
                         .time_us = (int64_t)trace->events.count * MICROSECONDS_AN_EVENT};
    *ARENA_PUSH(trace->arena, trace->events) = event;
}

// Runs every `stride`th partition, one on each executor at a time.
static void run_stage(Writer *writer, int32_t stage, int32_t stride, int32_t attempt) {
    const int32_t tasks = (writer->trace->header.setup.graph.stages[stage].partitions + stride - 1) / stride;
    for (int32_t i = 0; i < tasks + EXECUTORS; i++) {
        if (i >= EXECUTORS) {
            const TaskId done = {stage, (i - EXECUTORS) * stride, attempt};
            add(writer, EVENT_TASK_SUCCEEDED, done, i % EXECUTORS);
            add(writer, EVENT_REGISTER, done, 0);
        }
        if (i < tasks) {
            add(writer, EVENT_LAUNCH, (TaskId){stage, i * stride, attempt}, i % EXECUTORS);
        }
    }
}

static Graph one_shuffle(Arena *arena, int32_t maps, int32_t reducers) {
    static const Dependency SHUFFLE = {.kind = DEPENDENCY_SHUFFLE};
    const GraphDataset datasets[] = {{.name = "pairs", .partitions = maps, .checkpoint_stage = NONE},
                                     {.name = "counts",
                                      .partitions = reducers,
                                      .dependencies = &SHUFFLE,
                                      .dependency_count = 1,
                                      .checkpoint_stage = NONE}};
    const GraphStage stages[] = {{"pairs", STAGE_MAP, 0, maps, false, false},
                                 {"job0", STAGE_RESULT, 1, reducers, false, false}};
    return (Graph){.datasets = arena_copy(arena, datasets, sizeof datasets),
                   .dataset_count = 2,
                   .stages = arena_copy(arena, stages, sizeof stages),
                   .stage_count = 2};
}

Trace *large_run(int32_t maps, int32_t reducers) {
    Writer writer = {.trace = trace_new(&(TraceHeader){
                         .engine = "generated", .ground_truth = true, .source = SOURCE_ENGINE})};
    writer.trace->header.setup = (Setup){.graph = one_shuffle(writer.trace->arena, maps, reducers),
                                         .policy = {.max_task_failures = 1, .max_stage_attempts = 1},
                                         .cluster = {.executors = EXECUTORS, .cores = 1, .hosts = EXECUTORS}};
    const TaskId job = {.stage = 1};
    add(&writer, EVENT_JOB_SUBMITTED, job, 0);
    run_stage(&writer, 0, 1, 0);
    add(&writer, EVENT_EXECUTOR_DIED, job, 0);
    add(&writer, EVENT_EXECUTOR_LOST, job, 0);
    writer.losses++;
    add(&writer, EVENT_EXECUTOR_ADDED, job, 0);
    for (int32_t partition = 0; partition < maps; partition += EXECUTORS) {
        add(&writer, EVENT_UNREGISTER, (TaskId){0, partition, 0}, 0);
    }
    run_stage(&writer, 0, EXECUTORS, 1);
    run_stage(&writer, 1, 1, 0);
    add(&writer, EVENT_JOB_SUCCEEDED, job, 0);
    add(&writer, EVENT_RUN_ENDED, job, 0);
    return writer.trace;
}
