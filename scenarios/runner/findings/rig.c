#include "scenarios/runner/findings/rig.h"

#include "engine/process/interrupt.h"
#include "faults/schedulers/defects/defect.h"
#include "faults/schedulers/program/external.h"
#include "scenarios/runner/findings/draft.h"
#include "scenarios/runner/run/reference.h"
#include "scenarios/runner/run/scratch.h"
#include "scenarios/runner/verdict/expect.h"

struct Rig {
    TrialOptions options;
    const Defect *defect;
    Crew *crew;
    ExternalScheduler **externals; // by thread, each started by its own on first use
};

typedef struct {
    Subject subject;
    Rig *rig;
    const Scenario *scenario;
    const SimModel *model;
} RigSubject;

Rig *rig_new(const TrialOptions *options, int32_t threads, GError **error) {
    const Defect *defect = options->defect ? defect_find(options->defect, error) : NULL;
    if (options->defect && !defect) {
        return NULL;
    }
    Rig *rig = g_new(Rig, 1);
    *rig = (Rig){*options, defect, crew_new(threads), g_new0(ExternalScheduler *, threads)};
    rig->options.engine = ENGINE_LOCAL;
    rig->options.keep = KEEP_NOTHING;
    return rig;
}

void rig_free(Rig *rig) {
    for (int32_t thread = 0; thread < crew_size(rig->crew); thread++) {
        g_clear_pointer(&rig->externals[thread], external_scheduler_free);
    }
    crew_free(rig->crew);
    g_free(rig->externals);
    g_free(rig);
}

const TrialOptions *rig_options(const Rig *rig) {
    return &rig->options;
}

static Scheduler *seat_scheduler(Rig *rig, int32_t thread, const Setup *setup, Arena *arena, GError **error) {
    if (!rig->options.scheduler) {
        return rig->defect ? defect_scheduler_new(rig->defect, setup, arena) : scheduler_new(setup, arena);
    }
    ExternalScheduler **external = &rig->externals[thread];
    if (!*external) {
        *external = external_scheduler_start(rig->options.scheduler, EXTERNAL_ANSWER_LIMIT_MS, error);
    }
    return *external ? external_scheduler_begin(*external, setup, arena) : NULL;
}

static bool run_simulated(const Subject *subject, int32_t thread, Schedule schedule, Arena *arena,
                          Probe *probe, GError **error) {
    const RigSubject *self = (const RigSubject *)subject;
    if (interrupted()) {
        return fail_testbed(error, "interrupted");
    }
    Scheduler *scheduler = seat_scheduler(self->rig, thread, subject->setup, arena, error);
    return scheduler && probe_simulate(subject->setup, self->model, scheduler, schedule, arena, probe, error);
}

bool probe_built_in(const Subject *simulated, Schedule schedule, Arena *arena, Probe *probe, GError **error) {
    return probe_simulate(simulated->setup, ((const RigSubject *)simulated)->model,
                          scheduler_new(simulated->setup, arena), schedule, arena, probe, error);
}

static void probe_from_trace(const Trace *trace, Schedule schedule, Arena *arena, Probe *probe) {
    *probe = (Probe){.fired = faults_fired(&trace->events, schedule.count, arena)};
    for (int32_t i = 0; i < trace->events.count; i++) {
        const Event event = event_clone(arena, &trace->events.items[i]);
        *ARENA_PUSH(arena, probe->events) = event;
    }
    probe->judgement = oracle_judge(&trace->header, &probe->events, arena);
}

static bool run_real(const Subject *subject, int32_t thread G_GNUC_UNUSED, Schedule schedule, Arena *arena,
                     Probe *probe, GError **error) {
    const RigSubject *self = (const RigSubject *)subject;
    g_autoptr(Scenario) scenario = scenario_with_schedule(self->scenario, schedule, error);
    if (!scenario) {
        return false;
    }
    g_autoptr(Verdict) verdict = trial_run(scenario, &self->rig->options);
    if (verdict->error) {
        g_propagate_error(error, g_steal_pointer(&verdict->error));
        return false;
    }
    probe_from_trace(verdict->trace, schedule, arena, probe);
    return true;
}

static const SimModel *measure_model(const Rig *rig, const Scenario *scenario, Arena *arena, GError **error) {
    Scratch scratch;
    if (!scratch_create(&scratch, rig->options.scratch, error)) {
        return NULL;
    }
    g_autofree char *folder = g_build_filename(scratch.files, "reference", NULL);
    const SimModel *model = reference_model(scenario, folder, NULL, arena, error);
    return scratch_remove(&scratch, model ? error : NULL) ? model : NULL;
}

const Subject *rig_subject(Rig *rig, const Scenario *scenario, SubjectKind kind, Arena *arena,
                           GError **error) {
    RigSubject *self = ARENA_NEW(arena, RigSubject, 1);
    *self = (RigSubject){{&scenario->setup, rig->crew, run_simulated}, rig, scenario, NULL};
    if (kind == SUBJECT_REAL) {
        self->subject.run = run_real;
        return &self->subject;
    }
    self->model = kind == SUBJECT_FULL_BLOCKS || rig->options.assume_full_blocks
                      ? sim_model_full(&scenario->setup, arena)
                      : measure_model(rig, scenario, arena, error);
    return self->model ? &self->subject : NULL;
}
