// Draws several mutations, makes the one that has been tried least in the situation that it would meet, and
// surrounds it with a few more faults.
#include "faults/explore/anticipate.h"
#include "faults/explore/guide.h"
#include "faults/explore/injection.h"

enum {
    MOST_FAULTS_LATER = 8,
    FEWEST_COMPANIONS = 3,
    MOST_COMPANIONS = 7,
    MOST_ANTICIPATIONS = 4,
    MOST_RACE_FAULTS = 2,
    COMPANION_CANDIDATES = 4,
    STEPS_TO_ANOTHER_PARTITION = 6,
    SITES_FOR_ONE_MORE_CANDIDATE = 100,
    EVERY_KIND = (1U << FAULT_KIND_COUNT) - 1,
    // These change when things happen; the other kinds lose something.
    TIMING_KINDS = 1U << FAULT_HOLD | 1U << FAULT_HOLD_TASK | 1U << FAULT_SPECULATE | 1U << FAULT_DUPLICATE,
};

// Adds a fault to an entry, or ends one of its holds at another step.
typedef struct {
    const CorpusEntry *parent;
    uint32_t allowed_kinds;
    int32_t hold;        // the fault to end at `injection.step`, or NONE
    Injection injection; // no site: nothing could be drawn
    bool wide;           // on all partitions
    bool repeated;       // up to the limits
    MutationKeys keys;
} Mutation;

// Crowded schedules on busy runs reach far soonest. Once that is done, mostly lone mutations fill in around
// what they reached, where no other fault cuts the consequences short.
static bool is_opening(const Guide *guide) {
    return guide->runs <= guide->tuning.opening_runs;
}

static bool has_room(const Guide *guide, Schedule schedule) {
    return schedule.count < guide->most_faults && (is_opening(guide) || schedule.count < MOST_FAULTS_LATER);
}

static const CorpusEntry *draw_parent(const Guide *guide, Random *random) {
    const Corpus *corpus = guide->common.count > 0 && one_in(random, 3) ? &guide->common : &guide->rare;
    if (corpus->count == 0 || !one_in(random, guide->tuning.root_odds + 1)) {
        return guide_draw_root(guide, random);
    }
    const CorpusEntry *parent = corpus->items[random_below(random, corpus->count)];
    if (is_opening(guide)) {
        const CorpusEntry *other = corpus->items[random_below(random, corpus->count)];
        parent = parent->timeline->steps.count >= other->timeline->steps.count ? parent : other;
    }
    return has_room(guide, parent->schedule) ? parent : guide_draw_root(guide, random);
}

// A family that leaves most kinds out goes deep on the rest, as one that has them all never would.
static uint32_t draw_allowed_kinds(const CorpusEntry *parent, Random *random) {
    if (!parent->root) {
        return one_in(random, 2) ? parent->allowed_kinds : EVERY_KIND;
    }
    return one_in(random, 3) ? (uint32_t)random_next(random) : EVERY_KIND;
}

// FAULT_KIND_COUNT if the timeline has no site for any kind that is allowed.
static FaultKind draw_kind(const Timeline *timeline, uint32_t allowed_kinds, Random *random) {
    uint32_t kinds = allowed_kinds & timeline->kinds;
    int32_t total = 0;
    for (uint32_t rest = kinds; rest != 0; rest &= rest - 1) {
        total += fault_weight(__builtin_ctz(rest));
    }
    for (int32_t drawn = random_below(random, total); kinds != 0; kinds &= kinds - 1) {
        drawn -= fault_weight(__builtin_ctz(kinds));
        if (drawn < 0) {
            return __builtin_ctz(kinds);
        }
    }
    return FAULT_KIND_COUNT;
}

static bool can_repeat(FaultKind kind) {
    return kind == FAULT_KILL_TASK || kind == FAULT_DROP_FETCH || kind == FAULT_KILL_EXECUTOR;
}

static bool can_widen(FaultKind kind) {
    return fault_kind_takes(kind, KEY_PARTITIONS) && !fault_is_a_hold(kind);
}

// Reports far outnumber the other messages, which therefore get a second chance.
static const Site *draw_site(const Timeline *timeline, FaultKind kind, Random *random) {
    const SiteList *sites = &timeline->sites[kind];
    const Site *site = &sites->items[random_below(random, sites->count)];
    const bool common = FAULT_KINDS[kind].target == TARGET_MESSAGE && site->message == MESSAGE_REPORT;
    return common ? &sites->items[random_below(random, sites->count)] : site;
}

static MutationKeys keys_of(uint32_t kind, uint32_t site, uint32_t moment) {
    return (MutationKeys){kind % GUIDE_TABLE_SIZE, site % GUIDE_TABLE_SIZE, moment % GUIDE_TABLE_SIZE};
}

static void draw_fault_of_kind(Mutation *mutation, FaultKind kind, Random *random) {
    const Timeline *timeline = mutation->parent->timeline;
    const Site *site = draw_site(timeline, kind, random);
    int32_t last = site->last;
    if (fault_is_silent(kind)) {
        // Mostly a loss that this run will trip over; now and then one that waits for a later fault.
        last = MIN(last, one_in(random, 8) ? site->last_needed : site->last_read);
    }
    if (last < site->first) {
        return;
    }
    Injection *injection = &mutation->injection;
    const int32_t step = between(random, site->first, last);
    *injection =
        (Injection){kind, site, step, random_below(random, injection_variants(timeline, kind, site))};
    if (fault_kind_takes(kind, KEY_RESTART) && one_in(random, 2)) {
        injection->variant = 0; // the plain death, after which the job can go on
    }
    mutation->wide = can_widen(kind) && one_in(random, 3);
    mutation->repeated = can_repeat(kind) && one_in(random, 6);
}

static void draw_fault(Mutation *mutation, Random *random) {
    const CorpusEntry *parent = mutation->parent;
    const FaultKind kind = draw_kind(
        parent->timeline, mutation->allowed_kinds & ~parent->workload->subject->barred_kinds, random);
    if (kind != FAULT_KIND_COUNT) {
        draw_fault_of_kind(mutation, kind, random);
    }
}

static MutationKeys keys_of_fault(const Mutation *mutation) {
    const Injection *injection = &mutation->injection;
    const FaultKind kind = injection->kind;
    const uint32_t variant = FAULT_KINDS[kind].target != TARGET_OUTPUT ? (uint32_t)injection->variant : 0;
    const uint32_t shape = variant << 2U | (uint32_t)mutation->wide << 1U | mutation->repeated;
    const uint32_t kind_key = hash_step(hash_step(hash_step(1, kind), shape), injection->site->message);
    const uint32_t site_key = hash_step(kind_key, injection->site->situation);
    const Step *step = &mutation->parent->timeline->steps.items[injection->step];
    return keys_of(kind_key, site_key, hash_step(site_key, fault_strikes_once(kind) ? step->situation : 0));
}

// A death has one only if it is heard late. A duplicate's delays the repeat.
static bool has_an_end(const Fault *fault) {
    return fault_kind_takes(fault->kind, KEY_RESTART) ? fault->until.kind != MOMENT_NONE
                                                      : fault_kind_takes(fault->kind, KEY_UNTIL);
}

static void draw_release(Mutation *mutation, Random *random) {
    const CorpusEntry *parent = mutation->parent;
    const int32_t fault = random_below(random, parent->schedule.count);
    if (has_an_end(&parent->schedule.faults[fault]) && parent->timeline->steps.count > 0) {
        mutation->hold = fault;
        mutation->injection.step = random_below(random, parent->timeline->steps.count);
        const uint32_t kind_key = hash_step(2, parent->schedule.faults[fault].kind);
        const uint32_t key =
            hash_step(kind_key, parent->timeline->steps.items[mutation->injection.step].situation);
        mutation->keys = keys_of(kind_key, key, hash_step(key, 0));
    }
}

static bool draw_mutation(const CorpusEntry *parent, Random *random, Mutation *mutation) {
    *mutation =
        (Mutation){.parent = parent, .allowed_kinds = draw_allowed_kinds(parent, random), .hold = NONE};
    if (parent->schedule.count > 0 && one_in(random, 6)) {
        draw_release(mutation, random);
    }
    if (mutation->hold == NONE) {
        draw_fault(mutation, random);
    }
    if (mutation->injection.site) {
        mutation->keys = keys_of_fault(mutation);
    }
    return mutation->hold != NONE || mutation->injection.site;
}

// Most mutations are new in some detail, so it also counts how often anything like them has been tried.
static double familiarity(const Guide *guide, MutationKeys keys) {
    return (4.0 * guide->tries[keys.moment] + 1) * (guide->tries[keys.site] + 1.0) *
           (guide->tries[keys.kind] + 1.0);
}

static Mutation choose_mutation(const Guide *guide, Random *random) {
    Mutation best = {.parent = guide->roots.items[0], .hold = NONE};
    double least = G_MAXDOUBLE;
    const CorpusEntry *parent = NULL;
    for (int32_t drawn = 0; drawn < guide->tuning.candidates; drawn++) {
        parent = drawn % 2 == 0 ? draw_parent(guide, random) : parent;
        Mutation mutation;
        if (!draw_mutation(parent, random, &mutation)) {
            continue;
        }
        const double cost = familiarity(guide, mutation.keys);
        if (cost < least) {
            least = cost;
            best = mutation;
        }
    }
    return best;
}

static void vary_fetch(Fault *fault, const Mutation *mutation, const Policy *policy, Random *random) {
    if (mutation->repeated) {
        fault->times *= between(random, 2, policy->max_stage_attempts + 2);
    } else if (one_in(random, 8)) {
        fault->times = between(random, 1, fault->times);
    } else if (one_in(random, 8)) {
        fault->kind = FAULT_HOLD_FETCH;
        fault->times = 1;
        return;
    }
    fault->kind = fault_lookalike(fault->kind, random_below(random, fault_lookalike_count(fault->kind)));
}

// A bad machine: it goes wrong for every stage, on one executor or host.
static void aim_at_machine(Fault *fault, const Setup *setup, Random *random) {
    const Fault plain = *fault;
    *fault = fault_of_kind(plain.kind);
    fault->point = plain.point;
    fault->at = plain.at;
    fault->times = one_in(random, 2) ? TIMES_ALWAYS : plain.times;
    if (one_in(random, 4)) {
        fault->host = random_below(random, setup->cluster.hosts);
    } else {
        fault->executor = random_below(random, setup->cluster.executors);
    }
}

static bool may_aim_at_machine(FaultKind kind, const Policy *policy) {
    return fault_kind_takes(kind, KEY_HOST) && fault_kind_takes(kind, KEY_TIMES) && !fault_is_a_hold(kind) &&
           !(policy->remote_shuffle && FAULT_KINDS[kind].trigger == TRIGGER_FETCH);
}

static Fault make_fault(const Mutation *mutation, Random *random, Arena *arena) {
    const Timeline *timeline = mutation->parent->timeline;
    Fault fault = injection_fault(timeline, &mutation->injection, arena);
    if (mutation->wide) {
        *(fault.kind == FAULT_DROP_FETCH ? &fault.reducers : &fault.partitions) = (PartitionSet){0};
        fault.attempt = NONE;
    }
    if (fault.kind == FAULT_DROP_FETCH) {
        vary_fetch(&fault, mutation, &timeline->setup->policy, random);
    } else if (fault.kind == FAULT_KILL_TASK && mutation->repeated) {
        fault.attempt = NONE;
        // One short of the limit, any failure that is counted wrongly ends the job.
        const int32_t limit = timeline->setup->policy.max_task_failures;
        fault.times = between(random, MAX(limit - 1, 1), limit + 1);
    } else if (fault_kind_takes(fault.kind, KEY_FILE)) {
        fault.files = random_below(random, DAMAGED_FILES_COUNT);
    } else if (fault.kind == FAULT_SPECULATE && one_in(random, 4)) {
        fault.executor = random_below(random, timeline->setup->cluster.executors);
    }
    const Policy *policy = &timeline->setup->policy;
    if (may_aim_at_machine(fault.kind, policy) && one_in(random, policy->exclude_after > 0 ? 3 : 24)) {
        aim_at_machine(&fault, timeline->setup, random);
    }
    if (has_an_end(&fault) && one_in(random, 3)) {
        fault.until =
            timeline->steps.items[between(random, mutation->injection.step, timeline->steps.count - 1)]
                .moment;
    }
    return fault;
}

static void apply_mutation(const Mutation *mutation, Schedule *schedule, Random *random, Arena *arena) {
    if (mutation->hold != NONE) {
        schedule->faults[mutation->hold].until =
            mutation->parent->timeline->steps.items[mutation->injection.step].moment;
    } else if (mutation->injection.site) {
        schedule->faults[schedule->count++] = make_fault(mutation, random, arena);
    }
}

static int32_t last_step_of(const Injection *injection) {
    return fault_strikes_once(injection->kind) ? injection->step : injection->site->end;
}

// In steps. Faults on one partition are the likeliest to meet.
static int32_t distance(const Injection *a, const Injection *b) {
    const TaskId ours = a->site->task;
    const TaskId theirs = b->site->task;
    const bool apart = ours.stage != NONE && theirs.stage != NONE &&
                       (ours.stage != theirs.stage || ours.partition != theirs.partition);
    return MAX(0, MAX(a->step - last_step_of(b), b->step - last_step_of(a))) +
           (apart ? STEPS_TO_ANOTHER_PARTITION : 0);
}

// Recovery goes wrong where two things overlap, so a companion is the nearest of a few of its kind.
static Mutation choose_companion(const Mutation *leader, uint32_t allowed_kinds, Random *random) {
    Mutation best = {.parent = leader->parent, .allowed_kinds = allowed_kinds, .hold = NONE};
    draw_fault(&best, random);
    if (!best.injection.site || !leader->injection.site) {
        return best;
    }
    // In a wide job, few sites are near any one.
    const int32_t sites = leader->parent->timeline->sites[best.injection.kind].count;
    for (int32_t left = COMPANION_CANDIDATES - 1 + sites / SITES_FOR_ONE_MORE_CANDIDATE; left > 0; left--) {
        Mutation other = {.parent = leader->parent, .hold = NONE};
        draw_fault_of_kind(&other, best.injection.kind, random);
        if (other.injection.site &&
            distance(&other.injection, &leader->injection) < distance(&best.injection, &leader->injection)) {
            best = other;
        }
    }
    return best;
}

// Aims at what one of the new faults, from `first` on, is likely to bring about: with one more fault, or by
// making another of them strike or end then.
static void anticipate(const Guide *guide, const Setup *setup, Schedule *schedule, int32_t first,
                       Random *random, Arena *arena) {
    const Fault *cause = &schedule->faults[between(random, first, schedule->count - 1)];
    Fault *other = &schedule->faults[between(random, first, schedule->count - 1)];
    const Moment moment = anticipate_moment(cause, setup, random);
    if (moment.kind == MOMENT_NONE) {
        return;
    }
    const bool retime = other != cause && one_in(random, 2);
    if (retime && has_an_end(other)) {
        other->until = moment;
    } else if (retime && fault_strikes_once(other->kind)) {
        other->at = moment;
    } else if (has_room(guide, *schedule)) {
        schedule->faults[schedule->count++] = fault_on_anticipated(cause, &moment, random, arena);
    }
}

// The limit that deaths run into is the size of the cluster, however many faults that takes.
static void kill_the_other_executors(const Mutation *mutation, Schedule *schedule) {
    Fault *first = &schedule->faults[schedule->count - 1];
    first->restart = false;
    for (int32_t executor = 0; executor < mutation->parent->timeline->setup->cluster.executors; executor++) {
        if (executor != first->executor) {
            schedule->faults[schedule->count] = *first;
            schedule->faults[schedule->count++].executor = executor;
        }
    }
}

// Left alone, the first attempt wins before its twin has done anything. So it is made to straggle, mostly
// around its commit, and a twin that loses may be followed by another.
static void prolong_race(const Guide *guide, const Mutation *mutation, Schedule *schedule, Random *random,
                         Arena *arena) {
    static const Point POINTS[] = {POINT_START, POINT_BEFORE_COMMIT, POINT_AFTER_COMMIT, POINT_AFTER_COMMIT};
    const Fault *speculation = &schedule->faults[schedule->count - 1];
    const TaskId straggler = mutation->injection.site->task;
    if (has_room(guide, *schedule)) {
        Fault hold = fault_of_kind(FAULT_HOLD_TASK);
        hold.stage = straggler.stage;
        hold.partitions = one_partition(arena, straggler.partition);
        hold.attempt = straggler.attempt;
        hold.point = POINTS[random_below(random, G_N_ELEMENTS(POINTS))];
        schedule->faults[schedule->count++] = hold;
    }
    if (has_room(guide, *schedule) && one_in(random, 2)) {
        const TaskId twin = {straggler.stage, straggler.partition, straggler.attempt + 1};
        schedule->faults[schedule->count++] = speculation_after_loser(speculation, twin);
    }
}

static bool may_prolong_race(const Mutation *mutation) {
    return mutation->injection.site && mutation->injection.kind == FAULT_SPECULATE &&
           !(mutation->parent->workload->subject->barred_kinds & 1U << FAULT_HOLD_TASK);
}

Proposal guide_propose(const Guide *guide, Random *random, Arena *arena) {
    const Mutation mutation = choose_mutation(guide, random);
    const int32_t executors = mutation.parent->timeline->setup->cluster.executors;
    const bool wipeout = mutation.injection.kind == FAULT_KILL_EXECUTOR && mutation.repeated &&
                         (guide->most_faults == DEFAULT_MOST_FAULTS ||
                          mutation.parent->schedule.count + executors <= guide->most_faults);
    Schedule schedule =
        schedule_copy(arena, mutation.parent->schedule,
                      (wipeout ? executors : 1) + MOST_RACE_FAULTS + MOST_COMPANIONS + MOST_ANTICIPATIONS);
    apply_mutation(&mutation, &schedule, random, arena);
    if (wipeout) {
        kill_the_other_executors(&mutation, &schedule);
    } else if (may_prolong_race(&mutation) && one_in(random, 2)) {
        prolong_race(guide, &mutation, &schedule, random, arena);
    }
    if (!is_opening(guide) && !one_in(random, guide->tuning.later_crowding)) {
        return (Proposal){mutation.parent->workload, false, schedule, mutation.allowed_kinds, mutation.keys};
    }
    // Losses and changes of timing take turns.
    uint32_t family = TIMING_KINDS & 1U << mutation.injection.kind ? ~(uint32_t)TIMING_KINDS : TIMING_KINDS;
    for (int32_t left = between(random, FEWEST_COMPANIONS, MOST_COMPANIONS);
         left > 0 && has_room(guide, schedule); left--) {
        const Mutation another = choose_companion(&mutation, mutation.allowed_kinds & family, random);
        apply_mutation(&another, &schedule, random, arena);
        family = ~family;
    }
    const int32_t first = mutation.parent->schedule.count;
    for (int32_t left = between(random, 0, MOST_ANTICIPATIONS); left > 0 && schedule.count > first; left--) {
        anticipate(guide, mutation.parent->timeline->setup, &schedule, first, random, arena);
    }
    return (Proposal){mutation.parent->workload, false, schedule, mutation.allowed_kinds, mutation.keys};
}
