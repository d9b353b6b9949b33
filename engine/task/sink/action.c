// The sinks of the user's jobs.
#include "engine/data/format.h"
#include "engine/task/keyed/accumulators.h"
#include "engine/task/part.h"
#include "engine/task/sink/sink.h"

#include <stdio.h>

typedef struct {
    Sink sink;
    int64_t wanted; // records
    int64_t room;   // bytes
    Accumulators *total;
} ActionSink;

static void add_collected(Sink *sink, const Batch *batch) {
    ActionSink *self = (ActionSink *)sink;
    Task *task = sink->task;
    arena_reset(sink->arena);
    const Batch kept =
        batch_slice(sink->arena, batch, 0, MIN(batch->key.count, self->wanted - task->metrics.records));
    task->metrics.records += kept.key.count;
    sink->full = task->metrics.records == self->wanted;
    task->metrics.bytes += batch_size(&kept);
    if (task->metrics.bytes > self->room) {
        task_fail(task, REASON_FATAL, RESULT_TOO_LARGE, task->settings->max_result_size);
    } else {
        sink_write_part(sink, &kept);
    }
}

static void add_counted(Sink *sink, const Batch *batch) {
    sink->task->metrics.records += batch->key.count;
}

static void finish_with_values(Sink *sink, const Column *values) {
    sink_write_part(sink, &(Batch){column_new(sink->arena, type_scalar(TYPE_NULL), values->count), *values});
    sink_flush(sink);
}

static void finish_count(Sink *sink) {
    finish_with_values(
        sink, &(Column){.type = type_scalar(TYPE_INT), .count = 1, .ints = &sink->task->metrics.records});
}

static void add_reduced(Sink *sink, const Batch *batch) {
    ActionSink *self = (ActionSink *)sink;
    Task *task = sink->task;
    arena_reset(sink->arena);
    const int64_t count = batch->key.count;
    int32_t *rows = ARENA_TAKE(sink->arena, int32_t, count);
    for (int32_t row = 0; row < count; row++) {
        rows[row] = row;
    }
    const bool first = task->metrics.records == 0;
    const KeyMatches one_key = {rows, first, rows + first, ARENA_NEW(sink->arena, int32_t, count),
                                count - first};
    task->metrics.records += count;
    if (accumulators_add_values(self->total, &batch->value, &one_key) &&
        accumulators_size(self->total) > task->settings->max_result_size && // the cheap bound first
        column_size(accumulators_column(self->total)) > task->settings->max_result_size) {
        task_fail(task, REASON_FATAL, RESULT_TOO_LARGE, task->settings->max_result_size);
    }
}

static void finish_reduce(Sink *sink) {
    finish_with_values(sink, accumulators_column(((ActionSink *)sink)->total));
}

static void release_reduce(Sink *sink) {
    accumulators_free(((ActionSink *)sink)->total);
}

static void add_saved(Sink *sink, const Batch *batch) {
    GString *out = sink->file->pending;
    sink->task->metrics.records += batch->key.count;
    for (int64_t row = 0; row < batch->key.count; row++) {
        if (!column_is_null(&batch->key, row)) {
            column_format(out, &batch->key, row);
            g_string_append_c(out, '\t');
        }
        column_format(out, &batch->value, row);
        g_string_append_c(out, '\n');
        if (!scratch_file_drain(sink->file)) {
            task_fail_to_write(sink->task);
            return;
        }
    }
}

static void finish_saved(Sink *sink) {
    sink_flush(sink);
    sink->task->metrics.bytes = sink->file->written;
}

static char *uncommitted_path(const Task *task) {
    g_autofree char *path = part_saved_path(task->settings, task->launch->task);
    return g_strconcat(path, ".tmp", NULL);
}

static bool commit_saved(Sink *sink) {
    g_autofree char *from = uncommitted_path(sink->task);
    g_autofree char *to = part_saved_path(sink->task->settings, sink->task->launch->task);
    return rename(from, to) == 0;
}

static const SinkClass *sink_class(ActionOutput output) {
    static const SinkClass RECORDS = {sizeof(ActionSink), add_collected, sink_flush, NULL, NULL};
    static const SinkClass COUNT = {sizeof(ActionSink), add_counted, finish_count, NULL, NULL};
    static const SinkClass REDUCTION = {sizeof(ActionSink), add_reduced, finish_reduce, NULL, release_reduce};
    static const SinkClass FILES = {sizeof(ActionSink), add_saved, finish_saved, commit_saved, NULL};
    switch (output) {
    case YIELDS_RECORDS:
        return &RECORDS;
    case YIELDS_COUNT:
        return &COUNT;
    case YIELDS_REDUCTION:
        return &REDUCTION;
    case YIELDS_FILES:
        return &FILES;
    case YIELDS_SHUFFLE:
        break; // it has no result stage
    }
    g_assert_not_reached();
}

Sink *action_sink(Task *task) {
    const Plan *plan = task->settings->plan;
    const TaskId id = task->launch->task;
    const PlanJob *job = plan_job(plan, plan_stage(plan, id.stage)->job);
    const ActionInfo *action = &ACTIONS[job->spec->action];
    ActionSink *self = sink_with_file(sink_class(action->output), task,
                                      action->output == YIELDS_FILES ? uncommitted_path(task)
                                                                     : part_path(task->settings, id));
    if (!self) {
        return NULL;
    }
    self->wanted = action->limited ? job->spec->n : INT64_MAX;
    // A take may have no use for some of what the other partitions gave.
    const bool keeps_all = action->output == YIELDS_RECORDS && !action->limited;
    self->room = task->settings->max_result_size - (keeps_all ? task->launch->collected : 0);
    if (action->output == YIELDS_REDUCTION) {
        self->total =
            accumulators_new(evaluator_new(task, NONE, id.partition), job->reduce_type, job->reduce);
    }
    return &self->sink;
}
