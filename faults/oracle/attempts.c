// Attempts, and which of them is each partition's copy.
#include "faults/oracle/judge.h"

Partition *judge_partitions(Judge *judge, Stage *stage) {
    if (!stage->partitions) {
        stage->partitions = ARENA_NEW(judge->arena, Partition, stage->graph->partitions);
    }
    return stage->partitions;
}

Attempt *judge_find(Judge *judge, TaskId task) {
    const Partition *partitions = judge->stages[task.stage].partitions;
    Attempt *attempt = partitions ? partitions[task.partition].latest : NULL;
    while (attempt && attempt->record->task.attempt != task.attempt) {
        attempt = attempt->earlier;
    }
    return attempt;
}

Attempt *judge_add_attempt(Judge *judge, const Event *launch) {
    const int32_t index = judge->judgement->attempts.count++;
    AttemptRecord *record = &judge->judgement->attempts.items[index];
    *record = (AttemptRecord){.task = launch->task,
                              .launched = judge->now,
                              .ended = NONE,
                              .registered = NONE,
                              .destroyed = NONE,
                              .noticed = NONE,
                              .needed_by = {NONE, NONE, NONE}};
    Attempt *attempt = &judge->attempts[index];
    attempt->record = record;
    attempt->stage = &judge->stages[launch->task.stage];
    attempt->partition = &judge_partitions(judge, attempt->stage)[launch->task.partition];
    attempt->process = judge_process(judge, launch->executor, launch->incarnation);
    attempt->earlier = attempt->partition->latest;
    attempt->partition->latest = attempt;
    attempt->next_on_process = attempt->process->attempts;
    attempt->process->attempts = attempt;
    attempt->succeeded = attempt->destroyed = attempt->unfetchable = attempt->reported_lost = NONE;
    attempt->known_lost = attempt->swept = attempt->outdated = attempt->stale = attempt->overdue = NONE;
    if (launch->count > 0) {
        attempt->sources = ARENA_NEW(judge->arena, Block *, launch->count);
    }
    for (int32_t i = 0; i < launch->count; i++) {
        attempt->sources[i] = judge_block(judge, launch->blocks[i]);
    }
    return attempt;
}

void judge_end_attempt(Judge *judge, Attempt *attempt) {
    attempt->partition->live -= attempt->live;
    attempt->live = false;
    note_first(&attempt->record->ended, judge->now);
}

static void count_copies(Stage *stage, const Partition *partition, int32_t sign) {
    const Attempt *registered = partition->registered;
    stage->registered += registered ? sign : 0;
    stage->standing += partition->standing ? sign : 0;
    stage->readable += registered && registered == partition->standing ? sign : 0;
    stage->overdue += registered && happened(registered->overdue) ? sign : 0;
}

void judge_set_copies(Judge *judge, Stage *stage, Partition *partition, Attempt *registered,
                      Attempt *standing) {
    const bool is_new = standing && standing != partition->standing;
    count_copies(stage, partition, -1);
    partition->registered = registered;
    partition->standing = standing;
    count_copies(stage, partition, 1);
    if (is_new) {
        partition->finished = standing;
        judge_stop_waiting(judge, stage, partition);
        if (is_map(stage) && judge->policy->recovery != RECOVERY_PRECISE) {
            *ARENA_PUSH(judge->arena, standing->process->unswept) = standing;
        }
    }
}

void judge_give_up(Judge *judge, Attempt *copy) {
    note_first(&copy->known_lost, judge->now);
    if (copy->partition->standing == copy) {
        judge_set_copies(judge, copy->stage, copy->partition, copy->partition->registered, NULL);
    }
}
