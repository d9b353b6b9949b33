// Which executors are given work. One that is leaving gets none, and an excluded one only if no other can.
#include "engine/scheduler/state.h"

// It takes tasks, or its successor soon will.
bool placement_is_usable(const Executor *executor) {
    return executor->status == EXECUTOR_REPLACING ||
           (executor->status == EXECUTOR_ALIVE && !executor->leaving && !executor->excluded);
}

// `preferred`, or the next executor after it that can be given work; NONE if there is none.
static int32_t next_usable(const State *state, int32_t preferred) {
    const int32_t count = state->setup->cluster.executors;
    int32_t last_resort = NONE;
    for (int32_t i = 0; i < count; i++) {
        const int32_t number = preferred + i < count ? preferred + i : preferred + i - count;
        const Executor *executor = &state->executors[number];
        if (placement_is_usable(executor)) {
            return number;
        }
        if (last_resort == NONE && executor->status == EXECUTOR_ALIVE && !executor->leaving) {
            last_resort = number;
        }
    }
    return last_resort;
}

bool placement_takes_tasks(const State *state, int32_t executor) {
    const Executor *asked = &state->executors[executor];
    return asked->status == EXECUTOR_ALIVE && !asked->leaving &&
           (!asked->excluded || next_usable(state, executor) == executor);
}

static bool is_pinned(const Partition *partition) {
    return partition->pin && partition->launches < partition->pin->count;
}

// Readers that cannot reach an indeterminate block would replace it in turn and roll each other back for
// ever, since no limit counts a miss. So once it has been replaced, they go to it. A reader of several goes
// to the lowest holder, so that blocks move only one way. NONE if it reads no such block.
static int32_t holder_of_replaced_blocks(const State *state, const Reads *reads) {
    int32_t lowest = NONE;
    for (int32_t i = 0; i < reads->cached.count; i++) {
        const DatasetPartition at = reads->cached.items[i];
        const UnstableBlock *unstable = state->datasets[at.dataset].unstable;
        if (unstable && unstable[at.partition].ever_replaced) {
            const int32_t holder = tracker_block_holder(state, at, lowest);
            lowest = lowest == NONE ? holder : MIN(lowest, holder);
        }
    }
    return lowest;
}

// Its pin; else where a replaced block is; else, under the fixed placement, where its cached input is or its
// home; else NONE.
int32_t placement_preference(const State *state, const Partition *partition, const Reads *reads) {
    if (is_pinned(partition)) {
        return partition->pin->executors[partition->launches];
    }
    const int32_t holder = holder_of_replaced_blocks(state, reads);
    if (holder != NONE || state->setup->cluster.placement == PLACEMENT_ANY) {
        return holder;
    }
    const int32_t home = partition->index % state->setup->cluster.executors;
    return reads->cached.count ? tracker_block_holder(state, reads->cached.items[0], home) : home;
}

// Where it is to wait for a core, or NONE. An output that its executor did not serve is made elsewhere, or it
// would be lost once more when that executor is excluded.
int32_t placement_executor(const State *state, const Partition *partition, int32_t preferred) {
    const int32_t executor = next_usable(state, preferred);
    return partition->unserved && executor == partition->executor && !is_pinned(partition)
               ? next_usable(state, (executor + 1) % state->setup->cluster.executors)
               : executor;
}

// A notice may overtake its incarnation's arrival, or come after its loss.
void placement_take_notice(State *state, const Event *notice) {
    Executor *executor = &state->executors[notice->executor];
    *ARENA_PUSH(state->arena, executor->notices) = notice->incarnation;
    executor->leaving |= notice->incarnation == executor->incarnation;
    state->stale_survey = true;
}

bool placement_gave_notice(const State *state, int32_t executor, int32_t incarnation) {
    const IndexList *notices = &state->executors[executor].notices;
    for (int32_t i = 0; i < notices->count; i++) {
        if (notices->items[i] == incarnation) {
            return true;
        }
    }
    return false;
}
