// progress, for a barrier stage. Its tasks wait for each other, so all of them start in one step, or none.
#include "faults/oracle/rules/rules.h"

bool barrier_is_broken(const Stage *stage) {
    return stage->graph->barrier && count_waiting(stage) > 0;
}

// Only the first launch of a step is checked, and it counts the others.
void barrier_launch(Judge *judge, const Attempt *attempt) {
    const Stage *stage = attempt->stage;
    const Attempt *before = attempt->next_in_stage;
    if (!stage->graph->barrier || is_log(judge) || (before && launched_at(before) > judge->last_told_at)) {
        return;
    }
    int32_t launches = 0;
    for (int32_t i = judge->now; i < judge->event_count && !event_is_told(judge->events[i].type); i++) {
        launches += judge->events[i].type == EVENT_LAUNCH && judge->events[i].task.stage == stage->index &&
                    !judge->events[i].speculative;
    }
    if (launches != stage->graph->partitions) {
        BLAME(judge, RULE_PROGRESS, "barrier-in-part", attempt,
              "expected all %d tasks of the barrier stage %s to start together, none as a speculative "
              "attempt; %d did",
              stage->graph->partitions, stage->graph->name, launches);
    }
}

bool barrier_can_never_start(Judge *judge, Stage *job) {
    const StageList *lineage = judge_ancestors(judge, job);
    bool never = false;
    for (int32_t i = 0; i < lineage->count; i++) {
        const Stage *stage = lineage->items[i];
        never |= barrier_is_broken(stage) &&
                 (int64_t)judge->executors_left * judge->cluster->cores < stage->graph->partitions;
    }
    return never;
}
