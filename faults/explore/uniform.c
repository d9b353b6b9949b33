// One to four faults, each field drawn evenly from the values that the loader would accept for this job.
#include "engine/model/shuffle_reader.h"
#include "faults/explore/guide.h"
#include "faults/explore/injection.h"

enum {
    MOST_UNIFORM_FAULTS = 4
};

typedef struct {
    const Setup *setup;
    uint32_t barred_kinds;
    Random *random;
    Arena *arena;
} Sampler;

static int32_t below(const Sampler *sampler, int32_t bound) {
    return random_below(sampler->random, bound);
}

static Point any_point(const Sampler *sampler) {
    static const Point POINTS[] = {POINT_START, POINT_AFTER_FETCH, POINT_BEFORE_COMMIT, POINT_AFTER_COMMIT};
    return POINTS[below(sampler, G_N_ELEMENTS(POINTS))];
}

static TaskId any_task(const Sampler *sampler) {
    const int32_t stage = below(sampler, sampler->setup->graph.stage_count);
    return (TaskId){stage, below(sampler, sampler->setup->graph.stages[stage].partitions), NONE};
}

// One partition or, as likely as any one, all.
static PartitionSet any_partitions(const Sampler *sampler, int32_t count) {
    const int32_t partition = below(sampler, count + 1);
    return partition == count ? (PartitionSet){0} : one_partition(sampler->arena, partition);
}

static Moment any_moment(const Sampler *sampler) {
    MomentKind kind;
    do {
        kind = below(sampler, MOMENT_KIND_COUNT);
    } while (kind == MOMENT_NONE || kind == MOMENT_NEVER);
    Moment moment = moment_of_kind(kind);
    if (moment.kind == MOMENT_JOB_DONE) {
        moment.job = below(sampler, sampler->setup->graph.job_count);
        return moment;
    }
    moment.nth = 1 + below(sampler, 2);
    if (moment.kind == MOMENT_MESSAGE || moment.kind == MOMENT_BLOCK_MOVED) {
        moment.message = moment.kind == MOMENT_MESSAGE ? MESSAGE_EXECUTOR_LOST : moment.message;
        moment.executor = below(sampler, sampler->setup->cluster.executors);
        return moment;
    }
    moment.task = any_task(sampler);
    if (moment.kind == MOMENT_STAGE_START || moment.kind == MOMENT_STAGE_DONE) {
        moment.task.partition = NONE;
    } else if (moment.kind == MOMENT_TASK_AT) {
        moment.point = any_point(sampler);
    }
    return moment;
}

static void aim_at_tasks(const Sampler *sampler, Fault *fault) {
    fault->stage = any_task(sampler).stage;
    fault->partitions = any_partitions(sampler, sampler->setup->graph.stages[fault->stage].partitions);
}

static bool message_is_of_a_task(MessageKind message) {
    return message == MESSAGE_REPORT || message == MESSAGE_COMMIT_REQUEST ||
           message == MESSAGE_COMMIT_REPLY || message == MESSAGE_LAUNCH_FAILED || message == MESSAGE_INTERNAL;
}

static void aim_at_message(const Sampler *sampler, Fault *fault) {
    fault->message = below(sampler, MESSAGE_COUNT);
    if (message_is_of_a_task(fault->message)) {
        aim_at_tasks(sampler, fault);
    } else if (fault->message == MESSAGE_CHECK_REPLY) {
        fault->stage = any_task(sampler).stage;
    } else if (fault->message != MESSAGE_TIMER) {
        fault->executor = below(sampler, sampler->setup->cluster.executors);
    }
}

static bool aim_at_shuffle(const Sampler *sampler, Fault *fault) {
    aim_at_tasks(sampler, fault);
    const GraphDataset *reader = shuffle_reader(&sampler->setup->graph, fault->stage);
    const Policy *policy = &sampler->setup->policy;
    if (reader && !fault_strikes_once(fault->kind)) {
        fault->reducers = any_partitions(sampler, reader->partitions);
    }
    if (fault_spoils_fetch(fault->kind)) {
        fault->times = 1 + below(sampler, (1 + policy->fetch_retries) * (1 + policy->max_stage_attempts));
    }
    return reader != NULL;
}

// False if the fault makes no sense for this job.
static bool aim(const Sampler *sampler, Fault *fault) {
    const Setup *setup = sampler->setup;
    const FaultKind kind = fault->kind;
    if (!fault_is_searched(kind) || sampler->barred_kinds & 1U << kind) {
        return false;
    }
    switch (FAULT_KINDS[kind].target) {
    case TARGET_TASK:
        if (fault_kind_takes(kind, KEY_POINT)) {
            fault->times += fault_is_a_hold(kind) ? 0 : below(sampler, setup->policy.max_task_failures);
            fault->point = any_point(sampler);
        }
        aim_at_tasks(sampler, fault);
        break;
    case TARGET_OUTPUT:
        return aim_at_shuffle(sampler, fault);
    case TARGET_CACHE:
        fault->dataset = below(sampler, setup->graph.dataset_count);
        fault->partitions = any_partitions(sampler, setup->graph.datasets[fault->dataset].partitions);
        return setup->graph.datasets[fault->dataset].cached;
    case TARGET_MESSAGE:
        aim_at_message(sampler, fault);
        break;
    case TARGET_EXECUTOR:
        fault->executor = below(sampler, setup->cluster.executors);
        break;
    case TARGET_HOST:
        fault->host = below(sampler, setup->cluster.hosts);
        break;
    case TARGET_JOB:
        fault->job = below(sampler, setup->graph.job_count);
        break;
    }
    fault->restart = !fault_kind_takes(kind, KEY_RESTART) || below(sampler, 2);
    fault->migrate = !fault_kind_takes(kind, KEY_MIGRATE) || below(sampler, 2);
    fault->from = fault_kind_takes(kind, KEY_FROM) ? (Isolation)below(sampler, ISOLATION_COUNT) : fault->from;
    return true;
}

static Fault any_fault(const Sampler *sampler) {
    Fault fault;
    do {
        fault = fault_of_kind(below(sampler, FAULT_KIND_COUNT));
    } while (!aim(sampler, &fault));
    if (fault_strikes_once(fault.kind)) {
        fault.at = any_moment(sampler);
    }
    if (fault_kind_takes(fault.kind, KEY_UNTIL) && below(sampler, 2)) {
        fault.until = any_moment(sampler);
    }
    return fault;
}

Schedule uniform_schedule(const Subject *subject, int32_t most_faults, Random *random, Arena *arena) {
    const Sampler sampler = {subject->setup, subject->barred_kinds, random, arena};
    const int32_t count = 1 + below(&sampler, MIN(most_faults, MOST_UNIFORM_FAULTS));
    const Schedule schedule = {ARENA_NEW(arena, Fault, count), count};
    for (int32_t i = 0; i < count; i++) {
        schedule.faults[i] = any_fault(&sampler);
    }
    return schedule;
}
