// Picks what is delivered next: the only choice that a run makes.
#include "faults/inject/moment.h"
#include "faults/sequence/run.h"

#include <string.h>

static bool is_check_reply(const Pending *pending) {
    return pending->kind == PENDING_MESSAGE && pending->event->type == EVENT_OUTPUTS_CHECKED;
}

// A reply does not say which check it answers, so no scheduler could tell a repeat from one that it awaits.
static bool would_pass_for_an_answer(const Run *run, const Pending *repeat) {
    for (const Pending *other = run->pending.next; other != &run->pending; other = other->next) {
        if (is_check_reply(other) && !other->duplicate &&
            other->event->task.stage == repeat->event->task.stage) {
            return true;
        }
    }
    return false;
}

static bool can_move(const Run *run, const Pending *pending) {
    if (pending->hold != NONE || (pending->task && task_is_frozen(run, pending->task))) {
        return false;
    }
    if (pending->kind == PENDING_TASK) {
        return pending->task->state == TASK_MOVING || pending->task->state == TASK_SETTLED;
    }
    if (pending->duplicate && is_check_reply(pending)) {
        return !would_pass_for_an_answer(run, pending);
    }
    return pending->kind == PENDING_MESSAGE;
}

static Pending *next_that_can_move(Run *run, const Pending *after) {
    for (Pending *pending = after->next; pending != &run->pending; pending = pending->next) {
        if (can_move(run, pending)) {
            return pending;
        }
    }
    return NULL;
}

#define FOR_EACH_CANDIDATE(candidate, run) \
    for (Pending * (candidate) = next_that_can_move((run), &(run)->pending); (candidate); \
         (candidate) = next_that_can_move((run), (candidate)))

static Pending *pick_seeded(Run *run) {
    Pending *picked = NULL;
    int32_t seen = 0;
    FOR_EACH_CANDIDATE(candidate, run) {
        if (random_below(&run->random, ++seen) == 0) {
            picked = candidate;
        }
    }
    return picked;
}

static Pending *pick_first_to_arrive(Run *run) {
    FOR_EACH_CANDIDATE(candidate, run) {
        if (candidate->event) {
            return candidate;
        }
    }
    int32_t id = NONE;
    const Event *event = run->moving > 0 ? run->world->methods->wait_for_any(run->world, &id) : NULL;
    if (!event) {
        return NULL;
    }
    task_settled(run, run->tasks.items[id], event);
    return &run->tasks.items[id]->pending;
}

typedef enum {
    UNRELATED,
    SAME_TASK, // so a difference is reported against the event that took the recorded one's place
    SAME_EVENT,
} Likeness;

static Likeness likeness(Run *run, const Pending *candidate, const Event *recorded) {
    const Event *event = candidate->event;
    if (recorded->type == EVENT_HOLD_STARTED) {
        const bool same = message_of(event) != MESSAGE_COUNT && recorded->text &&
                          strcmp(describe_message(run, event), recorded->text) == 0;
        return same ? SAME_EVENT : UNRELATED;
    }
    if (event_repeats(event, recorded)) {
        return SAME_EVENT;
    }
    return candidate->task && same_task(event->task, recorded->task) ? SAME_TASK : UNRELATED;
}

static Pending *pick_recorded(Run *run, const EventList *recorded) {
    int32_t index = run->events.count;
    // A message that was held shows up as the fault firing, and then the hold that names it.
    index += recorded->items[index].type == EVENT_FAULT_FIRED && index + 1 < recorded->count;
    tasks_settle(run);
    Pending *best = NULL;
    Likeness closest = UNRELATED;
    FOR_EACH_CANDIDATE(candidate, run) {
        const Likeness found =
            run_failed(run) ? UNRELATED : likeness(run, candidate, &recorded->items[index]);
        if (!best || found > closest) {
            best = candidate;
            closest = found;
        }
    }
    return best;
}

static Pending *pick(Run *run) {
    const EventList *recorded = run->sequence->recorded;
    if (recorded && !run->diverged && run->events.count < recorded->count) {
        return pick_recorded(run, recorded);
    }
    switch (run->sequence->order) {
    case ORDER_SEEDED:
        return pick_seeded(run);
    case ORDER_FREE:
        return pick_first_to_arrive(run);
    default:
        return next_that_can_move(run, &run->pending);
    }
}

Pending *order_next(Run *run) {
    Pending *next = pick(run);
    if (next && next->kind == PENDING_TASK) {
        task_settle(run, next->task);
    }
    return run_failed(run) ? NULL : next;
}
