#include "engine/task/task.h"

#include "engine/plan/dataset.h"
#include "engine/task/keyed/keyed.h"
#include "engine/task/pipeline.h"
#include "engine/task/run_file.h"
#include "engine/task/sink/sink.h"
#include "engine/task/stack.h"
#include "engine/task/stored.h"

#include <malloc.h>

static const int64_t MIB = 1 << 20;

// Rows are counted in 32 bits, and a row takes at least a byte.
static const int64_t LARGEST_SHARE = INT32_MAX / 4 * 3;

struct TaskRunner {
    TaskSettings settings;
    MapStatuses *statuses;
    PipelineNeeds *needs; // by dataset
    Quota quota; // of the disk. What tasks share is up to timing, so a scenario's limit is kept by task
};

// Left to itself, malloc comes to keep tens of megabytes that were freed, past a small budget, and yet hands
// the buffers of each task back to the system, to be faulted in again by the next. So what it keeps follows
// the budget.
static void tune_allocator(int64_t memory) {
    const int budget = (int)CLAMP(memory, 16 * MIB, 256 * MIB);
    mallopt(M_MMAP_THRESHOLD, budget / 8);
    mallopt(M_TRIM_THRESHOLD, budget / 2);
    mallopt(M_TOP_PAD, budget / 4);
}

TaskRunner *task_runner_new(const TaskSettings *settings) {
    tune_allocator(settings->memory);
    TaskRunner *runner = g_new0(TaskRunner, 1);
    runner->settings = *settings;
    runner->statuses = map_statuses_new(settings->folder);
    runner->needs = pipeline_needs(settings->plan);
    runner->quota.limit = settings->max_scratch;
    return runner;
}

void task_runner_free(TaskRunner *runner) {
    if (runner) {
        map_statuses_free(runner->statuses);
        g_free(runner->needs);
        g_free(runner);
    }
}

// Fixed shares make the same spills on every run. Returns what is set aside for the shuffle's writer.
static int64_t divide_memory(Task *task, PipelineNeeds needs) {
    const int32_t stage = task->launch->task.stage;
    const int64_t memory = task->settings->memory;
    int64_t for_writer = 0;
    if (task->graph->stages[stage].kind == STAGE_MAP) {
        const PlanStage *planned = plan_stage(task->settings->plan, stage);
        needs.shares += planned->map_side_combine;
        for_writer =
            MIN(map_output_buffer_size(planned->partitioner.partitions), memory / (needs.shares ? 4 : 2));
    }
    task->share = MIN((memory - for_writer) / MAX(needs.shares, 1), LARGEST_SHARE);
    return for_writer;
}

static Stream *open_records(Task *task, PipelineNeeds needs) {
    const Launch *launch = task->launch;
    const Arming *arming = &launch->arming;
    Stream *records =
        pipeline_open(task, task->graph->stages[launch->task.stage].dataset, launch->task.partition);
    // Unarmed, fetching and computing overlap. These points come after all fetches, so then they must not.
    if (needs.stores_or_fetches && (arming->record_count > 0 || arming->points & 1U << POINT_AFTER_FETCH)) {
        records = spooled_stream(records);
    }
    task_reach(task, POINT_AFTER_FETCH);
    records = stream_counted(records);
    if (arming->record_count > 0) {
        records = stream_with_record_points(records);
    }
    const PlanStage *stage = plan_stage(task->settings->plan, launch->task.stage);
    if (task->graph->stages[launch->task.stage].kind == STAGE_MAP && stage->map_side_combine) {
        records = combine_stream(records, evaluator_new(task, stage->reader, launch->task.partition),
                                 arming->skip_combine ? COMBINE_NOTHING : COMBINE_FOR_SHUFFLE);
    }
    return records;
}

static Sink *open_sink(Task *task, const Stream *records, int64_t writer_memory) {
    switch (task->graph->stages[task->launch->task.stage].kind) {
    case STAGE_MAP:
        return map_output_sink(records, writer_memory);
    case STAGE_SAMPLE:
        return sample_sink(records);
    case STAGE_CHECKPOINT:
        return checkpoint_sink(task);
    case STAGE_RESULT:
        return action_sink(task);
    }
    g_assert_not_reached();
}

static void write_to_full_disk(Task *task, ScratchFile *file) {
    g_string_append_c(file->pending, '\n'); // even an empty output has something to write
    if (!scratch_file_fill_disk(file) || !scratch_file_flush(file)) {
        task_fail_to_write(task);
    }
}

static void finish_and_commit(Task *task, Sink *sink) {
    if (task_reach(task, POINT_WRITE) == RESUME_DISK_FULL) {
        write_to_full_disk(task, sink->file);
    }
    if (!task->stopped) {
        sink->class->finish(sink);
    }
    task_reach(task, POINT_BEFORE_COMMIT);
    if (!task->stopped && task->graph->stages[task->launch->task.stage].commits) {
        task_park(task, task_event(task, EVENT_COMMIT_REQUESTED));
    }
    if (!task->stopped && sink->class->commit && !sink->class->commit(sink)) {
        task_fail_to_write(task);
    }
    if (!task->stopped && task->settings->remote_shuffle &&
        task->graph->stages[task->launch->task.stage].kind == STAGE_MAP) {
        push_map_output(task);
    }
    task_reach(task, POINT_AFTER_COMMIT);
}

static void run_attempt(Task *task, PipelineNeeds needs) {
    task_reach(task, POINT_START);
    if (task->stopped || !check_cached_inputs(task)) {
        return;
    }
    const int64_t writer_memory = divide_memory(task, needs);
    Stream *records = open_records(task, needs);
    Sink *sink = task->stopped ? NULL : open_sink(task, records, writer_memory);
    // A take stops early only where nobody can tell: it still fetches and caches all that it was launched to.
    const bool may_stop_early = !needs.stores_or_fetches && task->launch->arming.record_count == 0;
    Batch batch;
    while (
        sink &&
        !(sink->full && may_stop_early && task->usage.records_computed >= task->settings->records_wanted) &&
        stream_next(records, &batch)) {
        sink->class->add(sink, &batch);
    }
    stream_close(records);
    if (sink) {
        finish_and_commit(task, sink);
        sink_free(sink);
    }
}

static Task task_new(TaskRunner *runner, const Launch *launch, Arena *arena) {
    g_autofree char *disk = store_disk_path(runner->settings.folder, launch->executor, launch->incarnation);
    Quota *own = ARENA_NEW(arena, Quota, 1);
    own->limit = runner->settings.max_scratch;
    return (Task){.settings = &runner->settings,
                  .graph = plan_graph(runner->settings.plan),
                  .launch = launch,
                  .disk = arena_strdup(arena, disk),
                  .statuses = runner->statuses,
                  .quota = runner->settings.scratch_limited_by_disk ? &runner->quota : own,
                  .arena = arena};
}

static PipelineNeeds needs_of(const TaskRunner *runner, const Launch *launch) {
    return runner->needs[plan_graph(runner->settings.plan)->stages[launch->task.stage].dataset];
}

Resume park_and_go_on(void *context G_GNUC_UNUSED, const Event *event G_GNUC_UNUSED) {
    return RESUME_CONTINUE;
}

Task *task_reopen(TaskRunner *runner, const Launch *launch, const Event *success, Arena *arena) {
    g_assert(success->type == EVENT_TASK_SUCCEEDED && launch->arming.fetch_count == 0);
    Task *task = ARENA_NEW(arena, Task, 1);
    *task = task_new(runner, launch, arena);
    task->park = park_and_go_on;
    for (int32_t i = 0; i < success->count; i++) {
        *ARENA_PUSH(arena, task->cached) = success->blocks[i];
    }
    divide_memory(task, needs_of(runner, launch));
    return task;
}

int32_t task_depth(const TaskRunner *runner, const Launch *launch) {
    return needs_of(runner, launch).depth;
}

typedef struct {
    Task *task;
    PipelineNeeds needs;
} AttemptCall;

static void *call_attempt(void *context) {
    const AttemptCall *call = context;
    run_attempt(call->task, call->needs);
    return NULL;
}

Event task_run(TaskRunner *runner, const Launch *launch, ParkFunction park, void *context, TaskUsage *usage,
               Arena *arena) {
    g_autoptr(GHashTable) fetched = g_hash_table_new(g_int64_hash, g_int64_equal);
    Task task = task_new(runner, launch, arena);
    task.park = park;
    task.park_context = context;
    task.fetched = fetched;
    AttemptCall call = {&task, needs_of(runner, launch)};
    g_autoptr(GError) error = NULL;
    if (!call_with_stack_for(call.needs.depth, call_attempt, &call, &error)) {
        task_fail(&task, REASON_TESTBED, "%s", error->message);
    }
    *usage = task.usage;
    usage->kept_bytes = runner->settings.scratch_limited_by_disk ? 0 : task.quota->used;
    if (task.stopped) {
        return task.report;
    }
    Event report = task_event(&task, EVENT_TASK_SUCCEEDED);
    report.blocks = task.cached.items;
    report.count = task.cached.count;
    report.digest = task.digest;
    report.metrics = arena_copy(arena, &task.metrics, sizeof task.metrics);
    return report;
}
