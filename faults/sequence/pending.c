// What has yet to happen, the holds on it, and the logical clock.
//
// Whatever is posted waits in one list until the order picks it. An urgent message does not wait for that.
//
// - A fault holds it: it cannot be picked until the fault's `until` has come.
// - Nothing can be picked: the clock jumps to the next timer or fetch timeout.
// - There is none of those either: the oldest hold is released by force, unless it is `until: never`.
#include "faults/inject/moment.h"
#include "faults/sequence/run.h"

void pending_insert(Pending *pending, Pending *after) {
    pending->previous = after;
    pending->next = after->next;
    after->next->previous = pending;
    after->next = pending;
}

// Its `next` stays valid, so a loop over the list may remove as it goes.
void pending_remove(Run *run, Pending *pending) {
    g_assert(pending->previous->next == pending && pending->next->previous == pending);
    pending->previous->next = pending->next;
    pending->next->previous = pending->previous;
    run->urgent -= pending->urgent;
    pending->urgent = false;
}

Pending *post(Run *run, PendingKind kind, const Event *event) {
    Pending *pending = ARENA_NEW(run->arena, Pending, 1);
    pending->kind = kind;
    pending->event = event ? arena_copy(run->arena, event, sizeof *event) : NULL;
    pending->hold = NONE;
    pending_insert(pending, run->pending.previous);
    return pending;
}

Pending *post_urgent(Run *run, const Event *event) {
    Pending *pending = post(run, PENDING_MESSAGE, event);
    pending->urgent = true;
    run->urgent++;
    return pending;
}

void hold_start(Run *run, Pending *pending, int32_t fault, const char *what) {
    g_assert(pending->hold == NONE && !pending->urgent);
    pending->hold = fault;
    pending->held_since = run->events.count;
    record(run, &(Event){.type = EVENT_HOLD_STARTED, .number = fault, .text = what});
    run->until_came |= injector_until_has_come(run->injector, fault);
}

bool hold_message(Run *run, Pending *pending) {
    return strike(
        run, injector_take_for_message(run->injector, TRIGGER_SENDING, pending->event, pending->next_fault),
        pending);
}

static void release(Run *run, Pending *pending, bool forced) {
    g_assert(pending->hold != NONE);
    record(run, &(Event){.type = EVENT_HOLD_RELEASED,
                         .number = pending->hold,
                         .forced = forced,
                         .text = run->events.items[pending->held_since].text});
    pending->hold = NONE;
    if (pending->kind == PENDING_PAUSE) {
        pending_remove(run, pending);
        process_continue(run, pending->executor);
    } else if (pending->kind == PENDING_ISOLATION) {
        pending_remove(run, pending);
        process_reconnect(run, pending->executor);
    } else if (pending->kind == PENDING_DEADLINE) {
        departure_finish(run, pending->executor);
    } else if (pending->kind == PENDING_TASK) {
        task_answer(run, pending->task);
    }
}

bool holds_release_due(Run *run) {
    for (Pending *pending = run->pending.next; run->until_came && pending != &run->pending;
         pending = pending->next) {
        if (pending->hold != NONE && injector_until_has_come(run->injector, pending->hold)) {
            release(run, pending, false);
            return true;
        }
    }
    run->until_came = false;
    return false;
}

bool holds_release_oldest(Run *run) {
    Pending *oldest = NULL;
    for (Pending *pending = run->pending.next; pending != &run->pending; pending = pending->next) {
        if (pending->hold != NONE && run->sequence->faults[pending->hold].until.kind != MOMENT_NEVER &&
            (!oldest || pending->held_since < oldest->held_since)) {
            oldest = pending;
        }
    }
    if (oldest) {
        release(run, oldest, true);
    }
    return oldest != NULL;
}

static bool is_live(const Run *run, const Task *task) {
    return !task->cancelled && !task->reported &&
           task->launch.incarnation >= run->processes[task->launch.executor].told_lost;
}

// A scheduler that may speculate is to get past one straggler by itself.
static bool must_wait_for(const Run *run, const Task *task) {
    const StageLedger *stage = &run->stages[task->launch.task.stage];
    const int32_t partition = task->launch.task.partition;
    int32_t live = 0;
    for (const Task *twin = stage->latest[partition]; twin; twin = twin->earlier) {
        live += is_live(run, twin);
    }
    const bool may_speculate = run->setup->policy.speculation && run->setup->cluster.executors > 1 &&
                               live == 1 && !run->setup->graph.stages[task->launch.task.stage].barrier;
    return is_live(run, task) && stage->registered->copies[partition].attempt == NONE && !may_speculate;
}

// In a run where nothing can move: the first hold without end on something that a scheduler has to wait for.
const Pending *holds_find_endless(const Run *run) {
    for (const Pending *pending = run->pending.next; pending != &run->pending; pending = pending->next) {
        if (pending->hold != NONE && !pending->duplicate &&
            (!pending->task || must_wait_for(run, pending->task))) {
            return pending;
        }
    }
    return NULL;
}

static bool waits_for_clock(const Run *run, const Pending *pending) {
    return pending->kind == PENDING_TIMER ||
           (pending->kind == PENDING_TASK && pending->task->state == TASK_AWAITING_SOURCE &&
            !task_is_frozen(run, pending->task));
}

bool clock_jump(Run *run) {
    Pending *soonest = NULL;
    for (Pending *pending = run->pending.next; pending != &run->pending; pending = pending->next) {
        if (waits_for_clock(run, pending) && (!soonest || pending->due < soonest->due)) {
            soonest = pending;
        }
    }
    if (!soonest) {
        return false;
    }
    run->clock = MAX(run->clock, soonest->due);
    if (soonest->kind == PENDING_TIMER) {
        run->idle_rounds++;
        soonest->kind = PENDING_MESSAGE;
        deliver_pending(run, soonest);
    } else {
        task_spoil_fetch(run, soonest->task, REASON_TIMED_OUT, RESUME_TIME_OUT_FETCH);
    }
    return true;
}
