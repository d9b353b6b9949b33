#include "faults/explore/subject.h"

#include "faults/sequence/sequencer.h"

#include <string.h>

static PartitionSet copy_set(Arena *arena, PartitionSet set) {
    return (PartitionSet){arena_copy(arena, set.items, sizeof *set.items * (size_t)set.count), set.count};
}

Schedule schedule_copy(Arena *arena, Schedule schedule, int32_t spare) {
    Fault *faults = arena_take(arena, sizeof(Fault) * (size_t)(schedule.count + spare + 1));
    for (int32_t i = 0; i < schedule.count; i++) {
        faults[i] = schedule.faults[i];
        faults[i].partitions = copy_set(arena, faults[i].partitions);
        faults[i].reducers = copy_set(arena, faults[i].reducers);
        faults[i].place = NULL;
    }
    return (Schedule){faults, schedule.count};
}

void schedule_remove(Schedule *schedule, int32_t index) {
    schedule->count--;
    memmove(&schedule->faults[index], &schedule->faults[index + 1],
            sizeof(Fault) * (size_t)(schedule->count - index));
}

PartitionSet one_partition(Arena *arena, int32_t partition) {
    return copy_set(arena, (PartitionSet){&partition, 1});
}

const Violation *execution_violation(const Execution *execution) {
    return execution->judgement->violations.count > 0 ? &execution->judgement->violations.items[0] : NULL;
}

bool execution_fired_all(const Execution *execution, Schedule schedule) {
    for (int32_t i = 0; i < schedule.count; i++) {
        if (!execution->fired[i]) {
            return false;
        }
    }
    return true;
}

bool simulate_schedule(const Setup *setup, const SimModel *model, Scheduler *scheduler, Schedule schedule,
                       Arena *arena, Execution *execution, GError **error) {
    const Sequence sequence = {.setup = setup,
                               .faults = schedule.faults,
                               .fault_count = schedule.count,
                               .order = ORDER_FIXED,
                               .world = sim_world_new(model, arena),
                               .scheduler = scheduler};
    SequenceOutcome outcome;
    if (!sequence_run(&sequence, arena, &outcome, error)) {
        return false;
    }
    TraceHeader *header = ARENA_NEW(arena, TraceHeader, 1);
    *header = (TraceHeader){.setup = *setup, .engine = "sim", .ground_truth = true};
    header->setup.policy.design |= scheduler->introduction.design;
    *execution = (Execution){.events = outcome.events, .fired = outcome.fired};
    execution->judgement = oracle_judge(header, &execution->events, arena);
    return true;
}
