// restage runs tasks in its own order, so a loss is tied to the moment at which it finds the same outputs
// registered, and not to the same time.
#include "faults/spark/log/indexes.h"
#include "scenarios/runner/load/faults.h"
#include "scenarios/runner/spark/incident/episode.h"

int32_t episode_last_output(const Episode *episode, const Incident *incident) {
    const AuditTask *tasks = episode->audit->tasks;
    int32_t last = NONE;
    for (int32_t i = 0; i < incident->dropped.count; i++) {
        const int32_t task = incident->dropped.items[i];
        const LogTask *logged = &episode->log->tasks.items[task];
        if (episode_has_task(episode, task) && logged->executor == incident->executor &&
            tasks[task].registered_at != NONE && tasks[task].registered_at <= incident->record &&
            episode->set_spans[logged->set].ended > incident->record &&
            (last == NONE || logged->set > episode->log->tasks.items[last].set ||
             (logged->set == episode->log->tasks.items[last].set &&
              tasks[task].id.partition > tasks[last].id.partition))) {
            last = task;
        }
    }
    return last;
}

int32_t episode_earlier_copies(const Episode *episode, int32_t task) {
    int32_t count = 0;
    for (int32_t earlier = task; (earlier = episode->audit->tasks[earlier].previous) != NONE;) {
        count += episode_has_task(episode, earlier) && episode->audit->tasks[earlier].registered_at != NONE;
    }
    return count;
}

static Moment when_task_is_done(const Episode *episode, int32_t task) {
    Moment moment = moment_of_kind(MOMENT_TASK_DONE);
    moment.task = episode->audit->tasks[task].id;
    moment.task.attempt = NONE;
    moment.nth += episode_earlier_copies(episode, task);
    return moment;
}

static int32_t stage_of_set(const Episode *episode, int32_t set) {
    const int32_t logged = episode->log->sets.items[set].stage;
    const int32_t stage = episode->audit->graph_stages[logged];
    return episode->stages[logged] && episode->named[stage].name ? stage : NONE;
}

// The task set that first ran into the loss, or else the last to be submitted before it.
static int32_t set_at(const Episode *episode, const Incident *incident) {
    if (incident->reader != NONE && episode_has_task(episode, incident->reader) &&
        episode->set_spans[episode->log->tasks.items[incident->reader].set].started < incident->record) {
        return episode->log->tasks.items[incident->reader].set;
    }
    int32_t latest = NONE;
    for (int32_t set = 0;
         set < episode->log->sets.count && episode->set_spans[set].started < incident->record; set++) {
        latest = stage_of_set(episode, set) != NONE ? set : latest;
    }
    return latest;
}

static Moment when_set_is_struck(const Episode *episode, int32_t set) {
    // A set that went on to succeed had no more need of what was lost.
    const bool at_end = episode->set_spans[set].succeeded;
    for (int32_t number = 0; at_end && number < episode->jobs.count; number++) {
        if (episode->log->jobs.items[episode->jobs.items[number]].final_stage ==
            episode->log->sets.items[set].stage) {
            Moment moment = moment_of_kind(MOMENT_JOB_DONE);
            moment.job = number;
            return moment;
        }
    }
    Moment moment = moment_of_kind(at_end ? MOMENT_STAGE_DONE : MOMENT_STAGE_START);
    moment.task.stage = stage_of_set(episode, set);
    for (int32_t earlier = 0; earlier < set; earlier++) {
        moment.nth += stage_of_set(episode, earlier) == moment.task.stage &&
                      (!at_end || episode->set_spans[earlier].succeeded);
    }
    return moment;
}

typedef ARENA_LIST(Fault) Faults;

static Fault *add_fault(const Episode *episode, Faults *faults, FaultKind kind, int32_t task) {
    Fault *fault = ARENA_PUSH(episode->arena, *faults);
    *fault = fault_of_kind(kind);
    if (task != NONE) {
        fault->stage = episode->audit->tasks[task].id.stage;
        fault->partitions = (PartitionSet){&episode->audit->tasks[task].id.partition, 1};
    }
    return fault;
}

// Spark also forgets the cached blocks of an executor that it blames. The log does not say which they were,
// but a repair behind a cache shows that some had gone.
static void add_evictions(const Episode *episode, Faults *faults, const Incident *incident) {
    const SparkLog *log = episode->log;
    g_autofree bool *repaired = g_new0(bool, log->stages.count);
    g_autofree bool *evicted = g_new0(bool, episode->caches.count);
    for (int32_t i = 0; i < incident->reruns.count; i++) {
        repaired[audit_stage_of(episode->audit, incident->reruns.items[i]) - log->stages.items] = true;
    }
    for (int32_t i = 0; i < log->stages.count; i++) {
        const LogStage *stage = &log->stages.items[i];
        bool spoiled = false;
        for (int32_t j = 0; episode->stages[i] && j < stage->parents.count; j++) {
            spoiled |= stage->parents.items[j].behind != NONE && repaired[stage->parents.items[j].stage];
        }
        for (int32_t j = 0; spoiled && j < stage->caches.count; j++) {
            const int32_t cache = indexes_find(episode->cache_indexes, stage->caches.items[j].rdd);
            if (cache != NONE && !evicted[cache]) {
                evicted[cache] = true;
                Fault *fault = add_fault(episode, faults, FAULT_EVICT_CACHE, NONE);
                fault->dataset = cache;
                fault->optional = true;
            }
        }
    }
}

static void add_loss(const Episode *episode, Faults *faults, const Incident *incident) {
    const int32_t last_output = episode_last_output(episode, incident);
    const int32_t set = set_at(episode, incident);
    if (set == NONE) {
        return;
    }
    const int32_t first_fault = faults->count;
    const bool killed = incident->kind == INCIDENT_EXECUTOR_LOST;
    const bool outlives = episode->log->policy.shuffle_service;
    const Removal removal = episode->log->executors.items[incident->executor].removal;
    const bool with_host =
        killed && (removal == REMOVAL_WITH_HOST || (outlives && removal == REMOVAL_DECOMMISSIONED));
    if (with_host) {
        add_fault(episode, faults, FAULT_KILL_HOST, NONE)->host =
            episode->executors[incident->executor] % episode->host_count;
    } else if (killed) {
        add_fault(episode, faults, FAULT_KILL_EXECUTOR, NONE)->executor =
            episode->executors[incident->executor];
    }
    for (int32_t i = 0; (!killed || (outlives && !with_host)) && i < incident->unusable.count; i++) {
        if (episode_has_task(episode, incident->unusable.items[i])) {
            add_fault(episode, faults,
                      incident->damage == REASON_CORRUPTED ? FAULT_CORRUPT_OUTPUT : FAULT_DELETE_OUTPUT,
                      incident->unusable.items[i]);
        }
    }
    if (!killed) {
        add_evictions(episode, faults, incident);
    }
    const Moment at =
        last_output != NONE ? when_task_is_done(episode, last_output) : when_set_is_struck(episode, set);
    for (int32_t i = first_fault; i < faults->count; i++) {
        faults->items[i].at = at;
        faults->items[i].optional |= first_fault > 0; // under another policy, a later round may never come
    }
}

static void add_task_failures(const Episode *episode, Faults *faults) {
    g_autoptr(GHashTable) positions = indexes_new();
    for (int32_t task = 0; task < episode->log->tasks.count; task++) {
        if (episode->log->tasks.items[task].ending != ENDING_FAILED || !episode_has_task(episode, task)) {
            continue;
        }
        const TaskId id = episode->audit->tasks[task].id;
        const int32_t position = indexes_find(positions, pair_key(id.stage, id.partition));
        if (position != NONE) {
            faults->items[position].times++;
        } else {
            indexes_set(positions, pair_key(id.stage, id.partition), faults->count);
            add_fault(episode, faults, FAULT_KILL_TASK, task)->optional = true; // an abort may come first
        }
    }
}

Node *episode_faults(const Episode *episode) {
    Faults faults = {0};
    for (int32_t i = 0; i < episode->incidents.count; i++) {
        add_loss(episode, &faults, &episode->audit->incidents.items[episode->incidents.items[i]]);
    }
    add_task_failures(episode, &faults);
    const Graph names = {.datasets = episode->caches.items,
                         .dataset_count = episode->caches.count,
                         .stages = episode->named,
                         .stage_count = episode->audit->trace->header.setup.graph.stage_count};
    return faults_to_node(episode->arena, faults.items, faults.count, &names);
}
