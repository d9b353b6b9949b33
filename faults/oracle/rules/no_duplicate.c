// no-duplicate: a partition has one live attempt, apart from a speculative copy that was allowed or asked
// for.
#include "faults/oracle/rules/rules.h"

static const Attempt *live_twin(const Attempt *attempt) {
    const Attempt *twin = attempt->earlier;
    while (!twin->live) {
        twin = twin->earlier;
    }
    return twin;
}

// Events name attempts by number, so a number used twice would hide one attempt behind another.
static void check_number(Judge *judge, const Attempt *attempt) {
    Partition *partition = attempt->partition;
    const TaskId task = attempt->record->task;
    const Attempt *namesake = task.attempt < partition->next_number ? attempt->earlier : NULL;
    while (namesake && namesake->record->task.attempt != task.attempt) {
        namesake = namesake->earlier;
    }
    if (namesake) {
        BLAME(judge, RULE_NO_DUPLICATE, attempt,
              "expected a new attempt number; %s was already launched at #%d", judge_name(judge, task),
              namesake->record->launched);
    }
    partition->next_number = MAX(partition->next_number, task.attempt + 1);
}

void no_duplicate_launch(Judge *judge, const Attempt *attempt) {
    check_number(judge, attempt);
    const Partition *partition = attempt->partition;
    const bool speculative = judge->events[judge->now].speculative;
    const bool may_copy = partition->copy_asked_for || (judge->policy->speculation && partition->live == 1);
    if (partition->live == 0 || (speculative && may_copy)) {
        return;
    }
    BLAME(judge, RULE_NO_DUPLICATE, attempt,
          "expected no other attempt while %s, launched at #%d, is live; attempt %d was launched%s",
          judge_attempt_name(judge, live_twin(attempt)), live_twin(attempt)->record->launched,
          attempt->record->task.attempt, speculative ? " as a speculative copy that nothing called for" : "");
}
