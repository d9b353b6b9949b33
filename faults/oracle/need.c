// The least recovery: which shuffles the running jobs are waiting for, by what the scheduler was told.
//
// A search marks each incomplete shuffle that is needed with one witness, a waiting partition that reads it.
// The marks hold until a witness stops waiting or its path is cut, so most launches cost no search.
#include "faults/oracle/judge.h"

static bool is_complete(const Stage *stage) {
    return stage->standing == stage->graph->partitions;
}

static bool is_open(const Judge *judge, const Stage *shuffle) {
    return shuffle->needed_in != judge->search && !is_complete(shuffle);
}

// Returns how many shuffles it marked.
static int32_t mark_inputs(Judge *judge, Stage *stage, int32_t index, TaskId needed_by) {
    const Reach *reach = judge_reach(judge, stage, index, WALK_TO_KNOWN_BLOCKS);
    int32_t marked = 0;
    for (int32_t i = 0; i < reach->shuffles.count; i++) {
        Stage *shuffle = reach->shuffles.items[i];
        if (is_open(judge, shuffle)) {
            shuffle->needed_in = judge->search;
            shuffle->needed_by = needed_by;
            shuffle->witness = judge_partition(judge, stage, index);
            shuffle->witness->is_witness = true;
            *ARENA_PUSH(judge->arena, judge->queue) = shuffle;
            marked++;
        }
    }
    for (int32_t i = 0; marked > 0 && i < reach->computed.count; i++) {
        reach->computed.items[i]->passed_in = judge->search;
    }
    return marked;
}

static void mark_parents(Judge *judge, Stage *stage, bool as_job) {
    const Reach *whole = judge_whole_reach(judge, stage);
    int32_t open = 0;
    for (int32_t i = 0; i < whole->shuffles.count; i++) {
        open += is_open(judge, whole->shuffles.items[i]);
    }
    for (int32_t i = 0; open > 0 && i < stage->graph->partitions; i++) {
        const Partition *partition = judge_peek(stage, i);
        if (!partition->standing && partition->live == 0 && (!as_job || job_wants(stage, partition))) {
            open -= mark_inputs(judge, stage, i, as_job ? (TaskId){stage->index, i, NONE} : stage->needed_by);
        }
    }
}

void judge_search_need(Judge *judge, Stage *only_job) {
    judge->search++;
    judge->searched_with = judge->need_changes;
    judge->search_holds = !only_job;
    judge->queue.count = 0;
    for (int32_t i = 0; i < judge->running.count; i++) {
        Stage *stage = judge->running.items[i];
        if (only_job ? stage == only_job : !happened(stage->job.must_abort_at)) {
            mark_parents(judge, stage, true);
        }
    }
    for (int32_t i = 0; i < judge->queue.count; i++) {
        mark_parents(judge, judge->queue.items[i], false);
    }
}

bool judge_is_needed(Judge *judge, Stage *stage, int32_t partition, TaskId *needed_by) {
    if (job_wants(stage, judge_peek(stage, partition)) && !happened(stage->job.must_abort_at)) {
        *needed_by = (TaskId){stage->index, partition, NONE};
        return true;
    }
    if (!is_map(stage)) {
        return false;
    }
    if (!judge->search_holds ||
        (stage->needed_in != judge->search && judge->searched_with != judge->need_changes)) {
        judge_search_need(judge, NULL);
    }
    if (stage->needed_in == judge->search) {
        *needed_by = stage->needed_by;
    }
    return stage->needed_in == judge->search;
}

void judge_stop_waiting(Judge *judge, Stage *stage, Partition *partition) {
    if (!partition->is_witness) {
        return;
    }
    partition->is_witness = false;
    for (int32_t i = 0; i < stage->whole.shuffles.count; i++) {
        Stage *shuffle = stage->whole.shuffles.items[i];
        if (shuffle->needed_in == judge->search && shuffle->witness == partition) {
            shuffle->needed_in = 0;
            judge->search_holds &= is_complete(shuffle);
        }
    }
}
