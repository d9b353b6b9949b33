#include "faults/explore/injection.h"

#include "faults/explore/subject.h"

static const Point POINTS[] = {POINT_START, POINT_AFTER_FETCH, POINT_BEFORE_COMMIT, POINT_AFTER_COMMIT};

enum {
    DEATH_IS_FINAL = 1,
    DEATH_IS_HEARD_LATE = 2,
    DEATH_VARIANTS = 4,
    NOTICE_MOVES_NOTHING = 1,
    NOTICE_IS_NIL = 2, // it dies as soon as the scheduler has heard
    NOTICE_VARIANTS = 3,
};

int32_t injection_variants(const Timeline *timeline, FaultKind kind, const Site *site) {
    if (fault_kind_takes(kind, KEY_POINT)) {
        return G_N_ELEMENTS(POINTS);
    }
    if (fault_kind_takes(kind, KEY_RESTART)) {
        return DEATH_VARIANTS;
    }
    if (fault_kind_takes(kind, KEY_MIGRATE)) {
        return NOTICE_VARIANTS;
    }
    if (fault_kind_takes(kind, KEY_FROM)) {
        return ISOLATION_COUNT;
    }
    if (FAULT_KINDS[kind].trigger == TRIGGER_FETCH) {
        return timeline->setup->graph.stages[site->shuffle].partitions;
    }
    return fault_is_silent(kind) ? fault_lookalike_count(kind) : 1;
}

bool injection_is_symmetric(const Timeline *timeline, const Injection *injection) {
    if (fault_is_silent(injection->kind)) {
        return injection->variant > 0;
    }
    if (!fault_kind_takes(injection->kind, KEY_POINT)) {
        return false;
    }
    // Between having read its input and asking to commit, a task neither looks at the world nor speaks.
    const Point point = POINTS[injection->variant];
    return point == POINT_BEFORE_COMMIT ||
           (point == POINT_AFTER_COMMIT &&
            !timeline->setup->graph.stages[injection->site->task.stage].commits);
}

static void name_task(Fault *fault, TaskId task, Arena *arena) {
    fault->stage = task.stage;
    fault->attempt = task.attempt;
    if (task.partition != NONE) {
        fault->partitions = one_partition(arena, task.partition);
    }
}

static void name_fetch(Fault *fault, const Timeline *timeline, const Site *site, int32_t map, Arena *arena) {
    name_task(fault, (TaskId){site->shuffle, map, NONE}, arena);
    fault->reducers = one_partition(arena, site->index);
    fault->times = 1 + timeline->setup->policy.fetch_retries;
    fault->at = moment_of_kind(MOMENT_TASK_START);
    fault->at.task = site->task;
}

static void name_death(Fault *fault, const Timeline *timeline, int32_t variant) {
    fault->restart = !(variant & DEATH_IS_FINAL);
    if (variant & DEATH_IS_HEARD_LATE) {
        // With no `until` it would be heard at once. This one holds it for as long as anything can move.
        fault->until = moment_of_kind(MOMENT_JOB_DONE);
        fault->until.job = timeline->setup->graph.job_count - 1;
    }
}

static void name_notice(Fault *fault, int32_t variant) {
    fault->migrate = variant != NOTICE_MOVES_NOTHING;
    if (variant == NOTICE_IS_NIL) {
        fault->until = moment_of_kind(MOMENT_MESSAGE);
        fault->until.message = MESSAGE_EXECUTOR_LEAVING;
        fault->until.executor = fault->executor;
    }
}

static void name_target(Fault *fault, const Timeline *timeline, const Injection *injection, Arena *arena) {
    const Site *site = injection->site;
    switch (FAULT_KINDS[fault->kind].target) {
    case TARGET_TASK:
        name_task(fault, site->task, arena);
        break;
    case TARGET_OUTPUT:
        if (fault_strikes_once(fault->kind)) {
            name_task(fault, (TaskId){site->task.stage, site->task.partition, NONE}, arena);
        } else {
            name_fetch(fault, timeline, site, injection->variant, arena);
        }
        break;
    case TARGET_CACHE:
        fault->dataset = site->task.stage;
        fault->partitions = one_partition(arena, site->task.partition);
        break;
    case TARGET_MESSAGE:
        fault->message = site->message;
        fault->executor = site->index;
        name_task(fault, site->task, arena);
        break;
    case TARGET_EXECUTOR:
        fault->executor = site->index;
        break;
    case TARGET_HOST:
        fault->host = site->index;
        break;
    case TARGET_JOB:
        fault->job = site->index;
        break;
    }
}

Fault injection_fault(const Timeline *timeline, const Injection *injection, Arena *arena) {
    const FaultKind kind = injection->kind;
    Fault fault = fault_of_kind(fault_is_silent(kind) ? fault_lookalike(kind, injection->variant) : kind);
    if (fault_strikes_once(kind) || injection->site->repeated) {
        fault.at = timeline->steps.items[injection->step].moment;
    }
    name_target(&fault, timeline, injection, arena);
    if (fault_kind_takes(kind, KEY_POINT)) {
        fault.point = POINTS[injection->variant];
    } else if (fault_kind_takes(kind, KEY_RESTART)) {
        name_death(&fault, timeline, injection->variant);
    } else if (fault_kind_takes(kind, KEY_MIGRATE)) {
        name_notice(&fault, injection->variant);
    } else if (fault_kind_takes(kind, KEY_FROM)) {
        fault.from = injection->variant;
    }
    return fault;
}
