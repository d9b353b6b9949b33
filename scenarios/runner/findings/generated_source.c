#include "scenarios/runner/findings/generated_source.h"

#include "engine/base/random.h"
#include "scenarios/runner/findings/generate.h"

enum {
    MOST_DRAWS = 200
};

static Scenario *load(const GeneratedSource *self, const char *text, GError **error) {
    return scenario_parse_with_overrides(text, GENERATED_NAME, self->overrides, error);
}

// An override may not suit a scenario, as two executors do not suit three hosts. Then another is drawn.
Scenario *generated_scenario(const GeneratedSource *self, uint64_t number, GError **error) {
    Scenario *scenario = NULL;
    Random random = {number};
    for (int32_t left = self->overrides && *self->overrides ? MOST_DRAWS : 1; !scenario && left > 0; left--) {
        g_autofree char *text = generate_scenario(random_next(&random), harness_introduction(self->harness));
        scenario = load(self, text, left == 1 ? error : NULL);
    }
    return scenario;
}

static const Subject *open_subject(const SubjectSource *source, uint64_t number, Arena *arena,
                                   GError **error) {
    const GeneratedSource *self = (const GeneratedSource *)source;
    Scenario *scenario = generated_scenario(self, number, error);
    const Subject *subject =
        scenario ? harness_subject(self->harness, scenario, self->kind, arena, error) : NULL;
    if (scenario && !subject) {
        scenario_free(scenario);
    }
    return subject;
}

static void close_subject(const Subject *subject) {
    scenario_free((Scenario *)subject_scenario(subject));
}

bool generated_source_init(GeneratedSource *self, Harness *harness, SubjectKind kind,
                           const char *const *overrides, uint64_t *seed, GError **error) {
    *self = (GeneratedSource){{harness_pool(harness), open_subject, close_subject}, harness, kind, overrides};
    g_autoptr(Scenario) plainest =
        load(self, "datasets: {d0: {range: 1, partitions: 1}}\njobs: [{count: d0}]\n", error);
    *seed = plainest ? plainest->seed : 0;
    return plainest && harness_introduce(harness, &plainest->setup, error);
}
