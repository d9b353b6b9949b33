// A log does not say whether a task read a shuffle or a cache block, nor which copies a block was made from.
// So one-version follows no result past a cache. Where a shuffle back there has changed between two of its
// readers, the rule cannot be judged.
#include "faults/oracle/rules/one_version.h"

// Launches of a shuffle's readers, or NONE.
typedef struct {
    int32_t first_unfollowed; // whose rows may live on in or behind a cache
    int32_t last;
} Readings;

static int32_t earlier_of(int32_t a, int32_t b) {
    return happened(a) && happened(b) ? MIN(a, b) : MAX(a, b);
}

// With several inputs, a task may cache the rows of one before it fails to fetch another.
static bool may_have_left_rows(const Judge *judge, const Attempt *attempt) {
    const int32_t ended_at = attempt->record->ended_at;
    if (!happened(ended_at)) {
        return true;
    }
    const EventType ending = judge->events[ended_at].type;
    return ending == EVENT_FETCH_FAILED ? attempt->stage->whole.shuffles.count > 1
                                        : ending != EVENT_EXECUTOR_LOST;
}

static void note_unfollowed(Readings *readings, const Reach *reach, int32_t launch) {
    for (int32_t i = 0; i < reach->shuffles.count; i++) {
        Readings *of_shuffle = &readings[reach->shuffles.items[i]->index];
        of_shuffle->first_unfollowed = earlier_of(of_shuffle->first_unfollowed, launch);
    }
}

// The stages that read this one have been noted.
static void note_readings(Judge *judge, Stage *reader, Readings *readings) {
    const Reach *all = judge_whole_reach(judge, reader);
    int32_t first = NONE;
    int32_t last = NONE;
    for (const Attempt *attempt = reader->attempts; attempt; attempt = attempt->next_in_stage) {
        if (may_have_left_rows(judge, attempt)) {
            first = earlier_of(first, launched_at(attempt));
            last = MAX(last, launched_at(attempt));
        }
    }
    if (!happened(first)) {
        return;
    }
    for (int32_t i = 0; i < all->shuffles.count; i++) {
        Readings *of_shuffle = &readings[all->shuffles.items[i]->index];
        of_shuffle->last = MAX(of_shuffle->last, last);
    }
    if (happened(readings[reader->index].first_unfollowed)) {
        note_unfollowed(readings, all, first);
        return;
    }
    // A log's stage has the same caches for each of its partitions. The next walk overwrites the list.
    const Reach *lineage = judge_reach(judge, reader, 0, WALK_THROUGH_CACHES);
    const int32_t count = lineage->computed.count;
    CacheSlot **slots =
        arena_copy(judge->arena, (const void *)lineage->computed.items, sizeof *slots * (size_t)count);
    for (int32_t i = 0; i < count; i++) {
        note_unfollowed(readings, judge_block_reach(judge, slots[i]->id), first);
    }
}

static bool changes_between(const Judge *judge, const Stage *shuffle, Readings readings) {
    const History history = judge->one_version->histories[shuffle->index];
    g_autofree const Attempt **copies = g_new0(const Attempt *, shuffle->graph->partitions);
    for (int32_t i = 0; i < history.count && history.items[i].event < readings.last; i++) {
        const Attempt *copy = history.items[i].copy;
        const Attempt **old = &copies[copy->record->task.partition];
        if (*old && history.items[i].event > readings.first_unfollowed &&
            judge_copies_differ(judge, *old, copy)) {
            return true;
        }
        *old = copy;
    }
    return false;
}

void one_version_find_changes_under_caches(Judge *judge) {
    Readings *readings = ARENA_TAKE(judge->arena, Readings, judge->graph->stage_count);
    for (int32_t i = 0; i < judge->graph->stage_count; i++) {
        readings[i] = (Readings){NONE, NONE};
    }
    for (int32_t i = judge->graph->stage_count - 1; i >= 0; i--) {
        note_readings(judge, &judge->stages[i], readings);
        if (happened(readings[i].first_unfollowed) &&
            changes_between(judge, &judge->stages[i], readings[i])) {
            *ARENA_PUSH(judge->arena, judge->judgement->changed_under_caches) = i;
        }
    }
}
