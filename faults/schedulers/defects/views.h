// What the wrapper's two halves share: world_view.c follows what really happened, and wrapper.c keeps up what
// the real scheduler believes.
#pragma once

#include "faults/schedulers/defects/wrapper.h"

// A launch of the real scheduler's.
struct Belief {
    int32_t number;
    int32_t executor;
    int32_t incarnation;
    Attempt *attempt; // NULL if it never started
    Belief *earlier;
};

void wrapper_note_event(Wrapper *wrapper, const Event *event);

static inline bool is_from_attempt(EventType type) {
    return type == EVENT_TASK_SUCCEEDED || type == EVENT_TASK_FAILED || type == EVENT_FETCH_FAILED ||
           type == EVENT_CACHE_MISSED || type == EVENT_COMMIT_REQUESTED || type == EVENT_LAUNCH_FAILED;
}

static inline bool is_about_attempt(EventType command) {
    return command == EVENT_CANCEL_TASK || command == EVENT_REGISTER || command == EVENT_UNREGISTER ||
           command == EVENT_COMMIT_REPLY;
}

static inline int32_t next_number(const PartitionView *partition) {
    return partition->latest ? partition->latest->task.attempt + 1 : 0;
}

static inline void take_for(Belief *belief, Attempt *attempt) {
    belief->attempt = attempt;
    attempt->belief = belief;
}

static inline Event event_of(EventType type, const Attempt *attempt) {
    return (Event){.type = type,
                   .task = attempt->task,
                   .executor = attempt->executor,
                   .incarnation = attempt->incarnation};
}
