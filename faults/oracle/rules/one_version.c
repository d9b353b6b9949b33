// one-version: all that survives into a result read the same copy of each indeterminate output, and the same
// version of each indeterminate cache block.
//
// A launch reads the copies registered at that moment, so a read is just an event number. Going down from
// the result, the moments at which a shuffle was read pick out its surviving copies, whose reads count too.
#include "faults/oracle/rules/one_version.h"

#include <stdlib.h>

void one_version_start(Judge *judge) {
    judge->one_version = ARENA_NEW(judge->arena, OneVersion, 1);
    judge->one_version->histories = ARENA_NEW(judge->arena, History, judge->graph->stage_count);
}

void one_version_register(Judge *judge, const Attempt *copy) {
    *ARENA_PUSH(judge->arena, judge->one_version->histories[copy->stage->index]) =
        (Registration){judge->now, copy};
}

// An attempt that a result derives from, through its output or a cache block.
typedef struct Source {
    const Attempt *attempt;
    const Block *block;
    const struct Source *consumer; // NULL for a partition of the result itself
} Source;

typedef ARENA_LIST(const Source *) Readers;

// A surviving attempt that computed a cached partition, or read it as its writer had.
typedef struct {
    const Attempt *user;
    const Attempt *writer;
} BlockUse;

typedef struct {
    const CacheSlot *slot;
    BlockUse oldest; // by its writer's success
    BlockUse newest; // by its writer's launch
} Versions;

typedef struct {
    Judge *judge;
    GHashTable *versions_by_slot;
    ARENA_LIST(Versions *) versions;
    Arena *arena;
    Readers *readers; // by stage
    bool *traced;     // by block
    ARENA_LIST(Source) to_trace;
} Provenance;

typedef struct {
    int32_t replaced_at; // the registration after the one in hand; 0 if there is none
    const Attempt *copy;
    const Source *reader;
} Survivor;

static void note_version(Provenance *provenance, const CacheSlot *slot, BlockUse use) {
    Versions *versions = g_hash_table_lookup(provenance->versions_by_slot, slot);
    if (!versions) {
        versions = ARENA_NEW(provenance->arena, Versions, 1);
        *versions = (Versions){slot, use, use};
        g_hash_table_insert(provenance->versions_by_slot, (void *)slot, versions);
        *ARENA_PUSH(provenance->arena, provenance->versions) = versions;
    }
    versions->oldest =
        use.writer->succeeded_at < versions->oldest.writer->succeeded_at ? use : versions->oldest;
    versions->newest =
        launched_at(use.writer) > launched_at(versions->newest.writer) ? use : versions->newest;
}

static void note_versions(Provenance *provenance, const Attempt *attempt, const Reach *inputs) {
    for (int32_t i = 0; i < inputs->computed.count; i++) {
        note_version(provenance, inputs->computed.items[i], (BlockUse){attempt, attempt});
    }
    for (int32_t i = 0; i < inputs->read.count; i++) {
        const CacheSlot *slot = inputs->read.items[i];
        if (slot->listed) {
            note_version(provenance, slot, (BlockUse){attempt, slot->listed->writer});
        }
    }
}

// Attempts that compute a block side by side, before any has reported it, differ with no fault at all.
static void compare_versions(Judge *judge, const Stage *job, const Versions *versions) {
    const BlockUse old = versions->oldest;
    const BlockUse new = versions->newest;
    if (!happened(old.writer->succeeded_at) || launched_at(new.writer) < old.writer->succeeded_at) {
        return;
    }
    const Reach *computed = judge_inputs(judge, new.writer, &(Block){.id = versions->slot->id});
    if (computed->indeterminate) {
        BLAME(judge, RULE_ONE_VERSION,
              computed->declared_indeterminate ? "mixed-blocks" : "undeclared-indeterminate", new.writer,
              "expected %s to derive from one version of %s, which is indeterminate; %s used that of #%d and "
              "%s that of #%d",
              job->graph->name, judge_block_name(judge, versions->slot->id),
              judge_attempt_name(judge, old.user), judge_cause(judge, old.writer->succeeded_at),
              judge_attempt_name(judge, new.user), judge_cause(judge, new.writer->succeeded_at));
    }
}

static void note_reads(Provenance *provenance, const Source *source) {
    const Reach *inputs = judge_inputs(provenance->judge, source->attempt, source->block);
    if (source->attempt->indeterminate) {
        note_versions(provenance, source->attempt, inputs);
    }
    for (int32_t i = 0; i < inputs->shuffles.count; i++) {
        Readers *readers = &provenance->readers[inputs->shuffles.items[i]->index];
        *ARENA_PUSH(provenance->arena, *readers) = source;
    }
    for (int32_t i = 0; i < inputs->read.count; i++) {
        const Block *block = inputs->read.items[i]->listed;
        if (block && !provenance->traced[block->index]) {
            provenance->traced[block->index] = true;
            *ARENA_PUSH(provenance->arena, provenance->to_trace) = (Source){block->writer, block, source};
        }
    }
}

static void survives(Provenance *provenance, const Attempt *attempt, const Source *consumer) {
    *ARENA_PUSH(provenance->arena, provenance->to_trace) = (Source){attempt, NULL, consumer};
    while (provenance->to_trace.count > 0) {
        const Source *next = &provenance->to_trace.items[--provenance->to_trace.count];
        note_reads(provenance, arena_copy(provenance->arena, next, sizeof *next));
    }
}

static int32_t read_at(const Source *reader) {
    return launched_at(reader->attempt);
}

static int by_launch(const void *a, const void *b) {
    return read_at(*(const Source *const *)a) - read_at(*(const Source *const *)b);
}

static const char *name_reader(Judge *judge, const Survivor *survivor) {
    judge_cause(judge, survivor->copy->record->registered_at);
    judge_cause(judge, read_at(survivor->reader));
    return judge_attempt_name(judge, survivor->reader->attempt);
}

// The first event of that type after another, about the stage unless that is NULL; or else now.
static int32_t next_event(const Judge *judge, EventType type, const Stage *stage, int32_t after) {
    int32_t at = MIN(after + 1, judge->now);
    while (at < judge->now &&
           (judge->events[at].type != type || (stage && judge->events[at].task.stage != stage->index))) {
        at++;
    }
    return at;
}

// What should have gone with the old copy: on the way from its reader to the result, a cache block, or else
// the last attempt to be launched before the copy was replaced.
static const Source *find_remnant(const Survivor *old, int32_t replaced_at) {
    const Source *remnant = old->reader;
    while (!remnant->block && remnant->consumer && read_at(remnant->consumer) < replaced_at) {
        remnant = remnant->consumer;
    }
    return remnant;
}

// The shuffle has been out of every job's lineage since the copy was made.
static bool is_inherited(const Attempt *copy) {
    return launched_at(copy) < copy->stage->history.in_use_since;
}

static const char *describe_kept_output(const Judge *judge, const Attempt *kept, const Attempt *old,
                                        int32_t replaced_at) {
    if (kept->stage->history.in_use_since > replaced_at) {
        return "a map output was kept from an earlier job";
    }
    if (judge->policy->checksums) {
        return is_inherited(old)
                   ? "a map output was kept though a checksum of an earlier job's shuffle changed"
                   : "a map output was kept though a checksum changed";
    }
    const int32_t failed_at = next_event(judge, EVENT_FETCH_FAILED, kept->stage, launched_at(kept));
    return next_event(judge, EVENT_LAUNCH, kept->stage, MAX(failed_at, replaced_at)) < kept->succeeded_at
               ? "a map output of a failed task set was taken during the retry"
               : "a map output was kept while its input was replaced";
}

static const char *describe_kept_result(const Judge *judge, const Attempt *kept, const Survivor *old) {
    if (kept->succeeded_at < kept->stage->job.submitted_at) {
        return "a result was kept from an earlier round";
    }
    if (judge->policy->checksums) {
        return is_inherited(old->copy)
                   ? "a result was kept though a checksum of an earlier job's shuffle changed"
                   : "a result was kept though a checksum changed";
    }
    const Stage *shuffle = old->copy->stage;
    const int32_t lost_at = next_event(judge, EVENT_UNREGISTER, shuffle, read_at(old->reader));
    // A repair may be under way before a core is free for it.
    const int32_t repaired_from = MIN(next_event(judge, EVENT_LAUNCH, shuffle, lost_at),
                                      next_event(judge, EVENT_TIMER_FIRED, NULL, lost_at));
    if (kept->succeeded_at > repaired_from) {
        return "a result was taken after the repair had begun";
    }
    return kept->succeeded_at < lost_at ? "a result was kept from before the loss"
                                        : "a result was taken between the loss and the repair";
}

static int32_t first_replaced_at(const Judge *judge, const Attempt *old) {
    const Registration *next = judge->one_version->histories[old->stage->index].items;
    while (next->event <= old->record->registered_at || next->copy->partition != old->partition ||
           next->copy == old || !judge_copies_differ(judge, old, next->copy)) {
        next++;
    }
    return next->event;
}

// A scheduler has other code for each of these, and so other mistakes. A copy that differs has come since.
static const char *describe_remnant(const Judge *judge, const Survivor *old) {
    const int32_t replaced_at = first_replaced_at(judge, old->copy);
    const Source *remnant = find_remnant(old, replaced_at);
    if (remnant->block) {
        return "a cache block outlived its input";
    }
    return remnant->consumer ? describe_kept_output(judge, remnant->attempt, old->copy, replaced_at)
                             : describe_kept_result(judge, remnant->attempt, old);
}

static void blame_mixture(Judge *judge, const Stage *job, const Survivor *old, const Survivor *new) {
    const bool declared =
        judge->policy->checksums || old->copy->declared_indeterminate || new->copy->declared_indeterminate;
    BLAME(judge, RULE_ONE_VERSION, declared ? "mixed-copies" : "undeclared-indeterminate", new->copy,
          "expected %s to derive from one copy of the indeterminate %s; %s read attempt %d and %s read "
          "attempt %d%s%s",
          job->graph->name, judge_partition_name(judge, old->copy->stage, old->copy->record->task.partition),
          name_reader(judge, old), old->copy->record->task.attempt, name_reader(judge, new),
          new->copy->record->task.attempt, declared ? ": " : ". ",
          declared ? judge_circumstance(judge, describe_remnant(judge, old))
                   : "It was declared determinate, so the scheduler could not know to roll back");
}

static void trace_shuffle(Provenance *provenance, const Stage *job, const Stage *shuffle) {
    const Readers readers = provenance->readers[shuffle->index];
    qsort(readers.items, (size_t)readers.count, sizeof *readers.items, by_launch);
    Survivor *survivors = ARENA_NEW(provenance->arena, Survivor, shuffle->graph->partitions);
    int32_t first = readers.count; // the first reader launched after the registration in hand
    const History history = provenance->judge->one_version->histories[shuffle->index];
    for (int32_t i = history.count - 1; i >= 0; i--) {
        const Registration registration = history.items[i];
        while (first > 0 && read_at(readers.items[first - 1]) > registration.event) {
            first--;
        }
        const Attempt *copy = registration.copy;
        Survivor *later = &survivors[copy->record->task.partition];
        if (first < readers.count &&
            (later->replaced_at == 0 || read_at(readers.items[first]) < later->replaced_at)) {
            const Survivor survivor = {.copy = copy, .reader = readers.items[first]};
            if (later->copy && later->copy != copy &&
                judge_copies_differ(provenance->judge, copy, later->copy)) {
                blame_mixture(provenance->judge, job, &survivor, later);
            }
            *later = survivor;
            survives(provenance, copy, survivor.reader);
        }
        later->replaced_at = registration.event;
    }
}

void one_version_job_succeeded(Judge *judge, Stage *stage) {
    // Any bounds sort correctly, so it does not matter what a sample saw.
    if (!judge->any_replaced || stage->graph->kind == STAGE_SAMPLE) {
        return;
    }
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) versions_by_slot = g_hash_table_new(NULL, NULL);
    Provenance provenance = {.judge = judge,
                             .versions_by_slot = versions_by_slot,
                             .arena = arena,
                             .readers = ARENA_NEW(arena, Readers, judge->graph->stage_count),
                             .traced = ARENA_NEW(arena, bool, judge->block_count)};
    for (int32_t i = 0; i < stage->graph->partitions; i++) {
        if (judge_peek(stage, i)->registered) {
            survives(&provenance, judge_peek(stage, i)->registered, NULL);
        }
    }
    for (int32_t i = stage->index - 1; i >= 0; i--) {
        if (provenance.readers[i].count > 0) {
            trace_shuffle(&provenance, stage, &judge->stages[i]);
        }
    }
    for (int32_t i = 0; i < provenance.versions.count; i++) {
        compare_versions(judge, stage, provenance.versions.items[i]);
    }
}

const char *one_version_finish(Judge *judge) {
    if (judge->any_replaced && is_log(judge)) {
        one_version_find_changes_under_caches(judge);
    }
    if (judge->judgement->changed_under_caches.count > 0) {
        return "the cache blocks that tasks read";
    }
    return judge->any_replaced && judge->running.count > 0 && !judge->run_ended ? "the end of a running job"
                                                                                : lacking_launches(judge);
}
