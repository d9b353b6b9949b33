// Tries one edit at a time, and keeps it if the schedule still fails in the same way. After each edit that is
// kept it starts again with the cheapest, and it ends when none is. After the deadline, or an error, no edit
// is kept, so it ends at once.
#include "faults/explore/shrink.h"

#include "faults/explore/explore.h"
#include "faults/explore/injection.h"

enum {
    MOST_MOMENTS_TRIED = 64,
    FEWEST_SEARCH_RUNS = 8,
    FEW_FAULTS = 2,
    EFFORT_FOR_MANY_FAULTS = 8, // times the usual
    TIMES_FOR_ALWAYS = 32,
    EVENTS_IN_ANY_RUN = 16,
    EVENTS_FOR_EACH_TASK = 4,
};

typedef struct {
    const Subject *subject;
    const Goal *goal;
    Arena *arena;
    Arena *scratch; // holds the latest execution
    Execution execution;
    History history;
    Counterexample *example;
    GError *error;
} Shrinker;

static Shrinker shrinker_new(const Subject *subject, const Goal *goal, Counterexample *example,
                             Arena *arena) {
    return (Shrinker){
        .subject = subject, .goal = goal, .arena = arena, .scratch = arena_new(), .example = example};
}

static bool has_to_stop(const Shrinker *shrinker) {
    return shrinker->error || deadline_has_passed(shrinker->goal->deadline);
}

static bool run(Shrinker *shrinker, Schedule schedule) {
    const Subject *subject = shrinker->subject;
    arena_reset(shrinker->scratch);
    if (has_to_stop(shrinker) ||
        !subject->run(subject, 0, schedule, shrinker->scratch, &shrinker->execution, &shrinker->error)) {
        return false;
    }
    shrinker->history = history_read(subject->setup, NULL, &shrinker->execution.events, shrinker->scratch);
    return true;
}

static bool finish(Shrinker *shrinker, GError **error) {
    arena_free(shrinker->scratch);
    forgive_deadline(&shrinker->error);
    if (shrinker->error) {
        g_propagate_error(error, shrinker->error);
    }
    return !shrinker->error;
}

static bool adopt_if_failing(Shrinker *shrinker, Schedule candidate) {
    const Symptom *symptom = run(shrinker, candidate)
                                 ? symptoms_find(symptoms_of(shrinker->subject, &shrinker->execution,
                                                             &shrinker->history, shrinker->scratch),
                                                 &shrinker->goal->pattern)
                                 : NULL;
    if (symptom) {
        shrinker->example->schedule = candidate;
        shrinker->example->symptom = *symptom;
        *shrinker->example = counterexample_copy(*shrinker->example, shrinker->arena);
    }
    return symptom != NULL;
}

bool goal_try(const Subject *subject, const Goal *goal, Schedule schedule, Counterexample *example, bool *met,
              Arena *arena, GError **error) {
    Shrinker shrinker = shrinker_new(subject, goal, example, arena);
    *met = adopt_if_failing(&shrinker, schedule);
    return finish(&shrinker, error);
}

bool goal_search(const Subject *subject, const Goal *goal, int32_t most_faults, Counterexample *example,
                 bool *met, Arena *arena, GError **error) {
    *met = false;
    if (goal->effort == 0 || deadline_has_passed(goal->deadline)) {
        return true;
    }
    const int64_t events =
        EVENTS_IN_ANY_RUN + EVENTS_FOR_EACH_TASK * graph_task_count(&subject->setup->graph);
    const RandomSearch search = {.scope.deadline = goal->deadline,
                                 .stop = STOP_AT_FIRST,
                                 .seed = goal->seed,
                                 .runs =
                                     most_faults == 0 ? 1 : MAX(goal->effort / events, FEWEST_SEARCH_RUNS),
                                 .most_faults = most_faults,
                                 .wanted = &goal->pattern};
    Exploration exploration;
    if (!explore_randomly(subject, &search, arena, &exploration, error)) {
        return false;
    }
    const Counterexample *found = exploration.counterexamples.items;
    *met = found && found->schedule.count <= most_faults;
    if (*met) {
        example->schedule = found->schedule;
        example->symptom = found->symptom;
    }
    return true;
}

static bool try_fault(Shrinker *shrinker, int32_t index, const Fault *fault) {
    const Schedule candidate = schedule_copy(shrinker->arena, shrinker->example->schedule, 0);
    candidate.faults[index] = *fault;
    return adopt_if_failing(shrinker, candidate);
}

static bool remove_faults(Shrinker *shrinker) {
    bool removed = false;
    for (int32_t index = shrinker->example->schedule.count - 1; index >= 0; index--) {
        Schedule candidate = schedule_copy(shrinker->arena, shrinker->example->schedule, 0);
        schedule_remove(&candidate, index);
        removed |= adopt_if_failing(shrinker, candidate);
    }
    return removed;
}

// Two faults on one stage may be one fault that is wider, or, if they are of a kind, that fires more often.
static bool merge_pair(Shrinker *shrinker, int32_t kept, int32_t gone) {
    const Fault *other = &shrinker->example->schedule.faults[gone];
    const bool of_a_kind = shrinker->example->schedule.faults[kept].kind == other->kind;
    for (int32_t wide = !of_a_kind; wide < 2; wide++) {
        Schedule candidate = schedule_copy(shrinker->arena, shrinker->example->schedule, 0);
        Fault *fault = &candidate.faults[kept];
        if (fault->stage != other->stage || fault->dataset != other->dataset) {
            return false;
        }
        fault->attempt = NONE;
        if (wide) {
            fault->partitions = fault->reducers = (PartitionSet){0};
        } else if (!fault_strikes_once(fault->kind)) {
            fault->times = (int32_t)MIN((int64_t)fault->times + other->times, TIMES_ALWAYS);
        }
        schedule_remove(&candidate, gone);
        if (adopt_if_failing(shrinker, candidate)) {
            return true;
        }
    }
    return false;
}

static bool merge_two_faults(Shrinker *shrinker) {
    for (int32_t kept = 0; kept < shrinker->example->schedule.count; kept++) {
        for (int32_t gone = 0; gone < shrinker->example->schedule.count; gone++) {
            if (gone != kept && merge_pair(shrinker, kept, gone)) {
                return true;
            }
        }
    }
    return false;
}

// Each makes a fault plainer in one way, and returns false if it is already so.
typedef bool (*Simplification)(Fault *fault);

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

static bool use_plainest_kind(Fault *fault) {
    const FaultKind before = fault->kind;
    fault->kind = FAULT_KINDS[before].plain;
    return fault->kind != before;
}

static bool damage_both_files(Fault *fault) {
    const bool changes = fault->files != FILES_BOTH;
    fault->files = FILES_BOTH;
    return changes;
}

static bool act_at_start(Fault *fault) {
    const bool changes = fault->point != POINT_START;
    fault->point = POINT_START;
    return changes;
}

static bool restart(Fault *fault) {
    const bool changes = !fault->restart;
    fault->restart = true;
    return changes;
}

static bool migrate(Fault *fault) {
    const bool changes = !fault->migrate;
    fault->migrate = true;
    return changes;
}

static bool isolate_from_peers(Fault *fault) {
    const bool changes = fault->from != FROM_PEERS;
    fault->from = FROM_PEERS;
    return changes;
}

static bool isolate_from_driver(Fault *fault) {
    const bool changes = fault->from == FROM_ALL;
    fault->from = FROM_DRIVER;
    return changes;
}

static bool halve_times(Fault *fault) {
    fault->times = fault->times == TIMES_ALWAYS ? TIMES_FOR_ALWAYS : fault->times / 2;
    return fault->times > 0;
}

static bool lower_times(Fault *fault) {
    return fault->times != TIMES_ALWAYS && --fault->times > 0;
}

static bool arm_from_start(Fault *fault) {
    return !fault_strikes_once(fault->kind) && forget_moment(&fault->at);
}

static bool forget_until(Fault *fault) {
    return forget_moment(&fault->until);
}

static bool forget_attempt(Fault *fault) {
    return forget(&fault->attempt);
}

static bool forget_attempt_at(Fault *fault) {
    return forget(&fault->at.task.attempt);
}

static bool forget_attempt_until(Fault *fault) {
    return forget(&fault->until.task.attempt);
}

static bool on_any_executor(Fault *fault) {
    return FAULT_KINDS[fault->kind].target == TARGET_TASK && fault->stage != NONE && forget(&fault->executor);
}

static bool simplify_fields(Shrinker *shrinker, int32_t index) {
    static const Simplification SIMPLIFICATIONS[] = {
        use_plainest_kind, damage_both_files,  act_at_start,         restart,
        arm_from_start,    forget_until,       halve_times,          lower_times,
        forget_attempt,    forget_attempt_at,  forget_attempt_until, on_any_executor,
        migrate,           isolate_from_peers, isolate_from_driver};
    for (size_t i = 0; i < G_N_ELEMENTS(SIMPLIFICATIONS); i++) {
        Fault fault = shrinker->example->schedule.faults[index];
        if (SIMPLIFICATIONS[i](&fault) && try_fault(shrinker, index, &fault)) {
            return true;
        }
    }
    return false;
}

// One partition in place of all is one fault in place of many.
static bool narrow(Shrinker *shrinker, int32_t index) {
    const Graph *graph = &shrinker->subject->setup->graph;
    Fault fault = shrinker->example->schedule.faults[index];
    int32_t partitions = fault.dataset != NONE ? graph->datasets[fault.dataset].partitions : 0;
    if (fault.stage != NONE && fault.message != MESSAGE_CHECK_REPLY) {
        partitions = graph->stages[fault.stage].partitions;
    }
    if (fault.partitions.count > 0 || partitions < 2) {
        return false;
    }
    for (int32_t partition = 0; partition < MIN(partitions, MOST_MOMENTS_TRIED); partition++) {
        fault.partitions = one_partition(shrinker->arena, partition);
        if (try_fault(shrinker, index, &fault)) {
            return true;
        }
    }
    return false;
}

// How hard a moment is to picture.
static int32_t obscurity(const Moment *moment) {
    static const int32_t BY_KIND[MOMENT_KIND_COUNT] = {
        [MOMENT_STAGE_DONE] = 1,   [MOMENT_JOB_DONE] = 1,    [MOMENT_STAGE_START] = 2, [MOMENT_TASK_DONE] = 3,
        [MOMENT_FETCH_FAILED] = 3, [MOMENT_TASK_FAILED] = 3, [MOMENT_TASK_START] = 4,  [MOMENT_MESSAGE] = 5,
        [MOMENT_OUTPUT_MOVED] = 5, [MOMENT_BLOCK_MOVED] = 5, [MOMENT_TASK_AT] = 6};
    return BY_KIND[moment->kind] + (moment->nth > 1) + (moment->task.attempt != NONE);
}

static bool try_plainer_moments(Shrinker *shrinker, int32_t index, const Timeline *timeline, bool until) {
    Fault fault = shrinker->example->schedule.faults[index];
    Moment *moment = until ? &fault.until : &fault.at;
    const int32_t present = obscurity(moment);
    int32_t tried = 0;
    for (int32_t wanted = 1; wanted < present; wanted++) {
        for (int32_t step = 0; step < timeline->steps.count && tried < MOST_MOMENTS_TRIED; step++) {
            *moment = timeline->steps.items[step].moment;
            moment->task.attempt = moment->task.attempt == 0 ? NONE : moment->task.attempt;
            if (obscurity(moment) == wanted && ++tried && try_fault(shrinker, index, &fault)) {
                return true;
            }
        }
    }
    return false;
}

static bool simplify_a_fault(Shrinker *shrinker) {
    for (int32_t index = 0; index < shrinker->example->schedule.count; index++) {
        if (simplify_fields(shrinker, index) || narrow(shrinker, index)) {
            return true;
        }
    }
    return false;
}

static bool simplify_a_moment(Shrinker *shrinker) {
    if (!run(shrinker, shrinker->example->schedule)) {
        return false;
    }
    const Setup *setup = shrinker->subject->setup;
    g_autoptr(Arena) arena = arena_new();
    const Timeline *timeline = timeline_new(setup, lineage_new(&setup->graph, arena),
                                            &shrinker->execution.events, &shrinker->history, arena);
    for (int32_t index = 0; index < shrinker->example->schedule.count; index++) {
        if (try_plainer_moments(shrinker, index, timeline, false) ||
            try_plainer_moments(shrinker, index, timeline, true)) {
            return true;
        }
    }
    return false;
}

// No edit of this schedule may be shorter, while a different one is. The longer it is, the likelier that is,
// so the search is worth more.
static bool find_shorter(Shrinker *shrinker) {
    bool found = false;
    Goal goal = *shrinker->goal;
    goal.effort *= shrinker->example->schedule.count > FEW_FAULTS ? EFFORT_FOR_MANY_FAULTS : 1;
    return shrinker->example->schedule.count > 1 && !has_to_stop(shrinker) &&
           goal_search(shrinker->subject, &goal, shrinker->example->schedule.count - 1, shrinker->example,
                       &found, shrinker->arena, &shrinker->error) &&
           found;
}

bool trim_schedule(const Subject *subject, const Goal *goal, Counterexample *example, Arena *arena,
                   GError **error) {
    Shrinker shrinker = shrinker_new(subject, goal, example, arena);
    while (remove_faults(&shrinker)) {
    }
    return finish(&shrinker, error);
}

bool shrink_schedule(const Subject *subject, const Goal *goal, Counterexample *example, Arena *arena,
                     GError **error) {
    Shrinker shrinker = shrinker_new(subject, goal, example, arena);
    while (remove_faults(&shrinker) || simplify_a_fault(&shrinker) || merge_two_faults(&shrinker) ||
           simplify_a_moment(&shrinker) || find_shorter(&shrinker)) {
    }
    return finish(&shrinker, error);
}
