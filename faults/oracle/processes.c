// Executors: their real deaths, and the news of them.
#include "faults/oracle/rules/rules.h"

Process *judge_process(Judge *judge, int32_t executor, int32_t incarnation) {
    Process **link = &judge->executors[executor].processes;
    while (*link && (*link)->incarnation > incarnation) {
        link = &(*link)->older;
    }
    if (!*link || (*link)->incarnation != incarnation) {
        Process *process = ARENA_NEW(judge->arena, Process, 1);
        *process = (Process){.index = judge->process_count++,
                             .older = *link,
                             .executor = executor,
                             .incarnation = incarnation,
                             .died_at = NONE,
                             .files_gone_at = NONE,
                             .known_lost_at = NONE,
                             .known_files_lost_at = NONE};
        *link = process;
    }
    return *link;
}

void judge_process_down(Judge *judge, const Event *event) {
    Process *process = judge_process(judge, event->executor, event->incarnation);
    note_first(&process->died_at, judge->now);
    if (judge->policy->shuffle_service && !event->files_lost) {
        return;
    }
    for (; process && !process->files_deleted; process = process->older) {
        note_first(&process->files_gone_at, judge->now);
        process->files_deleted = event->type == EVENT_EXECUTOR_DIED;
        for (Attempt *copy = process->attempts; copy && process->files_deleted;
             copy = copy->next_on_process) {
            one_round_destroyed(judge, copy);
        }
    }
}

static void end_attempts(Judge *judge, Process *process, bool counted) {
    process->known_lost_at = judge->now;
    for (Attempt *attempt = process->attempts; attempt; attempt = attempt->next_on_process) {
        if (attempt->live) {
            judge_end_attempt(judge, attempt);
            if (counted) {
                progress_task_failed(judge, attempt, REASON_EXECUTOR_LOST);
            }
        }
    }
}

static void lose_files(Judge *judge, Process *process) {
    process->known_files_lost_at = judge->now;
    for (Attempt *copy = process->attempts; copy; copy = copy->next_on_process) {
        if (is_map(copy->stage)) {
            note_first(&copy->reported_lost_at, judge->now);
            judge_give_up(judge, copy);
        }
    }
}

static void set_gone_for_good(Judge *judge, Executor *executor, bool gone) {
    judge->executors_left += executor->gone_for_good - gone;
    executor->gone_for_good = gone;
    g_assert(judge->executors_left >= 0);
}

void judge_process_lost(Judge *judge, const Event *event) {
    const bool announced = event->type == EVENT_EXECUTOR_LOST;
    Process *named = judge_process(judge, event->executor, event->incarnation);
    for (Process *process = named; process && !happened(process->known_lost_at); process = process->older) {
        end_attempts(judge, process, announced);
    }
    if (!judge->policy->shuffle_service || (announced && event->files_lost)) {
        for (Process *process = named; process && !happened(process->known_files_lost_at);
             process = process->older) {
            lose_files(judge, process);
        }
    }
    Executor *executor = &judge->executors[event->executor];
    if (announced && !event->replaced && executor->processes == named) {
        set_gone_for_good(judge, executor, true);
    }
}

void judge_executor_added(Judge *judge, const Event *event) {
    Executor *executor = &judge->executors[event->executor];
    const Process *process = judge_process(judge, event->executor, event->incarnation);
    if (executor->processes == process && !happened(process->known_lost_at)) {
        set_gone_for_good(judge, executor, false);
    }
}
