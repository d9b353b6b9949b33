#include "faults/explore/placement.h"

#include "faults/explore/subject.h"

static const Point POINTS[] = {POINT_START, POINT_AFTER_FETCH, POINT_BEFORE_COMMIT, POINT_AFTER_COMMIT};
static const FaultKind DAMAGES[] = {FAULT_DELETE_OUTPUT, FAULT_CORRUPT_OUTPUT, FAULT_TRUNCATE_OUTPUT};

enum {
    DEATH_IS_FINAL = 1,
    DEATH_IS_HEARD_LATE = 2,
    DEATH_VARIANTS = 4,
};

int32_t placement_variants(const Timeline *timeline, FaultKind kind, const Site *site) {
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

bool placement_is_symmetric(const Timeline *timeline, const FaultPlacement *placement) {
    if (placement->kind == FAULT_DELETE_OUTPUT) {
        return placement->variant > 0;
    }
    if (placement->kind != FAULT_KILL_TASK && placement->kind != FAULT_HOLD_TASK) {
        return false;
    }
    // Between having read its input and asking to commit, a task neither looks at the world nor speaks.
    const Point point = POINTS[placement->variant];
    return point == POINT_BEFORE_COMMIT ||
           (point == POINT_AFTER_COMMIT &&
            !timeline->setup->graph.stages[placement->site->task.stage].commits);
}

static void name_task(Rule *rule, TaskId task, Arena *arena) {
    rule->stage = task.stage;
    rule->attempt = task.attempt;
    if (task.partition != NONE) {
        rule->partitions = one_partition(arena, task.partition);
    }
}

static void name_fetch(Rule *rule, const Timeline *timeline, const Site *site, int32_t map, Arena *arena) {
    name_task(rule, (TaskId){site->shuffle, map, NONE}, arena);
    rule->reducers = one_partition(arena, site->subject);
    rule->times = 1 + timeline->setup->policy.fetch_retries;
    rule->at = moment_of_kind(MOMENT_TASK_START);
    rule->at.task = site->task;
}

static void name_death(Rule *rule, const Timeline *timeline, int32_t variant) {
    rule->restart = !(variant & DEATH_IS_FINAL);
    if (variant & DEATH_IS_HEARD_LATE) {
        // With no `until` it would be heard at once. This one holds it for as long as anything can move.
        rule->until = moment_of_kind(MOMENT_JOB_DONE);
        rule->until.job = timeline->setup->graph.job_count - 1;
    }
}

Rule placement_rule(const Timeline *timeline, const FaultPlacement *placement, Arena *arena) {
    const Site *site = placement->site;
    Rule rule = rule_of_kind(placement->kind);
    if (fault_strikes_once(rule.kind) || site->repeated) {
        rule.at = timeline->steps.items[placement->step].moment;
    }
    switch (placement->kind) {
    case FAULT_KILL_TASK:
    case FAULT_HOLD_TASK:
        rule.point = POINTS[placement->variant];
        name_task(&rule, site->task, arena);
        break;
    case FAULT_DROP_FETCH:
        name_fetch(&rule, timeline, site, placement->variant, arena);
        break;
    case FAULT_HOLD:
    case FAULT_DUPLICATE:
        rule.message = site->message;
        rule.executor = site->subject;
        name_task(&rule, site->task, arena);
        break;
    case FAULT_DELETE_OUTPUT:
        rule.kind = DAMAGES[placement->variant];
        name_task(&rule, (TaskId){site->task.stage, site->task.partition, NONE}, arena);
        break;
    case FAULT_EVICT_CACHE:
        rule.dataset = site->task.stage;
        rule.partitions = one_partition(arena, site->task.partition);
        break;
    case FAULT_KILL_EXECUTOR:
        rule.executor = site->subject;
        name_death(&rule, timeline, placement->variant);
        break;
    case FAULT_KILL_HOST:
        rule.host = site->subject;
        name_death(&rule, timeline, placement->variant);
        break;
    case FAULT_PAUSE_EXECUTOR:
        rule.executor = site->subject;
        break;
    case FAULT_CANCEL_JOB:
        rule.job = site->subject;
        break;
    default:
        name_task(&rule, site->task, arena);
    }
    return rule;
}
