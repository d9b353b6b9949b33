#include "scenarios/runner/report/audit/view.h"

#include "engine/base/text.h"
#include "scenarios/runner/report/violations.h"

enum {
    MAX_INCIDENTS_SHOWN = 20,
    MAX_JOBS_SHOWN = 5,
    MAX_PARTITIONS_SHOWN = 12,
};

static void append_count(GString *out, int32_t count, const char *thing) {
    g_string_append_printf(out, "%d %s%s", count, thing, plural(count));
}

static void append_causes(GString *out, const RerunTotals *totals) {
    const char *separator = " (";
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (totals->by_cause[cause] > 0) {
            g_string_append_printf(out, "%s%d %s", separator, totals->by_cause[cause], CAUSE_NAMES[cause]);
            separator = ", ";
        }
    }
    g_string_append(out, totals->count > 0 ? ")" : "");
}

static void append_jobs(GString *out, const AuditView *view) {
    const SparkLog *log = view->audit->log;
    int32_t outcomes[JOB_FAILED + 1] = {0};
    g_autoptr(GString) failures = g_string_new(NULL);
    for (int32_t i = 0; i < view->jobs.count; i++) {
        const LogJob *job = &log->jobs.items[view->jobs.items[i]];
        if (++outcomes[job->outcome] <= MAX_JOBS_SHOWN && job->outcome == JOB_FAILED) {
            g_string_append_printf(failures, "job %d failed%s%s\n", job->id, *job->message ? ": " : "",
                                   job->message);
        }
    }
    if (view->options.names) {
        g_string_append_printf(out, "%s, run by %s as %s\n", log->application.name, log->application.user,
                               log->application.id);
    }
    g_string_append_printf(out, "Spark %s%s: ", log->version ? log->version : "of unknown version",
                           log->ended ? "" : ", still running or cut off");
    append_count(out, view->jobs.count, "job");
    for (JobOutcome outcome = 0; outcome <= JOB_FAILED; outcome++) {
        if (outcomes[outcome] > 0) {
            g_string_append_printf(out, ", %d %s", outcomes[outcome], JOB_OUTCOME_NAMES[outcome]);
        }
    }
    g_string_append_printf(out, "\n%s", failures->str);
}

static void append_totals(GString *out, const AuditView *view) {
    const RerunTotals *reruns = &view->map_reruns;
    append_count(out, view->task_attempts, "task attempt");
    g_string_append(out, ", ");
    append_count(out, view->fetch_failures, "fetch failure");
    g_string_append(out, ", ");
    append_count(out, reruns->count, "map rerun");
    append_causes(out, reruns);
    if (reruns->count > 0) {
        g_string_append_printf(
            out, "\nreruns took %.2f s of %.2f s of task time; %.2f s of that was collateral",
            seconds(reruns->task_ms), seconds(view->costs.task_ms), seconds(reruns->collateral_ms));
    }
    g_string_append_c(out, '\n');
    waste_to_text(out, &view->costs);
}

static void append_removals(GString *out, const AuditView *view) {
    static const char *const PHRASES[DEPARTURE_COUNT] = {[DEPARTURE_RELEASED] = "released by the driver",
                                                         [DEPARTURE_DECOMMISSIONED] = "decommissioned",
                                                         [DEPARTURE_LOST] = "lost"};
    int32_t counts[DEPARTURE_COUNT] = {0};
    for (int32_t i = 0; i < view->removals.count; i++) {
        counts[departure_of(&view->audit->log->executors.items[view->removals.items[i]])]++;
    }
    const char *separator = "executors that left at no cost: ";
    for (Departure departure = 0; departure < DEPARTURE_COUNT; departure++) {
        if (counts[departure] > 0) {
            g_string_append_printf(out, "%s%d %s", separator, counts[departure], PHRASES[departure]);
            separator = ", ";
        }
    }
    g_string_append(out, view->removals.count > 0 ? "\n" : "");
}

static void append_partitions(GString *out, const Audit *audit, const IndexList *reruns, Cause cause) {
    g_autoptr(GString) partitions = g_string_new(NULL);
    int32_t count = 0;
    for (int32_t i = 0; i < reruns->count; i++) {
        const AuditTask *task = &audit->tasks[reruns->items[i]];
        if (task->cause == cause && ++count <= MAX_PARTITIONS_SHOWN) {
            g_string_append(partitions, count > 1 ? ", " : "");
            task->partition_unsure ? (void)g_string_append_c(partitions, '?')
                                   : g_string_append_printf(partitions, "%d", task->id.partition);
        }
    }
    if (count > MAX_PARTITIONS_SHOWN) {
        g_string_append_printf(partitions, " and %d more", count - MAX_PARTITIONS_SHOWN);
    }
    if (count > 0) {
        g_string_append_printf(out, " %s [%s]", CAUSE_NAMES[cause], partitions->str);
    }
}

static void append_share(GString *out, const AuditView *view, const StageShare *share) {
    const Audit *audit = view->audit;
    const char *title = stage_title(view->arena, audit_first_stage(audit, share->stage));
    g_string_append_printf(out, "   stage %d", share->stage->id);
    if (title) {
        g_string_append_printf(out, " (%s)", title);
    }
    g_string_append(out, share->reruns.count > 0 ? " ran again:" : ":");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        append_partitions(out, audit, &share->reruns, cause);
    }
    if (share->failures.count > 0) {
        g_string_append(out, share->reruns.count > 0 ? "; " : " ");
        append_count(out, share->failures.count, "task");
        g_string_append(out, " failed");
    }
    if (share->copies.count > 0) {
        g_string_append_printf(out, "%s%d losing cop%s",
                               share->reruns.count + share->failures.count > 0 ? "; " : " ",
                               share->copies.count, share->copies.count == 1 ? "y" : "ies");
    }
    g_string_append_c(out, '\n');
}

static void append_incident(GString *out, const AuditView *view, int32_t rank) {
    const Audit *audit = view->audit;
    const Incident *incident = &audit->incidents.items[view->incidents.items[rank]];
    g_string_append_printf(out, "\n%d. %s", rank + 1, incident_time(view, incident));
    if (incident->executor != NONE) {
        const LogExecutor *executor = &audit->log->executors.items[incident->executor];
        g_string_append_printf(out, ", executor %s%s%s", executor->id, *executor->host ? " on " : "",
                               executor->host);
    }
    g_string_append_printf(out, ": %s\n", incident_reason(view, incident));
    if (*incident->message) {
        g_string_append_printf(out, "   %s\n", incident->message);
    }
    const RerunTotals reruns = incident_reruns(view, incident);
    g_string_append(out, "   ");
    if (incident->dropped.count > 0) {
        append_count(out, incident->dropped.count, "output");
        g_string_append(out, " dropped, ");
    }
    append_count(out, reruns.count, "rerun");
    append_causes(out, &reruns);
    g_string_append_printf(out, "; %.2f s of task time, %.2f s on the clock\n", seconds(incident->cost_ms),
                           seconds(incident->wall_ms));
    const StageShares shares = incident_shares(view, incident);
    for (int32_t i = 0; i < shares.count; i++) {
        append_share(out, view, &shares.items[i]);
    }
}

static void append_verdict(GString *out, const AuditView *view) {
    violations_describe(out, "", &view->audit->trace->header, &view->audit->trace->events, &view->judgement);
    const char *separator = "cannot tell from this log: ";
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (view->audit->judgement->status[rule] == RULE_NOT_JUDGED) {
            g_string_append_printf(out, "%s%s", separator, ORACLE_RULE_NAMES[rule]);
            separator = ", ";
        }
    }
    g_string_append(out, *separator == ',' ? "\n" : "");
    g_string_append_printf(out, "%s: %s\n",
                           view->verdict == VERDICT_FAIL ? "FAIL" : VERDICT_NAMES[view->verdict],
                           verdict_reason(view));
}

void audit_to_text(GString *out, const AuditView *view) {
    append_jobs(out, view);
    append_totals(out, view);
    append_removals(out, view);
    int32_t left_out = 0;
    for (int32_t rank = 0; rank < view->incidents.count; rank++) {
        if (rank < MAX_INCIDENTS_SHOWN ||
            view->audit->incidents.items[view->incidents.items[rank]].kind == INCIDENT_UNEXPLAINED) {
            append_incident(out, view, rank);
        } else {
            left_out++;
        }
    }
    if (left_out > 0) {
        g_string_append_printf(out, "\nand %d cheaper incidents, which --json lists\n", left_out);
    }
    advice_to_text(out, &view->costs);
    g_string_append_c(out, '\n');
    for (int32_t i = 0; i < view->audit->log->warnings.count; i++) {
        g_string_append_printf(out, "warning: %s\n", view->audit->log->warnings.items[i]);
    }
    append_verdict(out, view);
}
