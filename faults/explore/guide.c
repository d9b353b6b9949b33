// What the guide remembers. propose.c has what it does with that.
#include "faults/explore/guide.h"

enum {
    LARGEST_CORPUS = 1024,
    SMALLEST_CORPUS = 4,
    MOST_NOVEL_ROOTS = 64,
    ONE_KEPT_WHEN_FULL = 4,
    TASKS_IN_A_CORPUS = 50000, // an entry takes a kilobyte or so for each
};

Guide *guide_new(GuideTuning tuning, int32_t most_faults) {
    Guide *guide = g_new0(Guide, 1);
    guide->roots.items = g_new0(CorpusEntry *, MOST_ROOTS);
    guide->novel_roots.items = g_new(CorpusEntry *, MOST_NOVEL_ROOTS);
    guide->tuning = tuning;
    guide->most_faults = most_faults;
    guide->corpus_size = (int32_t)CLAMP(TASKS_IN_A_CORPUS / tuning.tasks, SMALLEST_CORPUS, LARGEST_CORPUS);
    guide->rare.items = g_new(CorpusEntry *, guide->corpus_size);
    guide->common.items = g_new(CorpusEntry *, guide->corpus_size);
    return guide;
}

static void entry_free(CorpusEntry *entry) {
    if (entry) {
        workload_unref(entry->workload);
        arena_free(entry->arena);
    }
}

static void clear_corpus(Corpus *corpus) {
    for (int32_t i = 0; i < corpus->count; i++) {
        entry_free(corpus->items[i]);
    }
    g_free(corpus->items);
}

void guide_free(Guide *guide) {
    clear_corpus(&guide->roots);
    clear_corpus(&guide->novel_roots);
    clear_corpus(&guide->rare);
    clear_corpus(&guide->common);
    g_free(guide);
}

static bool has_seen(const Guide *guide, uint32_t hash) {
    return guide->seen[hash % GUIDE_STATE_BITS / 8] & (1U << hash % 8U);
}

// Returns whether it is new.
static bool see(Guide *guide, uint32_t hash) {
    const bool seen = has_seen(guide, hash);
    guide->seen[hash % GUIDE_STATE_BITS / 8] |= 1U << hash % 8U;
    return !seen;
}

// A timeline costs about as much as a run. Once the corpus is full, most entries would be replaced unused.
static bool is_worth_keeping(const Guide *guide, const Proposal *proposal, const History *history) {
    bool worth = proposal->root || guide->common.count < guide->corpus_size;
    uint32_t hash = 0;
    for (int32_t i = 0; !worth && i < history->exchanges.count; i++) {
        worth = !has_seen(guide, history->exchanges.items[i].situation);
        hash += history->exchanges.items[i].state;
    }
    return worth || hash % ONE_KEPT_WHEN_FULL == 0;
}

CorpusEntry *guide_inspect(const Guide *guide, const Proposal *proposal, const Execution *execution,
                           const History *history) {
    bool novel = proposal->root;
    for (int32_t i = 0; !novel && i < history->exchanges.count; i++) {
        novel = !has_seen(guide, history->exchanges.items[i].state);
    }
    if (!novel) {
        return NULL;
    }
    Workload *workload = proposal->workload;
    Arena *arena = arena_new();
    CorpusEntry *entry = ARENA_NEW(arena, CorpusEntry, 1);
    *entry = (CorpusEntry){
        .arena = arena,
        .workload = workload_ref(workload),
        .root = proposal->root,
        .schedule = schedule_copy(arena, proposal->schedule, 0),
        .timeline = is_worth_keeping(guide, proposal, history)
                        ? timeline_new(workload->subject->setup, workload->lineage, &execution->events,
                                       history, arena)
                        : NULL,
        .allowed_kinds = proposal->allowed_kinds,
        .exchanges =
            arena_copy(arena, history->exchanges.items, sizeof(Exchange) * (size_t)history->exchanges.count),
        .exchange_count = history->exchanges.count,
    };
    for (int32_t fault = proposal->schedule.count - 1; fault >= 0; fault--) {
        if (!execution->fired[fault]) {
            schedule_remove(&entry->schedule, fault);
        }
    }
    return entry;
}

static void corpus_add(Corpus *corpus, int32_t capacity, CorpusEntry *entry, Random *random) {
    if (corpus->count < capacity) {
        corpus->items[corpus->count++] = entry;
    } else {
        CorpusEntry **replaced = &corpus->items[random_below(random, corpus->count)];
        entry_free(*replaced);
        *replaced = entry;
    }
}

static void add_root(Guide *guide, CorpusEntry *entry) {
    CorpusEntry **oldest = &guide->roots.items[guide->roots_added++ % MOST_ROOTS];
    entry_free(*oldest);
    *oldest = entry;
    guide->roots.count = (int32_t)MIN(guide->roots_added, MOST_ROOTS);
}

const CorpusEntry *guide_draw_root(const Guide *guide, Random *random) {
    g_assert(guide->roots.count > 0);
    const Corpus *roots =
        guide->novel_roots.count > 0 && !one_in(random, 3) ? &guide->novel_roots : &guide->roots;
    return roots->items[random_below(random, roots->count)];
}

void guide_learn(Guide *guide, MutationKeys mutation, CorpusEntry *entry, Random *random) {
    guide->runs++;
    guide->tries[mutation.kind]++;
    guide->tries[mutation.site]++;
    guide->tries[mutation.moment]++;
    if (!entry) {
        return;
    }
    const int64_t states_before = guide->states;
    bool rare = false;
    for (int32_t i = 0; i < entry->exchange_count; i++) {
        rare |= see(guide, entry->exchanges[i].situation);
        guide->states += see(guide, entry->exchanges[i].state);
    }
    if (entry->root && guide->roots.count == MOST_ROOTS && guide->states > states_before) {
        corpus_add(&guide->novel_roots, MOST_NOVEL_ROOTS, entry, random);
    } else if (entry->root) {
        add_root(guide, entry);
    } else if (guide->states > states_before && entry->timeline) {
        corpus_add(rare ? &guide->rare : &guide->common, guide->corpus_size, entry, random);
    } else {
        entry_free(entry); // it may be that an earlier run of the same round got there first
    }
}
