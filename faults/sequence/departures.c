// Executors that are leaving.
//
// The scheduler gets the notice at once. The executor's registered map outputs, then its cache blocks, go to
// the others in turn, one in a step; so does whatever its last tasks add. A move is a message in the order
// like any other, and really happens as it is delivered. With nothing left to run or move, the executor dies.
//
// - The fault has an `until`: it dies then, however much or little is left.
// - An output is damaged, or has been unregistered: it stays behind.
// - It is cut off from its peers, or no other executor is up: nothing moves for as long as that lasts. It
//   waits only for a replacement that is already on its way.
// - It is killed, paused or cut off from the driver meanwhile: that is the end of the departure.
#include "faults/sequence/run.h"

struct Departure {
    int32_t executor;
    int32_t fault;
    Pending *deadline; // NULL without an `until`
    Pending *move;     // the next one, if any can be made
    int32_t turn;      // the executor that took the last
    ARENA_LIST(Task *) outputs;
    ARENA_LIST(const CacheEntry *) blocks;
    int32_t next_output, next_block;
};

static Departure *migration_from(const Run *run, int32_t executor) {
    Departure *departure = run->processes[executor].departure;
    return departure && run->sequence->faults[departure->fault].migrate ? departure : NULL;
}

void departure_note_output(Run *run, Task *task) {
    Departure *departure = migration_from(run, task->copy.executor);
    if (departure && !run->setup->policy.remote_shuffle &&
        run->setup->graph.stages[task->launch.task.stage].kind == STAGE_MAP) {
        *ARENA_PUSH(run->arena, departure->outputs) = task;
    }
}

void departure_note_block(Run *run, const CacheEntry *block) {
    Departure *departure = migration_from(run, block->copy.block.executor);
    if (departure) {
        *ARENA_PUSH(run->arena, departure->blocks) = block;
    }
}

static void list_belongings(Run *run, int32_t executor) {
    const Graph *graph = &run->setup->graph;
    for (int32_t s = 0; s < graph->stage_count; s++) {
        for (int32_t p = 0; p < graph->stages[s].partitions; p++) {
            const Copy copy = run->stages[s].registered->copies[p];
            if (copy.executor == executor) {
                departure_note_output(run, ledger_find(run, (TaskId){s, p, copy.attempt}));
            }
        }
    }
    for (int32_t d = 0; d < graph->dataset_count; d++) {
        for (int32_t p = 0; run->cache[d] && p < graph->datasets[d].partitions; p++) {
            const CacheEntry *block = ledger_find_block(run, (BlockId){d, p, executor});
            if (block) {
                departure_note_block(run, block);
            }
        }
    }
}

void departure_start(Run *run, int32_t executor, int32_t fault) {
    Process *process = &run->processes[executor];
    g_assert(process->state == PROCESS_UP && !process->departure);
    process->departure = ARENA_NEW(run->arena, Departure, 1);
    *process->departure = (Departure){.executor = executor, .fault = fault, .turn = executor};
    run->departures++;
    list_belongings(run, executor);
    const Event notice = process_event(run, EVENT_EXECUTOR_LEAVING, executor, false);
    post_urgent(run, &notice);
    if (run->sequence->faults[fault].until.kind != MOMENT_NONE) {
        Pending *deadline = process->departure->deadline = post(run, PENDING_DEADLINE, NULL);
        deadline->executor = executor;
        hold_start(run, deadline, fault,
                   ARENA_JOIN(run->arena, "the end of executor ", describe_number(run, executor)));
    }
}

static bool is_staying(const Process *process) {
    return process->state == PROCESS_UP && !process->departure && !process->cut_from_peers;
}

// A block never takes the place of another of its partition, which the scheduler may rely on.
static bool can_take(const Run *run, int32_t executor, const CacheEntry *block) {
    const Process *process = &run->processes[executor];
    const CacheEntry *own = block ? ledger_find_block(run, (BlockId){block->copy.block.dataset,
                                                                     block->copy.block.partition, executor})
                                  : NULL;
    return is_staying(process) && process->told_added == process->incarnation &&
           !(own && own->copy.incarnation == process->incarnation);
}

// The next in turn, or NONE. If possible it is one that is not excluded, and then one on another host.
static int32_t destination(const Run *run, const Departure *departure, const CacheEntry *block) {
    const Cluster *cluster = &run->setup->cluster;
    int32_t best = NONE;
    int32_t least_cost = INT32_MAX;
    for (int32_t i = 1; least_cost > 0 && i <= cluster->executors; i++) {
        const int32_t e = (departure->turn + i) % cluster->executors;
        const int32_t cost = run->processes[e].excluded * 2 +
                             (cluster_host_of(cluster, e) == cluster_host_of(cluster, departure->executor));
        if (cost < least_cost && can_take(run, e, block)) {
            least_cost = cost;
            best = e;
        }
    }
    return best;
}

static Task *next_output(const Run *run, Departure *departure) {
    for (; departure->next_output < departure->outputs.count; departure->next_output++) {
        Task *task = departure->outputs.items[departure->next_output];
        const TaskId id = task->launch.task;
        if (run->stages[id.stage].registered->copies[id.partition].attempt == id.attempt &&
            task->damaged_files == 0 && task->copy.executor == departure->executor &&
            task->copy.incarnation == run->processes[departure->executor].incarnation) {
            return task;
        }
    }
    return NULL;
}

// One that every staying executor has already is passed over.
static const CacheEntry *next_block(const Run *run, Departure *departure) {
    for (; departure->next_block < departure->blocks.count; departure->next_block++) {
        const CacheEntry *block = departure->blocks.items[departure->next_block];
        if (!block->evicted && block->copy.incarnation == run->processes[departure->executor].incarnation &&
            (destination(run, departure, block) != NONE || destination(run, departure, NULL) == NONE)) {
            return block;
        }
    }
    return NULL;
}

static void withdraw_move(Run *run, Departure *departure) {
    if (departure->move) {
        pending_remove(run, g_steal_pointer(&departure->move));
    }
}

// A move keeps its place in the order for as long as it is still the one to make.
static void post_next_move(Run *run, Departure *departure) {
    const Task *output = next_output(run, departure);
    const CacheEntry *block = output ? NULL : next_block(run, departure);
    const bool can_send = (output || block) && !run->processes[departure->executor].cut_from_peers;
    const int32_t to = can_send ? destination(run, departure, block) : NONE;
    if (to == NONE) {
        withdraw_move(run, departure);
        return;
    }
    Event move = process_event(run, output ? EVENT_OUTPUT_MOVED : EVENT_BLOCK_MOVED, to, false);
    if (output) {
        move.copy = output->launch.task;
    } else {
        move.blocks = &block->copy.block;
        move.count = 1;
    }
    if (!departure->move || !event_equal(departure->move->event, &move)) {
        withdraw_move(run, departure);
        departure->move = post(run, PENDING_MESSAGE, &move);
    }
}

void departure_move(Run *run, const Event *move) {
    tasks_settle(run);
    Transfer transfer = {.to = {move->executor, move->incarnation}};
    if (move->type == EVENT_OUTPUT_MOVED) {
        const Copy copy = ledger_find(run, move->copy)->copy;
        transfer.name = output_of_task(move->copy);
        transfer.from = (Address){copy.executor, copy.incarnation};
    } else {
        const CachedCopy copy = ledger_find_block(run, move->blocks[0])->copy;
        transfer.name = output_of_cache(copy.block, copy.writer);
        transfer.from = (Address){copy.block.executor, copy.incarnation};
    }
    Departure *departure = run->processes[transfer.from.executor].departure;
    g_assert(departure && departure->move->event == move);
    departure->move = NULL;
    departure->turn = move->executor;
    departure->next_block += move->type == EVENT_BLOCK_MOVED;
    run->world->methods->transfer(run->world, &transfer);
    ledger_take_move(run, move);
}

static bool runs_a_task(const Run *run, int32_t executor) {
    for (const Pending *pending = run->pending.next; pending != &run->pending; pending = pending->next) {
        if (pending->kind == PENDING_TASK && pending->task->launch.executor == executor) {
            return true;
        }
    }
    return false;
}

static bool awaits_a_newcomer(const Run *run, Departure *departure) {
    for (int32_t e = 0; e < run->setup->cluster.executors; e++) {
        const Process *process = &run->processes[e];
        if (is_staying(process) && process->told_added < process->incarnation) {
            return next_output(run, departure) || next_block(run, departure);
        }
    }
    return false;
}

// Returns whether an executor died.
bool departures_advance(Run *run) {
    for (int32_t e = 0; run->departures > 0 && e < run->setup->cluster.executors; e++) {
        Departure *departure = run->processes[e].departure;
        if (!departure) {
            continue;
        }
        post_next_move(run, departure);
        if (!departure->move && !departure->deadline && !runs_a_task(run, e) &&
            !awaits_a_newcomer(run, departure)) {
            departure_finish(run, e);
            return true;
        }
    }
    return false;
}

void departure_finish(Run *run, int32_t executor) {
    tasks_settle(run);
    process_kill(run, executor, run->processes[executor].departure->fault,
                 !run->setup->policy.shuffle_service);
}

void departure_forget(Run *run, int32_t executor) {
    Departure *departure = g_steal_pointer(&run->processes[executor].departure);
    if (!departure) {
        return;
    }
    run->departures--;
    withdraw_move(run, departure);
    if (departure->deadline) {
        pending_remove(run, departure->deadline);
    }
}
