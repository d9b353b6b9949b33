#include "scenarios/runner/run/suite.h"

#include "engine/process/interrupt.h"

#include <pthread.h>

static bool matches(const Scenario *scenario, const char *const *filters) {
    g_autofree char *base = g_path_get_basename(scenario->path);
    for (size_t i = 0; filters && filters[i]; i++) {
        if (g_pattern_match_simple(filters[i], scenario->name) ||
            g_pattern_match_simple(filters[i], scenario->path) || g_pattern_match_simple(filters[i], base)) {
            return true;
        }
    }
    return filters == NULL;
}

bool suite_choose(GPtrArray *scenarios, const char *const *filters, Shard shard, GError **error) {
    int32_t matched = 0;
    guint kept = 0;
    for (guint i = 0; i < scenarios->len; i++) {
        void *scenario = scenarios->pdata[i];
        if (matches(scenario, filters) && matched++ % shard.count == shard.index) {
            scenarios->pdata[i] = scenarios->pdata[kept];
            scenarios->pdata[kept++] = scenario;
        }
    }
    g_ptr_array_set_size(scenarios, (gint)kept);
    return matched > 0 || fail_input(error, "no scenario's name or file matches --filter");
}

typedef struct {
    const GPtrArray *scenarios;
    const TrialOptions *options;
    VerdictFunction take;
    void *context;
    pthread_mutex_t lock; // guards the rest
    Verdict **finished;
    guint started;
    guint taken;
    bool stopped;
} Suite;

static void *run_scenarios(void *context) {
    Suite *suite = context;
    pthread_mutex_lock(&suite->lock);
    while (suite->started < suite->scenarios->len && !suite->stopped && !interrupted()) {
        const guint index = suite->started++;
        pthread_mutex_unlock(&suite->lock);
        Verdict *verdict = trial_run(suite->scenarios->pdata[index], suite->options);
        pthread_mutex_lock(&suite->lock);
        suite->finished[index] = verdict;
        for (; suite->taken < suite->started && suite->finished[suite->taken]; suite->taken++) {
            suite->stopped |= !suite->take(suite->finished[suite->taken], suite->context);
            verdict_free(suite->finished[suite->taken]);
        }
    }
    pthread_mutex_unlock(&suite->lock);
    return NULL;
}

void suite_run(const GPtrArray *scenarios, const TrialOptions *options, int32_t jobs, VerdictFunction take,
               void *context) {
    g_autofree Verdict **finished = g_new0(Verdict *, scenarios->len);
    Suite suite = {scenarios, options, take, context, PTHREAD_MUTEX_INITIALIZER, .finished = finished};
    const guint wanted = MIN((guint)jobs, scenarios->len);
    g_autofree pthread_t *threads = g_new(pthread_t, wanted);
    guint others = 0;
    while (others + 1 < wanted && pthread_create(&threads[others], NULL, run_scenarios, &suite) == 0) {
        others++;
    }
    run_scenarios(&suite);
    while (others > 0) {
        pthread_join(threads[--others], NULL);
    }
}
