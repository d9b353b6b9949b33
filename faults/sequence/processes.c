// The truth about executors, and how the scheduler comes to hear of it.
//
// An executor is up until a fault strikes it. The scheduler is then told executor_lost, and only after that
// does the next incarnation come, with executor_added.
//
// - It is killed: its tasks are never heard of again, but for messages that a fault was holding.
// - The kill has an `until`: the news is held. A launch there fails, and a check finds it silent.
// - It is paused: it is given up for lost, and later rejoins with its old tasks, which are zombies by then.
// - The kill has `restart: false`: no incarnation follows.
#include "faults/sequence/run.h"

// Whether the process that serves a map output can answer.
static bool process_serves(const Run *run, Copy copy) {
    if (run->setup->policy.shuffle_service) {
        return !run->host_down[cluster_host_of(&run->setup->cluster, copy.executor)];
    }
    const Process *process = &run->processes[copy.executor];
    return copy.incarnation >= process->first_incarnation &&
           (process->state == PROCESS_UP || process->state == PROCESS_CONTINUED);
}

bool process_is_stopped_source(const Run *run, Copy copy) {
    const Process *process = &run->processes[copy.executor];
    return !run->setup->policy.shuffle_service && process->state == PROCESS_STOPPED &&
           copy.incarnation >= process->first_incarnation;
}

static Event about(const Run *run, EventType type, int32_t executor, bool files_lost) {
    return (Event){.type = type,
                   .executor = executor,
                   .incarnation = run->processes[executor].incarnation,
                   .files_lost = files_lost};
}

static Event loss_of(const Run *run, int32_t executor, bool files_lost) {
    Event loss = about(run, EVENT_EXECUTOR_LOST, executor, files_lost);
    loss.replaced = run->processes[executor].restart;
    return loss;
}

// A message that a fault holds is on its way already, so it outlives its sender.
static bool outlives_sender(Run *run, Pending *pending) {
    const bool sent = pending->event && pending->event->type != EVENT_REPLY_DELIVERED;
    return sent && (pending->hold != NONE || hold_message(run, pending));
}

static void forget_tasks_of(Run *run, int32_t executor) {
    for (Pending *pending = run->pending.next; pending != &run->pending; pending = pending->next) {
        Task *task = pending->task;
        const bool paused = pending->kind == PENDING_PAUSE && pending->executor == executor;
        if (!paused && (!task || task->launch.executor != executor ||
                        task->launch.incarnation < run->processes[executor].first_incarnation)) {
            continue;
        }
        if (task) {
            task->state = TASK_OVER;
        }
        if (!paused && outlives_sender(run, pending)) {
            pending->kind = PENDING_MESSAGE;
        } else {
            pending_remove(run, pending);
        }
    }
}

// For an executor that is dead already, only its files can still be lost.
void process_kill(Run *run, int32_t executor, int32_t fault, bool files_lost) {
    g_assert(run->moving == 0 || run_failed(run));
    const Fault *cause = &run->sequence->faults[fault];
    Process *process = &run->processes[executor];
    const bool was_dead = process->state == PROCESS_DEAD;
    const Event death = about(run, EVENT_EXECUTOR_DIED, executor, files_lost);
    record(run, &death);
    if (!was_dead) {
        run->world->methods->kill_executor(run->world, executor);
        process->state = PROCESS_DEAD;
        forget_tasks_of(run, executor);
    }
    process->restart = cause->restart && (!was_dead || process->restart);
    process->first_disk = files_lost ? process->incarnation + 1 : process->first_disk;

    const Event loss = loss_of(run, executor, files_lost);
    if (cause->until.kind == MOMENT_NONE) {
        post_urgent(run, &loss);
    } else {
        hold_start(run, post(run, PENDING_MESSAGE, &loss), fault, describe_message(run, &loss));
    }
}

void process_pause(Run *run, int32_t executor, int32_t fault) {
    g_assert(run->processes[executor].state == PROCESS_UP);
    const bool files_lost = !run->setup->policy.shuffle_service;
    const Event stop = about(run, EVENT_EXECUTOR_STOPPED, executor, files_lost);
    record(run, &stop);
    run->world->methods->stop_executor(run->world, executor);
    run->processes[executor].state = PROCESS_STOPPED;
    run->processes[executor].restart = true;

    Pending *pause = post(run, PENDING_PAUSE, NULL);
    pause->executor = executor;
    hold_start(run, pause, fault, ARENA_JOIN(run->arena, "executor ", describe_number(run, executor)));
    const Event loss = loss_of(run, executor, files_lost);
    post_urgent(run, &loss);
}

// The next incarnation comes once the scheduler has been told of the loss and a process is there to be it.
static void add_if_due(Run *run, int32_t executor) {
    Process *process = &run->processes[executor];
    if (!process->announced || !process->restart || process->state == PROCESS_STOPPED) {
        return;
    }
    process->incarnation++;
    process->first_incarnation =
        process->state == PROCESS_DEAD ? process->incarnation : process->first_incarnation;
    process->state = PROCESS_UP;
    process->announced = false;
    run->world->methods->add_executor(run->world, executor, process->incarnation);
    const Event added = about(run, EVENT_EXECUTOR_ADDED, executor, false);
    post(run, PENDING_MESSAGE, &added);
}

void process_continue(Run *run, int32_t executor) {
    g_assert(run->processes[executor].state == PROCESS_STOPPED);
    tasks_settle(run);
    const Event resumed = about(run, EVENT_EXECUTOR_RESUMED, executor, false);
    record(run, &resumed);
    run->world->methods->continue_executor(run->world, executor);
    run->processes[executor].state = PROCESS_CONTINUED;
    add_if_due(run, executor);
    for (Pending *pending = run->pending.next; pending != &run->pending; pending = pending->next) {
        if (pending->kind == PENDING_TASK && pending->task->cancelled) {
            task_cancel(run, pending->task);
        } else if (pending->kind == PENDING_TASK) {
            task_answer(run, pending->task);
        }
    }
}

void process_loss_delivered(Run *run, const Event *loss) {
    Process *process = &run->processes[loss->executor];
    process->told_lost = MAX(process->told_lost, MIN(loss->incarnation, process->incarnation) + 1);
    if (loss->type == EVENT_EXECUTOR_LOST && loss->incarnation == process->incarnation) {
        process->announced = true;
        tasks_settle(run);
        add_if_due(run, loss->executor);
    }
}

static void report_silence(Run *run, Copy copy, const Pending *before) {
    for (const Pending *pending = before->next; pending != &run->pending; pending = pending->next) {
        if (pending->event->executor == copy.executor && pending->event->incarnation == copy.incarnation) {
            return;
        }
    }
    post(run, PENDING_MESSAGE,
         &(Event){.type = EVENT_EXECUTOR_SILENT, .executor = copy.executor, .incarnation = copy.incarnation});
}

void processes_check_outputs(Run *run, int32_t stage) {
    tasks_settle(run);
    const Snapshot *registered = run->stages[stage].registered;
    const bool stored = run->setup->graph.stages[stage].kind == STAGE_MAP;
    const Pending *before = run->pending.previous;
    g_autofree bool *bad = g_new0(bool, (size_t)registered->partitions + 1);
    for (int32_t p = 0; stored && p < registered->partitions; p++) {
        bad[p] = registered->copies[p].attempt != NONE && !process_serves(run, registered->copies[p]);
        if (bad[p] && !run->setup->policy.shuffle_service) {
            report_silence(run, registered->copies[p], before);
        }
    }
    if (stored) {
        run->world->methods->check_outputs(run->world, registered, bad);
    }
    ARENA_LIST(TaskId) copies = {0};
    for (int32_t p = 0; p < registered->partitions; p++) {
        if (bad[p] && registered->copies[p].attempt != NONE) {
            *ARENA_PUSH(run->arena, copies) = (TaskId){stage, p, registered->copies[p].attempt};
        }
    }
    post(run, PENDING_MESSAGE,
         &(Event){.type = EVENT_OUTPUTS_CHECKED,
                  .task = {stage, NONE, NONE},
                  .copies = copies.items,
                  .count = copies.count});
}
