// The faults that strike once, at a moment. One that finds nothing to act on has not fired.
#include "faults/sequence/run.h"

typedef struct {
    Run *run;
    int32_t index;
    const Fault *fault;
} Strike;

static int32_t set_size(PartitionSet set, int32_t all) {
    return set.count ? set.count : all;
}

static int32_t set_item(PartitionSet set, int32_t i) {
    return set.count ? set.items[i] : i;
}

static void fire_once(const Strike *strike, const char *text) {
    if (!strike->run->fired[strike->index]) {
        record_firing(strike->run, strike->index, text);
    }
}

static bool disk_exists(const Run *run, int32_t executor, int32_t incarnation) {
    return incarnation >= run->processes[executor].first_disk;
}

// The registered copy; failing that, the last one that the trace shows as committed.
static const Task *copy_to_damage(const Strike *strike, int32_t partition) {
    const StageLedger *stage = &strike->run->stages[strike->fault->stage];
    const int32_t attempt = strike->fault->attempt != NONE ? strike->fault->attempt
                                                           : stage->registered->copies[partition].attempt;
    for (const Task *task = stage->latest[partition]; task; task = task->earlier) {
        if (task->committed && (attempt == NONE ? !task->reported : task->launch.task.attempt == attempt)) {
            return disk_exists(strike->run, task->launch.executor, task->launch.incarnation) ? task : NULL;
        }
    }
    return NULL;
}

static void damage_outputs(const Strike *strike, Reason damage) {
    static const OutputFiles FILES[] = {
        [FILES_BOTH] = OUTPUT_BOTH, [FILES_DATA] = OUTPUT_DATA, [FILES_INDEX] = OUTPUT_INDEX};
    Run *run = strike->run;
    const GraphStage *stage = &run->setup->graph.stages[strike->fault->stage];
    for (int32_t i = 0; i < set_size(strike->fault->partitions, stage->partitions); i++) {
        const Task *task = copy_to_damage(strike, set_item(strike->fault->partitions, i));
        if (task) {
            const Launch *launch = &task->launch;
            fire_once(strike, stage->name);
            record(run, &(Event){.type = EVENT_OUTPUT_DESTROYED, .copy = launch->task, .reason = damage});
            run->world->methods->damage_output(
                run->world, launch->task, (Copy){launch->task.attempt, launch->executor, launch->incarnation},
                damage, FILES[strike->fault->files]);
        }
    }
}

static void evict_blocks(const Strike *strike) {
    Run *run = strike->run;
    const GraphDataset *dataset = &run->setup->graph.datasets[strike->fault->dataset];
    for (int32_t i = 0; i < set_size(strike->fault->partitions, dataset->partitions); i++) {
        CacheEntry *entry =
            ledger_cache_entries(run, strike->fault->dataset, set_item(strike->fault->partitions, i));
        for (; entry; entry = entry->next) {
            const Process *holder = &run->processes[entry->copy.block.executor];
            if (!entry->evicted && holder->state != PROCESS_DEAD &&
                entry->copy.incarnation >= holder->first_incarnation) {
                entry->evicted = true;
                fire_once(strike, dataset->name);
                record(run, &(Event){.type = EVENT_BLOCK_EVICTED, .blocks = &entry->copy.block, .count = 1});
                run->world->methods->evict_block(run->world, &entry->copy);
            }
        }
    }
}

static const char *numbered(const Strike *strike, const char *noun, int32_t number) {
    return ARENA_JOIN(strike->run->arena, noun, " ", describe_number(strike->run, number));
}

static void kill_host(const Strike *strike) {
    Run *run = strike->run;
    const int32_t host = strike->fault->host;
    for (int32_t e = 0; e < run->setup->cluster.executors; e++) {
        const Process *process = &run->processes[e];
        if (cluster_host_of(&run->setup->cluster, e) == host && disk_exists(run, e, process->incarnation)) {
            fire_once(strike, numbered(strike, "host", host));
            process_kill(run, e, strike->index, true);
        }
    }
    if (run->fired[strike->index]) {
        // An executor that an earlier kill left to come back needs its host's service.
        bool restart = strike->fault->restart;
        for (int32_t e = 0; e < run->setup->cluster.executors; e++) {
            restart |= cluster_host_of(&run->setup->cluster, e) == host && run->processes[e].restart;
        }
        run->host_down[host] = !restart;
        run->world->methods->kill_host(run->world, host, restart);
    }
}

static void ask_for_copies(const Strike *strike) {
    Run *run = strike->run;
    const Fault *fault = strike->fault;
    const GraphStage *stage = &run->setup->graph.stages[fault->stage];
    for (int32_t i = 0; i < set_size(fault->partitions, stage->partitions); i++) {
        const int32_t partition = set_item(fault->partitions, i);
        const Task *task = run->stages[fault->stage].latest[partition];
        if (task && task->state != TASK_OVER && !task->cancelled &&
            (fault->attempt == NONE || fault->attempt == task->launch.task.attempt)) {
            fire_once(strike, stage->name);
            post_urgent(run, &(Event){.type = EVENT_SPECULATE,
                                      .task = {fault->stage, partition, NONE},
                                      .executor = fault->executor});
        }
    }
}

void strike(Run *run, int32_t index) {
    const Fault *fault = &run->sequence->faults[index];
    const Strike due = {run, index, fault};
    switch (fault->kind) {
    case FAULT_DELETE_OUTPUT:
        damage_outputs(&due, REASON_DELETED);
        break;
    case FAULT_CORRUPT_OUTPUT:
        damage_outputs(&due, REASON_CORRUPTED);
        break;
    case FAULT_TRUNCATE_OUTPUT:
        damage_outputs(&due, REASON_TRUNCATED);
        break;
    case FAULT_EVICT_CACHE:
        evict_blocks(&due);
        break;
    case FAULT_KILL_EXECUTOR:
        if (run->processes[fault->executor].state != PROCESS_DEAD) {
            fire_once(&due, numbered(&due, "executor", fault->executor));
            process_kill(run, fault->executor, index, !run->setup->policy.shuffle_service);
        }
        break;
    case FAULT_KILL_HOST:
        kill_host(&due);
        break;
    case FAULT_PAUSE_EXECUTOR:
        if (run->processes[fault->executor].state == PROCESS_UP) {
            fire_once(&due, numbered(&due, "executor", fault->executor));
            process_pause(run, fault->executor, index);
        }
        break;
    case FAULT_SPECULATE:
        ask_for_copies(&due);
        break;
    case FAULT_CANCEL_JOB:
        if (program_can_cancel(run, fault->job)) {
            fire_once(&due, numbered(&due, "job", fault->job));
            program_cancel(run, fault->job);
        }
        break;
    default:
        break;
    }
}
