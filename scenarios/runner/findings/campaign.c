#include "scenarios/runner/findings/campaign.h"

#include "engine/process/interrupt.h"
#include "scenarios/runner/run/progress_line.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PROGRESS_INTERVAL_US = 200 * 1000
};

typedef struct {
    int64_t began;
    int64_t shown;
} Progress;

static void show_progress(void *context, int64_t runs, int64_t failures) {
    Progress *progress = context;
    const int64_t now = g_get_monotonic_time();
    if (now - progress->shown >= PROGRESS_INTERVAL_US) {
        progress->shown = now;
        const double seconds = (double)(now - progress->began) / G_USEC_PER_SEC;
        g_autofree char *line =
            g_strdup_printf("%" PRId64 " schedules in %.0f s (%.0f a second), %" PRId64 " failing", runs,
                            seconds, (double)runs / seconds, failures);
        progress_line_show(STDERR_FILENO, line);
    }
}

static bool has_default_budget(const Campaign *campaign) {
    return campaign->depth == 0 && campaign->runs == 0 && campaign->time_ms == 0;
}

static RandomSearch random_search(const Campaign *campaign, const ExploreReport *report) {
    RandomSearch search = {
        .scope = report->scope, .strategy = campaign->strategy, .seed = report->seed, .runs = INT64_MAX};
    const int64_t total = has_default_budget(campaign) ? DEFAULT_EXPLORE_RUNS : campaign->runs;
    if (total > 0) {
        search.runs = MAX(1, total / campaign->shards + (campaign->shard < total % campaign->shards));
    }
    if (campaign->stop_at_first) {
        search.stop = STOP_AT_FIRST;
    } else if (has_default_budget(campaign)) {
        search.stop = STOP_AFTER_A_WHILE;
    }
    return search;
}

static bool search(const Campaign *campaign, const Subject *subject, Arena *arena, ExploreReport *report,
                   GError **error) {
    const int64_t began = g_get_monotonic_time();
    const int64_t time_ms = has_default_budget(campaign) ? DEFAULT_EXPLORE_MS : campaign->time_ms;
    Progress *progress = arena_copy(arena, &(Progress){began, began}, sizeof(Progress));
    report->scope = (SearchScope){.shard = campaign->shard,
                                  .shards = campaign->shards,
                                  .deadline = time_ms > 0 ? began + time_ms * G_TIME_SPAN_MILLISECOND : 0,
                                  .on_progress = campaign->progress ? show_progress : NULL,
                                  .context = progress};
    const RandomSearch random = random_search(campaign, report);
    const ExhaustiveSearch exhaustive = {.scope = report->scope, .depth = campaign->depth};
    const bool searched = campaign->depth > 0
                              ? explore_exhaustively(subject, &exhaustive, arena, &report->exploration, error)
                              : explore_randomly(subject, &random, arena, &report->exploration, error);
    report->seconds = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    return searched;
}

// A scheduler that crashes only under certain faults is of little use to its author without them.
static void keep_fatal_schedule(const FindingRequest *request, Schedule schedule, GError *failure) {
    g_autofree char *path =
        schedule.count > 0 && !interrupted() ? finding_write_fatal(request, schedule, NULL) : NULL;
    if (path) {
        g_autofree char *cause = failure->message;
        failure->message =
            g_strdup_printf("%s\nThe faults that led to this are in %s", g_strchomp(cause), path);
    }
}

bool campaign_run(const Campaign *campaign, Harness *harness, const Scenario *scenario, Arena *arena,
                  ExploreReport *report, GError **error) {
    const SubjectKind kind = campaign->backend == &BACKEND_SIM ? SUBJECT_SIMULATED : SUBJECT_REAL;
    *report = (ExploreReport){
        .scenario = scenario, .backend = campaign->backend, .depth = campaign->depth, .seed = scenario->seed};
    const Subject *subject = harness_subject(harness, scenario, kind, arena, error);
    if (!subject) {
        return false;
    }
    const FindingRequest request = {harness, scenario, kind, subject, campaign->folder};
    GError *failure = NULL;
    if (search(campaign, subject, arena, report, &failure)) {
        if (campaign->progress && report->exploration.coverage.failures > 0) {
            progress_line_show(STDERR_FILENO, "shrinking");
        }
        findings_make(&request, &report->exploration, arena, &report->findings, &failure);
    } else {
        keep_fatal_schedule(&request, report->exploration.fatal, failure);
    }
    if (campaign->progress) {
        progress_line_clear(STDERR_FILENO);
    }
    if (failure) {
        g_propagate_error(error, failure);
    }
    return !failure;
}
