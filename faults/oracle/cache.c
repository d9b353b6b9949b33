// Cache blocks, as the scheduler was told of them.
#include "faults/oracle/judge.h"

CacheSlot *judge_slot(Judge *judge, int32_t dataset, int32_t partition) {
    const GraphDataset *described = &judge->graph->datasets[dataset];
    if (!described->cached) {
        return NULL;
    }
    CacheSlot **slots = &judge->datasets[dataset].slots;
    if (!*slots) {
        *slots = ARENA_NEW(judge->arena, CacheSlot, described->partitions);
    }
    (*slots)[partition].id = (BlockId){dataset, partition, NONE};
    return &(*slots)[partition];
}

int32_t judge_block_gone(const Block *block) {
    return happened(block->missed_at) ? block->missed_at : block->writer->process->known_lost_at;
}

static bool is_usable(const Block *block) {
    return !happened(judge_block_gone(block)) && !happened(block->stale_at);
}

// With no executor named, the best holder there is.
Block *judge_block(Judge *judge, BlockId id) {
    const CacheSlot *slot = judge_slot(judge, id.dataset, id.partition);
    Block *found = NULL;
    for (Block *block = slot ? slot->blocks : NULL; block; block = block->next) {
        if (block->id.executor == id.executor || (id.executor == NONE && (!found || is_usable(block)))) {
            found = block;
        }
    }
    return found;
}

const Block *judge_known_block(const CacheSlot *slot) {
    const Block *block = slot->blocks;
    while (block && (block->doubtful || !is_usable(block))) {
        block = block->next;
    }
    return block;
}

static void forget_holder(CacheSlot *slot, int32_t executor) {
    for (Block **link = &slot->blocks; *link; link = &(*link)->next) {
        if ((*link)->id.executor == executor) {
            *link = (*link)->next;
            return;
        }
    }
}

void judge_add_blocks(Judge *judge, Attempt *writer, const Event *success) {
    for (int32_t i = 0; i < success->count; i++) {
        const BlockId id = {success->blocks[i].dataset, success->blocks[i].partition,
                            writer->process->executor};
        CacheSlot *slot = judge_slot(judge, id.dataset, id.partition);
        if (!slot) {
            continue;
        }
        forget_holder(slot, id.executor);
        Block *block = ARENA_NEW(judge->arena, Block, 1);
        *block = (Block){.next = slot->blocks,
                         .index = judge->block_count++,
                         .id = id,
                         .writer = writer,
                         .reported_at = judge->now,
                         .missed_at = NONE,
                         .stale_at = writer->stale_at,
                         .doubtful = happened(writer->outdated_at)};
        slot->blocks = block;
        judge->search_holds &= slot->passed_in != judge->search;
    }
}

// A miss binds the scheduler only if it comes from a live attempt that was given that very block.
void judge_miss_blocks(Judge *judge, const Attempt *reader, const Event *miss) {
    for (int32_t i = 0; i < miss->count; i++) {
        Block *block = judge_block(judge, miss->blocks[i]);
        if (block && reader && reader->live && block->reported_at < reader->record->launched_at) {
            note_first(&block->missed_at, judge->now);
        } else if (block) {
            block->doubtful = true;
        }
    }
}
