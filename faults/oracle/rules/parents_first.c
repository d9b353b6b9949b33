// parents-first: no launch reads a map output or cache block that the scheduler knows to be missing.
#include "faults/oracle/rules/rules.h"

static const Partition *find_gap(Judge *judge, Stage *shuffle) {
    const Partition *partitions = judge_partitions(judge, shuffle);
    while (partitions[shuffle->gap].registered &&
           partitions[shuffle->gap].registered == partitions[shuffle->gap].standing) {
        shuffle->gap = (shuffle->gap + 1) % shuffle->graph->partitions;
    }
    return &partitions[shuffle->gap];
}

static void blame_gap(Judge *judge, const Attempt *reader, Stage *shuffle) {
    const Attempt *copy = find_gap(judge, shuffle)->registered;
    if (!copy) {
        BLAME(judge, RULE_PARENTS_FIRST, reader,
              "expected %s to wait for %s, which has no registered output; it was launched",
              judge_attempt_name(judge, reader), judge_partition_name(judge, shuffle, shuffle->gap));
    } else if (happened(copy->stale_at)) {
        no_stale_read(judge, reader, judge_attempt_name(judge, copy), copy->stale_at);
    } else {
        BLAME(judge, RULE_PARENTS_FIRST, reader,
              "expected %s to wait for a new copy of %s, known to be lost since %s; it was launched",
              judge_attempt_name(judge, reader), judge_partition_name(judge, shuffle, shuffle->gap),
              judge_cite(judge, copy->known_lost_at));
    }
}

static void check_block(Judge *judge, const Attempt *reader, BlockId id, const Block *block) {
    if (!block) {
        BLAME(judge, RULE_PARENTS_FIRST, reader,
              "expected %s to read only blocks that a live attempt reported; it was given %s",
              judge_attempt_name(judge, reader), judge_block_name(judge, id));
    } else if (happened(block->stale_at)) {
        no_stale_read(judge, reader, judge_block_name(judge, id), block->stale_at);
    } else if (happened(judge_block_gone(block))) {
        BLAME(judge, RULE_PARENTS_FIRST, reader,
              "expected %s not to read %s, known to be gone since %s; it was given that block",
              judge_attempt_name(judge, reader), judge_block_name(judge, id),
              judge_cite(judge, judge_block_gone(block)));
    }
}

void parents_first_inputs(Judge *judge, const Attempt *attempt, const Reach *inputs) {
    for (int32_t i = 0; i < inputs->shuffles.count; i++) {
        Stage *shuffle = inputs->shuffles.items[i];
        if (shuffle->readable < shuffle->graph->partitions) {
            blame_gap(judge, attempt, shuffle);
        }
    }
    const Event *launch = &judge->events[judge->now];
    for (int32_t i = 0; i < launch->count; i++) {
        check_block(judge, attempt, launch->blocks[i], attempt->sources[i]);
    }
}
