// no-duplicate: a partition has one live attempt, apart from a speculative one that was allowed or asked for.
#include "faults/oracle/rules/rules.h"

typedef struct {
    int64_t next_number;    // one more than its highest attempt number
    bool speculation_asked; // by a `speculate` event, since its last launch
} Launches;

typedef struct NoDuplicate {
    Launches *partitions;
} NoDuplicate;

void no_duplicate_start(Judge *judge) {
    judge->no_duplicate = ARENA_NEW(judge->arena, NoDuplicate, 1);
    judge->no_duplicate->partitions = ARENA_NEW(judge->arena, Launches, judge->launch_count);
}

void no_duplicate_speculate(Judge *judge, const Event *request) {
    const Partition *partition =
        &judge_partitions(judge, &judge->stages[request->task.stage])[request->task.partition];
    if (partition->latest) {
        judge->no_duplicate->partitions[partition->index].speculation_asked = true;
    }
}

static const Attempt *live_twin(const Attempt *attempt) {
    g_assert(attempt->partition->live > 0 && !attempt->live);
    const Attempt *twin = attempt->earlier;
    while (!twin->live) {
        twin = twin->earlier;
    }
    return twin;
}

// Events name attempts by number, so a number used twice would hide one attempt behind another.
static void check_number(Judge *judge, const Attempt *attempt) {
    Launches *launches = &judge->no_duplicate->partitions[attempt->partition->index];
    const TaskId task = attempt->record->task;
    const Attempt *namesake = task.attempt < launches->next_number ? attempt->earlier : NULL;
    while (namesake && namesake->record->task.attempt != task.attempt) {
        namesake = namesake->earlier;
    }
    if (namesake) {
        BLAME(judge, RULE_NO_DUPLICATE, attempt,
              "expected a new attempt number; %s was already launched at #%d", judge_name(judge, task),
              namesake->record->launched_at);
    }
    launches->next_number = MAX(launches->next_number, (int64_t)task.attempt + 1);
}

void no_duplicate_launch(Judge *judge, const Attempt *attempt) {
    check_number(judge, attempt);
    const Partition *partition = attempt->partition;
    const bool speculative = judge->events[judge->now].speculative;
    Launches *launches = &judge->no_duplicate->partitions[partition->index];
    const bool may_speculate =
        launches->speculation_asked || (judge->policy->speculation && partition->live == 1);
    launches->speculation_asked = false;
    if (partition->live == 0 || (speculative && may_speculate)) {
        return;
    }
    BLAME(judge, RULE_NO_DUPLICATE, attempt,
          "expected no other attempt while %s, launched at #%d, is live; attempt %d was launched%s",
          judge_attempt_name(judge, live_twin(attempt)), live_twin(attempt)->record->launched_at,
          attempt->record->task.attempt,
          speculative ? " as a speculative attempt that nothing called for" : "");
}
