// The part of an audit that was asked for, with its totals.
#pragma once

#include "faults/spark/audit/audit.h"

typedef struct {
    int32_t count;
    int32_t by_cause[CAUSE_COUNT];
    int64_t task_ms, collateral_ms;
} RerunTotals;

typedef struct {
    const Audit *audit;
    Arena *arena;
    bool *stages; // which of the log's
    IndexList jobs;
    IndexList incidents; // costliest first
    Judgement judgement; // with the violations in those stages
    int32_t task_attempts, fetch_failures;
    RerunTotals map_reruns;
    int64_t task_ms;
} AuditView;

// `job` and `stage` are Spark's ids, or NONE.
bool audit_view(const Audit *audit, int32_t job, int32_t stage, Arena *arena, AuditView *view,
                GError **error);

bool view_passes(const AuditView *view);

// An incident's tasks in one of the log's stages.
typedef struct {
    const LogStage *stage;
    IndexList reruns, failures;
} StageShare;
typedef ARENA_LIST(StageShare) StageShares;

StageShares incident_shares(const AuditView *view, const Incident *incident);
RerunTotals incident_reruns(const AuditView *view, const Incident *incident);
const char *incident_time(const AuditView *view, const Incident *incident); // ISO 8601, in UTC
const char *incident_reason(const AuditView *view, const Incident *incident);

static inline double seconds(int64_t milliseconds) {
    return (double)milliseconds / G_TIME_SPAN_MILLISECOND;
}

extern const char *const JOB_OUTCOME_NAMES[];

void audit_to_text(GString *out, const AuditView *view);
void audit_to_json(GString *out, const AuditView *view);
