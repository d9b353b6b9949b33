// within-cores: no executor has more live attempts than cores, once the step's cancels are counted.
//
// Stragglers may hold every core, so a speculative attempt may go where there is none free if there is none
// anywhere else, or if it was asked to go there.
#include "engine/base/text.h"
#include "faults/oracle/rules/rules.h"

typedef struct WithinCores {
    ARENA_LIST(const Attempt *) surplus; // launched in this step, onto a full executor
} WithinCores;

void within_cores_start(Judge *judge) {
    judge->within_cores = ARENA_NEW(judge->arena, WithinCores, 1);
}

static bool shows_cores(const Judge *judge) {
    return judge->cluster->cores > 0 && !is_log(judge);
}

const char *within_cores_finish(Judge *judge) {
    return shows_cores(judge) ? lacking_launches(judge) : "each executor's cores";
}

static bool runs_on(const Partition *partition, int32_t executor) {
    const Attempt *attempt = partition->latest;
    while (attempt && !(attempt->live && attempt->process->executor == executor)) {
        attempt = attempt->earlier;
    }
    return attempt != NULL;
}

static bool has_room_elsewhere(const Judge *judge, const Attempt *attempt) {
    for (int32_t executor = 0; executor < judge->cluster->executors; executor++) {
        if (judge_free_cores(judge, executor) > 0 && !runs_on(attempt->partition, executor)) {
            return true;
        }
    }
    return false;
}

void within_cores_launch(Judge *judge, const Attempt *attempt) {
    if (!shows_cores(judge) || attempt->process->live < judge->cluster->cores) {
        return;
    }
    const bool speculative = judge->events[judge->now].speculative && attempt->partition->live > 0;
    if (!speculative || (!no_duplicate_is_directed(judge, attempt) && has_room_elsewhere(judge, attempt))) {
        *ARENA_PUSH(judge->arena, judge->within_cores->surplus) = attempt;
    }
}

void within_cores_step_ended(Judge *judge) {
    WithinCores *state = judge->within_cores;
    for (int32_t i = 0; i < state->surplus.count; i++) {
        const Attempt *attempt = state->surplus.items[i];
        const Process *process = attempt->process;
        if (attempt->live && process->live > judge->cluster->cores) {
            BLAME_AT(judge, launched_at(attempt), RULE_WITHIN_CORES,
                     judge->events[launched_at(attempt)].speculative ? "overfilled-by-speculation"
                                                                     : "overfilled",
                     attempt,
                     "expected %s to wait for a free core; it was launched, and executor %d has %d live "
                     "attempts on %d core%s",
                     judge_attempt_name(judge, attempt), process->executor, process->live,
                     judge->cluster->cores, plural(judge->cluster->cores));
        }
    }
    state->surplus.count = 0;
}
