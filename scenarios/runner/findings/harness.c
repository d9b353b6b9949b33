#include "scenarios/runner/findings/harness.h"

#include "engine/process/interrupt.h"
#include "scenarios/runner/findings/draft.h"
#include "scenarios/runner/run/reference.h"
#include "scenarios/runner/run/scratch.h"
#include "scenarios/runner/verdict/expect.h"

struct Harness {
    TrialOptions options;
    ThreadPool *pool;
    Seat **seats; // by thread
};

typedef struct {
    Subject subject;
    Harness *harness;
    const Scenario *scenario;
    const SimModel *model;
} HarnessSubject;

Harness *harness_new(const TrialOptions *options, int32_t threads, GError **error) {
    if (!scheduler_choice_check(&options->scheduler, error)) {
        return NULL;
    }
    Harness *harness = g_new(Harness, 1);
    *harness = (Harness){*options, thread_pool_new(threads), g_new(Seat *, threads)};
    for (int32_t thread = 0; thread < threads; thread++) {
        harness->seats[thread] = seat_new(&options->scheduler);
    }
    harness->options.backend = &BACKEND_LOCAL;
    harness->options.keep = KEEP_NOTHING;
    return harness;
}

void harness_free(Harness *harness) {
    for (int32_t thread = 0; thread < thread_pool_size(harness->pool); thread++) {
        seat_free(harness->seats[thread]);
    }
    thread_pool_free(harness->pool);
    g_free(harness->seats);
    g_free(harness);
}

const TrialOptions *harness_options(const Harness *harness) {
    return &harness->options;
}

static bool run_simulated(const Subject *subject, int32_t thread, Schedule schedule, Arena *arena,
                          Execution *execution, GError **error) {
    const HarnessSubject *self = (const HarnessSubject *)subject;
    if (interrupted()) {
        return fail_testbed(error, "interrupted");
    }
    Scheduler *scheduler = seat_scheduler(self->harness->seats[thread], subject->setup, arena, error);
    return scheduler &&
           simulate_schedule(subject->setup, self->model, scheduler, schedule, arena, execution, error);
}

bool simulate_built_in(const Subject *simulated, Schedule schedule, Arena *arena, Execution *execution,
                       GError **error) {
    return simulate_schedule(simulated->setup, ((const HarnessSubject *)simulated)->model,
                             scheduler_new(simulated->setup, arena), schedule, arena, execution, error);
}

static void execution_from_trace(const Trace *trace, Schedule schedule, Arena *arena, Execution *execution) {
    *execution = (Execution){.fired = faults_fired(&trace->events, schedule.count, arena)};
    for (int32_t i = 0; i < trace->events.count; i++) {
        const Event event = event_clone(arena, &trace->events.items[i]);
        *ARENA_PUSH(arena, execution->events) = event;
    }
    execution->judgement = oracle_judge(&trace->header, &execution->events, arena);
}

static bool run_real(const Subject *subject, int32_t thread G_GNUC_UNUSED, Schedule schedule, Arena *arena,
                     Execution *execution, GError **error) {
    const HarnessSubject *self = (const HarnessSubject *)subject;
    g_autoptr(Scenario) scenario = scenario_with_schedule(self->scenario, schedule, error);
    if (!scenario) {
        return false;
    }
    g_autoptr(Verdict) verdict = trial_run(scenario, &self->harness->options);
    if (verdict->error) {
        g_propagate_error(error, g_steal_pointer(&verdict->error));
        return false;
    }
    execution_from_trace(verdict->trace, schedule, arena, execution);
    return true;
}

static const SimModel *measure_model(const Harness *harness, const Scenario *scenario, Arena *arena,
                                     GError **error) {
    Scratch scratch;
    if (!scratch_create(&scratch, harness->options.scratch, error)) {
        return NULL;
    }
    g_autofree char *folder = g_build_filename(scratch.files, "reference", NULL);
    const SimModel *model = reference_model(scenario, folder, NULL, arena, error);
    return scratch_remove(&scratch, model ? error : NULL) ? model : NULL;
}

const Subject *harness_subject(Harness *harness, const Scenario *scenario, SubjectKind kind, Arena *arena,
                               GError **error) {
    HarnessSubject *self = ARENA_NEW(arena, HarnessSubject, 1);
    *self = (HarnessSubject){{&scenario->setup, harness->pool, run_simulated}, harness, scenario, NULL};
    if (kind == SUBJECT_REAL) {
        self->subject.run = run_real;
        return &self->subject;
    }
    self->model = kind == SUBJECT_FULL_BLOCKS || harness->options.assume_full_blocks
                      ? sim_model_full(&scenario->setup, arena)
                      : measure_model(harness, scenario, arena, error);
    return self->model ? &self->subject : NULL;
}
