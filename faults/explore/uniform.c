// One to four faults, each field drawn evenly from the values that the loader would accept for this job.
#include "engine/model/shuffle_reader.h"
#include "faults/explore/guide.h"
#include "faults/explore/placement.h"

enum {
    MOST_UNIFORM_FAULTS = 4
};

typedef struct {
    const Setup *setup;
    Random *random;
    Arena *arena;
} Dice;

static int32_t below(const Dice *dice, int32_t bound) {
    return random_below(dice->random, bound);
}

static Point any_point(const Dice *dice) {
    static const Point POINTS[] = {POINT_START, POINT_AFTER_FETCH, POINT_BEFORE_COMMIT, POINT_AFTER_COMMIT};
    return POINTS[below(dice, G_N_ELEMENTS(POINTS))];
}

static TaskId any_task(const Dice *dice) {
    const int32_t stage = below(dice, dice->setup->graph.stage_count);
    return (TaskId){stage, below(dice, dice->setup->graph.stages[stage].partitions), NONE};
}

// One partition or, as likely as any one, all.
static PartitionSet any_partitions(const Dice *dice, int32_t count) {
    const int32_t partition = below(dice, count + 1);
    return partition == count ? (PartitionSet){0} : one_partition(dice->arena, partition);
}

static Moment any_moment(const Dice *dice) {
    Moment moment = moment_of_kind(MOMENT_STAGE_START + below(dice, MOMENT_KIND_COUNT - MOMENT_STAGE_START));
    if (moment.kind == MOMENT_JOB_DONE) {
        moment.job = below(dice, dice->setup->graph.job_count);
        return moment;
    }
    moment.nth = 1 + below(dice, 2);
    if (moment.kind == MOMENT_MESSAGE) {
        moment.message = MESSAGE_EXECUTOR_LOST;
        moment.executor = below(dice, dice->setup->cluster.executors);
        return moment;
    }
    moment.task = any_task(dice);
    if (moment.kind == MOMENT_STAGE_START || moment.kind == MOMENT_STAGE_DONE) {
        moment.task.partition = NONE;
    } else if (moment.kind == MOMENT_TASK_AT) {
        moment.point = any_point(dice);
    }
    return moment;
}

static void aim_at_tasks(const Dice *dice, Fault *fault) {
    fault->stage = any_task(dice).stage;
    fault->partitions = any_partitions(dice, dice->setup->graph.stages[fault->stage].partitions);
}

static void aim_at_message(const Dice *dice, Fault *fault) {
    fault->message = below(dice, MESSAGE_COUNT);
    if (fault->message <= MESSAGE_LAUNCH_FAILED) {
        aim_at_tasks(dice, fault);
    } else if (fault->message == MESSAGE_CHECK_REPLY) {
        fault->stage = any_task(dice).stage;
    } else if (fault->message != MESSAGE_TIMER) {
        fault->executor = below(dice, dice->setup->cluster.executors);
    }
}

static bool aim_at_shuffle(const Dice *dice, Fault *fault) {
    aim_at_tasks(dice, fault);
    const GraphDataset *reader = shuffle_reader(&dice->setup->graph, fault->stage);
    const Policy *policy = &dice->setup->policy;
    if (reader && !fault_strikes_once(fault->kind)) {
        fault->reducers = any_partitions(dice, reader->partitions);
    }
    if (fault_spoils_fetch(fault->kind)) {
        fault->times = 1 + below(dice, (1 + policy->fetch_retries) * (1 + policy->max_stage_attempts));
    }
    return reader != NULL;
}

// False if the fault makes no sense for this job.
static bool aim(const Dice *dice, Fault *fault) {
    const Setup *setup = dice->setup;
    switch (fault->kind) {
    case FAULT_FORCE_SPILL:
    case FAULT_SKIP_COMBINE:
        return false;
    case FAULT_KILL_TASK:
        fault->times = 1 + below(dice, setup->policy.max_task_failures);
        G_GNUC_FALLTHROUGH;
    case FAULT_HOLD_TASK:
        fault->point = any_point(dice);
        G_GNUC_FALLTHROUGH;
    case FAULT_DISK_FULL:
    case FAULT_SPECULATE:
        aim_at_tasks(dice, fault);
        return true;
    case FAULT_HOLD:
    case FAULT_DUPLICATE:
        aim_at_message(dice, fault);
        return true;
    case FAULT_EVICT_CACHE:
        fault->dataset = below(dice, setup->graph.dataset_count);
        fault->partitions = any_partitions(dice, setup->graph.datasets[fault->dataset].partitions);
        return setup->graph.datasets[fault->dataset].cached;
    case FAULT_KILL_HOST:
        fault->host = below(dice, setup->cluster.hosts);
        fault->restart = below(dice, 2);
        return true;
    case FAULT_KILL_EXECUTOR:
        fault->restart = below(dice, 2);
        G_GNUC_FALLTHROUGH;
    case FAULT_PAUSE_EXECUTOR:
        fault->executor = below(dice, setup->cluster.executors);
        return true;
    case FAULT_CANCEL_JOB:
        fault->job = below(dice, setup->graph.job_count);
        return true;
    default:
        return aim_at_shuffle(dice, fault);
    }
}

static Fault any_fault(const Dice *dice) {
    Fault fault;
    do {
        fault = fault_of_kind(below(dice, FAULT_KIND_COUNT));
    } while (!aim(dice, &fault));
    if (fault_strikes_once(fault.kind)) {
        fault.at = any_moment(dice);
    }
    const bool is_death = fault.kind == FAULT_KILL_EXECUTOR || fault.kind == FAULT_KILL_HOST;
    if ((fault_is_a_hold(fault.kind) || fault.kind == FAULT_DUPLICATE || is_death) && below(dice, 2)) {
        fault.until = any_moment(dice);
    }
    return fault;
}

Schedule uniform_schedule(const Setup *setup, int32_t most_faults, Random *random, Arena *arena) {
    const Dice dice = {setup, random, arena};
    const int32_t count = 1 + below(&dice, MIN(most_faults, MOST_UNIFORM_FAULTS));
    const Schedule schedule = {ARENA_NEW(arena, Fault, count), count};
    for (int32_t i = 0; i < count; i++) {
        schedule.faults[i] = any_fault(&dice);
    }
    return schedule;
}
