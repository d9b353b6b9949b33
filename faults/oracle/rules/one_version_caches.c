// A log does not say whether a task read a shuffle or a cache block, nor which copies a block was made from.
// So where a shuffle behind a cache has changed between two of its readers, one-version cannot be judged.
#include "faults/oracle/rules/one_version.h"

// The first and the last launch that may have read a shuffle, or a cache block made from it.
typedef struct {
    int32_t first, last; // both 0 if there was none
    bool behind_cache;
} ReadSpan;

static bool may_have_read_all(const Judge *judge, const Attempt *attempt) {
    const int32_t ended_at = attempt->record->ended_at;
    return !happened(ended_at) || (judge->events[ended_at].type != EVENT_FETCH_FAILED &&
                                   judge->events[ended_at].type != EVENT_EXECUTOR_LOST);
}

static void widen_span(ReadSpan *span, int32_t launch) {
    if (launch > 0) {
        span->first = span->first ? MIN(span->first, launch) : launch;
        span->last = MAX(span->last, launch);
    }
}

static void note_read_spans(Judge *judge, Stage *reader, ReadSpan *spans) {
    ReadSpan own = {0};
    for (const Attempt *attempt = reader->attempts; attempt; attempt = attempt->next_in_stage) {
        widen_span(&own, may_have_read_all(judge, attempt) ? launched_at(attempt) : 0);
    }
    const StageList all = judge_whole_reach(judge, reader)->shuffles;
    const StageList direct = judge_reach(judge, reader, 0, WALK_TO_CACHES)->shuffles;
    g_autoptr(GHashTable) is_direct = g_hash_table_new(NULL, NULL);
    for (int32_t i = 0; i < direct.count; i++) {
        g_hash_table_add(is_direct, direct.items[i]);
    }
    for (int32_t i = 0; own.last > 0 && i < all.count; i++) {
        ReadSpan *span = &spans[all.items[i]->index];
        widen_span(span, own.first);
        widen_span(span, own.last);
        span->behind_cache |= !g_hash_table_contains(is_direct, all.items[i]);
    }
}

static bool changes_within(const Judge *judge, const Stage *shuffle, ReadSpan span) {
    const History history = judge->one_version->histories[shuffle->index];
    g_autofree const Attempt **copies = g_new0(const Attempt *, shuffle->graph->partitions);
    for (int32_t i = 0; i < history.count && history.items[i].event < span.last; i++) {
        const Attempt *copy = history.items[i].copy;
        const Attempt **old = &copies[copy->record->task.partition];
        if (*old && history.items[i].event > span.first && judge_copies_differ(judge, *old, copy)) {
            return true;
        }
        *old = copy;
    }
    return false;
}

void one_version_find_changes_under_caches(Judge *judge) {
    ReadSpan *spans = ARENA_NEW(judge->arena, ReadSpan, judge->graph->stage_count);
    for (int32_t i = 0; i < judge->graph->stage_count; i++) {
        note_read_spans(judge, &judge->stages[i], spans);
    }
    for (int32_t i = 0; i < judge->graph->stage_count; i++) {
        if (spans[i].behind_cache && changes_within(judge, &judge->stages[i], spans[i])) {
            *ARENA_PUSH(judge->arena, judge->judgement->changed_under_caches) = i;
        }
    }
}
