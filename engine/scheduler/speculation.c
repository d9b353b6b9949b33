// Speculative attempts at stragglers. Time is logical: the timer fires only when nothing else can move, so
// whatever is still running then is a straggler.
#include "engine/scheduler/state.h"

enum {
    STRAGGLER_DELAY = 100
};

static Attempt *next_to_consider(const State *state) {
    for (int32_t e = 0; e < state->setup->cluster.executors; e++) {
        for (Attempt *attempt = state->executors[e].attempts; attempt; attempt = attempt->next) {
            if (!attempt->considered_for_speculation) {
                return attempt;
            }
        }
    }
    return NULL;
}

void speculation_arm(State *state) {
    if (!state->timer_set && next_to_consider(state)) {
        state->timer_set = true;
        Event *timer = command(state, EVENT_SET_TIMER, whole_stage(NONE));
        timer->number = ++state->timers;
        timer->delay = STRAGGLER_DELAY;
    }
}

// The least busy other executor, on another host if that costs nothing; or NONE.
static int32_t executor_to_speculate_on(const State *state, int32_t original) {
    const Cluster *cluster = &state->setup->cluster;
    int32_t best = NONE;
    int32_t least_cost = INT32_MAX;
    for (int32_t i = 1; i < cluster->executors; i++) {
        const int32_t e = (original + i) % cluster->executors;
        const bool same_host = cluster_host_of(cluster, e) == cluster_host_of(cluster, original);
        const int32_t cost = state->executors[e].busy * 2 + same_host;
        if (cost < least_cost && placement_takes_tasks(state, e)) {
            least_cost = cost;
            best = e;
        }
    }
    return best;
}

// A speculative attempt does not wait for a free core: the cores may all be taken by stragglers.
static void speculate(State *state, Attempt *original, int32_t executor) {
    Partition *partition = original->partition;
    original->considered_for_speculation = true;
    if (executor == NONE) {
        const bool pinned = partition->pin && partition->launches < partition->pin->count;
        executor = pinned ? partition->pin->executors[partition->launches]
                          : executor_to_speculate_on(state, original->executor);
    }
    if (partition->live == 1 && executor != NONE && placement_takes_tasks(state, executor) &&
        !is_barrier_stage(state, partition->stage) &&
        dispatch_inputs_ready(state, lineage_walk_partition(state, partition, STOP_AT_CACHE))) {
        attempt_launch(state, partition, executor, true);
    }
}

void speculation_on_timer(State *state, const Event *timer) {
    if (!state->timer_set || timer->number != state->timers) {
        return;
    }
    state->timer_set = false;
    for (Attempt *attempt = next_to_consider(state); attempt; attempt = next_to_consider(state)) {
        speculate(state, attempt, NONE);
    }
}

void speculation_on_request(State *state, const Event *request) {
    Attempt *original =
        attempt_of_partition(state, &state->stages[request->task.stage].partitions[request->task.partition]);
    if (original) {
        speculate(state, original, request->executor);
    }
}
