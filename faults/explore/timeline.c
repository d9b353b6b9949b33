// Two passes. The first cuts the trace into steps, one for each delivery that a moment can name. The second
// gives each attempt, output, block, process and job the steps at which it is there to strike. A job that
// hung counts as running to the last step.
#include "faults/explore/timeline.h"

#include "engine/base/random.h"
#include "faults/inject/moment.h"
#include "faults/inject/tally.h"

// What faults strike. Kinds with the same trigger and target share their sites.
typedef enum {
    SITES_ATTEMPT_POINTS,
    SITES_RUNNING_ATTEMPTS,
    SITES_FETCHES,
    SITES_OUTPUTS,
    SITES_CACHE_BLOCKS,
    SITES_MESSAGES,
    SITES_EXECUTORS,
    SITES_HOSTS,
    SITES_JOBS,

    SITE_CLASS_COUNT
} SiteClass;

typedef struct {
    Timeline *timeline;
    SiteList sites[SITE_CLASS_COUNT];
    const EventList *events;
    const History *history;
    Arena *arena;
    Arena *scratch;
    int32_t *step_of;  // by event: the first step at which a fault strikes after it
    int32_t *job_ends; // by job: the step of its job_done
    Tally occurrences; // of each moment
    int32_t told;
    bool named;        // the delivery being read has a step
    int32_t last_open; // the last step at which a job is running
} Builder;

static Moment task_moment(MomentKind kind, TaskId task) {
    Moment moment = moment_of_kind(kind);
    moment.task = task;
    return moment;
}

// The narrowest name for an event; MOMENT_NONE if it has none.
static Moment name_event(const Event *event) {
    const TaskId stage = {event->task.stage, NONE, NONE};
    Moment moment = moment_of_kind(MOMENT_NONE);
    switch (event->type) {
    case EVENT_STAGE_STARTED:
        return task_moment(MOMENT_STAGE_START, stage);
    case EVENT_STAGE_DONE:
        return task_moment(MOMENT_STAGE_DONE, stage);
    case EVENT_LAUNCH:
        return task_moment(MOMENT_TASK_START, event->task);
    case EVENT_TASK_SUCCEEDED:
        return task_moment(MOMENT_TASK_DONE, event->task);
    case EVENT_FETCH_FAILED:
        return task_moment(MOMENT_FETCH_FAILED, event->task);
    case EVENT_TASK_FAILED:
    case EVENT_CACHE_MISSED:
        return task_moment(MOMENT_TASK_FAILED, event->task);
    case EVENT_TASK_AT:
        // Naming a fetch would make the task park at all its others too.
        if (event->point != POINT_FETCH && event->point != POINT_RECORD) {
            moment = task_moment(MOMENT_TASK_AT, event->task);
            moment.point = event->point;
        }
        return moment;
    case EVENT_OUTPUT_MOVED:
        return task_moment(MOMENT_OUTPUT_MOVED, event->copy);
    case EVENT_BLOCK_MOVED:
        moment.kind = MOMENT_BLOCK_MOVED;
        moment.executor = event->executor;
        return moment;
    case EVENT_JOB_DONE:
        moment.kind = MOMENT_JOB_DONE;
        moment.job = (int32_t)event->number;
        return moment;
    default:
        if (message_of(event) != MESSAGE_COUNT) {
            moment = task_moment(MOMENT_MESSAGE, message_task(event));
            moment.message = message_of(event);
            moment.executor = moment.task.stage == NONE ? message_executor(event) : NONE;
        }
        return moment;
    }
}

static uint64_t moment_key(const Moment *moment) {
    const int32_t fields[] = {
        moment->kind,           moment->message,      moment->point,    moment->task.stage,
        moment->task.partition, moment->task.attempt, moment->executor, moment->job};
    uint64_t key = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        key = (key + (uint32_t)fields[i] + 1) * 0x9e3779b97f4a7c15ULL;
    }
    return random_mix(key);
}

static Step *last_step(const Builder *builder) {
    const Timeline *timeline = builder->timeline;
    return timeline->steps.count > 0 ? &timeline->steps.items[timeline->steps.count - 1] : NULL;
}

static void add_step(Builder *builder, Moment moment, uint32_t situation) {
    *ARENA_PUSH(builder->arena, builder->timeline->steps) = (Step){moment, builder->told, situation, 0};
}

static Site *add_site(Builder *builder, SiteClass which, int32_t first, int32_t last) {
    Site *site = ARENA_PUSH(builder->arena, builder->sites[which]);
    *site = (Site){.task = {NONE, NONE, NONE}, .index = NONE, .first = first, .last = last};
    return site;
}

// A fault that strikes as a task is about to speak comes after the launches before it have been carried out,
// which no delivery's own moment does.
static void add_step_before_word(Builder *builder, const Event *event, uint32_t situation) {
    if (event->type == EVENT_TASK_SUCCEEDED || event->type == EVENT_COMMIT_REQUESTED) {
        Moment moment = task_moment(MOMENT_TASK_AT, event->task);
        moment.point = event->type == EVENT_TASK_SUCCEEDED ? POINT_AFTER_COMMIT : POINT_BEFORE_COMMIT;
        if (tally_get(&builder->occurrences, moment_key(&moment)) == 0) {
            tally_add(&builder->occurrences, builder->scratch, moment_key(&moment));
            add_step(builder, moment, hash_step(situation, moment.point));
        }
    }
}

// The fault has to be armed before the message is due: from its task's launch, or else from the step before.
static void add_message_sites(Builder *builder, const Event *event, const Moment *name,
                              const Exchange *exchange) {
    const TaskId task = message_task(event);
    if (message_of(event) == MESSAGE_COUNT || (task.partition != NONE && name->nth > 1) ||
        !last_step(builder)) {
        return;
    }
    Site site = {
        .task = task, .index = name->executor, .message = message_of(event), .repeated = name->nth > 1};
    site.first = builder->timeline->steps.count - 1;
    site.end = site.first + 1;
    site.situation = exchange->situation;
    if (task.partition != NONE && exchange->attempt != NONE) {
        const PastAttempt *attempt = &builder->history->attempts.items[exchange->attempt];
        site.first = builder->step_of[attempt->launched];
        site.situation = hash_step(site.situation, attempt->situation);
    }
    site.last = site.first;
    *add_site(builder, SITES_MESSAGES, 0, 0) = site;
}

static uint64_t reads_of(const Builder *builder, const Event *event) {
    uint64_t reads = 0;
    switch (event->type) {
    case EVENT_LAUNCH: {
        const IndexList *parents = &builder->timeline->lineage->parents[event->task.stage];
        for (int32_t i = 0; i < parents->count; i++) {
            reads |= read_bit(FAULT_DELETE_OUTPUT, parents->items[i]);
        }
        return event->count > 0 ? reads | read_bit(FAULT_EVICT_CACHE, NONE) : reads;
    }
    case EVENT_CHECK_OUTPUTS:
        return read_bit(FAULT_DELETE_OUTPUT, event->task.stage);
    case EVENT_TASK_AT:
        return event->point == POINT_START || event->point == POINT_FETCH ? UINT64_MAX : 0;
    case EVENT_HOLD_RELEASED:
    case EVENT_EXECUTOR_LEAVING: // what is damaged does not move
    case EVENT_OUTPUT_MOVED:
    case EVENT_BLOCK_MOVED:
    case EVENT_FETCH_DROPPED:
        return UINT64_MAX;
    default:
        return 0;
    }
}

static bool starts_delivery(EventType type) {
    return event_is_told(type) || type == EVENT_TASK_AT || type == EVENT_REPLY_DELIVERED ||
           type == EVENT_JOB_DONE;
}

// These come before the commands of the step before them have been carried out.
static bool cuts_in(EventType type) {
    return type == EVENT_EXECUTOR_LOST || type == EVENT_SPECULATE || type == EVENT_JOB_CANCELLED ||
           type == EVENT_EXECUTOR_LEAVING || type == EVENT_JOB_DONE;
}

static void name_step(Builder *builder, const Moment *name, uint32_t situation, bool inherits_reads) {
    if (!builder->named) {
        const uint64_t reads = inherits_reads && last_step(builder) ? last_step(builder)->reads : 0;
        add_step(builder, *name, situation);
        last_step(builder)->reads = reads;
        builder->named = true;
    } else if (name->kind == MOMENT_STAGE_DONE ||
               (name->kind == MOMENT_STAGE_START && last_step(builder)->moment.kind != MOMENT_STAGE_DONE)) {
        last_step(builder)->moment = *name; // the same step, under a name that reads better
    }
}

static void read_steps(Builder *builder) {
    Exchange exchange = {.attempt = NONE};
    EventType delivery = EVENT_JOB_SUBMITTED;
    for (int32_t i = 0; i < builder->events->count; i++) {
        const Event *event = &builder->events->items[i];
        if (event_is_told(event->type)) {
            exchange = builder->history->exchanges.items[builder->told];
            add_step_before_word(builder, event, exchange.situation);
            builder->told++;
        }
        if (starts_delivery(event->type)) {
            delivery = event->type;
            builder->named = false;
        }
        Moment name = name_event(event);
        if (name.kind != MOMENT_NONE) {
            const uint64_t key = moment_key(&name);
            tally_add(&builder->occurrences, builder->scratch, key);
            name.nth = tally_get(&builder->occurrences, key);
            add_message_sites(builder, event, &name, &exchange);
            name_step(builder, &name, hash_step(exchange.situation, delivery), cuts_in(delivery));
        }
        builder->step_of[i] = MAX(builder->timeline->steps.count - 1, 0);
        if (last_step(builder)) {
            last_step(builder)->reads |= reads_of(builder, event);
        }
        if (event->type == EVENT_JOB_DONE) {
            builder->job_ends[event->number] = builder->step_of[i];
        }
    }
}

static int32_t step_before(const Builder *builder, int32_t event) {
    return event == NONE ? builder->last_open : MIN(builder->step_of[event] - 1, builder->last_open);
}

static int32_t last_reading_step(const Timeline *timeline, uint64_t bit) {
    int32_t step = timeline->steps.count - 1;
    while (step != NONE && !(timeline->steps.items[step].reads & bit)) {
        step--;
    }
    return step;
}

// NULL if there is no such step.
static Site *add_attempt_site(Builder *builder, SiteClass which, const PastAttempt *attempt, int32_t first,
                              int32_t last) {
    if (first > last) {
        return NULL;
    }
    Site *site = add_site(builder, which, first, last);
    site->task = attempt->task;
    site->end = step_before(builder, attempt->ended) + 1;
    site->situation = attempt->situation;
    return site;
}

static void add_attempt_sites(Builder *builder, const PastAttempt *attempt) {
    const Timeline *timeline = builder->timeline;
    const int32_t launch = builder->step_of[attempt->launched];
    add_attempt_site(builder, SITES_ATTEMPT_POINTS, attempt, launch, launch);
    const IndexList *parents = &timeline->lineage->parents[attempt->task.stage];
    const PartitionRange *reducers =
        lineage_reducers(timeline->lineage, attempt->task.stage, attempt->task.partition);
    for (int32_t i = 0; i < parents->count; i++) {
        for (int32_t reducer = reducers[i].first; reducer < reducers[i].end; reducer++) {
            Site *site = add_attempt_site(builder, SITES_FETCHES, attempt, launch, launch);
            site->shuffle = parents->items[i];
            site->index = reducer;
        }
    }
    if (timeline->setup->cluster.executors > 1) {
        add_attempt_site(builder, SITES_RUNNING_ATTEMPTS, attempt, launch,
                         step_before(builder, attempt->ended));
    }
    if (attempt->registered != NONE && timeline->setup->graph.stages[attempt->task.stage].kind == STAGE_MAP) {
        add_attempt_site(builder, SITES_OUTPUTS, attempt, builder->step_of[attempt->registered],
                         step_before(builder, attempt->unregistered));
    }
}

static void bound_outputs_by_lineage(Builder *builder) {
    Timeline *timeline = builder->timeline;
    const Graph *graph = &timeline->setup->graph;
    int32_t *last_needed = ARENA_NEW(builder->scratch, int32_t, graph->stage_count);
    int32_t *last_read = ARENA_NEW(builder->scratch, int32_t, graph->stage_count);
    for (int32_t job = 0; job < graph->job_count; job++) {
        const IndexList *stages = &timeline->lineage->of_job[job];
        for (int32_t i = 0; i < stages->count; i++) {
            last_needed[stages->items[i]] = MAX(last_needed[stages->items[i]], builder->job_ends[job] - 1);
        }
    }
    for (int32_t stage = 0; stage < graph->stage_count; stage++) {
        last_read[stage] = last_reading_step(timeline, read_bit(FAULT_DELETE_OUTPUT, stage));
    }
    for (int32_t i = 0; i < builder->sites[SITES_OUTPUTS].count; i++) {
        Site *site = &builder->sites[SITES_OUTPUTS].items[i];
        site->last_needed = last_needed[site->task.stage];
        site->last_read = last_read[site->task.stage];
    }
}

static void add_block_sites(Builder *builder) {
    const int32_t last_read = last_reading_step(builder->timeline, read_bit(FAULT_EVICT_CACHE, NONE));
    for (int32_t i = 0; i < builder->events->count; i++) {
        const Event *event = &builder->events->items[i];
        const bool stores = event->type == EVENT_TASK_SUCCEEDED && builder->step_of[i] <= builder->last_open;
        for (int32_t j = 0; stores && j < event->count; j++) {
            Site *site = add_site(builder, SITES_CACHE_BLOCKS, builder->step_of[i], builder->last_open);
            site->task = (TaskId){event->blocks[j].dataset, event->blocks[j].partition, NONE};
            site->last_needed = builder->last_open;
            site->last_read = last_read;
            site->situation = (uint32_t)event->blocks[j].dataset;
        }
    }
}

static void add_cluster_sites(Builder *builder) {
    const Setup *setup = builder->timeline->setup;
    for (int32_t executor = 0; executor < setup->cluster.executors; executor++) {
        add_site(builder, SITES_EXECUTORS, 0, builder->last_open)->index = executor;
    }
    // Otherwise a host is just its executor.
    if (setup->policy.shuffle_service || setup->cluster.hosts < setup->cluster.executors) {
        for (int32_t host = 0; host < setup->cluster.hosts; host++) {
            add_site(builder, SITES_HOSTS, 0, builder->last_open)->index = host;
        }
    }
    for (int32_t job = 0; job < setup->graph.job_count; job++) {
        if (builder->job_ends[job] > 0) {
            add_site(builder, SITES_JOBS, 0, builder->job_ends[job] - 1)->index = job;
        }
    }
}

static SiteClass site_class(FaultKind kind) {
    switch (FAULT_KINDS[kind].target) {
    case TARGET_TASK:
        return fault_strikes_once(kind) ? SITES_RUNNING_ATTEMPTS : SITES_ATTEMPT_POINTS;
    case TARGET_OUTPUT:
        return fault_strikes_once(kind) ? SITES_OUTPUTS : SITES_FETCHES;
    case TARGET_CACHE:
        return SITES_CACHE_BLOCKS;
    case TARGET_MESSAGE:
        return SITES_MESSAGES;
    case TARGET_EXECUTOR:
        return SITES_EXECUTORS;
    case TARGET_HOST:
        return SITES_HOSTS;
    case TARGET_JOB:
        return SITES_JOBS;
    }
    g_assert_not_reached();
}

static void give_sites_to_kinds(const Builder *builder) {
    Timeline *timeline = builder->timeline;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        if (fault_is_searched(kind) && fault_family(kind) == kind) {
            timeline->sites[kind] = builder->sites[site_class(kind)];
            timeline->kinds |= (uint32_t)(timeline->sites[kind].count > 0) << kind;
        }
    }
}

const Timeline *timeline_new(const Setup *setup, const Lineage *lineage, const EventList *events,
                             const History *history, Arena *arena) {
    g_autoptr(Arena) scratch = arena_new();
    Timeline *timeline = ARENA_NEW(arena, Timeline, 1);
    timeline->setup = setup;
    timeline->lineage = lineage;
    Builder builder = {.timeline = timeline,
                       .events = events,
                       .history = history,
                       .arena = arena,
                       .scratch = scratch,
                       .step_of = ARENA_NEW(scratch, int32_t, events->count),
                       .job_ends = ARENA_NEW(scratch, int32_t, setup->graph.job_count),
                       .last_open = NONE};
    for (int32_t job = 0; job < setup->graph.job_count; job++) {
        builder.job_ends[job] = INT32_MAX;
    }
    read_steps(&builder);
    for (int32_t job = 0; job < setup->graph.job_count; job++) {
        builder.job_ends[job] = MIN(builder.job_ends[job], timeline->steps.count);
        builder.last_open = MAX(builder.last_open, builder.job_ends[job] - 1);
    }
    if (builder.last_open != NONE) {
        for (int32_t i = 0; i < history->attempts.count; i++) {
            add_attempt_sites(&builder, &history->attempts.items[i]);
        }
        bound_outputs_by_lineage(&builder);
        add_block_sites(&builder);
        add_cluster_sites(&builder);
    }
    give_sites_to_kinds(&builder);
    return timeline;
}
