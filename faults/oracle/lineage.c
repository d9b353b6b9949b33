// Walks along narrow dependencies, from one partition down to the shuffles, blocks and checkpoints it reads.
#include "faults/oracle/judge.h"

static bool first_visit(Judge *judge, DatasetPartition at) {
    Dataset *dataset = &judge->datasets[at.dataset];
    if (dataset->seen_in != judge->walk) {
        dataset->seen_in = judge->walk;
        dataset->seen_partition = at.partition;
        return true;
    }
    if (dataset->seen_partition == at.partition) {
        return false;
    }
    if (!judge->visited) {
        judge->visited = g_hash_table_new(NULL, NULL);
    }
    const gsize key = (gsize)at.dataset * SETUP_MAX_PARTITIONS + (gsize)at.partition;
    return g_hash_table_add(judge->visited, GSIZE_TO_POINTER(key));
}

static void visit_later(Judge *judge, int32_t dataset, int64_t partition) {
    const DatasetPartition at = {dataset, (int32_t)partition};
    if (first_visit(judge, at)) {
        *ARENA_PUSH(judge->arena, judge->to_visit) = at;
    }
}

static void follow(Judge *judge, DatasetPartition at, const Dependency *dependency, Reach *reach) {
    const int64_t parents = judge->graph->datasets[dependency->parent].partitions;
    const int64_t children = judge->graph->datasets[at.dataset].partitions;
    const int64_t partition = at.partition;
    if (dependency->kind == DEPENDENCY_SHUFFLE) {
        Stage *shuffle = &judge->stages[dependency->stage];
        if (shuffle->seen_in != judge->walk) {
            shuffle->seen_in = judge->walk;
            *ARENA_PUSH(judge->arena, reach->shuffles) = shuffle;
        }
    } else if (dependency->kind == DEPENDENCY_ONE_TO_ONE || partition == NONE) {
        reach->varies |= dependency->kind != DEPENDENCY_ONE_TO_ONE;
        visit_later(judge, dependency->parent, partition);
    } else if (dependency->kind == DEPENDENCY_RANGE) {
        if (partition >= dependency->offset && partition - dependency->offset < parents) {
            visit_later(judge, dependency->parent, partition - dependency->offset);
        }
    } else {
        for (int64_t i = partition * parents / children; i < (partition + 1) * parents / children; i++) {
            visit_later(judge, dependency->parent, i);
        }
    }
}

// A union's parents lie one after the other, unless another engine's trace has them otherwise.
static bool is_ordered_union(Judge *judge, int32_t index) {
    const GraphDataset *dataset = &judge->graph->datasets[index];
    int32_t *checked = &judge->datasets[index].ranges_in_order;
    for (; *checked < dataset->dependency_count; ++*checked) {
        const Dependency *range = &dataset->dependencies[*checked];
        if (range->kind != DEPENDENCY_RANGE ||
            (*checked > 0 &&
             range->offset - range[-1].offset < judge->graph->datasets[range[-1].parent].partitions)) {
            return false;
        }
    }
    return true;
}

static void follow_all(Judge *judge, DatasetPartition at, Reach *reach) {
    const GraphDataset *dataset = &judge->graph->datasets[at.dataset];
    int32_t first = 0;
    int32_t end = dataset->dependency_count;
    const bool reads_one = end > 2 && at.partition != NONE && is_ordered_union(judge, at.dataset);
    while (reads_one && end - first > 1) {
        const int32_t middle = first + (end - first) / 2;
        *(dataset->dependencies[middle].offset <= at.partition ? &first : &end) = middle;
    }
    for (int32_t i = first; i < end; i++) {
        follow(judge, at, &dataset->dependencies[i], reach);
    }
}

static bool has_block(const CacheSlot *slot, WalkMode mode) {
    return mode == WALK_TO_KNOWN_BLOCKS ? judge_known_block(slot) != NULL
                                        : mode == WALK_TO_POSSIBLE_BLOCKS && judge_possible_block(slot);
}

// A walk of all partitions through caches is made once and kept, so it goes through checkpoints too.
static bool stops_at(Judge *judge, DatasetPartition at, WalkMode mode, Reach *reach) {
    const GraphDataset *dataset = &judge->graph->datasets[at.dataset];
    if (at.partition == NONE && mode == WALK_THROUGH_CACHES) {
        return false;
    }
    if (dataset->checkpoint_stage != NONE && judge->stages[dataset->checkpoint_stage].stored) {
        return true;
    }
    if (!dataset->cached || mode == WALK_TO_CACHES) {
        return dataset->cached;
    }
    if (at.partition == NONE) {
        return judge_is_cached_whole(judge, at.dataset);
    }
    CacheSlot *slot = judge_slot(judge, at.dataset, at.partition);
    if (slot->listed_in == judge->walk || has_block(slot, mode)) {
        *ARENA_PUSH(judge->arena, reach->read) = slot;
        return true;
    }
    *ARENA_PUSH(judge->arena, reach->computed) = slot;
    return false;
}

// The caller has counted `judge->walk` up.
static const Reach *walk(Judge *judge, DatasetPartition start, WalkMode mode, Reach *reach) {
    g_assert(judge->to_visit.count == 0);
    reach->shuffles.count = reach->computed.count = reach->read.count = 0;
    reach->indeterminate = reach->declared_indeterminate = false;
    visit_later(judge, start.dataset, start.partition);
    while (judge->to_visit.count > 0) {
        const DatasetPartition at = judge->to_visit.items[--judge->to_visit.count];
        const GraphDataset *dataset = &judge->graph->datasets[at.dataset];
        if (dataset->cached || dataset->checkpoint_stage != NONE) {
            reach->varies = true;
            if (stops_at(judge, at, mode, reach)) {
                continue;
            }
        }
        reach->indeterminate |= dataset->indeterminate;
        reach->declared_indeterminate |= dataset->declared_indeterminate;
        follow_all(judge, at, reach);
    }
    if (judge->visited) {
        g_hash_table_remove_all(judge->visited);
    }
    return reach;
}

const Reach *judge_whole_reach(Judge *judge, Stage *stage) {
    if (!stage->whole_known) {
        stage->whole_known = true;
        judge->walk++;
        walk(judge, (DatasetPartition){stage->graph->dataset, NONE}, WALK_THROUGH_CACHES, &stage->whole);
    }
    return &stage->whole;
}

const Reach *judge_reach(Judge *judge, Stage *stage, int32_t partition, WalkMode mode) {
    if (!judge_whole_reach(judge, stage)->varies) {
        return &stage->whole;
    }
    judge->walk++;
    return walk(judge, (DatasetPartition){stage->graph->dataset, partition}, mode, &judge->reach);
}

const Reach *judge_block_reach(Judge *judge, BlockId block) {
    judge->walk++;
    return walk(judge, (DatasetPartition){block.dataset, block.partition}, WALK_THROUGH_CACHES,
                &judge->reach);
}

const Reach *judge_inputs(Judge *judge, const Attempt *attempt, const Block *written) {
    Stage *stage = attempt->stage;
    if (!written && !judge_whole_reach(judge, stage)->varies) {
        return &stage->whole;
    }
    judge->walk++;
    const Event *launch = &judge->events[attempt->record->launched_at];
    for (int32_t i = 0; i < launch->count; i++) {
        CacheSlot *slot = judge_slot(judge, launch->blocks[i].dataset, launch->blocks[i].partition);
        if (slot) {
            slot->listed_in = judge->walk;
            slot->listed = attempt->sources[i];
        }
    }
    const DatasetPartition start = written
                                       ? (DatasetPartition){written->id.dataset, written->id.partition}
                                       : (DatasetPartition){stage->graph->dataset, launch->task.partition};
    // A log does not say which blocks a task found, so only what no cache could spare it is sure.
    return walk(judge, start, is_log(judge) ? WALK_TO_CACHES : WALK_THROUGH_CACHES, &judge->reach);
}

const StageList *judge_ancestors(Judge *judge, Stage *stage) {
    StageList *list = &judge->ancestors;
    const int64_t listing = stage->listed_in = ++judge->walk;
    list->count = 0;
    *ARENA_PUSH(judge->arena, *list) = stage;
    for (int32_t i = 0; i < list->count; i++) {
        const Reach *whole = judge_whole_reach(judge, list->items[i]);
        for (int32_t j = 0; j < whole->shuffles.count; j++) {
            Stage *parent = whole->shuffles.items[j];
            if (parent->listed_in != listing) {
                parent->listed_in = listing;
                *ARENA_PUSH(judge->arena, *list) = parent;
            }
        }
    }
    return list;
}
