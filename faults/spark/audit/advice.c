// A saving is the time of wasted tasks in this log that would not have been wasted under the setting.
#include "faults/spark/audit/advice.h"

#include "engine/base/compare.h"
#include "faults/spark/log/indexes.h"

#define WITH(...) \
    (const char *const[]) { \
        __VA_ARGS__ \
    }

const RemedyInfo REMEDIES[REMEDY_COUNT] = {
    [REMEDY_SHUFFLE_SERVICE] =
        {"spark.shuffle.service.enabled", "true", WITH(NULL),
         "a shuffle service on each host serves the outputs of an executor that has gone",
         "whether the host outlived its executor", 1},
    [REMEDY_MIGRATION] =
        {"spark.storage.decommission.enabled", "true",
         WITH("spark.decommission.enabled=true", "spark.storage.decommission.shuffleBlocks.enabled=true",
              NULL),
         "an executor that is given notice moves its outputs to others (Spark 3.1 and later)",
         "whether the host gave notice before it went", 1},
    [REMEDY_REMOTE_SHUFFLE] =
        {"spark.shuffle.manager", "org.apache.spark.shuffle.celeborn.SparkShuffleManager",
         WITH("spark.shuffle.sort.io.plugin.class=org.apache.spark.shuffle.celeborn.CelebornShuffleDataIO",
              NULL),
         "a remote shuffle service, such as Celeborn or Uniffle, keeps outputs off the executors' hosts",
         "whether a fetch failed for its server or for its reader", 2},
    [REMEDY_EXCLUSION] =
        {"spark.excludeOnFailure.enabled", "true", WITH(NULL),
         "an executor on which tasks fail gets no more of them (spark.blacklist.enabled before Spark 3.1)",
         "whether those tasks would have succeeded elsewhere", 0},
    [REMEDY_FETCH_EXCLUSION] = {"spark.excludeOnFailure.application.fetchFailure.enabled", "true",
                                WITH("spark.excludeOnFailure.enabled=true", NULL),
                                "an executor that cannot serve its outputs is not given them to make again",
                                "whether another executor would have served them", 0},
    [REMEDY_CHECKSUM_RETRY] = {"spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch", "true",
                               WITH("spark.sql.shuffle.orderIndependentChecksum.enabled=true", NULL),
                               "Spark 4.1 compares a SQL task's rerun with its first run, and rolls back or "
                               "aborts only if they differ",
                               "whether the reruns came out the same", 0},
    [REMEDY_NO_SPECULATION] = {"spark.speculation", "false", WITH(NULL),
                               "no speculative copy finished before its original", "", 0},
};

typedef enum {
    SPARED_NOT,
    SPARED_PERHAPS,
    SPARED_SURELY,
} Spared;

typedef struct {
    const Audit *audit;
    const SparkLog *log;
    const bool *stages;
    Saving *savings;
} Adviser;

static void credit(const Adviser *adviser, Remedy remedy, int32_t task, Spared spared) {
    if (spared == SPARED_NOT ||
        !adviser->stages[audit_stage_of(adviser->audit, task) - adviser->log->stages.items]) {
        return;
    }
    Saving *saving = &adviser->savings[remedy];
    *(spared == SPARED_SURELY ? &saving->tasks : &saving->unsure_tasks) += 1;
    *(spared == SPARED_SURELY ? &saving->saves_ms : &saving->unsure_ms) +=
        audit_task_ms(adviser->audit, task);
}

// Had the outputs stayed, their reruns and their readers' failures would have been spared. The tasks that
// were running on the executor are lost either way.
static void credit_outputs(const Adviser *adviser, Remedy remedy, const Incident *incident, Spared spared) {
    for (int32_t i = 0; i < incident->reruns.count; i++) {
        credit(adviser, remedy, incident->reruns.items[i], spared);
    }
    for (int32_t i = 0; i < incident->failures.count; i++) {
        if (adviser->audit->tasks[incident->failures.items[i]].waste == WASTE_FETCH_FAILED) {
            credit(adviser, remedy, incident->failures.items[i], spared);
        }
    }
}

static bool is_barrier_failure(const Adviser *adviser, const Incident *incident) {
    for (int32_t i = 0; i < incident->failures.count; i++) {
        const int32_t task = incident->failures.items[i];
        if (adviser->log->tasks.items[task].ending == ENDING_EXECUTOR_LOST &&
            audit_stage_of(adviser->audit, task)->barrier) {
            return true;
        }
    }
    return false;
}

static void advise_on_loss(const Adviser *adviser, const Incident *incident) {
    const SparkSettings *settings = &adviser->log->settings;
    const LogExecutor *executor = &adviser->log->executors.items[incident->executor];
    // A barrier stage that loses a task runs whole again, wherever its outputs are.
    if (is_barrier_failure(adviser, incident)) {
        return;
    }
    const HostFate fate =
        executor->host_fate == HOST_FATE_UNKNOWN && adviser->audit->hosts_lived[incident->executor]
            ? HOST_LIVED
            : executor->host_fate;
    // Kubernetes has no shuffle service.
    if (!adviser->log->policy.shuffle_service && !settings->kubernetes && fate != HOST_WENT) {
        credit_outputs(adviser, REMEDY_SHUFFLE_SERVICE, incident,
                       fate == HOST_LIVED ? SPARED_SURELY : SPARED_PERHAPS);
    }
    if (!settings->shuffle_migration &&
        (fate == HOST_WENT || (fate == HOST_FATE_UNKNOWN && settings->kubernetes))) {
        credit_outputs(adviser, REMEDY_MIGRATION, incident,
                       executor->removal == REMOVAL_DECOMMISSIONED ? SPARED_SURELY : SPARED_PERHAPS);
    }
    credit_outputs(adviser, REMEDY_REMOTE_SHUFFLE, incident, SPARED_SURELY);
}

// `blamed_at` has, for each executor, the record of the first fetch failure against it, plus one.
static void advise_on_fetch(const Adviser *adviser, const Incident *incident, int32_t *blamed_at) {
    credit_outputs(adviser, REMEDY_REMOTE_SHUFFLE, incident,
                   incident->damage != REASON_NONE ? SPARED_SURELY : SPARED_PERHAPS);
    const SparkSettings *settings = &adviser->log->settings;
    if (incident->executor == NONE || (settings->exclusion && settings->exclusion_on_fetch_failure)) {
        return;
    }
    int32_t *first = &blamed_at[incident->executor];
    bool made_since = *first > 0 && incident->unusable.count > 0;
    for (int32_t i = 0; i < incident->unusable.count; i++) {
        made_since &= adviser->audit->tasks[incident->unusable.items[i]].started_at >= *first;
    }
    credit_outputs(adviser, REMEDY_FETCH_EXCLUSION, incident, made_since ? SPARED_PERHAPS : SPARED_NOT);
    *first = *first > 0 ? *first : incident->record + 1;
}

// Where each partition and each executor had their successes.
typedef struct {
    GHashTable *winners;   // by stage and partition: the executor of the last
    GHashTable *successes; // by stage and executor: how many, less one
    GHashTable *failures;  // by stage and partition: the executor of all of them, or the count of executors
} Outcomes;

static int64_t partition_key(const Audit *audit, int32_t task) {
    return pair_key(audit->tasks[task].id.stage, audit->tasks[task].id.partition);
}

static void survey_outcomes(const Adviser *adviser, const Outcomes *outcomes) {
    for (int32_t task = 0; task < adviser->log->tasks.count; task++) {
        const LogTask *logged = &adviser->log->tasks.items[task];
        const int64_t partition = partition_key(adviser->audit, task);
        if (logged->ending == ENDING_SUCCESS) {
            const int64_t key = pair_key(adviser->audit->tasks[task].id.stage, logged->executor);
            indexes_set(outcomes->winners, partition, logged->executor);
            indexes_set(outcomes->successes, key, indexes_find(outcomes->successes, key) + 1);
        } else if (logged->ending == ENDING_FAILED) {
            const int32_t before = indexes_find(outcomes->failures, partition);
            indexes_set(outcomes->failures, partition,
                        before == NONE || before == logged->executor ? logged->executor
                                                                     : adviser->log->executors.count);
        }
    }
}

// A task that failed on several executors, or went on to succeed on the same, was not its executor's fault.
static Spared spared_elsewhere(const Adviser *adviser, const Outcomes *outcomes, const Incident *incident,
                               int32_t task) {
    const int32_t winner = indexes_find(outcomes->winners, partition_key(adviser->audit, task));
    const int32_t successes = indexes_find(outcomes->successes, pair_key(adviser->audit->tasks[task].id.stage,
                                                                         incident->executor)) +
                              1;
    if (winner == incident->executor ||
        indexes_find(outcomes->failures, partition_key(adviser->audit, task)) != incident->executor) {
        return SPARED_NOT;
    }
    return winner != NONE && successes < incident->failures.count ? SPARED_SURELY : SPARED_PERHAPS;
}

// Under Spark's defaults a task is not tried twice on one executor, and two tasks that fail there exclude it
// from the stage, and then from the application for an hour. `excluded_ms` has when, for each executor, or 0.
static void advise_on_failures(const Adviser *adviser, const Outcomes *outcomes, const Incident *incident,
                               int64_t *excluded_ms) {
    enum {
        EXCLUSION_MS = 60 * 60 * 1000
    };
    const LogTask *tasks = adviser->log->tasks.items;
    g_autoptr(GHashTable) tried = indexes_new();
    int64_t *since_ms = &excluded_ms[incident->executor];
    for (int32_t i = 0; i < incident->failures.count; i++) {
        const int32_t task = incident->failures.items[i];
        const int32_t partition = adviser->audit->tasks[task].id.partition;
        const int64_t waited_ms = tasks[task].launch_ms - *since_ms;
        const bool is_excluded = *since_ms > 0 && waited_ms >= 0 && waited_ms < EXCLUSION_MS;
        if (is_excluded || indexes_find(tried, partition) != NONE) {
            credit(adviser, REMEDY_EXCLUSION, task, spared_elsewhere(adviser, outcomes, incident, task));
            continue;
        }
        indexes_set(tried, partition, task);
        if (g_hash_table_size(tried) == 2) {
            *since_ms = tasks[task].finish_ms;
        }
    }
}

static void advise_on_incidents(const Adviser *adviser) {
    const SparkLog *log = adviser->log;
    g_autofree int32_t *blamed_at = g_new0(int32_t, log->executors.count);
    g_autofree int64_t *excluded_ms = g_new0(int64_t, log->executors.count);
    g_autoptr(GHashTable) winners = indexes_new();
    g_autoptr(GHashTable) successes = indexes_new();
    g_autoptr(GHashTable) failures = indexes_new();
    const Outcomes outcomes = {winners, successes, failures};
    for (int32_t i = 0; i < adviser->audit->incidents.count; i++) {
        const Incident *incident = &adviser->audit->incidents.items[i];
        if (incident->kind == INCIDENT_EXECUTOR_LOST && !log->settings.remote_shuffle) {
            advise_on_loss(adviser, incident);
        } else if (incident->kind == INCIDENT_FETCH_FAILED && !log->settings.remote_shuffle) {
            advise_on_fetch(adviser, incident, blamed_at);
        } else if (incident->kind == INCIDENT_TASK_FAILED && !log->settings.exclusion &&
                   log->executors.count > 1) {
            if (g_hash_table_size(failures) == 0) {
                survey_outcomes(adviser, &outcomes);
            }
            advise_on_failures(adviser, &outcomes, incident, excluded_ms);
        }
    }
}

static void advise_on_tasks(const Adviser *adviser) {
    bool any_copy_won = false;
    for (int32_t task = 0; task < adviser->log->tasks.count; task++) {
        const LogTask *logged = &adviser->log->tasks.items[task];
        any_copy_won |=
            logged->speculative && logged->ending == ENDING_SUCCESS && !adviser->audit->tasks[task].lost_race;
    }
    for (int32_t task = 0; task < adviser->log->tasks.count; task++) {
        const LogStage *stage = audit_stage_of(adviser->audit, task);
        const Waste waste = adviser->audit->tasks[task].waste;
        if (waste == WASTE_ROLLBACK && stage->indeterminate && stage->writes_exchange &&
            stage->checksum_retry != CHECKSUM_RETRY_ON) {
            credit(adviser, REMEDY_CHECKSUM_RETRY, task, SPARED_PERHAPS);
        }
        if (waste != WASTE_NONE && adviser->log->tasks.items[task].speculative && !any_copy_won) {
            credit(adviser, REMEDY_NO_SPECULATION, task, SPARED_SURELY);
        }
    }
}

void audit_savings(const Audit *audit, const bool *stages, Saving savings[REMEDY_COUNT]) {
    const Adviser adviser = {audit, audit->log, stages, savings};
    if (!audit->log->settings.local) {
        advise_on_incidents(&adviser);
    }
    advise_on_tasks(&adviser);
    for (int32_t i = 0; i < audit->mixed_stages.count; i++) {
        const int32_t stage = audit->mixed_stages.items[i];
        savings[REMEDY_CHECKSUM_RETRY].wrong_results +=
            stages[stage] && audit->log->stages.items[stage].checksum_retry != CHECKSUM_RETRY_ON;
    }
}

static int compare_remedies(const void *left, const void *right, void *context) {
    const Remedy first = *(const Remedy *)left;
    const Remedy second = *(const Remedy *)right;
    const Saving *a = &((const Saving *)context)[first];
    const Saving *b = &((const Saving *)context)[second];
    const int order[] = {COMPARE(b->wrong_results, a->wrong_results), COMPARE(b->saves_ms, a->saves_ms),
                         COMPARE(b->unsure_ms, a->unsure_ms),
                         COMPARE(REMEDIES[first].effort, REMEDIES[second].effort)};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        if (order[i] != 0) {
            return order[i];
        }
    }
    return g_strcmp0(REMEDIES[first].setting, REMEDIES[second].setting);
}

int32_t rank_remedies(const Saving savings[REMEDY_COUNT], Remedy order[REMEDY_COUNT]) {
    int32_t count = 0;
    for (Remedy remedy = 0; remedy < REMEDY_COUNT; remedy++) {
        if (is_advised(&savings[remedy])) {
            order[count++] = remedy;
        }
    }
    qsort_r(order, count, sizeof *order, compare_remedies, (void *)savings);
    return count;
}
