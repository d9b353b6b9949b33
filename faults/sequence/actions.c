// What each kind of fault does: one act_NAME for each row of faults/inject/fault_kinds.def.
//
// An action records that its fault fired, then the truth of what it did, and only then touches the world. One
// that finds nothing to act on records nothing, and its fault has not fired.
#include "faults/sequence/run.h"

typedef struct {
    Run *run;
    int32_t index;
    const Fault *fault;
    Pending *subject; // the task or message that triggered it; NULL for TRIGGER_MOMENT
} Strike;

static void fire_at_park(const Strike *strike) {
    record_firing(strike->run, strike->index, describe_park(strike->run, strike->subject->task->park));
}

static void end_parked_task(const Strike *strike, Resume how) {
    fire_at_park(strike);
    task_resume(strike->run, strike->subject->task, how);
}

static void act_kill_task(const Strike *strike) {
    end_parked_task(strike, RESUME_DIE);
}

static void act_disk_full(const Strike *strike) {
    end_parked_task(strike, RESUME_DISK_FULL);
}

static void hold_subject(const Strike *strike, const char *what) {
    record_firing(strike->run, strike->index, what);
    hold_start(strike->run, strike->subject, strike->index, what);
    strike->subject->next_fault = strike->index + 1;
}

static void act_hold_task(const Strike *strike) {
    hold_subject(strike, describe_park(strike->run, strike->subject->task->park));
    strike->subject->task->state = TASK_PARKED;
}

static void act_hold_fetch(const Strike *strike) {
    act_hold_task(strike);
}

static Arming *fire_at_launch(const Strike *strike) {
    Launch *launch = &strike->subject->task->launch;
    record_firing(strike->run, strike->index, describe_task(strike->run, launch->task));
    return &launch->arming;
}

static void act_force_spill(const Strike *strike) {
    fire_at_launch(strike)->spill_every = strike->fault->record;
}

static void act_skip_combine(const Strike *strike) {
    fire_at_launch(strike)->skip_combine = true;
}

static void spoil_fetch(const Strike *strike, Reason reason, Resume how) {
    fire_at_park(strike);
    task_spoil_fetch(strike->run, strike->subject->task, reason, how);
}

static void act_drop_fetch(const Strike *strike) {
    spoil_fetch(strike, REASON_DROPPED, RESUME_DROP_FETCH);
}

static void act_corrupt_fetch(const Strike *strike) {
    spoil_fetch(strike, REASON_CORRUPTED, RESUME_CORRUPT_FETCH);
}

static void act_truncate_fetch(const Strike *strike) {
    spoil_fetch(strike, REASON_TRUNCATED, RESUME_TRUNCATE_FETCH);
}

static void act_hold(const Strike *strike) {
    hold_subject(strike, describe_message(strike->run, strike->subject->event));
    if (strike->subject->event->type == EVENT_TASK_SUCCEEDED) {
        strike->subject->task->committed = true;
    }
}

static void act_duplicate(const Strike *strike) {
    Run *run = strike->run;
    const char *what = describe_message(run, strike->subject->event);
    record_firing(run, strike->index, what);
    Pending *again = post(run, PENDING_MESSAGE, strike->subject->event);
    again->duplicate = true;
    again->task = strike->subject->task;
    if (strike->fault->until.kind != MOMENT_NONE) {
        hold_start(run, again, strike->index, what);
    }
}

static void fire_once(const Strike *strike, const char *text) {
    if (!strike->run->fired[strike->index]) {
        record_firing(strike->run, strike->index, text);
    }
}

static void fire_on_partition(const Strike *strike, const char *name, int32_t partition) {
    fire_once(strike, name);
    injector_note_target(strike->run->injector, strike->index, partition, NONE);
}

static bool disk_exists(const Run *run, int32_t executor, int32_t incarnation) {
    return incarnation >= run->processes[executor].first_disk;
}

// The registered copy; failing that, the last one that the trace shows as committed.
static Task *copy_to_damage(const Strike *strike, int32_t partition) {
    const StageLedger *stage = &strike->run->stages[strike->fault->stage];
    const int32_t attempt = strike->fault->attempt != NONE ? strike->fault->attempt
                                                           : stage->registered->copies[partition].attempt;
    for (Task *task = stage->latest[partition]; task; task = task->earlier) {
        if (task->committed && (attempt == NONE ? !task->reported : task->launch.task.attempt == attempt)) {
            return strike->run->setup->policy.remote_shuffle ||
                           disk_exists(strike->run, task->copy.executor, task->copy.incarnation)
                       ? task
                       : NULL;
        }
    }
    return NULL;
}

// Whether the damage changes any of the files: a deleted one is past all damage, and an empty one past all
// but deleting.
static bool take_damage(Task *task, Reason damage, unsigned files) {
    const unsigned spoiled = damage == REASON_DELETED     ? task->deleted_files
                             : damage == REASON_TRUNCATED ? task->deleted_files | task->truncated_files
                                                          : task->damaged_files;
    task->damaged_files |= files;
    task->deleted_files |= damage == REASON_DELETED ? files : 0;
    task->truncated_files |= damage == REASON_TRUNCATED ? files : 0;
    return (files & ~spoiled) != 0;
}

static void damage_outputs(const Strike *strike, Reason damage) {
    static const OutputFiles FILES[] = {
        [FILES_BOTH] = OUTPUT_BOTH, [FILES_DATA] = OUTPUT_DATA, [FILES_INDEX] = OUTPUT_INDEX};
    Run *run = strike->run;
    const GraphStage *stage = &run->setup->graph.stages[strike->fault->stage];
    for (int32_t i = 0; i < partition_set_size(strike->fault->partitions, stage->partitions); i++) {
        Task *task = copy_to_damage(strike, partition_set_item(strike->fault->partitions, i));
        if (task && take_damage(task, damage, FILES[strike->fault->files])) {
            const Launch *launch = &task->launch;
            fire_on_partition(strike, stage->name, launch->task.partition);
            record(run, &(Event){.type = EVENT_OUTPUT_DESTROYED, .copy = launch->task, .reason = damage});
            // Readers may still hold an address that it has moved from.
            for (int32_t at = 0; at <= task->former.count; at++) {
                run->world->methods->damage_output(
                    run->world, launch->task, at < task->former.count ? task->former.items[at] : task->copy,
                    damage, FILES[strike->fault->files]);
            }
        }
    }
}

static void act_delete_output(const Strike *strike) {
    damage_outputs(strike, REASON_DELETED);
}

static void act_corrupt_output(const Strike *strike) {
    damage_outputs(strike, REASON_CORRUPTED);
}

static void act_truncate_output(const Strike *strike) {
    damage_outputs(strike, REASON_TRUNCATED);
}

static void act_evict_cache(const Strike *strike) {
    Run *run = strike->run;
    const GraphDataset *dataset = &run->setup->graph.datasets[strike->fault->dataset];
    for (int32_t i = 0; i < partition_set_size(strike->fault->partitions, dataset->partitions); i++) {
        CacheEntry *entry = ledger_cache_entries(run, strike->fault->dataset,
                                                 partition_set_item(strike->fault->partitions, i));
        for (; entry; entry = entry->next) {
            const Process *holder = &run->processes[entry->copy.block.executor];
            if (!entry->evicted && holder->state != PROCESS_DEAD &&
                entry->copy.incarnation >= holder->first_incarnation) {
                entry->evicted = true;
                fire_on_partition(strike, dataset->name, entry->copy.block.partition);
                record(run, &(Event){.type = EVENT_BLOCK_EVICTED, .blocks = &entry->copy.block, .count = 1});
                run->world->methods->evict_block(run->world, &entry->copy);
            }
        }
    }
}

static const char *numbered(const Strike *strike, const char *noun, int32_t number) {
    return ARENA_JOIN(strike->run->arena, noun, " ", describe_number(strike->run, number));
}

static void act_kill_executor(const Strike *strike) {
    Run *run = strike->run;
    const int32_t executor = strike->fault->executor;
    if (run->processes[executor].state != PROCESS_DEAD) {
        fire_once(strike, numbered(strike, "executor", executor));
        process_kill(run, executor, strike->index, !run->setup->policy.shuffle_service);
    }
}

static void act_kill_host(const Strike *strike) {
    Run *run = strike->run;
    const int32_t host = strike->fault->host;
    for (int32_t e = 0; e < run->setup->cluster.executors; e++) {
        const Process *process = &run->processes[e];
        const bool remote = run->setup->policy.remote_shuffle;
        const bool has_something_to_lose =
            remote ? process->state != PROCESS_DEAD : disk_exists(run, e, process->incarnation);
        if (cluster_host_of(&run->setup->cluster, e) == host && has_something_to_lose) {
            fire_once(strike, numbered(strike, "host", host));
            process_kill(run, e, strike->index, !remote);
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

static void act_pause_executor(const Strike *strike) {
    const int32_t executor = strike->fault->executor;
    if (strike->run->processes[executor].state == PROCESS_UP) {
        fire_once(strike, numbered(strike, "executor", executor));
        process_pause(strike->run, executor, strike->index);
    }
}

static void act_isolate(const Strike *strike) {
    const int32_t executor = strike->fault->executor;
    const Process *process = &strike->run->processes[executor];
    if (process->state == PROCESS_UP && !process->cut_from_peers) {
        fire_once(strike, numbered(strike, "executor", executor));
        process_isolate(strike->run, executor, strike->index);
    }
}

static void act_decommission(const Strike *strike) {
    const int32_t executor = strike->fault->executor;
    const Process *process = &strike->run->processes[executor];
    if (process->state == PROCESS_UP && !process->departure) {
        fire_once(strike, numbered(strike, "executor", executor));
        departure_start(strike->run, executor, strike->index);
    }
}

// Not only the latest: an earlier speculative attempt may have come and gone.
static bool has_running_attempt(const Task *latest, int32_t attempt) {
    for (const Task *task = latest; task; task = task->earlier) {
        if (task->state != TASK_OVER && !task->cancelled &&
            (attempt == NONE || attempt == task->launch.task.attempt)) {
            return true;
        }
    }
    return false;
}

static void act_speculate(const Strike *strike) {
    Run *run = strike->run;
    const Fault *fault = strike->fault;
    const GraphStage *stage = &run->setup->graph.stages[fault->stage];
    for (int32_t i = 0; i < partition_set_size(fault->partitions, stage->partitions); i++) {
        const int32_t partition = partition_set_item(fault->partitions, i);
        if (has_running_attempt(run->stages[fault->stage].latest[partition], fault->attempt)) {
            fire_on_partition(strike, stage->name, partition);
            post_urgent(run, &(Event){.type = EVENT_SPECULATE,
                                      .task = {fault->stage, partition, NONE},
                                      .executor = fault->executor});
        }
    }
}

static void act_cancel_job(const Strike *strike) {
    if (program_can_cancel(strike->run, strike->fault->job)) {
        fire_once(strike, numbered(strike, "job", strike->fault->job));
        program_cancel(strike->run, strike->fault->job);
    }
}

bool strike(Run *run, int32_t index, Pending *subject) {
    static void (*const ACTIONS[FAULT_KIND_COUNT])(const Strike *strike) = {
#define FAULT_KIND(constant, name, ...) [FAULT_##constant] = act_##name,
#include "faults/inject/fault_kinds.def"
    };
    if (index == NONE) {
        return false;
    }
    const Fault *fault = &run->sequence->faults[index];
    g_assert((FAULT_KINDS[fault->kind].trigger == TRIGGER_MOMENT) == (subject == NULL));
    ACTIONS[fault->kind](&(Strike){run, index, fault, subject});
    return true;
}
