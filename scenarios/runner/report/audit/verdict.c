// The one place where an application passes, fails or is left undecided.
#include "scenarios/runner/report/audit/view.h"

#include "engine/base/text.h"

static void add(const AuditView *view, Words *reasons, const char *reason) {
    *ARENA_PUSH(view->arena, *reasons) = reason;
}

static void add_all(const AuditView *view, Words *reasons, const char *const *more) {
    for (; more && *more; more++) {
        add(view, reasons, *more);
    }
}

static int32_t count_needless(const AuditView *view) {
    const Audit *audit = view->audit;
    int32_t count = 0;
    for (int32_t task = 0; task < audit->log->tasks.count; task++) {
        count += audit_is_needless(audit, task) &&
                 view->stages[audit_stage_of(audit, task) - audit->log->stages.items];
    }
    return count;
}

static void find_failures(AuditView *view) {
    const int32_t needless = count_needless(view);
    if (needless > 0) {
        add(view, &view->failures,
            arena_printf(view->arena, "%d rerun%s %s no cause", needless, plural(needless),
                         needless == 1 ? "has" : "have"));
    }
    bool is_told[ORACLE_RULE_COUNT] = {[RULE_ONLY_MISSING] = needless > 0};
    for (int32_t i = 0; i < view->judgement.violations.count; i++) {
        const Violation *violation = &view->judgement.violations.items[i];
        if (!is_told[violation->rule]) {
            is_told[violation->rule] = true;
            add(view, &view->failures,
                violation->rule == RULE_SAME_RESULT
                    ? violation->message
                    : ARENA_JOIN(view->arena, ORACLE_RULE_NAMES[violation->rule], " is broken"));
        }
    }
    const double wasted = percent(view->costs.wasted_ms, view->costs.task_ms);
    if (wasted > view->options.max_waste && view->options.max_waste < 100) {
        add(view, &view->failures,
            arena_printf(view->arena, "%.1f%% of task time was wasted, and the limit is %g%%", wasted,
                         view->options.max_waste));
    }
    add_all(view, &view->failures, view->options.failures);
}

static void find_unchecked(AuditView *view) {
    const SparkLog *log = view->audit->log;
    bool is_unfinished = false;
    for (int32_t i = 0; i < view->jobs.count; i++) {
        is_unfinished |= log->jobs.items[view->jobs.items[i]].outcome == JOB_UNFINISHED;
    }
    if (log->jobs.count == 0) {
        add(view, &view->unchecked, "the log holds no job");
    }
    if (log->has_gaps) {
        add(view, &view->unchecked, "the log is missing events");
    }
    // An application may exit with jobs running, and its log is whole all the same.
    if (!log->ended && (is_unfinished || log->cut_off)) {
        add(view, &view->unchecked,
            is_unfinished ? "the log stops in the middle of a job" : "the log is cut off");
    }
    for (int32_t i = 0; i < view->audit->doubts.count; i++) {
        add(view, &view->unchecked, view->audit->doubts.items[i]);
    }
    add_all(view, &view->unchecked, view->options.unchecked);
}

void decide_verdict(AuditView *view) {
    find_failures(view);
    find_unchecked(view);
    const VerdictKind unless_failed = view->unchecked.count > 0 ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
    view->verdict = view->failures.count > 0 ? VERDICT_FAIL : unless_failed;
}

const char *verdict_reason(const AuditView *view) {
    enum {
        MAX_REASONS = 5
    };
    const Words *reasons = view->failures.count > 0 ? &view->failures : &view->unchecked;
    const char *line =
        reasons->count > 0 ? reasons->items[0] : "every rerun has a cause, and no rule is broken";
    for (int32_t i = 1; i < MIN(reasons->count, MAX_REASONS); i++) {
        line = ARENA_JOIN(view->arena, line, "; ", reasons->items[i]);
    }
    return reasons->count > MAX_REASONS
               ? arena_printf(view->arena, "%s; and %d more", line, reasons->count - MAX_REASONS)
               : line;
}
