#include "faults/explore/anticipate.h"

#include "faults/explore/kinds.h"
#include "faults/explore/subject.h"

static Moment next_attempt(const Fault *cause, const Setup *setup, Random *random) {
    const int32_t partition = cause->partitions.count > 0
                                  ? cause->partitions.items[0]
                                  : random_below(random, setup->graph.stages[cause->stage].partitions);
    Moment moment = moment_of_kind(one_in(random, 2) ? MOMENT_TASK_START : MOMENT_TASK_DONE);
    moment.task = (TaskId){cause->stage, partition, MAX(cause->attempt, 0) + 1};
    return moment;
}

static Moment message_moment(MessageKind message, int32_t stage, int32_t executor) {
    Moment moment = moment_of_kind(MOMENT_MESSAGE);
    moment.message = message;
    moment.task.stage = stage;
    moment.executor = executor;
    return moment;
}

Moment anticipate_moment(const Fault *cause, const Setup *setup, Random *random) {
    const MessageKind news = one_in(random, 2) ? MESSAGE_EXECUTOR_LOST : MESSAGE_EXECUTOR_ADDED;
    switch (FAULT_KINDS[cause->kind].target) {
    case TARGET_OUTPUT:
        if (cause->stage != NONE && setup->policy.recovery == RECOVERY_PRECISE && one_in(random, 3)) {
            return message_moment(MESSAGE_CHECK_REPLY, cause->stage, NONE);
        }
        G_GNUC_FALLTHROUGH;
    case TARGET_TASK:
        return fault_is_a_hold(cause->kind) || cause->stage == NONE ? moment_of_kind(MOMENT_NONE)
                                                                    : next_attempt(cause, setup, random);
    case TARGET_EXECUTOR:
        if (fault_kind_takes(cause->kind, KEY_MIGRATE) && one_in(random, 2)) {
            return message_moment(MESSAGE_EXECUTOR_LEAVING, NONE, cause->executor);
        }
        return message_moment(news, NONE, cause->executor);
    case TARGET_HOST:
        return message_moment(news, NONE, cause->host); // the executor of that number is on it
    default:
        return moment_of_kind(MOMENT_NONE);
    }
}

Fault speculation_after_loser(const Fault *speculation, TaskId loser) {
    Fault again = *speculation;
    again.at = moment_of_kind(MOMENT_TASK_FAILED);
    again.at.task = loser;
    return again;
}

Fault fault_on_anticipated(const Fault *cause, const Moment *moment, Random *random, Arena *arena) {
    if (cause->kind == FAULT_SPECULATE && one_in(random, 2)) {
        return speculation_after_loser(cause, moment->task);
    }
    static const FaultKind ON_A_MESSAGE[] = {FAULT_HOLD, FAULT_HOLD, FAULT_DUPLICATE};
    static const FaultKind ON_AN_ATTEMPT[] = {FAULT_HOLD_TASK, FAULT_KILL_TASK, FAULT_KILL_TASK, FAULT_HOLD};
    const bool is_message = moment->kind == MOMENT_MESSAGE;
    Fault fault =
        fault_of_kind(is_message ? ON_A_MESSAGE[random_below(random, G_N_ELEMENTS(ON_A_MESSAGE))]
                                 : ON_AN_ATTEMPT[random_below(random, G_N_ELEMENTS(ON_AN_ATTEMPT))]);
    fault.message = is_message ? moment->message : MESSAGE_REPORT;
    fault.executor = moment->executor;
    fault.stage = moment->task.stage;
    fault.attempt = moment->task.attempt;
    if (!is_message) {
        fault.partitions = one_partition(arena, moment->task.partition);
    }
    if (fault_kind_takes(fault.kind, KEY_POINT) && one_in(random, 2)) {
        fault.point = POINT_AFTER_COMMIT;
    }
    return fault;
}
