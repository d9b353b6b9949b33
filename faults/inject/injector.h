// Matches faults against a run, and keeps every fault's counts. It acts on nothing itself.
#pragma once

#include "engine/model/setup.h"
#include "engine/task/launch.h"
#include "faults/inject/fault.h"

typedef struct Injector Injector;

// `setup` may be NULL if it is never asked about a launch or a park.
Injector *injector_new(const Setup *setup, const Fault *faults, int32_t count, Arena *arena);

bool injector_has_trigger(const Injector *injector, FaultTrigger trigger);

// To be shown every event of the trace. Returns whether some fault's `until` came with it.
bool injector_observe(Injector *injector, const Event *event);

// A fault that strikes once and whose moment has come, or NONE. Each is returned once.
int32_t injector_next_strike(Injector *injector);
bool injector_until_has_come(const Injector *injector, int32_t fault);
bool injector_may_yet_strike(const Injector *injector, int32_t fault);

// Where a task about to start has to park, so that a fault or a moment can be applied to it.
typedef struct {
    uint32_t points;
    ARENA_LIST(int64_t) records;
    ARENA_LIST(StagePartition) fetches;
} ParkingPlaces;
// `reducer` is the one whose blocks it reads, or NONE if it might read any.
void injector_parking_places(const Injector *injector, const Launch *launch, int32_t reducer,
                             ParkingPlaces *places);

// Each finds the first such fault that is armed, from index `from` on, that has firings left for its subject,
// and uses one up. NONE if there is no such fault.
int32_t injector_take_for_launch(Injector *injector, FaultKind kind, const Launch *launch);
int32_t injector_take_for_message(Injector *injector, FaultTrigger trigger, const Event *message,
                                  int32_t from);
int32_t injector_take_hold_for_park(Injector *injector, const Launch *launch, const Event *park,
                                    int32_t from);
int32_t injector_take_fault_for_park(Injector *injector, const Launch *launch, const Event *park);

// The functions above note what they take a firing for. A fault that strikes at a moment notes each partition
// that it acts on itself, with the reducer NONE.
void injector_note_target(Injector *injector, int32_t index, int32_t partition, int32_t reducer);
// A copy that was dropped along with one that failed will never be fetched, so no fault has spared it.
void injector_note_given_up(Injector *injector, TaskId copy);
// Of a fault that names several partitions or reducers, the first that it has not acted on. Either is NONE if
// the fault names none.
bool injector_find_spared(const Injector *injector, int32_t index, int32_t *partition, int32_t *reducer);

bool partition_set_has(PartitionSet set, int32_t partition);

// To go through a set, of which the empty one stands for `all` partitions.
static inline int32_t partition_set_size(PartitionSet set, int32_t all) {
    return set.count ? set.count : all;
}

static inline int32_t partition_set_item(PartitionSet set, int32_t i) {
    return set.count ? set.items[i] : i;
}
