// Edits the scenario as YAML, one part at a time, and keeps an edit if the smaller job still fails: under the
// same faults, or under others that a short search finds. It ends after a pass in which nothing was kept. An
// edit that does not load is dropped; a run that ends in an error ends it all.
#include "scenarios/runner/findings/reduce.h"

#include "scenarios/runner/findings/draft.h"

#include <string.h>

// Events for each search for another way to a failure: a few hundredths of a second's worth, or a few tenths.
enum {
    EFFORT_IN_PROCESS = 100000,
    EFFORT_THROUGH_PIPES = 3000,
    EFFORT_ON_PROCESSES = 600,
};

typedef struct {
    Harness *harness;
    SubjectKind kind;
    Goal goal;
    Scenario *best;
    Arena *arena; // for drafts
    GError *error;
} Reducer;

static Node *fresh_draft(Reducer *reducer) {
    return reducer->error ? NULL : draft_of(reducer->best, reducer->arena, &reducer->error);
}

// The same faults by name, if the smaller job has all that they name.
static bool translate(Reducer *reducer, Node *draft, Arena *arena, Schedule *schedule) {
    draft_set_faults(draft, scenario_schedule(reducer->best, arena), &reducer->best->setup.graph,
                     reducer->arena);
    g_autoptr(Scenario) translated = draft_load(draft, reducer->best, NULL);
    if (translated) {
        *schedule = scenario_schedule(translated, arena);
    }
    return translated != NULL;
}

// Tries `schedule` if there is one, and then searches for another that is no longer.
static bool fails_on(Reducer *reducer, const Subject *subject, bool given, Schedule *schedule, Arena *arena) {
    bool fails = false;
    if (!subject || (given && !goal_is_met(subject, &reducer->goal, *schedule, &fails, &reducer->error))) {
        return false;
    }
    return fails || (goal_search(subject, &reducer->goal, reducer->best->fault_count, arena, schedule, &fails,
                                 &reducer->error) &&
                     fails);
}

static bool adopt(Reducer *reducer, const Scenario *job, const Subject *subject, Schedule schedule,
                  Arena *arena) {
    Scenario *shrunk = shrink_schedule(subject, &reducer->goal, &schedule, arena, &reducer->error)
                           ? scenario_with_schedule(job, schedule, &reducer->error)
                           : NULL;
    if (shrunk) {
        g_clear_pointer(&reducer->best, scenario_free);
        reducer->best = shrunk;
    }
    return shrunk != NULL;
}

// An edit that does not load is just one that does not help.
static bool try_draft(Reducer *reducer, Node *draft) {
    g_autoptr(Scenario) job = draft_load(draft, reducer->best, NULL);
    if (!job) {
        return false;
    }
    g_autoptr(Arena) arena = arena_new();
    Schedule schedule = {0};
    bool given = translate(reducer, draft, arena, &schedule);
    // Measuring the blocks means running the job, so most edits are ruled out before that.
    if (reducer->kind == SUBJECT_SIMULATED && !harness_options(reducer->harness)->assume_full_blocks) {
        const Subject *rough =
            harness_subject(reducer->harness, job, SUBJECT_FULL_BLOCKS, arena, &reducer->error);
        if (!fails_on(reducer, rough, given, &schedule, arena)) {
            return false;
        }
        given = true;
    }
    const Subject *subject = harness_subject(reducer->harness, job, reducer->kind, arena, &reducer->error);
    return fails_on(reducer, subject, given, &schedule, arena) &&
           adopt(reducer, job, subject, schedule, arena);
}

static void remove_child(Node *parent, int32_t index) {
    Node **children = parent->children.items;
    memmove(children + index, children + index + 1,
            sizeof(Node *) * (size_t)(--parent->children.count - index));
}

// Tries the section without each of its entries, last first, so that readers go before what they read.
static bool drop_entries(Reducer *reducer, const char *key, const char *spared) {
    bool dropped = false;
    Node *draft = fresh_draft(reducer);
    const Node *whole = node_get(draft, key);
    for (int32_t index = whole ? whole->children.count - 1 : NONE; index >= 0 && draft; index--) {
        Node *section = node_get(draft, key);
        if (spared && strcmp(section->children.items[index]->key.text, spared) == 0) {
            continue;
        }
        remove_child(section, index);
        if (section->children.count == 0) {
            node_remove(draft, key);
        }
        dropped |= try_draft(reducer, draft);
        arena_reset(reducer->arena);
        draft = fresh_draft(reducer);
    }
    return dropped;
}

// Sets a count in the cluster, or in a dataset.
static bool try_count(Reducer *reducer, const char *dataset, const char *key, int32_t count) {
    arena_reset(reducer->arena);
    Node *draft = fresh_draft(reducer);
    if (!draft) {
        return false;
    }
    Node *owner = dataset ? node_get(node_get(draft, "datasets"), dataset)
                          : draft_section(draft, "cluster", reducer->arena);
    if (!owner || (dataset && !node_get(owner, key))) {
        return false;
    }
    node_set(reducer->arena, owner, key, node_new_integer(reducer->arena, count));
    return try_draft(reducer, draft);
}

static bool lower_count(Reducer *reducer, const char *dataset, const char *key, int32_t present) {
    const int32_t counts[] = {1, 2, present / 2, present - 1};
    for (int32_t i = 0, tried = 0; i < (int32_t)G_N_ELEMENTS(counts); i++) {
        if (counts[i] > tried && counts[i] < present) {
            tried = counts[i];
            if (try_count(reducer, dataset, key, tried)) {
                return true;
            }
        }
    }
    return false;
}

static bool lower_partitions(Reducer *reducer) {
    bool lowered = false;
    for (int32_t i = 0; i < reducer->best->setup.graph.dataset_count; i++) {
        const GraphDataset *dataset = &reducer->best->setup.graph.datasets[i];
        g_autofree char *name = g_strdup(dataset->name);
        lowered |= lower_count(reducer, name, "partitions", dataset->partitions);
    }
    return lowered;
}

static bool drop_storage(Reducer *reducer, const char *key) {
    bool dropped = false;
    Node *draft = fresh_draft(reducer);
    for (int32_t i = 0; draft && i < node_get(draft, "datasets")->children.count; i++) {
        Node *dataset = node_get(draft, "datasets")->children.items[i];
        if (node_get(dataset, key)) {
            node_remove(dataset, key);
            dropped |= try_draft(reducer, draft);
            draft = fresh_draft(reducer);
        }
    }
    return dropped;
}

static bool drop_seed(Reducer *reducer) {
    Node *draft = fresh_draft(reducer);
    if (!node_get(draft, "seed")) {
        return false;
    }
    node_remove(draft, "seed");
    return try_draft(reducer, draft);
}

static bool shrink_job(Reducer *reducer) {
    bool shrunk = lower_partitions(reducer);
    shrunk |= drop_entries(reducer, "jobs", NULL);
    shrunk |= drop_entries(reducer, "datasets", NULL);
    shrunk |= drop_storage(reducer, "checkpoint");
    shrunk |= drop_storage(reducer, "cache");
    shrunk |= drop_entries(reducer, "cluster", "executors");
    shrunk |= lower_count(reducer, NULL, "executors", reducer->best->setup.cluster.executors);
    shrunk |= lower_count(reducer, NULL, "cores", reducer->best->setup.cluster.cores);
    shrunk |= drop_seed(reducer);
    return shrunk && !reducer->error;
}

Goal goal_for(const Harness *harness, SubjectKind kind, OracleRule rule, uint64_t seed) {
    const int64_t simulated =
        harness_options(harness)->scheduler.command ? EFFORT_THROUGH_PIPES : EFFORT_IN_PROCESS;
    return (Goal){rule, seed, kind == SUBJECT_REAL ? EFFORT_ON_PROCESSES : simulated};
}

Scenario *reduce_failure(Harness *harness, const Scenario *scenario, SubjectKind kind, Schedule schedule,
                         OracleRule rule, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Reducer reducer = {.harness = harness,
                       .kind = kind,
                       .goal = goal_for(harness, kind, rule, scenario->seed),
                       .arena = arena};
    reducer.best = scenario_with_schedule(scenario, schedule, &reducer.error);
    while (!reducer.error && shrink_job(&reducer)) {
    }
    if (reducer.error) {
        g_propagate_error(error, reducer.error);
        g_clear_pointer(&reducer.best, scenario_free);
    }
    return reducer.best;
}
