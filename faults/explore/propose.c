// Draws several moves, makes the one that has been tried least in the situation that it would meet, and
// surrounds it with a few more faults.
#include "faults/explore/guide.h"
#include "faults/explore/placement.h"

enum {
    CANDIDATES = 4,
    OPENING_RUNS = 1000,
    MOST_FAULTS_LATER = 8,
    FEWEST_COMPANIONS = 3,
    MOST_COMPANIONS = 7,
    COMPANION_CANDIDATES = 3,
    SITES_FOR_ONE_MORE_CANDIDATE = 100,
    EVERY_KIND = (1U << FAULT_KIND_COUNT) - 1,
    // These change when things happen; the other kinds lose something.
    TIMING_KINDS = 1U << FAULT_HOLD | 1U << FAULT_HOLD_TASK | 1U << FAULT_SPECULATE | 1U << FAULT_DUPLICATE,
};

// Highest for what starts a repair, and lowest for what ends the run or only retries one task.
static const int32_t WEIGHTS[FAULT_KIND_COUNT] = {
    [FAULT_DROP_FETCH] = 8,     [FAULT_DELETE_OUTPUT] = 4, [FAULT_EVICT_CACHE] = 4, [FAULT_KILL_EXECUTOR] = 4,
    [FAULT_KILL_HOST] = 4,      [FAULT_HOLD_TASK] = 4,     [FAULT_HOLD] = 4,        [FAULT_SPECULATE] = 4,
    [FAULT_PAUSE_EXECUTOR] = 2, [FAULT_DUPLICATE] = 2,     [FAULT_KILL_TASK] = 2,   [FAULT_DISK_FULL] = 1,
    [FAULT_CANCEL_JOB] = 1,
};

// Adds a fault to a seedling, or ends one of its holds at another step.
typedef struct {
    const Seedling *parent;
    uint32_t mix;
    int32_t hold;             // the fault to end at `placement.step`, or NONE
    FaultPlacement placement; // no site: nothing could be drawn
    bool wide;                // on all partitions
    bool repeated;            // up to the limits
    uint32_t key;
} Move;

static bool one_in(Random *random, int32_t count) {
    return random_below(random, count) == 0;
}

static int32_t between(Random *random, int32_t low, int32_t high) {
    return low + random_below(random, high - low + 1);
}

// Crowded schedules on busy runs reach far soonest. Once that is done, mostly lone moves fill in around what
// they reached, where no other fault cuts the consequences short.
static bool is_opening(const Guide *guide) {
    return guide->runs <= OPENING_RUNS;
}

static bool has_room(const Guide *guide, Schedule schedule) {
    return schedule.count < guide->most_faults && (is_opening(guide) || schedule.count < MOST_FAULTS_LATER);
}

static const Seedling *draw_parent(const Guide *guide, Random *random) {
    const Bed *bed = guide->common.count > 0 && one_in(random, 3) ? &guide->common : &guide->rare;
    if (bed->count == 0 || one_in(random, 2)) {
        return guide->root;
    }
    const Seedling *parent = bed->items[random_below(random, bed->count)];
    if (is_opening(guide)) {
        const Seedling *other = bed->items[random_below(random, bed->count)];
        parent = parent->timeline->steps.count >= other->timeline->steps.count ? parent : other;
    }
    return has_room(guide, parent->schedule) ? parent : guide->root;
}

// A family that leaves most kinds out goes deep on the rest, as one that has them all never would.
static uint32_t draw_mix(const Guide *guide, const Seedling *parent, Random *random) {
    if (parent != guide->root) {
        return one_in(random, 2) ? parent->mix : EVERY_KIND;
    }
    return one_in(random, 3) ? (uint32_t)random_next(random) : EVERY_KIND;
}

// FAULT_KIND_COUNT if the timeline has no site for any kind in the mix.
static FaultKind draw_kind(const Timeline *timeline, uint32_t mix, Random *random) {
    uint32_t kinds = mix & timeline->kinds;
    int32_t total = 0;
    for (uint32_t rest = kinds; rest != 0; rest &= rest - 1) {
        total += WEIGHTS[__builtin_ctz(rest)];
    }
    for (int32_t drawn = random_below(random, total); kinds != 0; kinds &= kinds - 1) {
        drawn -= WEIGHTS[__builtin_ctz(kinds)];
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
    return fault_is_silent(kind) || kind == FAULT_SPECULATE || kind == FAULT_DROP_FETCH;
}

static void draw_fault(Move *move, Random *random) {
    const Timeline *timeline = move->parent->timeline;
    const FaultKind kind = draw_kind(timeline, move->mix, random);
    if (kind == FAULT_KIND_COUNT) {
        return;
    }
    const Site *site = &timeline->sites[kind].items[random_below(random, timeline->sites[kind].count)];
    int32_t last = site->last;
    if (fault_is_silent(kind)) {
        // Mostly a loss that this run will trip over; now and then one that waits for a later fault.
        last = MIN(last, one_in(random, 8) ? site->last_needed : site->last_read);
    }
    if (last < site->first) {
        return;
    }
    FaultPlacement *placement = &move->placement;
    *placement = (FaultPlacement){kind, site, between(random, site->first, last),
                                  random_below(random, placement_variants(timeline, kind, site))};
    if ((kind == FAULT_KILL_EXECUTOR || kind == FAULT_KILL_HOST) && one_in(random, 2)) {
        placement->variant = 0; // the plain death, after which the job can go on
    }
    move->wide = can_widen(kind) && one_in(random, 3);
    move->repeated = can_repeat(kind) && one_in(random, 6);

    const bool variant_matters = kind != FAULT_DROP_FETCH && kind != FAULT_DELETE_OUTPUT;
    const uint32_t shape = (variant_matters ? (uint32_t)placement->variant << 2U : 0) |
                           (uint32_t)move->wide << 1U | move->repeated;
    move->key = hash_step(hash_step(hash_step(1, kind), shape), site->situation);
    if (fault_strikes_once(kind)) {
        move->key = hash_step(move->key, timeline->steps.items[placement->step].situation);
    }
}

// A duplicate is given one too, which delays the repeat.
static bool has_an_end(const Fault *fault) {
    return fault_is_a_hold(fault->kind) || fault->kind == FAULT_DUPLICATE || fault->until.kind != MOMENT_NONE;
}

static void draw_release(Move *move, Random *random) {
    const Seedling *parent = move->parent;
    const int32_t fault = random_below(random, parent->schedule.count);
    if (has_an_end(&parent->schedule.faults[fault]) && parent->timeline->steps.count > 0) {
        move->hold = fault;
        move->placement.step = random_below(random, parent->timeline->steps.count);
        move->key = hash_step(hash_step(2, parent->schedule.faults[fault].kind),
                              parent->timeline->steps.items[move->placement.step].situation);
    }
}

static bool draw_move(const Guide *guide, const Seedling *parent, Random *random, Move *move) {
    *move = (Move){.parent = parent, .mix = draw_mix(guide, parent, random), .hold = NONE};
    if (parent->schedule.count > 0 && one_in(random, 6)) {
        draw_release(move, random);
    }
    if (move->hold == NONE) {
        draw_fault(move, random);
    }
    move->key %= GUIDE_TABLE_SIZE;
    return move->hold != NONE || move->placement.site;
}

static Move choose_move(const Guide *guide, Random *random) {
    Move best = {.parent = guide->root, .hold = NONE};
    uint64_t least = UINT64_MAX;
    const Seedling *parent = NULL;
    for (int32_t drawn = 0; drawn < CANDIDATES; drawn++) {
        parent = drawn % 2 == 0 ? draw_parent(guide, random) : parent;
        Move move;
        if (!draw_move(guide, parent, random, &move)) {
            continue;
        }
        const uint64_t cost = guide->tries[move.key];
        if (cost < least) {
            least = cost;
            best = move;
        }
    }
    return best;
}

static void vary_fetch(Fault *fault, const Move *move, const Policy *policy, Random *random) {
    if (move->repeated) {
        fault->times *= between(random, 2, policy->max_stage_attempts + 2);
    } else if (one_in(random, 8)) {
        fault->times = between(random, 1, fault->times);
    } else if (one_in(random, 8)) {
        fault->kind = FAULT_HOLD_FETCH;
        fault->times = 1;
        return;
    }
    fault->kind = between(random, FAULT_DROP_FETCH, FAULT_TRUNCATE_FETCH);
}

static Fault make_fault(const Move *move, Random *random, Arena *arena) {
    const Timeline *timeline = move->parent->timeline;
    Fault fault = placement_fault(timeline, &move->placement, arena);
    if (move->wide) {
        *(fault.kind == FAULT_DROP_FETCH ? &fault.reducers : &fault.partitions) = (PartitionSet){0};
        fault.attempt = NONE;
    }
    if (fault.kind == FAULT_DROP_FETCH) {
        vary_fetch(&fault, move, &timeline->setup->policy, random);
    } else if (fault.kind == FAULT_KILL_TASK && move->repeated) {
        fault.attempt = NONE;
        fault.times = between(random, 2, timeline->setup->policy.max_task_failures + 1);
    } else if (fault_is_silent(fault.kind) && fault.kind != FAULT_EVICT_CACHE) {
        fault.files = between(random, FILES_BOTH, FILES_INDEX);
    } else if (fault.kind == FAULT_SPECULATE && one_in(random, 4)) {
        fault.executor = random_below(random, timeline->setup->cluster.executors);
    }
    if (has_an_end(&fault) && one_in(random, 3)) {
        fault.until =
            timeline->steps.items[between(random, move->placement.step, timeline->steps.count - 1)].moment;
    }
    return fault;
}

static void make_move(const Move *move, Schedule *schedule, Random *random, Arena *arena) {
    if (move->hold != NONE) {
        schedule->faults[move->hold].until = move->parent->timeline->steps.items[move->placement.step].moment;
    } else if (move->placement.site) {
        schedule->faults[schedule->count++] = make_fault(move, random, arena);
    }
}

static int32_t last_step_of(const FaultPlacement *placement) {
    return fault_strikes_once(placement->kind) ? placement->step : placement->site->end;
}

static int32_t distance(const FaultPlacement *a, const FaultPlacement *b) {
    return MAX(0, MAX(a->step - last_step_of(b), b->step - last_step_of(a)));
}

// Recovery goes wrong where two things overlap, so a companion is the nearest of a few of its kind.
static Move choose_companion(const Move *leader, uint32_t mix, Random *random) {
    Move best = {.parent = leader->parent, .mix = mix, .hold = NONE};
    draw_fault(&best, random);
    if (!best.placement.site || !leader->placement.site) {
        return best;
    }
    // In a wide job, few sites are near any one.
    const int32_t sites = leader->parent->timeline->sites[best.placement.kind].count;
    for (int32_t left = COMPANION_CANDIDATES - 1 + sites / SITES_FOR_ONE_MORE_CANDIDATE; left > 0; left--) {
        Move other = {.parent = leader->parent, .mix = 1U << best.placement.kind, .hold = NONE};
        draw_fault(&other, random);
        if (other.placement.site &&
            distance(&other.placement, &leader->placement) < distance(&best.placement, &leader->placement)) {
            best = other;
        }
    }
    return best;
}

// The limit that deaths run into is the size of the cluster, however many faults that takes.
static void kill_the_other_executors(const Move *move, Schedule *schedule) {
    Fault *first = &schedule->faults[schedule->count - 1];
    first->restart = false;
    for (int32_t executor = 0; executor < move->parent->timeline->setup->cluster.executors; executor++) {
        if (executor != first->executor) {
            schedule->faults[schedule->count] = *first;
            schedule->faults[schedule->count++].executor = executor;
        }
    }
}

Proposal guide_propose(const Guide *guide, Random *random, Arena *arena) {
    if (!guide->root) {
        return (Proposal){.mix = EVERY_KIND};
    }
    const Move move = choose_move(guide, random);
    const int32_t executors = guide->setup->cluster.executors;
    const bool wipeout = move.placement.kind == FAULT_KILL_EXECUTOR && move.repeated &&
                         (guide->most_faults == DEFAULT_MOST_FAULTS ||
                          move.parent->schedule.count + executors <= guide->most_faults);
    Schedule schedule =
        schedule_copy(arena, move.parent->schedule, (wipeout ? executors : 1) + MOST_COMPANIONS);
    make_move(&move, &schedule, random, arena);
    if (wipeout) {
        kill_the_other_executors(&move, &schedule);
    }
    if (!is_opening(guide) && !one_in(random, 3)) {
        return (Proposal){schedule, move.mix, move.key};
    }
    // Losses and changes of timing take turns.
    uint32_t family = TIMING_KINDS & 1U << move.placement.kind ? ~(uint32_t)TIMING_KINDS : TIMING_KINDS;
    for (int32_t left = between(random, FEWEST_COMPANIONS, MOST_COMPANIONS);
         left > 0 && has_room(guide, schedule); left--) {
        const Move another = choose_companion(&move, move.mix & family, random);
        make_move(&another, &schedule, random, arena);
        family = ~family;
    }
    return (Proposal){schedule, move.mix, move.key};
}
