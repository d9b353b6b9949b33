#include "scenarios/runner/findings/stock_spark.h"

#include "engine/process/interrupt.h"
#include "faults/explore/shrink.h"
#include "scenarios/runner/load/failures_folder.h"
#include "scenarios/runner/spark/job.h"

#include <string.h>

enum {
    SEARCH_EFFORT = 30000,
    LONGEST_RUN_MS = 3 * 60 * 1000, // a finding that is a hang would otherwise take the whole timeout
};

static bool is_taken(const Scenario *scenario, Schedule schedule) {
    return spark_job_takes(scenario, (FaultList){schedule.faults, schedule.count});
}

// Each of these returns false if it has nothing to change.

// A task that restage holds at its start has its map outputs' addresses already. Spark's has not.
static bool hold_report_instead(Fault *fault) {
    if (fault->kind != FAULT_HOLD_TASK || (fault->point != POINT_START && fault->point != POINT_WRITE)) {
        return false;
    }
    fault->kind = FAULT_HOLD;
    fault->message = MESSAGE_REPORT;
    fault->point = POINT_START;
    return true;
}

static bool kill_executor_instead(Fault *fault) {
    if (fault->kind != FAULT_KILL_HOST && fault->kind != FAULT_PAUSE_EXECUTOR &&
        (fault->kind != FAULT_KILL_EXECUTOR || fault->until.kind == MOMENT_NONE)) {
        return false;
    }
    fault->executor = fault->kind == FAULT_KILL_HOST ? fault->host : fault->executor;
    fault->kind = FAULT_KILL_EXECUTOR;
    fault->host = NONE;
    fault->until = moment_of_kind(MOMENT_NONE);
    return true;
}

static bool park_later(Fault *fault) {
    Point *const points[] = {&fault->point, &fault->at.point, &fault->until.point};
    bool changed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++) {
        changed |= *points[i] == POINT_WRITE;
        *points[i] = *points[i] == POINT_WRITE ? POINT_BEFORE_COMMIT : *points[i];
    }
    return changed;
}

static bool trade_faults(const Subject *subject, const Goal *goal, Counterexample *example, Arena *arena,
                         GError **error) {
    static bool (*const TRADES[])(Fault *) = {hold_report_instead, kill_executor_instead, park_later};
    for (int32_t i = 0; i < example->schedule.count; i++) {
        for (size_t trade = 0; trade < G_N_ELEMENTS(TRADES); trade++) {
            const Schedule traded = schedule_copy(arena, example->schedule, 0);
            bool met = false;
            if (TRADES[trade](&traded.faults[i]) &&
                !goal_try(subject, goal, traded, example, &met, arena, error)) {
                return false;
            }
        }
    }
    return true;
}

static uint32_t kinds_not_on_spark(void) {
    uint32_t kinds = 0;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        kinds |= (uint32_t)!fault_kind_is(kind, FAULT_IS_ON_SPARK) << kind;
    }
    return kinds;
}

bool restate_for_stock_spark(Harness *harness, const Scenario *scenario, Counterexample *example,
                             Arena *arena, GError **error) {
    Subject *subject = (Subject *)harness_subject(harness, scenario, SUBJECT_SIMULATED, arena, error);
    const Goal goal = {.pattern = {.like = example->symptom},
                       .seed = scenario->seed,
                       .effort = SEARCH_EFFORT,
                       .deadline = harness_deadline(harness)};
    if (!subject || !trade_faults(subject, &goal, example, arena, error)) {
        return false;
    }
    if (is_taken(scenario, example->schedule)) {
        return true;
    }
    subject->barred_kinds |= kinds_not_on_spark();
    Counterexample other = *example;
    bool met = false;
    if (!goal_search(subject, &goal, example->schedule.count, &other, &met, arena, error) ||
        (met && (!shrink_schedule(subject, &goal, &other, arena, error) ||
                 !trade_faults(subject, &goal, &other, arena, error)))) {
        return false;
    }
    *example = is_taken(scenario, other.schedule) ? other : *example;
    return true;
}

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

// A log cannot show what was registered, only the mixed result that came of it.
static const char *doubt_about_rule(const Symptom *symptom, const Verdict *verdict) {
    if (verdict->error) {
        return verdict->error->message;
    }
    const RuleStatus *status = verdict->judgement->status;
    if (status[symptom->rule] == RULE_BROKEN ||
        (symptom->broken & 1U << RULE_ONE_VERSION && status[RULE_ONE_VERSION] == RULE_BROKEN)) {
        return NULL;
    }
    return status[symptom->rule] == RULE_HELD ? "the rule held there" : "the rule cannot be judged there";
}

bool confirm_on_stock_spark(Harness *harness, const char *folder, Finding *finding, Arena *arena,
                            GError **error) {
    g_autoptr(GPtrArray) loaded = scenarios_load(finding->path, NULL, error);
    if (!loaded) {
        return false;
    }
    g_autofree char *traces = g_build_filename(folder, FAILURES_FOLDER, NULL);
    harness_set_deadline(harness, 0);
    const TrialOptions given = harness_options(harness);
    const TrialOptions options = {.backend = backend_named("spark"),
                                  .timeout_ms = MIN(given.timeout_ms, LONGEST_RUN_MS),
                                  .program = given.program,
                                  .scratch = given.scratch,
                                  .keep = KEEP_EVERY_RUN,
                                  .keep_folder = traces};
    g_autoptr(Verdict) verdict = trial_run(loaded->pdata[0], &options);
    const Symptom *symptom = &finding->symptom;
    finding->on_spark =
        (Confirmation){.tried = true,
                       .trace_path = arena_strdup(arena, verdict->trace_path),
                       .doubt = arena_strdup(arena, symptom->crash ? doubt_about_crash(symptom, verdict)
                                                                   : doubt_about_rule(symptom, verdict))};
    return !interrupted() || fail_testbed(error, "interrupted");
}
