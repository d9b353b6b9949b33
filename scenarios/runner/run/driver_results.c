// Holds each job's result against the reference and against `expect.results`.
#include "engine/base/files.h"
#include "scenarios/runner/run/driver.h"
#include "scenarios/runner/run/outputs.h"
#include "scenarios/runner/run/rerun.h"
#include "scenarios/runner/run/task_settings.h"

enum {
    OTHER_SEEDS = 16 // two blocks come in the same order half of the time
};

// For a further run in this process. It is none of the scenario's, so its limit on files does not apply.
static TaskSettings settings_beside_reference(const Driver *driver) {
    const char *folder = arena_printf(driver->arena, "%s/again", driver_folder(driver, REFERENCE_FOLDER));
    TaskSettings settings = task_settings_for(driver->scenario, folder, true);
    settings.max_scratch = settings.scratch_limited_by_disk ? settings.max_scratch : INT64_MAX;
    return settings;
}

// Another engine cannot be rerun, so only a result that is the same for any draws, and any order of fetches,
// proves it wrong.
static bool find_whether_draws_matter(Driver *driver, int32_t job, bool *matter, GError **error) {
    const JobResult *expected = driver->reference.results.by_job[job];
    TaskSettings settings = settings_beside_reference(driver);
    Setup setup = driver->scenario->setup;
    setup.policy.seeded_fetch_order = true;
    bool ran = true;
    for (int i = 0; ran && !*matter && i < OTHER_SEEDS; i++) {
        Reference other = {.fetch_seed = ++settings.seed};
        ran = reference_run(&other, &setup, &settings, NULL, driver->arena, error);
        const JobResult *result = ran ? other.results.by_job[job] : NULL;
        *matter = result && expected ? !job_result_is_near(result, expected) : result != expected;
        results_clear(&other.results);
        remove_tree(settings.folder);
    }
    return ran;
}

// The oracle compares digests, so one that is right all the same is traced as the reference's too.
static void record_reference(Driver *driver, int32_t job, const char *difference) {
    const JobResult *expected = driver->reference.results.by_job[job];
    const uint64_t digest = job_result_digest(driver->results.by_job[job]);
    const uint64_t expected_digest = expected ? job_result_digest(expected) : digest;
    const uint64_t other_digest = expected_digest != digest ? expected_digest : ~digest;
    recorder_add(driver->recorder, &(Event){.type = EVENT_REFERENCE,
                                            .number = job,
                                            .digest = difference ? other_digest : digest,
                                            .text = difference});
}

static char *difference_from_reference(const Driver *driver, int32_t job) {
    const JobResult *expected = driver->reference.results.by_job[job];
    return expected ? job_result_difference(driver->results.by_job[job], expected)
                    : g_strdup("without faults the job aborts");
}

static bool compare_other_engine(Driver *driver, int32_t job, GError **error) {
    g_autofree char *difference = difference_from_reference(driver, job);
    bool draws_matter = false;
    if (difference && !find_whether_draws_matter(driver, job, &draws_matter, error)) {
        return false;
    }
    if (!draws_matter) {
        record_reference(driver, job, difference);
    }
    return true;
}

static bool compare_own_engine(Driver *driver, int32_t job, bool *only_rounded, GError **error) {
    const JobResult *expected = driver->reference.results.by_job[job];
    RerunVerdict rerun = {.right =
                              expected && job_result_is_identical(driver->results.by_job[job], expected)};
    if (!rerun.right) {
        const TaskSettings settings = settings_beside_reference(driver);
        if (!rerun_judge(&driver->results, job, &settings, &rerun, error)) {
            return false;
        }
    }
    g_autofree char *why_not = rerun.why_not;
    g_autofree char *difference = rerun.right ? NULL : difference_from_reference(driver, job);
    g_autofree char *both = difference && why_not ? g_strconcat(difference, "; ", why_not, NULL) : NULL;
    record_reference(driver, job, both ? both : difference);
    *only_rounded = rerun.only_rounded && expected;
    return true;
}

// Where faults changed only its rounding, the result without them may be the one that was written down.
static void check_expected_result(Driver *driver, int32_t job, bool only_rounded) {
    const Value *expected = &driver->scenario->expect.results[job];
    const JobResult *result = driver->results.by_job[job];
    g_autofree char *difference = result ? job_result_difference_from_value(result, expected) : NULL;
    // Whether another engine may abort a job is a question of its outcome alone.
    if (!result && expected->kind != VALUE_NULL && !driver->options->backend->counterpart) {
        difference = g_strdup("it did not succeed, so it has no result");
    }
    g_autofree char *without_faults =
        difference && only_rounded
            ? job_result_difference_from_value(driver->reference.results.by_job[job], expected)
            : NULL;
    if (difference && (!only_rounded || without_faults)) {
        outcome_add(driver->outcome, NOTE_MISSED_RESULT, 0,
                    arena_printf(driver->arena, "job %d: %s", job, difference));
    }
}

static bool judge_result(Driver *driver, int32_t job, GError **error) {
    const JobResult *result = driver->results.by_job[job];
    bool only_rounded = false;
    if (result) {
        g_autofree char *preview = job_result_preview(result);
        recorder_add(driver->recorder, &(Event){.type = EVENT_RESULT,
                                                .number = job,
                                                .digest = job_result_digest(result),
                                                .text = preview});
    }
    if (result && driver->reference.results.by_job &&
        !(driver->options->backend->counterpart ? compare_other_engine(driver, job, error)
                                                : compare_own_engine(driver, job, &only_rounded, error))) {
        return false;
    }
    if (driver->scenario->expect.results) {
        check_expected_result(driver, job, only_rounded);
    }
    return true;
}

static void write_results_json(Driver *driver) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Json) json = json_new(text);
    json_open_array(json, NULL);
    for (int32_t j = 0; j < driver->scenario->setup.graph.job_count; j++) {
        if (driver->results.by_job[j]) {
            job_result_to_json(driver->results.by_job[j], json);
        } else {
            json_null(json, NULL);
        }
    }
    json_close_array(json);
    outcome_add(driver->outcome, NOTE_RESULTS, 0, text->str);
}

bool driver_report_results(Driver *driver, GError **error) {
    for (int32_t j = 0; j < driver->scenario->setup.graph.job_count; j++) {
        if (!judge_result(driver, j, error)) {
            return false;
        }
    }
    if (driver->options->results_json) {
        write_results_json(driver);
    }
    return recorder_check(driver->recorder, error) &&
           outputs_publish(driver->scenario, &driver->results, driver->options->output_folder, error);
}
