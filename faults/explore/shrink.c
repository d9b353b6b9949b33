#include "faults/explore/shrink.h"

#include "faults/explore/explore.h"
#include "faults/explore/placement.h"

enum {
    MOST_MOMENTS_TRIED = 64,
    FEWEST_SEARCH_RUNS = 8,
};

typedef struct {
    const Subject *subject;
    const Goal *goal;
    Arena *arena;
    Arena *scratch; // holds the latest probe
    Probe probe;
    Schedule best;
    GError *error;
} Shrinker;

static bool run(Shrinker *shrinker, Schedule schedule) {
    arena_reset(shrinker->scratch);
    return !shrinker->error && shrinker->subject->run(shrinker->subject, 0, schedule, shrinker->scratch,
                                                      &shrinker->probe, &shrinker->error);
}

static bool still_fails(Shrinker *shrinker, Schedule schedule) {
    const Violation *violation = run(shrinker, schedule) ? probe_violation(&shrinker->probe) : NULL;
    return violation && violation->rule == shrinker->goal->rule;
}

static bool finish(Shrinker *shrinker, GError **error) {
    arena_free(shrinker->scratch);
    if (shrinker->error) {
        g_propagate_error(error, shrinker->error);
    }
    return !shrinker->error;
}

bool goal_is_met(const Subject *subject, const Goal *goal, Schedule schedule, bool *fails, GError **error) {
    Shrinker shrinker = {.subject = subject, .goal = goal, .scratch = arena_new()};
    *fails = still_fails(&shrinker, schedule) && probe_fired_all(&shrinker.probe, schedule);
    return finish(&shrinker, error);
}

bool goal_search(const Subject *subject, const Goal *goal, int32_t most_rules, Arena *arena,
                 Schedule *schedule, bool *found, GError **error) {
    int64_t events = 16;
    for (int32_t stage = 0; stage < subject->setup->graph.stage_count; stage++) {
        events += 4LL * subject->setup->graph.stages[stage].partitions;
    }
    const RandomSearch search = {.stop = STOP_AT_FIRST,
                                 .seed = goal->seed,
                                 .runs = most_rules == 0 ? 1 : MAX(goal->effort / events, FEWEST_SEARCH_RUNS),
                                 .most_rules = most_rules,
                                 .ignored = ~(1U << goal->rule)};
    Exploration exploration;
    if (!explore_randomly(subject, &search, arena, &exploration, error)) {
        return false;
    }
    *found = exploration.suspects[goal->rule].run != 0 &&
             exploration.suspects[goal->rule].schedule.count <= most_rules;
    if (*found) {
        *schedule = exploration.suspects[goal->rule].schedule;
    }
    return true;
}

static bool adopt_if_failing(Shrinker *shrinker, Schedule candidate) {
    const bool fails = still_fails(shrinker, candidate);
    if (fails) {
        shrinker->best = candidate;
    }
    return fails;
}

static bool try_rule(Shrinker *shrinker, int32_t index, const Rule *rule) {
    const Schedule candidate = schedule_copy(shrinker->arena, shrinker->best, 0);
    candidate.rules[index] = *rule;
    return adopt_if_failing(shrinker, candidate);
}

static bool remove_a_rule(Shrinker *shrinker) {
    for (int32_t index = shrinker->best.count - 1; index >= 0; index--) {
        Schedule candidate = schedule_copy(shrinker->arena, shrinker->best, 0);
        schedule_remove(&candidate, index);
        if (adopt_if_failing(shrinker, candidate)) {
            return true;
        }
    }
    return false;
}

// Two rules of a kind on one stage may be one rule that is wider, or that fires more often.
static bool merge_pair(Shrinker *shrinker, int32_t kept, int32_t gone) {
    const Rule *other = &shrinker->best.rules[gone];
    for (int32_t wide = 0; wide < 2; wide++) {
        Schedule candidate = schedule_copy(shrinker->arena, shrinker->best, 0);
        Rule *rule = &candidate.rules[kept];
        if (rule->kind != other->kind || rule->stage != other->stage || rule->dataset != other->dataset) {
            return false;
        }
        rule->attempt = NONE;
        if (wide) {
            rule->partitions = rule->reducers = (PartitionSet){0};
        } else if (!fault_strikes_once(rule->kind)) {
            rule->times += other->times;
        }
        schedule_remove(&candidate, gone);
        if (adopt_if_failing(shrinker, candidate)) {
            return true;
        }
    }
    return false;
}

static bool merge_two_rules(Shrinker *shrinker) {
    for (int32_t kept = 0; kept < shrinker->best.count; kept++) {
        for (int32_t gone = 0; gone < shrinker->best.count; gone++) {
            if (gone != kept && merge_pair(shrinker, kept, gone)) {
                return true;
            }
        }
    }
    return false;
}

// Each makes a rule plainer in one way, and returns false if it is already so.
typedef bool (*Simplification)(Rule *rule);

static bool forget(int32_t *field) {
    const bool was_given = *field != NONE;
    *field = NONE;
    return was_given;
}

static bool forget_moment(Moment *moment) {
    const bool was_given = moment->kind != MOMENT_NONE;
    *moment = moment_of_kind(MOMENT_NONE);
    return was_given;
}

static bool use_plainest_kind(Rule *rule) {
    const FaultKind before = rule->kind;
    if (fault_spoils_fetch(before)) {
        rule->kind = FAULT_DROP_FETCH;
    } else if (before == FAULT_CORRUPT_OUTPUT || before == FAULT_TRUNCATE_OUTPUT) {
        rule->kind = FAULT_DELETE_OUTPUT;
    } else if (before == FAULT_DISK_FULL) {
        rule->kind = FAULT_KILL_TASK;
    }
    return rule->kind != before;
}

static bool damage_both_files(Rule *rule) {
    const bool changes = rule->files != FILES_BOTH;
    rule->files = FILES_BOTH;
    return changes;
}

static bool act_at_start(Rule *rule) {
    const bool changes = rule->point != POINT_START;
    rule->point = POINT_START;
    return changes;
}

static bool restart(Rule *rule) {
    const bool changes = !rule->restart;
    rule->restart = true;
    return changes;
}

static bool halve_times(Rule *rule) {
    rule->times /= 2;
    return rule->times > 0;
}

static bool lower_times(Rule *rule) {
    return --rule->times > 0;
}

static bool arm_from_start(Rule *rule) {
    return !fault_strikes_once(rule->kind) && forget_moment(&rule->at);
}

static bool forget_until(Rule *rule) {
    return forget_moment(&rule->until);
}

static bool forget_attempt(Rule *rule) {
    return forget(&rule->attempt);
}

static bool forget_attempt_at(Rule *rule) {
    return forget(&rule->at.task.attempt);
}

static bool forget_attempt_until(Rule *rule) {
    return forget(&rule->until.task.attempt);
}

static bool copy_anywhere(Rule *rule) {
    return rule->kind == FAULT_SPECULATE && forget(&rule->executor);
}

static bool simplify_fields(Shrinker *shrinker, int32_t index) {
    static const Simplification SIMPLIFICATIONS[] = {use_plainest_kind, damage_both_files,    act_at_start,
                                                     restart,           arm_from_start,       forget_until,
                                                     halve_times,       lower_times,          forget_attempt,
                                                     forget_attempt_at, forget_attempt_until, copy_anywhere};
    for (size_t i = 0; i < G_N_ELEMENTS(SIMPLIFICATIONS); i++) {
        Rule rule = shrinker->best.rules[index];
        if (SIMPLIFICATIONS[i](&rule) && try_rule(shrinker, index, &rule)) {
            return true;
        }
    }
    return false;
}

// One partition in place of all is one fault in place of many.
static bool narrow(Shrinker *shrinker, int32_t index) {
    const Graph *graph = &shrinker->subject->setup->graph;
    Rule rule = shrinker->best.rules[index];
    int32_t partitions = rule.dataset != NONE ? graph->datasets[rule.dataset].partitions : 0;
    if (rule.stage != NONE && rule.message != MESSAGE_CHECK_REPLY) {
        partitions = graph->stages[rule.stage].partitions;
    }
    if (rule.partitions.count > 0 || partitions < 2) {
        return false;
    }
    for (int32_t partition = 0; partition < MIN(partitions, MOST_MOMENTS_TRIED); partition++) {
        rule.partitions = one_partition(shrinker->arena, partition);
        if (try_rule(shrinker, index, &rule)) {
            return true;
        }
    }
    return false;
}

// How hard a moment is to picture.
static int32_t obscurity(const Moment *moment) {
    static const int32_t BY_KIND[MOMENT_KIND_COUNT] = {
        [MOMENT_STAGE_DONE] = 1, [MOMENT_JOB_DONE] = 1,     [MOMENT_STAGE_START] = 2,
        [MOMENT_TASK_DONE] = 3,  [MOMENT_FETCH_FAILED] = 3, [MOMENT_TASK_FAILED] = 3,
        [MOMENT_TASK_START] = 4, [MOMENT_MESSAGE] = 5,      [MOMENT_TASK_AT] = 6};
    return BY_KIND[moment->kind] + (moment->nth > 1) + (moment->task.attempt != NONE);
}

static bool try_plainer_moments(Shrinker *shrinker, int32_t index, const Timeline *timeline, bool until) {
    Rule rule = shrinker->best.rules[index];
    Moment *moment = until ? &rule.until : &rule.at;
    const int32_t present = obscurity(moment);
    int32_t tried = 0;
    for (int32_t wanted = 1; wanted < present; wanted++) {
        for (int32_t step = 0; step < timeline->steps.count && tried < MOST_MOMENTS_TRIED; step++) {
            *moment = timeline->steps.items[step].moment;
            moment->task.attempt = moment->task.attempt == 0 ? NONE : moment->task.attempt;
            if (obscurity(moment) == wanted && ++tried && try_rule(shrinker, index, &rule)) {
                return true;
            }
        }
    }
    return false;
}

static bool simplify_a_rule(Shrinker *shrinker) {
    for (int32_t index = 0; index < shrinker->best.count; index++) {
        if (simplify_fields(shrinker, index) || narrow(shrinker, index)) {
            return true;
        }
    }
    return false;
}

static bool simplify_a_moment(Shrinker *shrinker) {
    if (!run(shrinker, shrinker->best)) {
        return false;
    }
    const Setup *setup = shrinker->subject->setup;
    g_autoptr(Arena) arena = arena_new();
    const History history = history_read(setup, &shrinker->probe.events, arena);
    const Timeline *timeline =
        timeline_new(setup, lineage_new(&setup->graph, arena), &shrinker->probe.events, &history, arena);
    for (int32_t index = 0; index < shrinker->best.count; index++) {
        if (try_plainer_moments(shrinker, index, timeline, false) ||
            try_plainer_moments(shrinker, index, timeline, true)) {
            return true;
        }
    }
    return false;
}

// No edit of this schedule may be shorter, while a different one is.
static bool find_shorter(Shrinker *shrinker) {
    bool found = false;
    return shrinker->best.count > 1 && !shrinker->error &&
           goal_search(shrinker->subject, shrinker->goal, shrinker->best.count - 1, shrinker->arena,
                       &shrinker->best, &found, &shrinker->error) &&
           found;
}

bool shrink_schedule(const Subject *subject, const Goal *goal, Schedule *schedule, Arena *arena,
                     GError **error) {
    Shrinker shrinker = {
        .subject = subject, .goal = goal, .arena = arena, .scratch = arena_new(), .best = *schedule};
    while (remove_a_rule(&shrinker) || simplify_a_rule(&shrinker) || merge_two_rules(&shrinker) ||
           simplify_a_moment(&shrinker) || find_shorter(&shrinker)) {
    }
    *schedule = shrinker.best;
    return finish(&shrinker, error);
}
