#include "scenarios/runner/run/reference.h"

#include "engine/cluster/inline_world.h"
#include "scenarios/runner/run/task_settings.h"

RunProgress *reference_progress(const Scenario *scenario, int terminal, Arena *arena) {
    return run_progress_new(terminal, &scenario->setup.graph, " (the run without faults)", arena);
}

bool reference_run(Reference *reference, const Setup *setup, const TaskSettings *settings,
                   RunProgress *progress, Arena *arena, GError **error) {
    if (!results_init(&reference->results, settings, error)) {
        return false;
    }
    World *world = inline_world_new(setup, &reference->results);
    const Sequence sequence = {.setup = setup,
                               .seed = reference->fetch_seed,
                               .world = world,
                               .scheduler = scheduler_new(setup, arena),
                               .on_step = progress ? run_progress_on_step : NULL,
                               .context = progress};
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

const SimModel *reference_model(const Scenario *scenario, const char *folder, RunProgress *progress,
                                GiveUp give_up, Arena *arena, GError **error) {
    TaskSettings settings = task_settings_for(scenario, folder, true);
    settings.give_up = give_up;
    for (int32_t i = 0; i < scenario->fault_count; i++) {
        const Fault *fault = &scenario->faults[i];
        settings.records_wanted =
            MAX(settings.records_wanted, MAX(fault->record, MAX(fault->at.record, fault->until.record)));
    }
    g_autoptr(Arena) scratch = arena_new();
    Reference reference = {0};
    const bool ran = reference_run(&reference, &scenario->setup, &settings, progress, scratch, error);
    const SimModel *model =
        ran ? sim_model_from_run(&scenario->setup, &reference.events, &reference.results, arena, error)
            : NULL;
    results_clear(&reference.results);
    return model;
}
