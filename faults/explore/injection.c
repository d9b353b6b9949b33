#include "faults/explore/injection.h"

#include "faults/explore/subject.h"

static const Point POINTS[] = {POINT_START, POINT_AFTER_FETCH, POINT_BEFORE_COMMIT, POINT_AFTER_COMMIT};
static const FaultKind DAMAGES[] = {FAULT_DELETE_OUTPUT, FAULT_CORRUPT_OUTPUT, FAULT_TRUNCATE_OUTPUT};

enum {
    DEATH_IS_FINAL = 1,
    DEATH_IS_HEARD_LATE = 2,
    DEATH_VARIANTS = 4,
};

int32_t injection_variants(const Timeline *timeline, FaultKind kind, const Site *site) {
    switch (kind) {
    case FAULT_KILL_TASK:
    case FAULT_HOLD_TASK:
        return G_N_ELEMENTS(POINTS);
    case FAULT_DELETE_OUTPUT:
        return G_N_ELEMENTS(DAMAGES);
    case FAULT_KILL_EXECUTOR:
    case FAULT_KILL_HOST:
        return DEATH_VARIANTS;
    case FAULT_DROP_FETCH:
        return timeline->setup->graph.stages[site->shuffle].partitions;
    default:
        return 1;
    }
}

bool injection_is_symmetric(const Timeline *timeline, const Injection *injection) {
    if (injection->kind == FAULT_DELETE_OUTPUT) {
        return injection->variant > 0;
    }
    if (injection->kind != FAULT_KILL_TASK && injection->kind != FAULT_HOLD_TASK) {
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

Fault injection_fault(const Timeline *timeline, const Injection *injection, Arena *arena) {
    const Site *site = injection->site;
    Fault fault = fault_of_kind(injection->kind);
    if (fault_strikes_once(fault.kind) || site->repeated) {
        fault.at = timeline->steps.items[injection->step].moment;
    }
    switch (injection->kind) {
    case FAULT_KILL_TASK:
    case FAULT_HOLD_TASK:
        fault.point = POINTS[injection->variant];
        name_task(&fault, site->task, arena);
        break;
    case FAULT_DROP_FETCH:
        name_fetch(&fault, timeline, site, injection->variant, arena);
        break;
    case FAULT_HOLD:
    case FAULT_DUPLICATE:
        fault.message = site->message;
        fault.executor = site->index;
        name_task(&fault, site->task, arena);
        break;
    case FAULT_DELETE_OUTPUT:
        fault.kind = DAMAGES[injection->variant];
        name_task(&fault, (TaskId){site->task.stage, site->task.partition, NONE}, arena);
        break;
    case FAULT_EVICT_CACHE:
        fault.dataset = site->task.stage;
        fault.partitions = one_partition(arena, site->task.partition);
        break;
    case FAULT_KILL_EXECUTOR:
        fault.executor = site->index;
        name_death(&fault, timeline, injection->variant);
        break;
    case FAULT_KILL_HOST:
        fault.host = site->index;
        name_death(&fault, timeline, injection->variant);
        break;
    case FAULT_PAUSE_EXECUTOR:
        fault.executor = site->index;
        break;
    case FAULT_CANCEL_JOB:
        fault.job = site->index;
        break;
    default:
        name_task(&fault, site->task, arena);
    }
    return fault;
}
