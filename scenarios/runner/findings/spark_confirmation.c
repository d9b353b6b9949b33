#include "scenarios/runner/findings/spark_confirmation.h"

#include "engine/process/interrupt.h"
#include "scenarios/runner/findings/stock_spark.h"
#include "scenarios/runner/load/failures_folder.h"
#include "scenarios/runner/spark/job.h"

#include <pthread.h>
#include <string.h>

enum {
    MOST_CLUSTERS = 4, // at once; each is several JVMs
    MOST_RUNNERS_UP = 3,
    LONGEST_RUN_MS = 100 * 1000,
    LONGEST_HANG_MS = 60 * 1000, // Spark may go round in circles, which only the timeout ends
};

// The innermost frame of Spark's own, with its line.
static char *place_of_crash(const char *message) {
    const char *frame = strstr(message, "at org.apache.spark.");
    return frame ? g_strndup(frame, strcspn(frame, ")")) : g_strdup("");
}

static const char *doubt_about_crash(const Symptom *symptom, const Verdict *verdict) {
    if (!verdict->error) {
        return "it did not crash there";
    }
    g_autofree char *wanted = place_of_crash(symptom->message);
    g_autofree char *found = place_of_crash(verdict->error->message);
    return *found && g_str_equal(wanted, found) ? NULL : verdict->error->message;
}

static uint64_t result_of(const Verdict *verdict, int32_t job) {
    const Event *result = verdict && verdict->trace ? verdict->summary.jobs[job].result : NULL;
    return result ? result->digest : 0;
}

uint64_t mixed_result_of(const Verdict *verdict, int32_t *job) {
    const Graph *graph = &verdict->scenario->setup.graph;
    for (int32_t i = 0; !verdict->error && i < verdict->judgement->violations.count; i++) {
        const Violation *violation = &verdict->judgement->violations.items[i];
        const int32_t stage = verdict->trace->events.items[violation->event].task.stage;
        for (*job = 0; violation->rule == RULE_ONE_VERSION && *job < graph->job_count; ++*job) {
            if (graph->jobs[*job].stage == stage) {
                return result_of(verdict, *job);
            }
        }
    }
    return 0;
}

// The digest that a sound scheduler gives in place of the mixed result, if it is another; or 0.
static uint64_t sound_result(const Finding *finding, const Verdict *verdict) {
    const uint64_t sound = finding->mixed_result ? result_of(verdict->counterpart, finding->mixed_job) : 0;
    return sound == finding->mixed_result ? 0 : sound;
}

// A log shows neither what was registered nor which cache blocks were read, only what came of it.
static const char *doubt_about_rule(const Finding *finding, const Verdict *verdict) {
    const Symptom *symptom = &finding->symptom;
    if (verdict->error) {
        return symptom->hang && strstr(verdict->error->message, SPARK_HUNG) ? NULL : verdict->error->message;
    }
    // The same attempts draw the same numbers on both engines, so a result tells which copies were read.
    const uint64_t sound = sound_result(finding, verdict);
    const uint64_t result = sound ? result_of(verdict, finding->mixed_job) : 0;
    if (sound && result == sound) {
        return "the result was right there";
    }
    const RuleStatus *status = verdict->judgement->status;
    if (status[symptom->rule] == RULE_BROKEN || (sound && result == finding->mixed_result) ||
        (symptom->broken & 1U << RULE_ONE_VERSION && status[RULE_ONE_VERSION] == RULE_BROKEN)) {
        return NULL;
    }
    return status[symptom->rule] == RULE_HELD ? "the rule held there" : "the rule cannot be judged there";
}

static bool is_beyond_a_log(const Symptom *symptom) {
    return !symptom->crash && (symptom->rule == RULE_NO_WASTE || symptom->rule == RULE_NO_IDLE ||
                               symptom->rule == RULE_WITHIN_CORES);
}

typedef struct {
    TrialOptions options;
    Finding *const *findings;
    int64_t deadline;
    Arena *arena;
    pthread_mutex_t lock; // of the arena
} Batch;

static void keep(Batch *all, Finding *finding, const char *doubt, const char *trace_path) {
    pthread_mutex_lock(&all->lock);
    finding->on_spark = (Confirmation){.tried = true,
                                       .doubt = arena_strdup(all->arena, doubt),
                                       .trace_path = arena_strdup(all->arena, trace_path)};
    pthread_mutex_unlock(&all->lock);
}

static bool confirm_one(void *context, int32_t thread G_GNUC_UNUSED, int64_t item,
                        Arena *scratch G_GNUC_UNUSED) {
    Batch *all = context;
    Finding *finding = all->findings[item];
    const Symptom *symptom = &finding->symptom;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) loaded = scenarios_load(finding->path, NULL, &error);
    if (!loaded || is_beyond_a_log(symptom)) {
        keep(all, finding, loaded ? "the rule cannot be judged there" : error->message, NULL);
        return true;
    }
    TrialOptions options = all->options;
    options.timeout_ms = MIN(options.timeout_ms, symptom->hang ? LONGEST_HANG_MS : LONGEST_RUN_MS);
    if (all->deadline != 0) {
        options.timeout_ms =
            MIN(options.timeout_ms, (all->deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND);
    }
    if (options.timeout_ms <= 0) {
        keep(all, finding, "the time ran out; try the scenario with run --on spark", NULL);
        return true;
    }
    g_autoptr(Verdict) verdict = trial_run(loaded->pdata[0], &options);
    keep(all, finding,
         symptom->crash ? doubt_about_crash(symptom, verdict) : doubt_about_rule(finding, verdict),
         verdict->trace_path);
    return !interrupted();
}

static void run_batch(const SparkConfirmation *work, const GPtrArray *findings, int64_t deadline) {
    Harness *harness = work->searched->harness;
    g_autofree char *traces = g_build_filename(work->folder, FAILURES_FOLDER, NULL);
    harness_set_deadline(harness, 0);
    const TrialOptions given = harness_options(harness);
    Batch all = {.options = {.backend = backend_named("spark"),
                             .timeout_ms = given.timeout_ms,
                             .program = given.program,
                             .scratch = given.scratch,
                             .keep = KEEP_EVERY_RUN,
                             .keep_folder = traces},
                 .findings = (Finding *const *)findings->pdata,
                 .deadline = deadline,
                 .arena = work->arena};
    g_autoptr(ThreadPool) pool = thread_pool_new(MIN(thread_pool_size(harness_pool(harness)), MOST_CLUSTERS));
    pthread_mutex_init(&all.lock, NULL);
    thread_pool_run(pool, findings->len, confirm_one, &all);
    pthread_mutex_destroy(&all.lock);
}

static void run_findings(const SparkConfirmation *work, bool grave) {
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (int32_t i = 0; i < work->findings.count; i++) {
        if (symptom_is_grave(&work->findings.items[i].symptom) == grave) {
            g_ptr_array_add(chosen, &work->findings.items[i]);
        }
    }
    run_batch(work, chosen, grave ? 0 : work->deadline);
}

static bool deserves_another_example(const SparkConfirmation *work, int32_t index) {
    const Representative *next = work->causes->representatives.items[index].runner_up;
    return work->findings.items[index].on_spark.doubt && next &&
           obstacles_on_stock_spark(next->scenario, next->example.schedule) < INT32_MAX &&
           !deadline_has_passed(work->deadline) && !interrupted();
}

// An example may hang on an order that restage cannot force on stock Spark, where another does not.
static bool try_runners_up(const SparkConfirmation *work, GError **error) {
    Finding *others = ARENA_NEW(work->arena, Finding, work->findings.count);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    harness_set_deadline(work->searched->harness, work->deadline);
    for (int32_t i = 0; i < work->findings.count; i++) {
        Representative *cause = &work->causes->representatives.items[i];
        if (!deserves_another_example(work, i)) {
            continue;
        }
        if (!causes_promote(work->searched, work->causes, cause, work->deadline, work->arena, error) ||
            !finding_make(work->searched->harness, cause, work->folder, work->arena, &others[i], error)) {
            return false;
        }
        g_ptr_array_add(chosen, &others[i]);
    }
    run_batch(work, chosen, work->deadline);
    for (guint i = 0; i < chosen->len; i++) {
        Finding *other = chosen->pdata[i];
        Finding *first = &work->findings.items[other - others];
        // Two examples may shrink to the same file.
        const bool same_file = g_str_equal(first->path, other->path);
        other->file_is_new |= same_file && first->file_is_new;
        const bool is_better = other->confirmed && other->on_spark.tried && !other->on_spark.doubt;
        Finding loser = is_better ? *first : *other;
        loser.file_is_new &= !same_file;
        finding_discard(&loser);
        other->run = first->run;
        *first = is_better ? *other : *first;
    }
    return true;
}

bool confirm_on_stock_spark(const SparkConfirmation *work, GError **error) {
    run_findings(work, true);
    for (int32_t round = 0; round < MOST_RUNNERS_UP; round++) {
        if (!try_runners_up(work, error)) {
            return false;
        }
    }
    run_findings(work, false);
    return true;
}
