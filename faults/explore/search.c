// The random searches, in rounds. The threads each propose a schedule, run it and note its outcome; then one
// thread takes the outcomes in by number and teaches the guide. A run depends on its number and on earlier
// rounds alone, so threads change nothing but the time.
//
// At the deadline, the runs of the round that have not started are dropped. A run that ends in an error ends
// the search, once the outcomes before it have been taken in.
#include "faults/explore/coverage.h"
#include "faults/explore/guide.h"

enum {
    ROUND_SHARE = 8, // a round is this fraction of the runs before it, so early runs learn from each other
    LARGEST_ROUND = 1024,
    LEAST_PATIENCE = 200,
};

typedef struct {
    bool done;
    RunCoverage reached;
    OracleRule rule; // if it failed
    uint32_t mutation;
    CorpusEntry *entry;
    GError *error;
} Outcome;

typedef struct {
    const Subject *subject;
    const RandomSearch *options;
    Guide *guide;
    Arena *arena;
    Exploration *found;
    Random random;
    int64_t first;               // the number of the round's first run
    int64_t last_counterexample; // the run that gave it, or 0
    Outcome outcomes[LARGEST_ROUND];
} Search;

static Proposal propose(const Search *search, int64_t run, Arena *arena) {
    const RandomSearch *options = search->options;
    const int64_t across_shards = run * MAX(options->scope.shards, 1) + options->scope.shard;
    Random random = {random_mix(random_mix(options->seed + 1) + (uint64_t)across_shards)};
    if (options->strategy == STRATEGY_UNIFORM && run > 0) {
        return (Proposal){
            .schedule = uniform_schedule(search->subject->setup, search->guide->most_faults, &random, arena)};
    }
    return guide_propose(search->guide, &random, arena);
}

static bool run_one(void *context, int32_t thread, int64_t item, Arena *scratch) {
    Search *search = context;
    const Subject *subject = search->subject;
    const SearchScope *scope = &search->options->scope;
    Outcome *outcome = &search->outcomes[item];
    if (search->first > 0 && scope_is_out_of_time(scope)) {
        return false;
    }
    const Proposal proposal = propose(search, search->first + item, scratch);
    Execution execution;
    outcome->done = subject->run(subject, thread, proposal.schedule, scratch, &execution, &outcome->error);
    if (!outcome->done) {
        return false;
    }
    const History history = history_read(subject->setup, &execution.events, scratch);
    outcome->reached = run_coverage(proposal.schedule, &execution, &history);
    outcome->mutation = proposal.mutation;
    if (outcome->reached.failed) {
        outcome->rule = execution_violation(&execution)->rule;
    }
    if (!outcome->reached.failed || !search->guide->root) {
        outcome->entry = guide_inspect(search->guide, &proposal, &execution, &history);
    }
    if (thread == 0 && scope->on_progress) {
        scope->on_progress(scope->context, search->first + item, search->found->coverage.failures);
    }
    return true;
}

// Before the guide learns anything, proposing a run again gives its schedule back.
static Schedule schedule_of(const Search *search, int64_t item) {
    return propose(search, search->first + item, search->arena).schedule;
}

static bool has_enough(const Search *search) {
    const int64_t runs = search->found->coverage.runs;
    switch (search->last_counterexample == 0 ? STOP_AT_BUDGET : search->options->stop) {
    case STOP_AT_FIRST:
        return true;
    case STOP_AFTER_A_WHILE:
        return runs >= MIN(2 * search->last_counterexample + LEAST_PATIENCE, search->options->runs);
    default:
        return runs >= search->options->runs;
    }
}

static bool take_in_round(Search *search, int64_t size, GError **error) {
    Exploration *found = search->found;
    for (int64_t item = 0; item < size && !has_enough(search); item++) {
        Outcome *outcome = &search->outcomes[item];
        if (outcome->error) {
            found->fatal = schedule_of(search, item);
            g_propagate_error(error, g_steal_pointer(&outcome->error));
            return false;
        }
        if (!outcome->done) {
            continue;
        }
        coverage_count(&found->coverage, outcome->reached);
        Counterexample *counterexample = &found->counterexamples[outcome->rule];
        if (outcome->reached.failed && counterexample->run == 0 &&
            !(search->options->ignored & (1U << outcome->rule))) {
            search->last_counterexample = found->coverage.runs;
            *counterexample = (Counterexample){search->last_counterexample, schedule_of(search, item)};
        }
    }
    return true;
}

static void learn_from_round(Search *search, int64_t size) {
    for (int64_t item = 0; item < size; item++) {
        Outcome *outcome = &search->outcomes[item];
        guide_learn(search->guide, outcome->mutation, outcome->entry, &search->random);
        g_clear_error(&outcome->error);
        *outcome = (Outcome){0};
    }
    search->first += size;
}

bool explore_randomly(const Subject *subject, const RandomSearch *options, Arena *arena, Exploration *found,
                      GError **error) {
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Guide) guide = guide_new(subject->setup, lineage_new(&subject->setup->graph, scratch),
                                       options->most_faults ? options->most_faults : DEFAULT_MOST_FAULTS);
    Search *search = ARENA_NEW(scratch, Search, 1);
    search->subject = subject;
    search->options = options;
    search->guide = guide;
    search->arena = arena;
    search->found = found;
    search->random.state = options->seed;
    *found = (Exploration){0};
    bool succeeded = true;
    while (succeeded && !has_enough(search) &&
           (search->first == 0 || !scope_is_out_of_time(&options->scope))) {
        // Every run of a round may leave an entry, so a large job gets small rounds.
        const int64_t wanted =
            CLAMP(search->first / ROUND_SHARE, 1, MIN(2 * guide->corpus_size, LARGEST_ROUND));
        const int64_t size = MIN(wanted, options->runs - search->first);
        thread_pool_run(subject->pool, size, run_one, search);
        succeeded = take_in_round(search, size, error);
        learn_from_round(search, size);
    }
    found->states = guide->states;
    return succeeded;
}
