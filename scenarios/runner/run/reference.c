#include "scenarios/runner/run/reference.h"

#include "engine/cluster/inline_world.h"
#include "scenarios/runner/run/task_settings.h"

bool reference_run(Reference *reference, const Setup *setup, const TaskSettings *settings, Recorder *recorder,
                   Arena *arena, GError **error) {
    if (!results_init(&reference->results, settings, error)) {
        return false;
    }
    World *world = inline_world_new(setup, &reference->results);
    const Sequence sequence = {.setup = setup,
                               .world = world,
                               .scheduler = scheduler_new(setup, arena),
                               .on_step = recorder ? recorder_on_reference_step : NULL,
                               .context = recorder};
    SequenceOutcome outcome;
    const bool ran = sequence_run(&sequence, arena, &outcome, error);
    results_keep_succeeded(&reference->results, &outcome.events);
    reference->events = outcome.events;
    for (int32_t i = 0; i < reference->events.count; i++) {
        reference->events.items[i] = event_clone(arena, &reference->events.items[i]);
    }
    inline_world_free(world);
    return ran;
}

const SimModel *reference_model(const Scenario *scenario, const char *folder, Recorder *recorder,
                                GiveUp give_up, Arena *arena, GError **error) {
    TaskSettings settings = task_settings_for(scenario, folder, true);
    settings.give_up = give_up;
    g_autoptr(Arena) scratch = arena_new();
    Reference reference = {0};
    const bool ran = reference_run(&reference, &scenario->setup, &settings, recorder, scratch, error);
    results_clear(&reference.results);
    return ran ? sim_model_from_run(&scenario->setup, &reference.events, folder, arena, error) : NULL;
}

void reference_record(const Reference *reference, int32_t job, const JobResult *result, Recorder *recorder) {
    g_autofree char *preview = job_result_preview(result);
    const uint64_t digest = job_result_digest(result);
    recorder_add(recorder, &(Event){.type = EVENT_RESULT, .number = job, .digest = digest, .text = preview});
    if (!reference->results.by_job) {
        return;
    }
    // Digests are exact, and results are the same up to rounding: it is the comparison that decides.
    const JobResult *expected = reference->results.by_job[job];
    g_autofree char *difference =
        expected ? job_result_difference(result, expected) : g_strdup("without faults the job aborts");
    const uint64_t expected_digest = expected ? job_result_digest(expected) : digest;
    const uint64_t other_digest = expected_digest != digest ? expected_digest : ~digest;
    recorder_add(recorder, &(Event){.type = EVENT_REFERENCE,
                                    .number = job,
                                    .digest = difference ? other_digest : digest,
                                    .text = difference});
}
