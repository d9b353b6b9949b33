#include "engine/task/context.h"

enum {
    SMALLEST_WHOLE_LIMIT = 64 * 1024 // so that a tiny budget tests spilling, and does not just fail
};

Event task_event(const Task *task, EventType type) {
    const Launch *launch = task->launch;
    return (Event){
        .type = type, .task = launch->task, .executor = launch->executor, .incarnation = launch->incarnation};
}

bool task_stop(Task *task, Event report) {
    if (!task->stopped) {
        task->stopped = true;
        task->report = report;
    }
    return false;
}

bool task_fail(Task *task, Reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Event report = task_event(task, EVENT_TASK_FAILED);
    report.reason = reason;
    report.text = arena_strdup(task->arena, text);
    return task_stop(task, report);
}

bool task_fail_to_write(Task *task) {
    const int cause = errno;
    if (cause == ERRNO_OVER_QUOTA && task->settings->scratch_limited_by_disk) {
        return task_fail(task, REASON_TESTBED,
                         "the disk is too full: the run's files would take over half of its free space. Free "
                         "some, name another disk with --scratch, or set cluster.max_scratch");
    }
    if (cause == ERRNO_OVER_QUOTA) {
        return task_fail(task, REASON_FATAL, SCRATCH_TOO_LARGE, task->launch->executor);
    }
    return task_fail(task, cause == ENOSPC ? REASON_DISK_FULL : REASON_TESTBED, "a write failed: %s",
                     g_strerror(cause));
}

bool task_fail_with(Task *task, const GError *error) {
    return task_fail(task, error_code(error) == ERROR_INPUT ? REASON_ERROR : REASON_TESTBED, "%s",
                     error->message);
}

Resume task_park(Task *task, Event event) {
    const Resume resume = task->park(task->park_context, &event);
    if (resume == RESUME_DIE) {
        task_fail(task, REASON_KILLED, "killed by a fault");
    } else if (resume == RESUME_CANCEL) {
        task_fail(task, REASON_CANCELLED, "cancelled");
    } else if (resume == RESUME_DENY_COMMIT) {
        task_fail(task, REASON_COMMIT_DENIED, "it was denied the right to commit");
    }
    return resume;
}

Resume task_reach(Task *task, Point point) {
    if (task->stopped || !(task->launch->arming.points & 1U << point)) {
        return RESUME_CONTINUE;
    }
    Event event = task_event(task, EVENT_TASK_AT);
    event.point = point;
    return task_park(task, event);
}

void task_hold(Task *task, int64_t *held, int64_t bytes) {
    task->memory_in_use += bytes - *held;
    task->metrics.peak_memory = MAX(task->metrics.peak_memory, task->memory_in_use);
    *held = bytes;
}

int64_t task_whole_limit(const Task *task) {
    return MAX(task->share, SMALLEST_WHOLE_LIMIT);
}

Evaluator evaluator_new(Task *task, int32_t dataset, int32_t partition) {
    const Launch *launch = task->launch;
    const void *chosen =
        launch->draws ? g_hash_table_lookup(launch->draws, draws_key(dataset, partition)) : NULL;
    const int32_t parts[] = {dataset, partition, chosen ? GPOINTER_TO_INT(chosen) - 1 : launch->task.attempt};
    uint64_t seed = task->settings->seed;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        seed = random_mix(seed + 1) + (uint64_t)parts[i];
    }
    return (Evaluator){task, dataset, {random_mix(seed)}, NULL};
}

Evaluator evaluator_fork(Evaluator *evaluator) {
    return (Evaluator){evaluator->task, evaluator->dataset, {random_next(&evaluator->random)}, NULL};
}

bool evaluate(Evaluator *evaluator, const Expr *expr, Arena *arena, const Column *variables, int64_t count,
              Column *result) {
    g_autoptr(GError) error = NULL;
    const ExprInput input = {arena, variables, count, &evaluator->random, evaluator->repeats};
    return expr_evaluate(expr, &input, result, &error) || task_fail_with(evaluator->task, error);
}
