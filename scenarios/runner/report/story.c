#include "scenarios/runner/report/story.h"

#include "engine/base/text.h"
#include "engine/trace/partitions.h"
#include "scenarios/runner/report/side_by_side.h"
#include "scenarios/runner/report/violations.h"

#include <string.h>

enum {
    MOST_CAUSES = 12,
    LONGEST_RESULT = 60,
};

// A rerun with no cause has been told already, under the rule that it broke.
static void tell_reruns(GString *out, const Verdict *verdict, bool with_retries) {
    const Judgement *judgement = verdict->judgement;
    int32_t reruns = 0;
    for (int32_t i = 0; i < judgement->attempts.count; i++) {
        const Cause cause = judgement->attempts.items[i].cause;
        if (cause != CAUSE_FIRST && cause != CAUSE_UNEXPLAINED && (with_retries || cause != CAUSE_RETRY) &&
            reruns++ < MOST_CAUSES) {
            g_string_append(out, "  ");
            oracle_explain(out, &verdict->trace->header, &verdict->trace->events,
                           &judgement->attempts.items[i]);
            g_string_append_c(out, '\n');
        }
    }
    if (reruns > MOST_CAUSES) {
        g_string_append_printf(out, "  and %d more launches after the first\n", reruns - MOST_CAUSES);
    }
}

void story_of_failure(GString *out, const Verdict *verdict) {
    if (verdict->error) {
        g_string_append_printf(out, "%s\n", verdict->error->message);
    }
    if (verdict->doubt) {
        g_string_append_printf(out, "%s\n", verdict->doubt);
    }
    if (!verdict->judgement) {
        return;
    }
    if (!verdict->error) {
        violations_describe(out, "", &verdict->trace->header, &verdict->trace->events, verdict->judgement);
    }
    bool about_recovery = false;
    bool about_retries = false;
    for (int32_t i = 0; i < verdict->failures.count; i++) {
        const Failure *failure = &verdict->failures.items[i];
        g_string_append_printf(out, "%s: %s\n", failure->check, failure->message);
        about_retries |=
            g_strv_contains((const char *const[]){"retried", "outcome", "stages", NULL}, failure->check);
        about_recovery |=
            g_strv_contains((const char *const[]){"recomputed", "results", NULL}, failure->check);
    }
    if (about_recovery || about_retries) {
        tell_reruns(out, verdict, about_retries);
    }
}

static void tell_collateral(GString *out, const Verdict *verdict) {
    const Cost collateral = verdict_collateral(verdict);
    if (collateral.tasks > 0) {
        g_string_append_printf(out, " (%d collateral, %.3f s of task time)", collateral.tasks,
                               collateral.seconds);
    }
}

static void tell_last_job(GString *out, const Verdict *verdict) {
    const JobSummary *job = &verdict->summary.jobs[verdict->scenario->setup.graph.job_count - 1];
    if (job->done && job->done->reason != REASON_NONE) {
        g_string_append_printf(out, "; aborted: %s",
                               job->done->text ? job->done->text : REASON_NAMES[job->done->reason]);
    } else if (job->result && job->result->text) {
        g_autofree char *valid = g_utf8_make_valid(job->result->text, -1);
        const bool cut = g_utf8_strlen(valid, -1) > LONGEST_RESULT;
        g_autofree char *start = cut ? g_utf8_substring(valid, 0, LONGEST_RESULT) : g_strdup(valid);
        g_string_append_printf(out, "; result %s%s", start, cut ? "..." : "");
    }
}

static void tell_rules(GString *out, const Verdict *verdict) {
    int32_t held = 0;
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        held += verdict->judgement->status[rule] == RULE_HELD;
    }
    g_string_append_printf(out, "; %d rule%s held", held, plural(held));
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (verdict->judgement->status[rule] == RULE_BROKEN && verdict->scenario->expect.violations[rule]) {
            g_string_append_printf(out, ", %s broken as expected", ORACLE_RULE_NAMES[rule]);
        }
    }
}

void story_of_run(GString *out, const Verdict *verdict) {
    const Summary *summary = &verdict->summary;
    const Graph *graph = &verdict->scenario->setup.graph;
    g_string_append_printf(out, "%d task%s, %d fault%s; recomputed ", summary->launches,
                           plural(summary->launches), summary->faults, plural(summary->faults));
    partitions_describe(out, graph, summary->recomputed.items, summary->recomputed.count);
    tell_collateral(out, verdict);
    if (summary->retried.count > 0) {
        g_string_append(out, "; retried ");
        partitions_describe(out, graph, summary->retried.items, summary->retried.count);
    }
    tell_rules(out, verdict);
    tell_last_job(out, verdict);
    g_string_append_c(out, '\n');
    trait_costs_describe(out, "", &verdict->trace->events, verdict->judgement);
    side_by_side_describe(out, verdict);
    for (int32_t i = 0; i < verdict->notes.count; i++) {
        g_string_append_printf(out, "%s\n", verdict->notes.items[i]);
    }
}

static char *shell_word(const char *word) {
    const bool plain = word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./=")] == '\0';
    return plain && *word ? g_strdup(word) : g_shell_quote(word);
}

char *rerun_command(const Verdict *verdict, const char *trace_path) {
    if (verdict->counterpart) { // another engine's order cannot be repeated
        g_autofree char *scenario = shell_word(verdict->scenario->path);
        return g_strdup_printf("restage run --on %s %s", verdict->trace->header.engine, scenario);
    }
    const char *scheduler = verdict->trace->header.scheduler;
    g_autofree char *path = shell_word(trace_path);
    g_autofree char *command = scheduler ? shell_word(scheduler) : g_strdup("");
    return g_strdup_printf("restage replay %s%s%s%s%s", *trace_path == '-' ? "./" : "", path,
                           verdict->under_memcheck ? " --memcheck" : "", scheduler ? " --scheduler " : "",
                           command);
}
