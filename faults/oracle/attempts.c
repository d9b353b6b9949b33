// Attempts, and which of them is each partition's copy.
#include "faults/oracle/rules/rules.h"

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
    g_assert(index < judge->launch_count);
    AttemptRecord *record = &judge->judgement->attempts.items[index];
    *record = (AttemptRecord){.task = launch->task,
                              .launched_at = judge->now,
                              .ended_at = NONE,
                              .registered_at = NONE,
                              .destroyed_at = NONE,
                              .noticed_at = NONE,
                              .needed_by = {NONE, NONE, NONE}};
    Attempt *attempt = &judge->attempts[index];
    attempt->index = index;
    attempt->record = record;
    attempt->stage = &judge->stages[launch->task.stage];
    attempt->partition = &judge_partitions(judge, attempt->stage)[launch->task.partition];
    attempt->process = judge_process(judge, launch->executor, launch->incarnation);
    attempt->earlier = attempt->partition->latest;
    attempt->partition->latest = attempt;
    if (!attempt->earlier) {
        attempt->partition->index = index;
    }
    attempt->next_on_process = attempt->process->attempts;
    attempt->process->attempts = attempt;
    attempt->succeeded_at = attempt->destroyed_at = attempt->reported_lost_at = NONE;
    attempt->known_lost_at = attempt->outdated_at = attempt->stale_at = NONE;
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
    g_assert(attempt->partition->live >= 0);
    attempt->live = false;
    note_first(&attempt->record->ended_at, judge->now);
}

static void count_copies(Stage *stage, const Partition *partition, int32_t sign) {
    const Attempt *registered = partition->registered;
    stage->registered += registered ? sign : 0;
    stage->standing += partition->standing ? sign : 0;
    stage->readable += registered && registered == partition->standing ? sign : 0;
}

void judge_set_copies(Judge *judge, Stage *stage, Partition *partition, Attempt *registered,
                      Attempt *standing) {
    const bool is_new = standing && standing != partition->standing;
    g_assert(!registered || registered->partition == partition);
    g_assert(!standing || standing->partition == partition);
    one_round_register(judge, partition->registered, registered);
    count_copies(stage, partition, -1);
    partition->registered = registered;
    partition->standing = standing;
    count_copies(stage, partition, 1);
    g_assert(0 <= stage->readable && stage->readable <= MIN(stage->registered, stage->standing));
    g_assert(MAX(stage->registered, stage->standing) <= stage->graph->partitions);
    if (is_new) {
        partition->finished = standing;
        judge_stop_waiting(judge, stage, partition);
        only_missing_finished(judge, standing);
    }
}

void judge_give_up(Judge *judge, Attempt *copy) {
    note_first(&copy->known_lost_at, judge->now);
    if (copy->partition->standing == copy) {
        judge_set_copies(judge, copy->stage, copy->partition, copy->partition->registered, NULL);
    }
}
