// The part of an audit that was asked for, with its totals, its advice and its verdict. Text, JSON, JUnit and
// the page all show this, and decide nothing themselves.
#pragma once

#include "faults/spark/audit/advice.h"
#include "scenarios/runner/report/report.h"

typedef struct {
    int32_t count;
    int32_t by_cause[CAUSE_COUNT];
    int64_t task_ms, collateral_ms;
} RerunTotals;

// Of one application, or of many.
typedef struct {
    int64_t task_ms, wasted_ms;
    int64_t waste_ms[WASTE_COUNT], waste_tasks[WASTE_COUNT];
    Saving savings[REMEDY_COUNT];
} Costs;

typedef struct {
    int32_t job, stage;  // Spark's ids, to look at those alone; or NONE
    const char *log;     // its path as it is to be shown; may be NULL
    bool names;          // show the application's and its user's
    bool is_one_of_many; // it comes with no trace
    double max_waste;    // the percentage of task time above which it fails; 100 allows any
    // From a caller that knows more than the log: NULL-terminated sentences, or NULL. Any of the first makes
    // the verdict a failure, and any of the second keeps it from being a pass.
    const char *const *failures, *const *unchecked;
} ViewOptions;

#define WHOLE_APPLICATION ((ViewOptions){.job = NONE, .stage = NONE, .max_waste = 100})

typedef struct {
    const Audit *audit;
    Arena *arena;
    ViewOptions options;
    bool *stages;        // which of the log's
    IndexList jobs;      // by id
    IndexList incidents; // costliest first
    IndexList removals;  // executors that left with no incident
    Judgement judgement; // with the violations in those stages
    int32_t task_attempts, fetch_failures, speculative_tasks;
    RerunTotals map_reruns;
    Costs costs;
    VerdictKind verdict; // VERDICT_PASS, VERDICT_FAIL or VERDICT_INCONCLUSIVE
    Words failures;      // why it fails
    Words unchecked;     // why it could not pass even without those
} AuditView;

bool audit_view(const Audit *audit, const ViewOptions *options, Arena *arena, AuditView *view,
                GError **error);

// verdict.c
void decide_verdict(AuditView *view);
const char *verdict_reason(const AuditView *view); // one line

// How one of `removals` left.
typedef enum {
    DEPARTURE_RELEASED,
    DEPARTURE_DECOMMISSIONED,
    DEPARTURE_LOST,

    DEPARTURE_COUNT
} Departure;

extern const char *const DEPARTURE_NAMES[DEPARTURE_COUNT];
Departure departure_of(const LogExecutor *executor);

// An incident's tasks in one of the log's stages.
typedef struct {
    const LogStage *stage;
    IndexList reruns, failures, copies;
} StageShare;
typedef ARENA_LIST(StageShare) StageShares;

StageShares incident_shares(const AuditView *view, const Incident *incident);
RerunTotals incident_reruns(const AuditView *view, const Incident *incident);
const char *time_of_day(Arena *arena, int64_t time_ms); // ISO 8601, in UTC
const char *incident_time(const AuditView *view, const Incident *incident);
const char *incident_reason(const AuditView *view, const Incident *incident);

static inline double seconds(int64_t milliseconds) {
    return (double)milliseconds / G_TIME_SPAN_MILLISECOND;
}

static inline double percent(int64_t part, int64_t whole) {
    return whole > 0 ? 100 * (double)part / (double)whole : 0;
}

extern const char *const JOB_OUTCOME_NAMES[];

void audit_to_text(GString *out, const AuditView *view);
void audit_to_json(GString *out, const AuditView *view);
void audit_to_json_members(Json *json, const AuditView *view); // of an open object
void audit_to_junit(JunitReport *report, const AuditView *view);

// costs.c
void costs_add(Costs *total, const Costs *more);
Waste largest_waste(const Costs *costs); // WASTE_NONE if nothing was wasted
extern const char *const WASTE_PHRASES[WASTE_COUNT];
void waste_to_text(GString *out, const Costs *costs);
void advice_to_text(GString *out, const Costs *costs);
void costs_to_json(Json *json, const Costs *costs); // members of an open object
