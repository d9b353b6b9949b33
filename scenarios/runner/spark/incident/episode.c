#include "scenarios/runner/spark/incident/episode.h"

#include "faults/spark/log/indexes.h"

#include <string.h>

enum {
    MAX_EXECUTORS_KEPT = 16, // each is a process
    FOLDED_HOSTS = 4,
};

static void measure_spans(Episode *episode) {
    const SparkLog *log = episode->log;
    episode->job_spans = ARENA_NEW(episode->arena, Span, log->jobs.count);
    episode->set_spans = ARENA_NEW(episode->arena, Span, log->sets.count);
    for (int32_t i = 0; i < log->records.count; i++) {
        const LogRecord *record = &log->records.items[i];
        const bool is_job = record->kind == RECORD_JOB_START || record->kind == RECORD_JOB_END;
        if (record->kind == RECORD_JOB_START || record->kind == RECORD_SET_SUBMITTED) {
            (is_job ? episode->job_spans : episode->set_spans)[record->subject] = (Span){i, INT32_MAX, false};
        } else if (is_job || record->kind == RECORD_SET_SUCCEEDED || record->kind == RECORD_SET_FAILED) {
            Span *span = &(is_job ? episode->job_spans : episode->set_spans)[record->subject];
            span->ended = MIN(span->ended, i);
            span->succeeded = record->kind == RECORD_SET_SUCCEEDED;
        }
    }
}

static int32_t log_stage_of(const Episode *episode, int32_t task) {
    return episode->log->sets.items[episode->log->tasks.items[task].set].stage;
}

static void mark_stages(const Episode *episode, const IndexList *tasks, bool *marks) {
    for (int32_t i = 0; i < tasks->count; i++) {
        marks[log_stage_of(episode, tasks->items[i])] = true;
    }
}

static bool lists_any(const LogJob *job, const bool *marks) {
    bool any = false;
    for (int32_t i = 0; i < job->stages.count; i++) {
        any |= marks[job->stages.items[i]];
    }
    return any;
}

// The jobs that felt the incident. If none did, those that made the lost outputs and the next to list them.
static bool *struck_jobs(const Episode *episode, const Incident *incident) {
    const SparkLog *log = episode->log;
    bool *marks = ARENA_NEW(episode->arena, bool, log->stages.count);
    const bool unfelt = incident->reruns.count + incident->failures.count == 0;
    mark_stages(episode, unfelt ? &incident->dropped : &incident->reruns, marks);
    mark_stages(episode, &incident->failures, marks);
    bool *emptied = ARENA_NEW(episode->arena, bool, episode->audit->trace->header.setup.graph.stage_count);
    for (int32_t i = 0; unfelt && i < incident->dropped.count; i++) {
        emptied[episode->audit->tasks[incident->dropped.items[i]].id.stage] = true;
    }
    bool *lost_some = ARENA_NEW(episode->arena, bool, log->stages.count);
    for (int32_t i = 0; i < log->stages.count; i++) {
        lost_some[i] = emptied[episode->audit->graph_stages[i]];
    }
    bool *struck = ARENA_NEW(episode->arena, bool, log->jobs.count);
    bool wants_next = unfelt;
    for (int32_t i = 0; i < log->jobs.count; i++) {
        const LogJob *job = &log->jobs.items[i];
        const bool is_next =
            wants_next && episode->job_spans[i].ended > incident->record && lists_any(job, lost_some);
        struck[i] = is_next || lists_any(job, marks);
        wants_next &= !is_next;
    }
    return struck;
}

// What the jobs chosen so far read.
typedef struct {
    bool *shuffles;      // by the trace's stage
    GHashTable *caches;  // by RDD
    GHashTable *fillers; // for each cached RDD, the first of the log's stages to run through it
    bool *ran;           // by the log's stage
} Needs;

static Needs no_needs(const Episode *episode) {
    const SparkLog *log = episode->log;
    Needs needs = {ARENA_NEW(episode->arena, bool, episode->audit->trace->header.setup.graph.stage_count),
                   indexes_new(), indexes_new(), ARENA_NEW(episode->arena, bool, log->stages.count)};
    for (int32_t set = log->sets.count - 1; set >= 0; set--) {
        const int32_t stage = log->sets.items[set].stage;
        needs.ran[stage] = true;
        for (int32_t i = 0; i < log->stages.items[stage].caches.count; i++) {
            indexes_set(needs.fillers, log->stages.items[stage].caches.items[i].rdd, stage);
        }
    }
    return needs;
}

static bool supplies(const Episode *episode, const LogJob *job, const Needs *needs) {
    bool any = false;
    for (int32_t i = 0; i < job->stages.count; i++) {
        const int32_t index = job->stages.items[i];
        const LogStage *stage = &episode->log->stages.items[index];
        any |= needs->ran[index] && needs->shuffles[episode->audit->graph_stages[index]];
        for (int32_t j = 0; j < stage->caches.count; j++) {
            const int32_t rdd = stage->caches.items[j].rdd;
            any |= indexes_find(needs->caches, rdd) != NONE && indexes_find(needs->fillers, rdd) == index;
        }
    }
    return any;
}

static void include_job(Episode *episode, const LogJob *job, Needs *needs) {
    for (int32_t i = 0; i < job->stages.count; i++) {
        const int32_t index = job->stages.items[i];
        const LogStage *stage = &episode->log->stages.items[index];
        episode->stages[index] = true;
        needs->shuffles[episode->audit->graph_stages[index]] = stage->writes_shuffle;
        for (int32_t j = 0; j < stage->caches.count; j++) {
            indexes_set(needs->caches, stage->caches.items[j].rdd, index);
        }
    }
}

static void choose_jobs(Episode *episode, const Incident *incident) {
    const SparkLog *log = episode->log;
    bool *chosen = struck_jobs(episode, incident);
    Needs needs = no_needs(episode);
    for (int32_t i = log->jobs.count - 1; i >= 0; i--) {
        chosen[i] |= supplies(episode, &log->jobs.items[i], &needs);
        if (chosen[i]) {
            include_job(episode, &log->jobs.items[i], &needs);
        }
    }
    g_hash_table_unref(needs.caches);
    g_hash_table_unref(needs.fillers);
    for (int32_t i = 0; i < log->jobs.count; i++) {
        if (chosen[i]) {
            *ARENA_PUSH(episode->arena, episode->jobs) = i;
        }
    }
}

static bool has_any(const Episode *episode, const IndexList *tasks) {
    bool any = false;
    for (int32_t i = 0; i < tasks->count; i++) {
        any |= episode->stages[log_stage_of(episode, tasks->items[i])];
    }
    return any;
}

// Rounds of one failure depend on each other: each moves outputs to where the next finds them.
static void choose_incidents(Episode *episode, const Incident *chosen) {
    const Audit *audit = episode->audit;
    for (int32_t i = 0; i < audit->incidents.count; i++) {
        const Incident *incident = &audit->incidents.items[i];
        if ((incident->kind != INCIDENT_EXECUTOR_LOST && incident->kind != INCIDENT_FETCH_FAILED) ||
            incident->executor == NONE ||
            (incident != chosen && !has_any(episode, &incident->reruns) &&
             !has_any(episode, &incident->failures))) {
            continue;
        }
        *ARENA_PUSH(episode->arena, episode->incidents) = i;
        for (int32_t j = 0; j < incident->unusable.count; j++) {
            episode->loses_a_file[audit->tasks[incident->unusable.items[j]].id.stage] = true;
        }
    }
}

Episode episode_around(const Audit *audit, const Incident *incident, Arena *arena) {
    const int32_t stage_count = audit->trace->header.setup.graph.stage_count;
    Episode episode = {.audit = audit,
                       .log = audit->log,
                       .arena = arena,
                       .stages = ARENA_NEW(arena, bool, audit->log->stages.count),
                       .named = ARENA_NEW(arena, GraphStage, stage_count),
                       .loses_a_file = ARENA_NEW(arena, bool, stage_count)};
    measure_spans(&episode);
    choose_jobs(&episode, incident);
    choose_incidents(&episode, incident);
    return episode;
}

static int32_t host_of(const Episode *episode, int32_t executor) {
    return cluster_host_of(&episode->audit->trace->header.setup.cluster,
                           episode->audit->executor_numbers[executor]);
}

// In a scenario, executor e is on host e mod hosts. A small cluster is kept as it is. In a large one, the
// executors that come to no harm share a process with their neighbours, and unharmed hosts fold into a few.
static void place_executors(Episode *episode, const IndexList *used, const bool *harmed) {
    const bool folds = used->count > MAX_EXECUTORS_KEPT;
    typedef struct {
        bool harmed, numbered, shares;
        int32_t number, slots, shared_slot;
    } Host;
    Host *hosts = ARENA_NEW(episode->arena, Host, episode->audit->trace->header.setup.cluster.hosts);
    for (int32_t i = 0; i < episode->log->executors.count; i++) {
        hosts[host_of(episode, i)].harmed |= harmed[i];
    }
    Host *kept[FOLDED_HOSTS] = {0};
    int32_t *slots = ARENA_NEW(episode->arena, int32_t, episode->log->executors.count);
    int32_t most_slots = 1;
    for (int32_t rank = 0; rank < used->count; rank++) {
        const int32_t i = used->items[rank];
        Host *host = &hosts[host_of(episode, i)];
        if (folds && !host->harmed) {
            Host **stand_in = &kept[host_of(episode, i) % FOLDED_HOSTS];
            host = *stand_in = *stand_in ? *stand_in : host;
        }
        host->number = host->numbered ? host->number : episode->host_count++;
        host->numbered = true;
        const bool shares = folds && !harmed[i];
        slots[i] = shares && host->shares ? host->shared_slot : host->slots++;
        host->shared_slot = shares ? slots[i] : host->shared_slot;
        host->shares |= shares;
        most_slots = MAX(most_slots, host->slots);
        episode->executors[i] = host->number;
    }
    episode->host_count = MAX(episode->host_count, 1);
    for (int32_t i = 0; i < episode->log->executors.count; i++) {
        episode->executors[i] += slots[i] * episode->host_count;
    }
    episode->executor_count = most_slots * episode->host_count;
}

static int compare_ids(const void *left, const void *right, void *context) {
    const LogExecutor *executors = context;
    return strverscmp(executors[*(const int32_t *)left].id, executors[*(const int32_t *)right].id);
}

void episode_fold_cluster(Episode *episode) {
    const SparkLog *log = episode->log;
    bool *used = ARENA_NEW(episode->arena, bool, log->executors.count);
    bool *harmed = ARENA_NEW(episode->arena, bool, log->executors.count);
    for (int32_t i = 0; i < episode->incidents.count; i++) {
        const int32_t executor = episode->audit->incidents.items[episode->incidents.items[i]].executor;
        used[executor] = harmed[executor] = true;
    }
    for (int32_t task = 0; task < log->tasks.count; task++) {
        used[log->tasks.items[task].executor] |= episode_has_task(episode, task);
    }
    IndexList in_order = {.items = ARENA_NEW(episode->arena, int32_t, log->executors.count + 1)};
    for (int32_t i = 0; i < log->executors.count; i++) {
        in_order.items[in_order.count] = i;
        in_order.count += used[i];
    }
    qsort_r(in_order.items, in_order.count, sizeof(int32_t), compare_ids, log->executors.items);
    episode->executors = ARENA_NEW(episode->arena, int32_t, log->executors.count);
    place_executors(episode, &in_order, harmed);
}
